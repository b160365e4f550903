"""What the tests do differently on Windows, and the marks for those that cannot run there."""

import ctypes
import os
import signal
import subprocess
import sys

import pytest

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")

CACHE_VARIABLE = "WIN_PD_OVERRIDE_LOCAL_APPDATA" if IS_WINDOWS else "XDG_CACHE_HOME"
"""With this, platformdirs is told where the user's cache lies."""
OWN_CONSOLE = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {}
"""Options for `Popen`. On Windows, Ctrl-C goes to all processes of a console."""
SHELL = "cmd" if IS_WINDOWS else "sh"
QUOTE = '"' if IS_WINDOWS else "'"
"""What that shell puts around a word with spaces."""
INTERRUPTED = 130
KILLED = 1 if IS_WINDOWS else -signal.SIGKILL

_LINUX_PIPE_BYTES = 65536
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def not_on_windows(reason):
    """The reason goes on from the word Windows, as in "has no fork"."""
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows {reason}")


def not_under_wine(reason):
    """For a test that should pass on Windows itself."""
    return pytest.mark.skipif(IS_WINE, reason=f"Wine {reason}")


needs_signals = not_on_windows("has no signals between processes")
needs_fork = not_on_windows("has no fork")
needs_links = not_on_windows("lets only privileged users make symbolic links")
needs_sh = not_on_windows("has no sh")
needs_terminal = not_on_windows("has no pseudo-terminal that Python can open")


def roomy_pipe():
    """As `os.pipe`, which on Windows holds less than a game, so that a dealer would block on it."""
    if not IS_WINDOWS:
        return os.pipe()
    import _winapi
    import msvcrt

    return [msvcrt.open_osfhandle(end, 0) for end in _winapi.CreatePipe(None, _LINUX_PIPE_BYTES)]


def press_ctrl_c(process):
    """Returns the status with which a command of ours then ends. So do the next two."""
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)
    return INTERRUPTED


def send_sigterm(process):
    os.kill(process.pid, signal.SIGTERM)
    return INTERRUPTED


def kill(process):
    process.kill()
    return KILLED


def name_of(function):
    return function.__name__
