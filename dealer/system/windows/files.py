"""Locks, names and rights of files."""

import _winapi
import msvcrt
import os
import sys
from contextlib import suppress
from pathlib import Path

from cardhall.agents.system import windows
from cardhall.dealer.system.interface import is_portable

assert sys.platform == "win32"

OUTPUT_LINKS: tuple[Path, ...] = ()
PROGRAM_SUFFIX = ".exe"

_NO_SHARING = 0
_ERROR_SHARING_VIOLATION = 32


def can_hold_name(name: str) -> bool:
    return is_portable(name)


def is_executable(file: Path) -> bool:
    return file.suffix.lower() in windows.PROGRAM_SUFFIXES


def is_in_use(file: Path) -> bool:
    try:
        handle = _winapi.CreateFile(
            str(file), _winapi.GENERIC_READ, _NO_SHARING, 0, _winapi.OPEN_EXISTING, 0, 0
        )
    except OSError as error:
        return error.winerror == _ERROR_SHARING_VIOLATION
    _winapi.CloseHandle(handle)
    return False


def lock_file(descriptor: int) -> None:
    try:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    except PermissionError:
        raise BlockingIOError from None


def remove_locked_file(file: Path, descriptor: int) -> None:
    os.close(descriptor)
    with suppress(OSError):  # Windows removes no file that anybody has open.
        file.unlink()
