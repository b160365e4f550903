"""Which files make up an entrant: to notice changes, to ship them, and to hide them from rivals."""

import ast
import hashlib
import importlib.machinery
import inspect
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.entrants.folders import COMMAND_FILE, parse_python, visible
from cardhall.dealer.errors import InputError

_CODE_SUFFIXES = frozenset(
    ".py .js .mjs .cjs .ts .rb .pl .lua .sh .r .jl .jar .class .so .wasm .exe".split()
)


def folder_of(entrant: Entrant) -> Path | None:
    """The folder that the entrant's own files lie in, if it has any."""
    program = entrant.program
    if entrant.home or program is None or not program.folder:
        return entrant.home
    named = main_paths(entrant) if isinstance(program, Command) else []
    return Path(os.path.commonpath([file.parent for file in named]) if named else program.folder)


def main_paths(entrant: Entrant) -> list[Path]:
    """The files or the folder that the spec names."""
    program = entrant.program
    if entrant.home or program is None:
        return [entrant.home] if entrant.home else []
    if isinstance(program, Command):
        # With arguments that are files, the first word is only their interpreter.
        named = [Path(program.folder, word) for word in program.words]
        files = [path for path in named[1:] if os.path.isfile(path)]  # noqa: PTH113 - never raises
        return [path.resolve() for path in files or named[:1] if path.is_file()]
    if program.kind == "module":
        top = program.location.partition(".")[0]
        found = importlib.machinery.PathFinder.find_spec(top, [program.folder])
        places = (found.submodule_search_locations or [found.origin or ""]) if found else []
        return [Path(place) for place in places if place]
    return [Path(program.location)] if program.kind == "file" else []


def all_files(entrant: Entrant) -> list[Path]:
    """The named files, and whatever beside them they import or mention in a string."""
    waiting = main_paths(entrant)
    folder = folder_of(entrant)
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
                if folder and path.suffix.lower() == ".py":
                    waiting += _neighbours_used(path, folder)
                elif path.suffix.lower() in _CODE_SUFFIXES:
                    waiting += _relative_paths_quoted(path)
    return sorted(files)


def fingerprint(entrant: Entrant) -> str:
    """Changes when the entrant's code does. Its data is left out: it may write there itself."""
    digest = hashlib.sha256()
    program = entrant.program
    if isinstance(program, Command):
        digest.update(repr([Path(word).name for word in program.words]).encode())
    elif program:
        digest.update(
            program.class_name.encode() if program.kind == "file" else entrant.spec.encode()
        )
        digest.update(_class_code(program.agent_class))
    named = main_paths(entrant)
    for file in all_files(entrant):
        is_code = file.suffix.lower() in _CODE_SUFFIXES or file.name == COMMAND_FILE
        if (is_code or file in named or os.access(file, os.X_OK)) and os.access(file, os.R_OK):
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _class_code(agent_class: type | None) -> bytes:
    """The source of a class that was passed as such, where Python can still find it."""
    try:
        return inspect.getsource(agent_class).encode() if agent_class else b""
    except (OSError, TypeError):
        return b""


def _relative_paths_quoted(file: Path) -> Iterator[Path]:
    """Other languages import like `"./strategy.js"`, or leave the suffix out."""
    for name in re.findall(rb"""["']\./(\w[\w\-/]*(?:\.\w+)?)["']""", file.read_bytes()):
        yield from (file.parent / f"{name.decode()}{suffix}" for suffix in ("", file.suffix))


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
