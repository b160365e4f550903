"""Read files as people save them, and write files whole or not at all."""

import logging
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.errors import CardhallError, FileInUse, InputError, why
from cardhall.dealer.system.interface import is_portable

FilePath = str | os.PathLike[str]

MAX_TEXT_FILE_BYTES = 1024 * 1024
IN_USE = "it is open in another program"

_SOURCE_SUFFIXES = (".py", ".ipynb", ".c", ".cpp", ".java", ".js")
"""We never overwrite such a file, since `--record mybot.py` may just lack the record's name."""
_STEM_LENGTH = 48
_DEVICE_MARK = "~"
"""Follows a name such as `con`, which Windows keeps for a device. No other stem has it."""
_BRIEF_USE_SECONDS = 1.0
"""A virus scanner or an indexer opens each new file for a moment, and is worth waiting for."""
_LOOK_SECONDS = 0.05
_ENCODINGS = ("utf-8", "windows-1252", "iso-8859-1")
"""Tried in order, after the one that a byte-order mark names. The last fits any bytes, so the
library never goes on to guess from statistics, which misreads short files."""

# The library logs a warning for an empty file, which Python would otherwise print.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def file_stem(name: str, names: Sequence[str] = ()) -> str:
    """A file name that suits every system. It differs from those of `names`, whatever the case."""
    stem = _plain(name)
    alike = [other for other in names if _plain(other).casefold() == stem.casefold()]
    return stem if name not in alike[1:] else f"{stem}.{alike.index(name) + 1}"


def has_folder(word: str) -> bool:
    """Whether a path as written is more than a file's name."""
    return "/" in word or os.sep in word


def by_parts(path: Path) -> tuple[str, ...]:
    """A key that sorts paths alike on every system. Windows would otherwise ignore their case."""
    return path.parts


def read_text(path: Path, limit: int = MAX_TEXT_FILE_BYTES) -> str:
    """The text in any usual encoding. Raises `OSError` if the file does not open."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{path}: the file is over the limit of {limit:,} bytes")
    return decode(data)


def decode(data: bytes) -> str:
    """The text of a file that was saved in any usual encoding."""
    from bs4 import UnicodeDammit  # It is slow to import, and many commands read no file.

    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""


def read_input(path: Path, what: str, limit: int = MAX_TEXT_FILE_BYTES) -> str:
    """Like `read_text`, but a file that does not open is an `InputError` about `what`."""
    try:
        return read_text(path, limit)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None


def require_writable(path: Path, what: str) -> None:
    """Refuse now a path that `write_whole` would fail on later."""
    try:
        if path.is_dir():
            raise InputError(f"cannot write the {what} {path}: it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write the {what} {path}: it is read-only")
        if not _is_stream(path):
            probe = _beside(path.resolve())
            probe.touch()
            probe.unlink()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot write the {what} {path}: {why(error)}") from None


def require_outputs(outputs: Mapping[str, Path | None], inputs: Mapping[Path, str]) -> None:
    """Refuse outputs that cannot be written, or would overwrite an input or one another."""
    taken = {path.resolve(): what for path, what in inputs.items()}
    for what, path in outputs.items():
        if path:
            require_writable(path, what)
            if not _is_stream(path) and _stays_in_use(path):
                raise InputError(f"cannot write the {what} {path}: {IN_USE}. Close it there")
            if path.resolve() in taken and not path.is_char_device():
                raise InputError(f"the {what} {path} would overwrite {taken[path.resolve()]}")
            if path.suffix.lower() in _SOURCE_SUFFIXES and path.is_file():
                raise InputError(f"the {what} {path} would overwrite a source file")
            taken[path.resolve()] = f"the {what}"


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(path.resolve(), data)
    except (OSError, ValueError, RuntimeError) as error:
        raise CardhallError(f"cannot write {path}: {why(error)}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """The name for a draft, which takes the file's place in one step unless the block fails."""
    draft = _beside(path)
    try:
        yield draft
        move_into_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    """Rename a file or a folder. Raises `FileInUse` if another program keeps `path` open."""
    deadline = time.monotonic() + _BRIEF_USE_SECONDS
    while True:
        try:
            draft.replace(path)
        except PermissionError:
            if time.monotonic() < deadline:
                time.sleep(_LOOK_SECONDS)
                continue
            if system.is_in_use(path):
                raise FileInUse(f"cannot write {path}: {IN_USE}", path) from None
            raise
        return


def _stays_in_use(path: Path) -> bool:
    deadline = time.monotonic() + _BRIEF_USE_SECONDS
    while (is_in_use := system.is_in_use(path)) and time.monotonic() < deadline:
        time.sleep(_LOOK_SECONDS)
    return is_in_use


def _replace(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)


def _is_stream(path: Path) -> bool:
    """Things like /dev/null and /dev/stdout are written to, never replaced."""
    standard = path.as_posix() in ("/dev/stdout", "/dev/stderr")
    return standard or (path.exists() and not path.is_file())


def _beside(path: Path) -> Path:
    return path.with_name(f".cardhall-{secrets.token_hex(6)}.tmp")


def _plain(name: str) -> str:
    stem = re.sub(r"[^\w-]", "_", name)[:_STEM_LENGTH]
    return stem if is_portable(stem) else stem + _DEVICE_MARK
