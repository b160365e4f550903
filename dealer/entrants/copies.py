"""An entrant's files in memory, and the copy on disk that it plays from."""

import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from cardhall.dealer import system
from cardhall.dealer.common.files import move_into_place
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.hiding import HiddenPaths
from cardhall.dealer.errors import InputError, why

MAX_ENTRANT_BYTES = 100 * 1024**2
"""The most that is copied for one entrant. An archive counts, and so does all that it holds."""

_MAX_UNSHARED_BYTES = 64 * 1024
_DIGEST_LENGTH = 24
_EXECUTABLE_MODE = 0o755
_BAD_NAME_NUMBERS = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)


class File(NamedTuple):
    """The content of one file."""

    data: bytes
    is_executable: bool = False


Files = dict[PurePosixPath, File]
"""By their paths, none of which leads out of the folder that they are relative to."""


class AgentBundle(NamedTuple):
    """A copy of an entrant's files, which can be unpacked elsewhere."""

    folder: Path | None
    files: Files

    @classmethod
    def of(cls, entrant: Entrant, hidden: HiddenPaths | None = None) -> Self:
        if (folder := entrant.folder) is None or entrant.absence:
            return cls(None, {})
        try:
            files = {
                PurePosixPath(file.relative_to(folder).as_posix()): File(
                    file.read_bytes(), system.is_executable(file)
                )
                for file in own_files(entrant, hidden)
            }
        except (OSError, InputError) as error:
            raise InputError(f"cannot copy the files of {entrant.name}: {why(error)}") from None
        return cls(folder, files)

    def unpack(self, entrant: Entrant, target: Path) -> Entrant:
        """Write the files under `target`, and return the entrant as it starts from there."""
        if self.folder is None:
            return entrant
        keep_copy(self.files, target)
        paths = {PurePosixPath(), *(each for name in self.files for each in (name, *name.parents))}
        return entrant.moved({self.folder / path: target / path for path in paths})


def own_files(entrant: Entrant, hidden: HiddenPaths | None = None) -> list[Path]:
    """The files that go into a copy of the entrant. With `hidden`, only those that it may read."""
    found = entrant.files() if entrant.paths else []
    files = [file for file in found if entrant.folder in file.parents and os.access(file, os.R_OK)]
    files = hidden.visible_among(files, entrant) if hidden else files
    if sum(file.stat().st_size for file in files) > MAX_ENTRANT_BYTES:
        raise InputError(f"its files are over the limit of {MAX_ENTRANT_BYTES:,} bytes")
    return files


def digest_of(files: Files) -> str:
    facts = [
        (str(path), file.is_executable, hashlib.sha256(file.data).digest())
        for path, file in sorted(files.items())
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:_DIGEST_LENGTH]


def keep_copy(files: Files, folder: Path, earlier: Path | None = None) -> None:
    """Make `folder` hold just these files. A new one appears with all of them, or not at all.

    A large file that is the same in the entrant's `earlier` copy is stored only once.
    Raises `InputError` if the files' names are to blame, and `OSError` if the folder is.
    """
    if folder.is_dir():
        _restore(files, folder)
    else:
        _create(files, folder, earlier)


def _create(files: Files, folder: Path, earlier: Path | None) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder.parent))
    try:
        for name, file in files.items():
            with _blaming_name(name):
                if not (earlier and _link(file, earlier / name, draft / name)):
                    _write(file, draft / name)
        move_into_place(draft, folder)
    except OSError:
        if not folder.is_dir():  # Otherwise another run has just made the same copy.
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _blaming_name(name: PurePosixPath) -> Iterator[None]:
    refusal = "its files have names that no folder can hold"
    if not all(map(system.can_hold_name, name.parts)):
        raise InputError(f"{refusal}: this system cannot name a file {name}")
    try:
        yield
    except FileNotFoundError:  # This is what Windows says of a path that is too long.
        raise InputError(f"{refusal}: {os.strerror(errno.ENAMETOOLONG)}") from None
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno not in _BAD_NAME_NUMBERS:
            raise
        raise InputError(f"{refusal}: {why(error)}") from None


def _restore(files: Files, folder: Path) -> None:
    """Undo what an agent wrote when it last played from here, so that no run depends on another."""
    kept = {folder / name: file for name, file in files.items()}
    for path in list(folder.rglob("*")):
        if path not in kept and not path.is_dir() and path.parent.name != "__pycache__":
            path.unlink(missing_ok=True)
    for path, file in kept.items():
        if not path.is_file() or path.read_bytes() != file.data:
            _write(file, path)


def _link(file: File, twin: Path, path: Path) -> bool:
    with suppress(OSError):  # Not every file system has hard links.
        is_large = len(file.data) > _MAX_UNSHARED_BYTES
        if is_large and file == File(twin.read_bytes(), system.is_executable(twin)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(twin)
            return True
    return False


def _write(file: File, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(file.data)
    if file.is_executable:
        path.chmod(_EXECUTABLE_MODE)
