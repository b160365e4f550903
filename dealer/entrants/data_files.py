"""An entrant's data files. A change in one makes another agent, even if its own games made it."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cardhall.dealer.entrants.agent_files import (
    CODE_SUFFIXES,
    all_files,
    folder_of,
    names_in_parameters,
)
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.languages import is_source
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES

_QUOTED_NAME = re.compile(rb"""["']/?([\w.][\w .\-/]{0,200}\.\w+)\\?["']""")
_MAX_READ_BYTES = 1024**2
"""A larger file is not searched for names, and is read again only if its size or time changes."""
_DIGEST_LENGTH = 16


def data_of(entrant: Entrant, dealers_own: Collection[Path] = ()) -> dict[Path, str]:
    """A digest of each file other than code that the entrant has or names, as it is now."""
    found, hidden = {}, set(dealers_own)
    for file in _files_of(entrant):
        with suppress(OSError):
            if not _is_code(file) and file.is_file() and hidden.isdisjoint([file, *file.parents]):
                found[file] = digest_of_file(file)
    return found


def digest_of_file(file: Path) -> str:
    status = file.stat()
    # A small file may be rewritten within one tick of the clock that stamps it.
    read = _digest if status.st_size > _MAX_READ_BYTES else _digest.__wrapped__
    return read(file, status.st_size, status.st_mtime_ns)


@lru_cache
def _digest(file: Path, size: int, changed_at: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:_DIGEST_LENGTH]


def _files_of(entrant: Entrant) -> Iterator[Path]:
    """A name may be meant from its own folder, from the root, or from the current folder."""
    is_at_home = bool(entrant.home or entrant.origins)
    folders = [*filter(None, [folder_of(entrant)]), *[Path.cwd(), Path(os.sep)] * (not is_at_home)]
    names = list(names_in_parameters(entrant))
    for file in all_files(entrant):
        yield file.resolve()
        with suppress(OSError):
            if _is_code(file) and file.stat().st_size <= _MAX_READ_BYTES:
                names += (name.decode() for name in _QUOTED_NAME.findall(file.read_bytes()))
    yield from (Path(os.path.realpath(folder / name)) for name in names for folder in folders)


def _is_code(file: Path) -> bool:
    return file.suffix.lower() in (*CODE_SUFFIXES, *PYTHON_SUFFIXES) or is_source(file)
