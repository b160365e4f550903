"""Find the files that make up an entrant: to notice changes, to copy them and to build them."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path, PurePath

from cardhall.agents.hosting import is_library
from cardhall.dealer.common.files import by_parts
from cardhall.dealer.entrants.languages import SCRIPT_SUFFIXES, is_source, sources_used, text_of
from cardhall.dealer.entrants.python_files import (
    PYTHON_SUFFIXES,
    imports,
    parse_source,
    read_python,
)
from cardhall.dealer.errors import InputError

_FILE_NAME = r"[^\0\n\"']{0,200}\w\.\w+"
_QUOTED_NAME = re.compile(rf"""["']({_FILE_NAME}|(?:\.\.?/)+\w[\w\-/]*)["']""")
"""The second form is how JavaScript imports, as in "../util"."""


def visible(folder: Path) -> list[Path]:
    """The entries of a folder, without hidden ones and caches, in a fixed order."""
    try:
        entries = [path for path in folder.iterdir() if not path.name.startswith((".", "__"))]
        return sorted(entries, key=by_parts)
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None


def is_code(file: PurePath) -> bool:
    return file.suffix.lower() in (*PYTHON_SUFFIXES, *SCRIPT_SUFFIXES) or is_source(file)


def files_reached(
    roots: Sequence[Path], folders: Sequence[Path], elsewhere: Sequence[Path], names: Iterable[str]
) -> list[Path]:
    """The files at or under `roots`, those that `names` name, and all that these use in turn.

    Code is followed within `folders` and beside a root. Data may also be named from `elsewhere`.
    """
    # The neighbours of an installed module are other packages, and not the entrant's own code.
    beside = [root.parent for root in roots if root not in folders and not is_library(str(root))]
    own = list(dict.fromkeys([*folders, *beside]))
    waiting = [*roots, *_named(names, [*own, *elsewhere], own=())]
    found: dict[str, Path] = {}
    while waiting:
        path = waiting.pop()
        if (real := os.path.realpath(path)) in found:
            continue
        found[real] = path
        with suppress(InputError, OSError, ValueError):  # The agent cannot read it either.
            if path.is_dir():
                waiting += [*visible(path), *path.glob("__*__.py")]
            elif is_code(path) and any(map(path.is_relative_to, own)):
                modules, quoted = _mentioned_in(path)
                waiting += _named(modules, own, own)
                waiting += _named(quoted, [path.parent, *own, *elsewhere], own)
                waiting += sources_used(path) if is_source(path) else ()
    return sorted(filter(os.path.isfile, found.values()), key=by_parts)


def modules_imported(file: Path) -> set[str]:
    """The outermost names of the modules that a file imports, if it is Python."""
    with suppress(OSError, ValueError):
        if file.suffix.lower() in PYTHON_SUFFIXES:
            return set(_scan_python(read_python(file).code)[0])
    return set()


def module_paths(name: str, places: Sequence[str], *, or_installed: bool = False) -> list[Path]:
    """The file of a module, or the folder of its outermost package. Nothing is imported."""
    top = name.partition(".")[0]
    found = PathFinder.find_spec(top, list(places))
    for finder in sys.meta_path if or_installed else ():  # An editable install is on no path.
        found = found or finder.find_spec(top, None)
    if found and found.submodule_search_locations:
        return list(map(Path, found.submodule_search_locations))
    return [Path(found.origin)] if found and found.has_location and found.origin else []


def _mentioned_in(file: Path) -> tuple[Iterable[str], Iterable[str]]:
    """The names of the files that it may import from its entrant's folder, and those in quotes."""
    if file.suffix.lower() in PYTHON_SUFFIXES:
        modules, quoted = _scan_python(read_python(file).code)
        return [name + suffix for name in modules for suffix in ("", ".py")], quoted
    names = _QUOTED_NAME.findall(text_of(file))
    return (), [*names, *(name + file.suffix for name in names if name.startswith("."))]


@lru_cache(maxsize=1024)
def _scan_python(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The modules that the code imports, and the file names that it quotes.

    This is cached, because a contest asks again around each unit of work.
    """
    tree = parse_source(code) or ast.Pass()
    modules = {dotted.lstrip(".").partition(".")[0] for _, dotted in imports(tree)}
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    # A string may itself be code that quotes a name, as a notebook's last cells become.
    quoted = [_QUOTED_NAME.findall(f'"{text}"') for text in texts if isinstance(text, str)]
    return frozenset(modules), frozenset(name for names in quoted for name in names)


def _named(names: Iterable[str], bases: Sequence[Path], own: Sequence[Path]) -> Iterator[Path]:
    """The paths that these names lead to. A folder counts only if it lies within one of `own`."""
    for name in names:
        # A name that begins with a slash may be the end of one, as in here + "/weights.txt".
        for path in {base / each for base in bases for each in (name, name.lstrip("/"))}:
            place = Path(os.path.normpath(path))
            is_inner_folder = os.path.isdir(place) and not set(own).isdisjoint(place.parents)  # noqa: PTH112 - never raises
            if is_inner_folder or os.path.isfile(place):  # noqa: PTH113
                yield place
