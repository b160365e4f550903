"""What a process and its descendants use of the machine. Only Linux tells us."""

import os
import re
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from cardhall.agents.system import family
from cardhall.dealer.system.interface import Activity, Footprint

assert sys.platform != "win32"

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
CPU_TIME_RESOLUTION = 1 / _TICKS_PER_SECOND
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
# Places in /proc/PID/stat, counted from the state, and in /proc/PID/statm. See proc(5).
_OWN_AND_REAPED_TIMES = slice(11, 15)
_THREADS = 17
_RESIDENT_PAGES, _SHARED_PAGES, _DATA_PAGES = 1, 2, 5
_OWN_SHARE_KILOBYTES = re.compile(rb"^Pss: *(\d+)", re.MULTILINE)
_PIDS_BY_NAMESPACE = re.compile(rb"^NSpid:(.+)", re.MULTILINE)
_RUNNING_OR_HELD_UP = (b"R", b"D")


def activity_of(pid: int) -> Activity:
    """What a process and its descendants are doing. Except on Linux, they count as asleep."""
    ticks = busy_threads = 0
    for member in family.family_of(pid):
        ticks += sum(map(int, _stat(str(member))[_OWN_AND_REAPED_TIMES]))
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{member}/task"):  # noqa: PTH208 - pathlib is slower
                state = b"".join(_stat(f"{member}/task/{thread}")[:1])
                busy_threads += state in _RUNNING_OR_HELD_UP
    return Activity(ticks / _TICKS_PER_SECOND, busy_threads, is_known=sys.platform == "linux")


def inner_pid(pid: int) -> int:
    """The id that a process has within its sandbox, or 0 if it has gone."""
    found = _PIDS_BY_NAMESPACE.search(family.read_proc(f"{pid}/status"))
    return int(found[1].split()[-1]) if found else 0


def footprint_of(pid: int, *, reserved: bool) -> Footprint:
    memory = tasks = 0
    for member in family.family_of(pid):
        if (stat := _stat(str(member))) and (pages := family.read_proc(f"{member}/statm").split()):
            tasks += int(stat[_THREADS])
            if reserved:
                memory += (int(pages[_SHARED_PAGES]) + int(pages[_DATA_PAGES])) * _PAGE_BYTES
            elif share := _OWN_SHARE_KILOBYTES.search(family.read_proc(f"{member}/smaps_rollup")):
                memory += int(share[1]) * 1024  # A page that forks have in common counts once.
            else:
                memory += int(pages[_RESIDENT_PAGES]) * _PAGE_BYTES
    return Footprint(memory, tasks)


def task_limit() -> int | None:
    """How many processes and threads this user may have, as `ulimit -u` says."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NPROC)
    return None if limit == resource.RLIM_INFINITY else limit


def _stat(path: str) -> list[bytes]:
    """The fields after the program's name, which may itself hold spaces and brackets."""
    return family.read_proc(f"{path}/stat").rpartition(b")")[2].split()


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
