"""Locks, names and rights of files."""

import fcntl
import os
import sys
from contextlib import suppress
from pathlib import Path

assert sys.platform != "win32"

OUTPUT_LINKS = (Path("/proc/self/fd/1"), Path("/proc/self/fd/2"))
"""Paths that lead to the files which our stdout and stderr go to, where a sandbox can exist."""
PROGRAM_SUFFIX = ""
"""The suffix of a program that a compiler makes."""


def can_hold_name(name: str) -> bool:
    """False for a name that the system would not refuse, but take for something else."""
    return True


def is_executable(file: Path) -> bool:
    return os.access(file, os.X_OK)


def is_in_use(file: Path) -> bool:
    """Whether another program has it open in a way that keeps us from replacing it."""
    return False


def lock_file(descriptor: int) -> None:
    """Lock it until it is closed. Raises `BlockingIOError` if somebody else holds the lock."""
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def remove_locked_file(file: Path, descriptor: int) -> None:
    """Close it, and remove it if that can be done without taking it from its next holder."""
    with suppress(OSError):
        file.unlink()
    os.close(descriptor)
