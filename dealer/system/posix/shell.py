"""Command lines as sh reads them, and the terminal."""

import shlex
import signal
import sys
from collections.abc import Sequence

from cardhall.dealer.system.interface import Script

assert sys.platform != "win32"

INTERRUPTS = (signal.SIGTERM, signal.SIGHUP)
"""The signals that should end a run as Ctrl-C does."""


def split_command(line: str) -> list[str]:
    """Raises `ValueError` if the line cannot be read."""
    return shlex.split(line)


def join_command(words: Sequence[str]) -> str:
    """The line that the user would type."""
    return shlex.join(words)


def redirected_command(words: Sequence[str], folder: str, input_file: str) -> str:
    """The line that the user would type to run a program in `folder`, on this input."""
    return f"cd {shlex.quote(folder)} && {shlex.join(words)} < {shlex.quote(input_file)}"


def shell_script(text: str) -> Script:
    """What runs the lines of this text, and stops at the first that fails."""
    return Script(["sh", "-ec", text], {})


def prepare_terminal() -> None:
    """Make stdout and stderr fit for colours and for any name, as they are here already."""
