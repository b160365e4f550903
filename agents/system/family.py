"""A process and its descendants on a POSIX system. Only Linux lists them."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

assert sys.platform != "win32"

_PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 15, 36
_LIBC = ctypes.CDLL(None)


def children_of(pid: int) -> list[int]:
    """The process's children. The list is empty if it has gone, and on systems other than Linux."""
    found: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 - pathlib doubles the cost
            found += map(int, read_proc(f"{pid}/task/{thread}/children").split())
    return found


def family_of(pid: int) -> Iterator[int]:
    """The process and all of its descendants."""
    family = [pid]
    for member in family:
        yield member
        family += children_of(member)


def read_proc(path: str) -> bytes:
    """A file under /proc, or nothing if its process has gone."""
    try:
        with open(f"/proc/{path}", "rb", buffering=0) as file:  # noqa: PTH123 - as above
            return file.readall()
    except OSError:
        return b""


def signal_family(pid: int, number: int) -> None:
    """Signal the group that `pid` leads, and any member of its family outside that group."""
    family = list(family_of(pid))
    with suppress(OSError):
        os.killpg(pid, number)
    for member in family:
        with suppress(OSError):
            if os.getpgid(member) != pid:
                os.kill(member, number)


def adopt_orphans() -> None:
    """From now on, a descendant whose parent ends becomes a child of this process."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def show_name(name: str) -> None:
    """Set the name under which `top` and `ps -e` show this process."""
    _prctl(_PR_SET_NAME, name.encode(errors="replace"))


def _prctl(option: int, value: int | bytes) -> None:
    if sys.platform == "linux":
        _LIBC.prctl(option, value, 0, 0, 0)
