"""Notice when agents' games write into their own files, through which one game reaches the next."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cardhall.dealer.entrants.agent_files import CODE_SUFFIXES, all_files, folder_of
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.languages import is_source
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES
from cardhall.protocol.text import printable

_QUOTED_NAME = re.compile(rb"""["']/?([\w.][\w .\-/]{0,200}\.\w+)\\?["']""")
_MAX_READ_BYTES = 1024**2
"""A larger file is judged by its size and time, and is not searched for names."""


class DataFiles:
    """The files that some entrants have or name, other than code, as they are now."""

    def __init__(self, entrants: Mapping[int, Entrant], dealers_own: Collection[Path]) -> None:
        self._entrants = entrants
        self._dealers_own = set(dealers_own)
        self._before = self._look()

    def changed(self) -> tuple[tuple[int, str], ...]:
        """Each entrant's number, with the name of a file that is new or different by now."""
        now = self._look()
        return tuple(
            (key[0], printable(key[1].name)) for key in now if now[key] != self._before.get(key)
        )

    def _look(self) -> dict[tuple[int, Path], object]:
        found = {}
        for number, entrant in self._entrants.items():
            for file in _files_of(entrant):
                with suppress(OSError):
                    is_data = not _is_code(file) and file.is_file()
                    if is_data and self._dealers_own.isdisjoint([file, *file.parents]):
                        found[number, file] = _content(file)
        return found


def _files_of(entrant: Entrant) -> Iterator[Path]:
    """A name in its code may be meant from its own folder, the current one or the root."""
    folders = [Path.cwd(), Path(os.sep), *filter(None, [folder_of(entrant)])]
    for file in all_files(entrant):
        yield file.resolve()
        with suppress(OSError):
            if _is_code(file) and file.stat().st_size <= _MAX_READ_BYTES:
                for name in _QUOTED_NAME.findall(file.read_bytes()):
                    yield from ((folder / name.decode()).resolve() for folder in folders)


def _is_code(file: Path) -> bool:
    return file.suffix.lower() in (*CODE_SUFFIXES, *PYTHON_SUFFIXES) or is_source(file)


def _content(file: Path) -> object:
    """A cache that each load writes anew, and always alike, carries nothing between games."""
    status = file.stat()
    if status.st_size > _MAX_READ_BYTES:
        return status.st_size, status.st_mtime_ns
    return hashlib.sha256(file.read_bytes()).digest()
