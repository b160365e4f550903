"""The agents' side of the system interface on Windows. `posix.py` says what each name is for."""

import _thread
import _winapi
import ctypes
import errno
import os
import sys
import threading
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from ctypes.wintypes import HANDLE
from pathlib import Path
from queue import Empty, Queue
from types import FrameType
from typing import Any, NoReturn

from cardhall.agents.system import interface
from cardhall.agents.system.interface import READ_BYTES, CrashReason, Pipe

assert sys.platform == "win32"

LIMITS_RETRANSMISSION = False
"""Windows gives up on a cut link after five retransmissions by itself. Wine refuses the option,
and libzmq then drops every connection."""
OWN_GROUP: dict[str, Any] = {}
PIPE_DELAY_SECONDS = 0.05
PROGRAM_SUFFIXES = (".com", ".exe", ".bat", ".cmd")
"""Of the files that Windows can start, in the order in which it tries them."""

_QUEUED_PIECES = 16
"""With so many pieces unread, a program that prints has to wait, as it would for a full pipe."""
_TERMINATED = 1
_TERMINATION_EVENT = "cardhall-terminate-{pid}"
"""The name of the event that is set where POSIX would send SIGTERM."""
_EVENT_MODIFY_STATE = 0x2
_ERROR_STATUSES = range(0xC0000000, 0xD0000000)
"""A process that the system ends has one of these NTSTATUS values as its exit code."""
_VIOLENT_ENDS = {
    0xC0000005: CrashReason("an access violation", interface.BAD_POINTER),
    0xC000001D: CrashReason("an illegal instruction", interface.MISSING_RETURN),
    0xC0000094: CrashReason("an integer division error", interface.DIVISION_BY_ZERO),
    0xC00000FD: CrashReason("a stack overflow", "endless recursion or a very large local array"),
    0xC0000135: CrashReason("a missing DLL", "a compiler's folder that is not on the PATH"),
    0xC0000409: CrashReason("a fatal error", interface.ABORTED),
}

_kernel32 = ctypes.WinDLL("kernel32")
_kernel32.CreateEventW.restype = _kernel32.OpenEventW.restype = HANDLE
_before_termination: list[Callable[[FrameType], object]] = []
_paused: dict[int, list[int]] = {}
"""Windows counts the suspensions of a thread, so only those that we made may be undone."""


class InputPipe(interface.BaseInputPipe):
    """An input pipe that a thread flushes, since that waits until the reader has taken all.

    Peeking at the reading end would block for as long as the program itself waits to read.
    """

    def __init__(self, pipe: Pipe) -> None:
        super().__init__(pipe)
        self._drained: threading.Event | None = None
        """Set once all that has been written is read. `None` until somebody asks."""

    def write(self, data: bytes) -> None:
        self._drained = None
        super().write(data)

    def is_drained(self) -> bool:
        if self._drained is None:
            self._drained = threading.Event()
            _in_background(self._flush, os.dup(self._pipe.fileno()), self._drained)
        return self._drained.is_set()

    @staticmethod
    def _flush(descriptor: int, drained: threading.Event) -> None:
        with suppress(OSError):  # The program has ended without reading.
            os.fsync(descriptor)
            drained.set()
        os.close(descriptor)


class OutputPipes(interface.BaseOutputPipes):
    """Output pipes with a thread each, since Windows cannot wait for one of several pipes."""

    def __init__(self, pipes: Sequence[Pipe]) -> None:
        super().__init__(pipes)
        self._pieces: Queue[tuple[Pipe, bytes]] = Queue(_QUEUED_PIECES)
        for pipe in pipes:
            _in_background(self._relay, pipe)

    def read(self, seconds: float) -> list[tuple[Pipe, bytes]]:
        try:
            pieces = [self._pieces.get(timeout=seconds)]
        except Empty:
            return []
        pieces += [self._pieces.get() for _ in range(self._pieces.qsize())]
        self.open = [pipe for pipe in self.open if (pipe, b"") not in pieces]
        return pieces

    def close(self) -> None:
        self.open = []
        self.read(0)  # A thread may be waiting for room in the queue.

    def _relay(self, pipe: Pipe) -> None:
        """Read one pipe into the queue, and close it here: a close from outside would block."""
        with pipe, suppress(OSError):
            while pipe in self.open and (data := os.read(pipe.fileno(), READ_BYTES)):
                self._pieces.put((pipe, data))
        self._pieces.put((pipe, b""))


def call_before_termination(function: Callable[[FrameType], object]) -> None:
    def wait(event: int, main_thread: int) -> None:
        _winapi.WaitForSingleObject(event, _winapi.INFINITE)
        _before_termination[0](sys._current_frames()[main_thread])
        os._exit(_TERMINATED)

    if not _before_termination:
        name = _TERMINATION_EVENT.format(pid=os.getpid())
        event = _kernel32.CreateEventW(None, True, False, name)
        # `threading` would list it, as if the agent had left it running.
        _thread.start_new_thread(wait, (event, threading.get_ident()))
    _before_termination[:] = [function]


def find_program(word: str, folder: Path) -> str | None:
    """As in cmd, the folder goes before the PATH, and the suffix may be left out."""
    has_folder = Path(word).name != word
    places = [folder] if has_folder else [folder, *map(Path, os.get_exec_path())]
    suffixes = [""] if word.lower().endswith(PROGRAM_SUFFIXES) else PROGRAM_SUFFIXES
    files = (place / f"{word}{suffix}" for place in places for suffix in suffixes)
    # A program from the Microsoft Store is a link that cannot be followed, so `isfile` denies it.
    found = (file for file in files if os.path.lexists(file) and not os.path.isdir(file))  # noqa: PTH112 - never raises
    return next((str(file.absolute()) for file in found), None)


def python_command() -> tuple[str, dict[str, str]]:
    """The real interpreter, with the variable that a venv's python.exe would set for it."""
    if sys.prefix == sys.base_prefix:
        return sys.executable, {}
    return vars(sys)["_base_executable"], {"__PYVENV_LAUNCHER__": sys.executable}


def is_broken_pipe(error: OSError) -> bool:
    return error.errno in (errno.EPIPE, errno.EINVAL)


def set_paused(pid: int, paused: bool) -> None:
    if paused:
        _paused[pid] = with_each(_family(pid), "suspend")
    else:
        with_each(_paused.pop(pid, []), "resume")


def terminate(pid: int) -> None:
    """Set the event that stands in for SIGTERM. Only a process of the agent kit listens for it."""
    set_paused(pid, False)
    name = _TERMINATION_EVENT.format(pid=pid)
    if event := _kernel32.OpenEventW(_EVENT_MODIFY_STATE, False, name):
        _kernel32.SetEvent(HANDLE(event))
        _winapi.CloseHandle(event)


def kill(pid: int, *, has_ended: bool) -> None:
    """Kill a living child and its descendants. Those of an ended one go with the dealer's job."""
    _paused.pop(pid, None)
    if not has_ended:
        with_each(_family(pid), "kill")


def clear_orphans(own: Container[int], *, living_too: bool) -> None:
    """Nobody adopts an orphan on Windows."""


def has_children() -> bool:
    return len(_family(os.getpid())) > 1


def end_as(status: int) -> NoReturn:
    os._exit(ctypes.c_int(status).value)


def runnable(words: Sequence[str], folder: str) -> list[str]:
    """Find the program first, since Windows would look in our folder, and only for an .exe."""
    return [find_program(words[0], Path(folder)) or words[0], *words[1:]]


def is_outside_kill(status: int | None) -> bool:
    """Always false: on Windows, a kill from outside looks like the agent's own exit."""
    return False


def crash_reason(status: int) -> CrashReason | None:
    if status not in _ERROR_STATUSES:
        return None
    return _VIOLENT_ENDS.get(status, CrashReason(f"the Windows error 0x{status:X}"))


def _family(pid: int) -> list[int]:
    import psutil  # Every agent imports this file, and few get here.

    with suppress(psutil.Error, OSError):
        return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    return []


def with_each(pids: Iterable[int], method: str) -> list[int]:
    """Call this method of psutil for each process. Returns those that were still there."""
    import psutil

    reached = []
    for pid in pids:
        with suppress(psutil.Error, OSError):
            getattr(psutil.Process(pid), method)()
            reached.append(pid)
    return reached


def _in_background(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()
