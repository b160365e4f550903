"""The agents' side of the system interface on Linux and macOS."""

import fcntl
import mmap
import os
import select
import shutil
import signal
import sys
import termios
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType

from cardhall.agents.system import interface
from cardhall.agents.system.interface import READ_BYTES, CrashReason, Pipe

assert sys.platform != "win32"

LIMITS_RETRANSMISSION = True
"""Whether a socket may be given `TCP_MAXRT`. On macOS, libzmq accepts it and does nothing."""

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


def inherited_file(number: int) -> int:
    """The descriptor of a file that our parent has passed down under this number."""
    return number


def is_broken_pipe(error: OSError) -> bool:
    """Whether a write failed because its reader has gone."""
    return isinstance(error, BrokenPipeError)


def is_small(pid: int, limit: int) -> bool:
    """Whether a process has one thread, no child and under `limit` bytes. macOS does not tell."""
    folder = Path("/proc", str(pid))
    with suppress(OSError):
        resident_pages = int((folder / "statm").read_text().split()[1])
        [only_thread, *others] = (folder / "task").iterdir()
        is_alone = not others and not (only_thread / "children").read_text()
        return is_alone and 0 < resident_pages * mmap.PAGESIZE < limit
    return False


def runnable(words: Sequence[str], folder: str) -> list[str]:
    """The words with which `subprocess` starts this command in `folder`."""
    return list(words)


def crash_reason(status: int) -> CrashReason | None:
    """What killed a process with this return code, or `None` if it exited by itself."""
    if status >= 0:
        return None
    name = {member.value: member.name for member in signal.Signals}.get(-status, str(-status))
    return CrashReason(f"signal {name}", _USUAL_CAUSES.get(name, ""))
