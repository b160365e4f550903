"""Archives: unpack what was handed in, within limits, and write zips.

Nothing of an archive is written to disk until all of it has been read.
"""

import io
import lzma
import os
import re
import stat
import tarfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple, Self

from cardhall.dealer import system
from cardhall.dealer.common.cache import cache_folder, make_room_in
from cardhall.dealer.common.files import by_parts, file_stem
from cardhall.dealer.entrants.copies import MAX_ENTRANT_BYTES, File, Files, digest_of, keep_copy
from cardhall.dealer.entrants.files import is_code
from cardhall.dealer.errors import CardhallError, InputError, why

MAX_FILES = 10_000
MAX_NESTED_ARCHIVES = 3
MAX_NESTED_FOLDERS = 32

_ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_CLUTTER = frozenset({"__MACOSX", "__pycache__", "venv"})
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""With any other method, `zipfile` expands a whole block before it looks at the size."""
_ENCRYPTED, _UTF_8_NAME = 0x1, 0x800
_BAD_PACKING = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)
_DAMAGE = (*_BAD_PACKING, EOFError, ValueError, RuntimeError)


class Member(NamedTuple):
    """A file in an archive or a folder, not yet read."""

    path: PurePosixPath
    """The path as the archive has it. It is unchecked, and may lead anywhere."""
    size: int
    is_executable: bool
    read: Callable[[], bytes]


def is_archive(path: Path | PurePosixPath) -> bool:
    return bool(_ARCHIVE_SUFFIX.search(path.name))


def archive_stem(path: Path | PurePosixPath) -> str:
    return _ARCHIVE_SUFFIX.sub("", path.name)


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name comes from a system or a tool, not from an author."""
    return name in _CLUTTER or (name.startswith(".") and name != "..")


def members_at(path: Path) -> Iterator[Member]:
    """A file, or the files under a folder without its links. Their paths begin at its name."""
    waiting = [path]
    while waiting:
        found = waiting.pop()
        if found.is_symlink() and found != path:
            continue
        if found.is_dir():
            entries = [entry for entry in found.iterdir() if not is_clutter(entry.name)]
            waiting += sorted(entries, key=by_parts, reverse=True)
        elif found.is_file():
            name = PurePosixPath(found.relative_to(path.parent).as_posix())
            yield Member(name, found.stat().st_size, system.is_executable(found), found.read_bytes)


def members_of_zip(archive: zipfile.ZipFile) -> Iterator[Member]:
    for info in archive.infolist():
        path, mode = name_in_zip(info), info.external_attr >> 16
        if not (info.filename.endswith(("/", "\\")) or stat.S_ISLNK(mode)):
            read = partial(_read_zipped, archive, info)
            yield Member(path, info.file_size, bool(mode & stat.S_IXUSR), read)


def name_in_zip(info: zipfile.ZipInfo) -> PurePosixPath:
    name = info.filename
    if not info.flag_bits & _UTF_8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return _plain_path(name)


def _plain_path(name: str) -> PurePosixPath:
    """Some tools on Windows write their own slashes, and macOS splits accents from letters."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn what a damaged or unreadable file raises into an `InputError`."""
    try:
        yield
    except (*_DAMAGE, OSError, OverflowError) as error:
        raise InputError(f"cannot unpack {name}: {why(error) or 'it is cut short'}") from None


class Unpacker:
    """The reader of one entrant's files. It raises `InputError` as soon as they pass a limit."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def read(self, members: Iterable[Member]) -> Files:
        wanted = []
        for member in members:
            if _leads_outside(member.path):
                raise InputError(f"its file {member.path} would lie outside its folder")
            if member.path.parts and not any(map(is_clutter, member.path.parts)):
                self._count(member)
                wanted.append(member)
        return {each.path: File(each.read(), each.is_executable) for each in wanted}

    def open(self, name: PurePosixPath, data: bytes, depth: int = 1) -> Files:
        """The files of an archive. If that only wraps another archive, those of the other."""
        if depth > MAX_NESTED_ARCHIVES:
            raise InputError(f"its archives are nested more than {MAX_NESTED_ARCHIVES} deep")
        with reading(name.name):
            if name.suffix.lower() == ".zip":
                files = self.read(members_of_zip(zipfile.ZipFile(io.BytesIO(data))))
            else:
                files = self.read(_members_of_tar(data))
        inner = list(filter(is_archive, files))
        if len(inner) == 1 and not any(map(is_code, files)):
            return self.open(inner[0], files[inner[0]].data, depth + 1)
        return without_wrapper(files)

    def _count(self, member: Member) -> None:
        self._bytes += member.size
        self._files += 1
        if self._bytes > MAX_ENTRANT_BYTES:
            raise _too_large()
        if self._files > MAX_FILES:
            raise InputError(f"it has more than the limit of {MAX_FILES:,} files")
        if len(member.path.parent.parts) > MAX_NESTED_FOLDERS:
            raise InputError(f"its folders are nested more than {MAX_NESTED_FOLDERS} deep")


def without_wrapper(files: Files) -> Files:
    """Leave out the folders that hold everything, unless they are a Python package."""
    while len(tops := {path.parts[0] for path in files}) == 1:
        top = PurePosixPath(*tops)
        if top in files or top / "__init__.py" in files:
            break
        files = {path.relative_to(top): file for path, file in files.items()}
    return files


def zipped(files: Files) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            info = zipfile.ZipInfo(str(name), time.localtime()[:6])
            info.create_system = 3  # Unix, or the mode would be ignored in a zip from Windows.
            info.external_attr = (stat.S_IFREG | (0o755 if file.is_executable else 0o644)) << 16
            archive.writestr(info, file.data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def unpacked(archive: Path) -> Path:
    """The folder that an archive holds, in the cache."""
    unpacker = Unpacker()
    with reading(archive.name):
        files = unpacker.read(members_at(archive))
    contents = [unpacker.open(name, file.data) for name, file in files.items()]
    return cached_copy(contents[0] if contents else {}, archive_stem(archive))


def cached_copy(files: Files, name: str) -> Path:
    """A folder with these files, which later runs find again."""
    cache = cache_folder() / "unpacked"
    folder = cache / digest_of(files) / (file_stem(name) or "agent")
    try:
        if not folder.is_dir():
            _make_room_once(cache, date.today())
        keep_copy(files, folder)
        os.utime(folder.parent)
    except OSError as error:
        raise CardhallError(f"cannot unpack {name} into {cache}: {why(error)}") from None
    return folder


@lru_cache
def _make_room_once(cache: Path, day: date) -> None:
    """Clear out the cache once a day, and not once for each of a download's students."""
    make_room_in(cache)


def _leads_outside(path: PurePosixPath) -> bool:
    return path.is_absolute() or PureWindowsPath(str(path)).is_absolute() or ".." in path.parts


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    name = name_in_zip(info).name
    if info.flag_bits & _ENCRYPTED:
        raise InputError(f"its file {name} needs a password")
    if info.compress_type not in _BOUNDED_METHODS:
        raise InputError(f"its file {name} is packed in an unusual way: make a plain zip")
    with archive.open(info) as stream:
        return stream.read(info.file_size)  # Without a size, it expands all that is there.


class _BoundedTarInfo(tarfile.TarInfo):
    """`tarfile` reads an extended header whole, however large that claims to be."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        info = super().frombuf(buf, encoding, errors)
        if info.size > MAX_ENTRANT_BYTES:
            raise _too_large()
        return info


def _members_of_tar(data: bytes) -> Iterator[Member]:
    archive = tarfile.open(fileobj=io.BytesIO(data), tarinfo=_BoundedTarInfo)  # noqa: SIM115 - it is read later, from memory
    for info in archive:
        if info.offset_data + info.size > MAX_ENTRANT_BYTES:
            raise _too_large()
        if info.isfile() and (stream := archive.extractfile(info)):
            is_executable = bool(info.mode & stat.S_IXUSR)
            yield Member(_plain_path(info.name), info.size, is_executable, stream.read)


def _too_large() -> InputError:
    return InputError(
        f"its files are over the limit of {MAX_ENTRANT_BYTES // 1024**2} MiB when unpacked"
    )
