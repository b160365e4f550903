"""Keeps a second run out of a folder, also one on another machine that mounts it."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from cardhall.dealer import system

_FILE_NAME = ".cardhall.lock"
_READ_AND_WRITE_FOR_ALL = 0o666


class FolderLock:
    """A lock on a folder, held until it is closed or this process ends in any way.

    NFS passes a lock on to its server only for a regular file, which must be open for writing. A
    lock on the folder itself would hold on one machine alone.
    """

    def __init__(self, folder: Path) -> None:
        """Raises `BlockingIOError` if another run holds the lock."""
        self._path = folder / _FILE_NAME
        while not self._try_lock():
            pass

    def close(self) -> None:
        system.remove_locked_file(self._path, self._file)  # One that is left behind locks nothing.

    def _try_lock(self) -> bool:
        """False if a run that was just ending removed the file after we opened it."""
        self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, _READ_AND_WRITE_FOR_ALL)
        with ExitStack() as on_failure:
            on_failure.callback(os.close, self._file)
            system.lock_file(self._file)
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(self._file), self._path.stat()):
                    on_failure.pop_all()
                    return True
        return False
