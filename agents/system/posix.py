"""The agents' side of the system interface on Linux and macOS."""

import fcntl
import os
import resource
import select
import shutil
import signal
import sys
import termios
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from cardhall.agents.system import family, interface
from cardhall.agents.system.interface import READ_BYTES, CrashReason, Pipe

assert sys.platform != "win32"

LIMITS_RETRANSMISSION = True
"""Whether a socket may be given `TCP_MAXRT`. On macOS, libzmq accepts it and does nothing."""
OWN_GROUP: dict[str, Any] = {"process_group": 0} if sys.platform == "linux" else {}
"""`Popen`'s options for a new process group. On macOS we could not find such a child again."""
PIPE_DELAY_SECONDS = 0.0
"""How long after a process has ended the last of its output may still arrive."""

_USUAL_CAUSES = {
    "SIGSEGV": interface.BAD_POINTER,
    "SIGBUS": "a bad pointer",
    "SIGABRT": interface.ABORTED,
    "SIGFPE": interface.DIVISION_BY_ZERO,
    "SIGILL": interface.MISSING_RETURN,
}


class InputPipe(interface.BaseInputPipe):
    """An input pipe whose unread bytes the system counts."""

    def is_drained(self) -> bool:
        # At the writing end of a pipe, Linux gives the count only to the first call, and macOS
        # only to the second. The other call says zero.
        unread = fcntl.ioctl(self._pipe, termios.FIONREAD, bytes(4))
        return not any(unread) and not os.fstat(self._pipe.fileno()).st_size


class OutputPipes(interface.BaseOutputPipes):
    """Output pipes that are watched with `select`."""

    def read(self, seconds: float) -> list[tuple[Pipe, bytes]]:
        pieces = []
        for pipe in select.select(self.open, [], [], seconds)[0]:
            pieces.append((pipe, data := os.read(pipe.fileno(), READ_BYTES)))
            if not data:
                self.open.remove(pipe)
                pipe.close()
        return pieces

    def close(self) -> None:
        while self.open:
            self.open.pop().close()


def call_before_termination(function: Callable[[FrameType], object]) -> None:
    """When the dealer ends this process, first call `function` with the main thread's frame."""

    def handle(number: int, frame: FrameType | None) -> None:
        if frame:
            function(frame)
        signal.signal(number, agents_handler or signal.SIG_DFL)
        signal.raise_signal(number)

    agents_handler = signal.signal(signal.SIGTERM, handle)


def find_program(word: str, folder: Path) -> str | None:
    """The file that the first word of a command means, if the command runs in `folder`."""
    return shutil.which(folder / word if os.sep in word else word)


def python_command() -> tuple[str, dict[str, str]]:
    """The program and the variables that start another Python like this one."""
    return sys.executable, {}


def is_broken_pipe(error: OSError) -> bool:
    """Whether a write failed because its reader has gone."""
    return isinstance(error, BrokenPipeError)


def set_paused(pid: int, paused: bool) -> None:
    """Stop a child with all of its descendants, or let them go on."""
    family.signal_family(pid, signal.SIGSTOP if paused else signal.SIGCONT)


def terminate(pid: int) -> None:
    """Tell a child to end."""
    family.signal_family(pid, signal.SIGTERM)
    family.signal_family(pid, signal.SIGCONT)


def kill(pid: int, *, has_ended: bool) -> None:
    """Kill a child and its descendants; or if it has ended, what it has left in its group."""
    if not has_ended:
        family.signal_family(pid, signal.SIGKILL)
    elif OWN_GROUP:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def clear_orphans(own: Container[int], *, living_too: bool) -> None:
    """Collect the processes that we have adopted, which are all children but our `own`."""
    for pid in family.children_of(os.getpid()):
        if pid not in own:
            if living_too:
                family.signal_family(pid, signal.SIGKILL)
            os.waitpid(pid, 0 if living_too else os.WNOHANG)


def has_children() -> bool:
    """Whether a child of this process still runs."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return True
    return False


def end_as(status: int) -> NoReturn:
    """End this process as another has, which had this return code."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # It would overwrite the other's dump.
        # SIGKILL has no handler to reset, and only the main thread may reset one.
        with suppress(OSError, ValueError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def runnable(words: Sequence[str], folder: str) -> list[str]:
    """The words with which `subprocess` starts this command in `folder`."""
    return list(words)


def is_outside_kill(status: int | None) -> bool:
    """Whether this return code tells of a signal that others send, as opposed to a crash."""
    return status in (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP)


def crash_reason(status: int) -> CrashReason | None:
    """What killed a process with this return code, or `None` if it exited by itself."""
    if status >= 0:
        return None
    name = {member.value: member.name for member in signal.Signals}.get(-status, str(-status))
    return CrashReason(f"signal {name}", _USUAL_CAUSES.get(name, ""))
