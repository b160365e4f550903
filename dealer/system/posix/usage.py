"""What a process and its descendants use of the machine. Only Linux tells us."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from cardhall.dealer.system.interface import Activity
from cardhall.dealer.system.posix import fork_server

assert sys.platform != "win32"

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
CPU_TIME_RESOLUTION = 1 / _TICKS_PER_SECOND
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
# Places in /proc/PID/stat, counted from the state, and in /proc/PID/statm. See proc(5).
_OWN_AND_REAPED_TIMES = slice(11, 15)
_SHARED_PAGES, _DATA_PAGES = 2, 5
_RUNNING_OR_HELD_UP = (b"R", b"D")


def activity_of(pid: int) -> Activity:
    """Where the system does not tell, a process counts as asleep."""
    ticks = busy_threads = 0
    for member in fork_server.family_of(pid):
        ticks += sum(map(int, _stat(str(member))[_OWN_AND_REAPED_TIMES]))
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{member}/task"):  # noqa: PTH208 - pathlib is slower
                state = b"".join(_stat(f"{member}/task/{thread}")[:1])
                busy_threads += state in _RUNNING_OR_HELD_UP
    return Activity(ticks / _TICKS_PER_SECOND, busy_threads)


def memory_of(pid: int) -> int:
    """In bytes, with memory that is reserved but untouched, since the sandbox counts that too."""
    pages = 0
    for member in fork_server.family_of(pid):
        if sizes := fork_server.read_proc(f"{member}/statm").split():
            pages += int(sizes[_SHARED_PAGES]) + int(sizes[_DATA_PAGES])
    return pages * _PAGE_BYTES


def _stat(path: str) -> list[bytes]:
    """The fields after the program's name, which may itself hold spaces and brackets."""
    return fork_server.read_proc(f"{path}/stat").rpartition(b")")[2].split()


def is_running(pid: int) -> bool:
    """Whether this user has a process with this id."""
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def stop_watcher(process: subprocess.Popen[bytes]) -> Callable[[], bool]:
    """A function that says whether somebody has stopped this child of ours, and not resumed it."""
    was_stopped = False

    def is_stopped() -> bool:
        nonlocal was_stopped
        try:
            changed, status = os.waitpid(process.pid, os.WNOHANG | os.WUNTRACED | os.WCONTINUED)
        except ChildProcessError:
            return False
        was_stopped = os.WIFSTOPPED(status) if changed else was_stopped
        return was_stopped

    return is_stopped
