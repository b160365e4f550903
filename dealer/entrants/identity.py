"""Identify an entrant by its content: equal fingerprints mean that stored games still hold.

The Python packages that it imports count too, but its name and the place of its files do not.
Ladders store the fingerprints of built-ins, modules and classes, so the parts must keep this order.
"""

import hashlib
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cardhall.agents.hosting import FIRST_REVISION, Builtin, all_players, is_library
from cardhall.dealer.entrants.entrant import Entrant, PythonClass, PythonFile
from cardhall.dealer.entrants.files import files_reached, is_code, module_paths, modules_imported
from cardhall.dealer.entrants.languages import text_of
from cardhall.dealer.entrants.python_files import is_notebook, read_python
from cardhall.protocol.text import printable

_MARK = "2:"
_LARGE_BYTES = 1024**2
"""A larger file is read again only if its size or its time changes."""
_LISTED_DIGITS = 16
_PACKAGE = "the package "
_CACHED_LIBRARIES = 32

_before_play: dict[str, set[str]] = {}
"""By a class's fingerprint after it has played in this process: the ones that it had before."""


class _Package(NamedTuple):
    digest: str
    files: list[Path]
    """All of an editable package, but of a library only where its import begins."""


def fingerprint(entrant: Entrant, dealers_own: Collection[Path] = ()) -> str:
    """A digest that is the same in every process, until the entrant's code or data change."""
    return fingerprint_with_files(entrant, dealers_own).partition("\n")[0]


def fingerprint_with_files(entrant: Entrant, dealers_own: Collection[Path] = ()) -> str:
    """The fingerprint, and then a line with the digest and the name of each file and package."""
    files, home = _digests(entrant.files(), dealers_own), entrant.home
    packages = _packages(entrant, list(files), dealers_own)
    parts = [*entrant.settings(), repr(revisions(entrant)).encode()]
    if home:  # Elsewhere a file is found by its name in the code, which counts already.
        parts += [ascii(f.relative_to(home).parts).encode() for f in files if home in f.parents]
    named = [(file.name, digest) for file, digest in files.items()]
    named += [(_PACKAGE + name, digest) for name, (digest, _) in sorted(packages.items())]
    digests = [hashlib.sha256(part).hexdigest() for part in parts] + [each for _, each in named]
    lines = [f"{digest[:_LISTED_DIGITS]} {printable(name)}" for name, digest in named]
    return "\n".join([_MARK + _joined(digests), *lines])


def package_lines(with_files: str) -> list[str]:
    """Those lines of a fingerprint with files that tell of packages."""
    return [line for line in with_files.split("\n") if line.partition(" ")[2].startswith(_PACKAGE)]


def changed_files(stored: str, current: str) -> list[str]:
    """The names of those that differ between two fingerprints with files."""
    before, now = (set(each.split("\n")[1:]) for each in (stored, current))
    return sorted({line.partition(" ")[2] for line in before ^ now})


def is_unchanged(entrant: Entrant, stored: str, current: str) -> bool:
    """Whether two fingerprints, with or without files, are of the same agent."""
    before, now = (each.partition("\n")[0] for each in (stored, current))
    return before == now or (entrant.is_class and before in _before_play.get(now, ()))


def note_state_after_play(entrant: Entrant, before: str) -> None:
    """Remember that a class is still the same agent after play here has filled its caches."""
    after = fingerprint_with_files(replace(entrant))  # The new entrant reads the class anew.
    if after != before and not changed_files(before, after):
        before, after = (each.partition("\n")[0] for each in (before, after))
        _before_play.setdefault(after, set()).update({before}, _before_play.get(before, ()))


def data_of(entrant: Entrant, dealers_own: Collection[Path] = ()) -> dict[Path, str]:
    """The digests of its files other than code, which its own games might write."""
    return _digests([file for file in entrant.files() if not is_code(file)], dealers_own)


def code_read_at_starts(entrant: Entrant, dealers_own: Collection[Path] = ()) -> dict[Path, str]:
    """The digests of the code that its processes read anew, so that an edit would get to play.

    A Python agent's main file is not among it, since the dealer reads that once.
    """
    files = entrant.files()
    packages = _packages(entrant, files, dealers_own).values()
    main = Path(entrant.code.location) if isinstance(entrant, PythonFile) else None
    files += [file for package in packages for file in package.files]
    return _digests([file for file in files if is_code(file) and file != main], dealers_own)


def first_edited(digests: Mapping[Path, str]) -> Path | None:
    """The first of these files that has gone, or that has another digest now."""
    now = _digests(list(digests), ())
    return next((file for file in digests if now.get(file) != digests[file]), None)


def builtins_used(entrant: Entrant) -> list[tuple[str, Builtin]]:
    """The built-ins that the entrant is, or that its code names, each with its package."""
    text = " ".join([*entrant.builds_on(), *map(text_of, filter(is_code, entrant.files()))])
    return [
        (players.package, builtin)
        for players in all_players().values()
        for builtin in players.builtins.values()
        if players.package in text and re.search(rf"\b{builtin.class_name}\b", text)
    ]


def revisions(entrant: Entrant) -> list[tuple[str, int]]:
    """Those of its built-ins whose play has ever changed."""
    builtins = (each for players in all_players().values() for each in players.builtins.values())
    if all(each.revision == FIRST_REVISION for each in builtins):
        return []  # This spares every fingerprint a second reading of the files.
    return [
        (f"{package}.{builtin.class_name}", builtin.revision)
        for package, builtin in builtins_used(entrant)
        if builtin.revision != FIRST_REVISION
    ]


def digest_of_file(file: Path) -> str:
    """A file's digest. That of a notebook covers only its code, since running a cell changes it."""
    status = file.stat()
    # A small file may be rewritten within one tick of the clock that stamps it.
    read = _digest if status.st_size > _LARGE_BYTES else _digest.__wrapped__
    return read(file, status.st_size, status.st_mtime_ns)


@lru_cache
def _digest(file: Path, size: int, changed_at: int) -> str:
    with suppress(ValueError):
        if is_notebook(file):
            return hashlib.sha256(read_python(file).code.encode(errors="replace")).hexdigest()
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _digests(files: Sequence[Path], dealers_own: Collection[Path]) -> dict[Path, str]:
    found, hidden = {}, set(dealers_own)
    for file in files:
        with suppress(OSError):
            real = file.resolve()
            if hidden.isdisjoint([real, *real.parents]):
                found[file] = digest_of_file(file)
    return found


def _joined(digests: Iterable[str]) -> str:
    return hashlib.sha256(bytes.fromhex("".join(digests))).hexdigest()


def _packages(
    entrant: Entrant, own_files: Sequence[Path], dealers_own: Collection[Path]
) -> dict[str, _Package]:
    """By their names, the packages that it imports, besides Python's and ours.

    An editable package is read as the entrant's own code is, so what that imports counts too.
    """
    content = entrant.content if isinstance(entrant, PythonClass) else None
    used = [*content.modules, *content.installed] if content else []
    waiting = [(name.partition(".")[0], entrant.folder) for name in used]
    waiting += _imports(own_files)
    counted, found = _with_folders(own_files), dict[str, _Package]()
    while waiting:
        name, beside = waiting.pop()
        if name in found or name in sys.stdlib_module_names or name == "cardhall":
            continue
        places = [str(each) for each in (beside, entrant.folder) if each]
        paths = module_paths(name, places, or_installed=True)
        if all(_start_of(path) in counted for path in paths):
            continue
        if all(is_library(str(path)) for path in paths):
            digest = _library_digest(tuple(sorted(_stamped_files(paths))))
            found[name] = _Package(digest, [_start_of(path) for path in paths])
        else:
            files = _digests(files_reached(paths, (), (), ()), dealers_own)
            found[name] = _Package(_joined(files.values()), list(files))
            counted |= _with_folders(files)
            waiting += _imports(files)
    return found


def _with_folders(files: Iterable[Path]) -> set[Path]:
    return {path for file in files for path in (file, *file.parents)}


def _start_of(module: Path) -> Path:
    """The file that an import runs first; or the folder, if that has no `__init__.py`."""
    return file if (file := module / "__init__.py").is_file() else module


def _imports(files: Iterable[Path]) -> list[tuple[str, Path]]:
    """The modules that these files import, each with the folder of the file that does."""
    return [(name, file.parent) for file in files for name in sorted(modules_imported(file))]


def _stamped_files(paths: Sequence[Path]) -> Iterator[tuple[str, int, int]]:
    """The files at or under these paths, each with its size and the time of its last change."""
    files = [str(path) for path in paths if path.is_file()]
    for folder, inner, names in (each for path in paths for each in os.walk(path)):
        inner[:] = [name for name in inner if name != "__pycache__"]
        files += [f"{folder}/{name}" for name in names]
    for file in files:
        with suppress(OSError):
            status = os.stat(file)  # noqa: PTH116 - a library has thousands, and Path is slow
            yield file, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=_CACHED_LIBRARIES)
def _library_digest(stamped_files: tuple[tuple[str, int, int], ...]) -> str:
    """This is cached, because a whole class may import one large library."""
    return _joined(_digests([Path(file) for file, _, _ in stamped_files], ()).values())
