"""Hold an `--out` folder for one run at a time."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive
from cardhall.dealer.contests.storing.database import with_remedy
from cardhall.dealer.errors import InputError

REPORT, FEEDBACK = "report.html", "feedback"
STANDINGS_CSV, STANDINGS_JSON, MARKS = "standings.csv", "standings.json", "criteria.json"

_LOCK = ".cardhall.lock"
_READ_AND_WRITE_FOR_ALL = 0o666


class OutFolder:
    """An `--out` folder, locked until it is closed or this process ends in any way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.archive: Archive | None = None
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = _locked(path / _LOCK)
        except BlockingIOError:
            raise InputError(f"another run is using {path} right now") from None
        except OSError as error:
            why = "it is a file" if isinstance(error, FileExistsError) else with_remedy(error)
            raise InputError(f"cannot use the folder {path}: {why}") from None
        try:
            if (path / FILE_NAME).exists():
                self.archive = Archive(path)
            else:
                self._refuse_users_files()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self.archive:
            self.archive.close()
        system.remove_locked_file(self.path / _LOCK, self._lock)  # One left behind locks nothing.

    def _refuse_users_files(self) -> None:
        """Without an archive, no file here is ours to overwrite."""
        pages = [f"{FEEDBACK}/{page.name}" for page in self.path.glob(f"{FEEDBACK}/*.html")]
        for name in (STANDINGS_CSV, STANDINGS_JSON, MARKS, REPORT, *pages):
            if (self.path / name).exists():
                raise InputError(f"{self.path} has a {name} of its own: choose another --out")


def _locked(file: Path) -> int:
    """The descriptor of a lock file. Raises `BlockingIOError` if another run holds it.

    NFS passes a lock on to its server only for a regular file, which must be open for writing. A
    lock on the folder itself would hold on one machine alone.
    """
    while True:
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, _READ_AND_WRITE_FOR_ALL)
        with ExitStack() as on_failure:
            on_failure.callback(os.close, descriptor)
            system.lock_file(descriptor)
            # A run that was just ending may have removed the file after we opened it.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), file.stat()):
                    on_failure.pop_all()
                    return descriptor
