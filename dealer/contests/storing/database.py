"""An SQLite file that other programs may lock at any time.

The file keeps SQLite's rollback journal, in which a reader holds up the writer. A write-ahead log
would avoid that, but it needs shared memory, and so does not work on a network file system.
"""

import errno
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cardhall.dealer.common.log import notify
from cardhall.dealer.errors import CardhallError, why
from cardhall.protocol.text import printable

Row = tuple[Any, ...]

_BUSY_SECONDS = 2.0
"""A lock that lasts longer is worth a notice. Ctrl-C is not heard while SQLite waits so long."""
_PRIMARY_CODE = 0xFF
"""The bits of an extended result code that give its kind."""
_NO_LOCK_CODES = (
    sqlite3.SQLITE_IOERR_LOCK,
    sqlite3.SQLITE_IOERR_RDLOCK,
    sqlite3.SQLITE_IOERR_CHECKRESERVEDLOCK,
)
_ACCESS_CODES = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
_READ_ONLY_NUMBERS = (errno.EACCES, errno.EPERM, errno.EROFS)


class Database:
    """A connection to an SQLite file.

    A lock never raises an error here: reads wait for it, and writes are put off.
    """

    def __init__(self, path: Path) -> None:
        self._name = printable(str(path))
        self._connection = sqlite3.connect(path, isolation_level=None)
        self._unwritten: list[tuple[str, Sequence[Row]]] = []
        self._is_held_up = False

    @property
    def unwritten_rows(self) -> int:
        return sum(len(rows) for _, rows in self._unwritten)

    def read(self, query: str, *parameters: object) -> list[Row]:
        self._wait_for_locks(_BUSY_SECONDS)
        has_waited = False
        while True:
            try:
                return self._connection.execute(query, parameters).fetchall()
            except sqlite3.OperationalError as error:
                if not _is_busy(error):
                    raise
            if not has_waited:
                self._say_waiting()
            has_waited = True

    def write(self, rows: Mapping[str, Sequence[Row]]) -> None:
        """Run each statement for its rows, all or none: now, or else with a later write."""
        self._unwritten.extend(rows.items())  # In one step, which Ctrl-C cannot split.
        was_held_up = self._is_held_up
        if not self.try_flush(0 if was_held_up else _BUSY_SECONDS) and not was_held_up:
            notify(f"Another program has locked {self._name}. Play goes on, to be stored later.")

    def flush(self) -> None:
        """Write all that was put off, however long that takes."""
        if not self.try_flush(_BUSY_SECONDS):
            self._say_waiting()
            while not self.try_flush(_BUSY_SECONDS):
                pass

    def try_flush(self, seconds: float) -> bool:
        """Write all that was put off. Returns False if the file stays locked for so long."""
        if not self._unwritten:
            return True
        self._wait_for_locks(seconds)
        try:
            self._connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if not _is_busy(error):
                raise
            self._is_held_up = True
            return False
        # After a failure the rows are gone, so that nothing can write them twice.
        unwritten, self._unwritten, self._is_held_up = self._unwritten, [], False
        with self._connection:
            for statement, rows in unwritten:
                for row in rows:
                    self._connection.execute(statement, row)
        return True

    def close(self) -> None:
        self._connection.close()

    def _wait_for_locks(self, seconds: float) -> None:
        self._connection.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def _say_waiting(self) -> None:
        notify(f"Waiting for another program to end its transaction on {self._name}, or close it.")


def _remedy(error: Exception) -> str | None:
    """What mends a failure of SQLite or of the file system, if that is known."""
    code, number = _code(error), getattr(error, "errno", None)
    if code in _NO_LOCK_CODES or number in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
        return "Its file system has no working locks: use a folder on a local disk"
    if code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT):
        return "Make room"
    if code & _PRIMARY_CODE == sqlite3.SQLITE_READONLY or number in _READ_ONLY_NUMBERS:
        return "Make it writable"
    return None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that says how to go on."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        advice = _remedy(error)
        mended = f"{advice}, and" if advice else "Once that is mended,"
        message = f"cannot write {path}: {why(error)}. {mended} the same command resumes"
        raise CardhallError(message) from None


def with_remedy(error: Exception) -> str:
    advice = _remedy(error)
    return f"{why(error)}. {advice}" if advice else why(error)


def is_inaccessible(error: Exception) -> bool:
    """Whether SQLite could not get at the file, which says nothing about its content."""
    return _code(error) & _PRIMARY_CODE in _ACCESS_CODES


def _is_busy(error: sqlite3.Error) -> bool:
    return _code(error) & _PRIMARY_CODE == sqlite3.SQLITE_BUSY


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_OK)
