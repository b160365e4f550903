"""Which files make up an entrant: to notice changes, to ship them, and to hide them from rivals."""

import ast
import importlib.machinery
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.common.files import by_parts, has_folder
from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.entrants.folders import visible
from cardhall.dealer.entrants.installed import PROGRAM_FOLDERS, is_installed_program
from cardhall.dealer.entrants.languages import is_source, sources_used
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES, parse_python
from cardhall.dealer.errors import InputError

CODE_SUFFIXES = frozenset(
    ".py .js .mjs .cjs .ts .rb .pl .lua .sh .r .jl .jar .class .so .wasm .exe".split()
)
_MAX_VALUES = 1000
"""A parameter may hold a large table, or even itself."""


def folder_of(entrant: Entrant) -> Path | None:
    """The folder that the entrant's own files lie in, if it has any."""
    program = entrant.program
    if entrant.home or program is None or not program.folder:
        return entrant.home
    named = main_paths(entrant) if isinstance(program, Command) else []
    with suppress(ValueError):  # It names no file, or files on different drives.
        return Path(os.path.commonpath([file.parent for file in named]))
    return Path(program.folder)


def main_paths(entrant: Entrant) -> list[Path]:
    """The files or the folder that the spec names."""
    program = entrant.program
    if entrant.home or program is None:
        return [entrant.home] if entrant.home else []
    if isinstance(program, Command):
        return [path.resolve() for path in command_files(program)]
    if program.kind == "module":
        return module_paths(program.location, [program.folder])
    return [Path(program.location)] if program.kind == "file" else []


def private_paths(entrant: Entrant) -> list[Path]:
    """What its rivals must not read."""
    return [*main_paths(entrant), *entrant.origins]


def command_files(command: Command) -> list[Path]:
    """The files that a command names, without its interpreter or any other installed program."""
    named = [
        (word, path)
        for before, word in zip(("", *command.words), command.words, strict=False)
        for path in _paths_meant(word, before, command.folder)
    ]
    return [
        path
        for number, (word, path) in enumerate(named, start=1)
        if not _is_runtime(word, path, has_script=number < len(named))
    ]


def module_paths(name: str, search_path: Sequence[str]) -> list[Path]:
    """The file of a module, or the folder of its outermost package. Nothing is imported."""
    found = importlib.machinery.PathFinder.find_spec(name.partition(".")[0], list(search_path))
    places = (found.submodule_search_locations or [found.origin or ""]) if found else []
    return [Path(place) for place in places if place]


def all_files(entrant: Entrant) -> list[Path]:
    """The named files, and whatever beside them they import or mention, or a parameter names."""
    folder = folder_of(entrant)
    named = [folder / name for name in names_in_parameters(entrant)] if folder else []
    beside = [path for path in named if folder and folder in path.resolve().parents]
    return files_reached([*main_paths(entrant), *filter(os.path.isfile, beside)], folder)


def names_in_parameters(entrant: Entrant) -> Iterator[str]:
    """The texts and paths among its parameters' values, each of which may name a file."""
    values = [value for _, value in entrant.parameters]
    for value in values:
        if isinstance(value, str | os.PathLike) and "\0" not in (name := str(value)):
            yield name
        elif isinstance(value, list | tuple | dict) and len(values) < _MAX_VALUES:
            values += value.values() if isinstance(value, dict) else value


def files_reached(paths: Iterable[Path], folder: Path | None) -> list[Path]:
    """The files at or under `paths`, and those in `folder` that they import or mention."""
    waiting = list(paths)
    seen: set[Path] = set()
    files = []
    while waiting:
        path = waiting.pop()
        if (real := path.resolve()) in seen:
            continue
        seen.add(real)
        with suppress(InputError, OSError):  # What we cannot read, the agent cannot either.
            if path.is_dir():
                waiting += [*visible(path), *path.glob("__*__.py")]
            elif path.is_file():
                files.append(path)
                if folder and path.suffix.lower() in PYTHON_SUFFIXES:
                    waiting += _neighbours_used(path, folder)
                elif path.suffix.lower() in CODE_SUFFIXES:
                    waiting += _relative_paths_quoted(path, folder or path.parent)
                elif is_source(path):
                    waiting += sources_used(path)
    return sorted(files, key=by_parts)


def _paths_meant(word: str, word_before: str, folder: str) -> list[Path]:
    if word_before == "-m" and (module := module_paths(word, [folder])):
        return module
    path = Path(folder, word)
    if not word_before:  # The system may add a suffix, and looks for a bare name in other folders.
        found = system.find_program(word, Path(folder))
        if not has_folder(word) and (found is None or Path(found).parent != Path(folder)):
            return []
        path = Path(found or path)
    return [path] if os.path.isfile(path) else []  # noqa: PTH113 - never raises


def _is_runtime(word: str, path: Path, *, has_script: bool) -> bool:
    """Whether a file in a command is a program that is installed, or that runs a later file."""
    is_code = path.suffix.lower() in CODE_SUFFIXES - {system.PROGRAM_SUFFIX}
    if path.is_dir() or is_code or not system.is_executable(path):
        return False
    lies_apart = Path(word).is_absolute() or path.parent.name in (*PROGRAM_FOLDERS, ".bin")
    if lies_apart and has_script:
        return True
    return (lies_apart or path.is_symlink()) and is_installed_program(path)


def _relative_paths_quoted(file: Path, folder: Path) -> Iterator[Path]:
    """Other languages import like `"./strategy.js"` or `"../util"`, without the suffix."""
    quoted = rb"""["']((?:\.\.?/)+\w[\w\-/]*(?:\.\w+)?)["']"""
    for name in re.findall(quoted, file.read_bytes()):
        for suffix in ("", file.suffix):
            path = Path(os.path.normpath(file.parent / f"{name.decode()}{suffix}"))
            if folder in path.parents:
                yield path


def _neighbours_used(file: Path, folder: Path) -> Iterator[Path]:
    for node in ast.walk(parse_python(file) or ast.Pass()):
        names = []
        if isinstance(node, ast.Import | ast.ImportFrom):
            parent = getattr(node, "module", None)
            modules = [parent] if parent else [alias.name for alias in node.names]
            tops = [module.partition(".")[0] for module in modules]
            names = [*tops, *(f"{top}.py" for top in tops)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names = re.findall(r"\A(?:\./)?(\w[\w .\-/]*\.\w+)\Z", node.value)
        for name in names:
            if ".." not in name and os.path.exists(folder / name):  # noqa: PTH110 - never raises
                yield folder / name
