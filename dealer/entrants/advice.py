"""What to tell an author whose file is no agent, lacks a package, or has a misspelt method."""

import ast
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from cardhall.agents.hosting import closest
from cardhall.dealer import system
from cardhall.dealer.common.files import has_folder, read_text
from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.entrant import Entrant, PythonEntrant
from cardhall.dealer.entrants.languages import (
    BUILD_FILE,
    HEADER_SUFFIXES,
    OTHER_ARCHIVES,
    SOURCE_SUFFIXES,
    is_build_file,
    is_compiled,
    text_of,
)
from cardhall.dealer.entrants.python_files import parse_source
from cardhall.dealer.errors import InputError
from cardhall.protocol.faults import Fault

_REQUIREMENTS = "requirements.txt"
_PACKAGE = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:[<>=!~;@#\[(]|$)")
_RUNNERS = {
    ".go": "go run",
    ".jar": "java -jar",
    ".jl": "julia",
    ".lua": "lua",
    ".php": "php",
    ".pl": "perl",
    ".r": "Rscript",
    ".rb": "ruby",
    ".sh": "sh",
}
_OPTIONAL_METHODS = ("__init__", "observe")


def advice_on(file: Path, written: str) -> str:
    """Why this file is no agent as it stands, and what to do. The user called it `written`."""
    suffix = file.suffix.lower()
    path = _quoted(written if has_folder(written) else f"./{written}")
    if suffix == ".class":
        return f"{written} is a compiled Java class: name its .java file instead"
    if suffix in OTHER_ARCHIVES:
        return f"{written} cannot be unpacked here: make a zip of its files"
    if suffix in HEADER_SUFFIXES:
        return f"{written} is a header: name the file that has main, or their folder"
    if is_build_file(file):
        return f"{written} only builds an agent: name the folder that it lies in"
    if suffix in _RUNNERS:
        what, command = "needs a command", f"{_RUNNERS[suffix]} {_quoted(written)}"
    elif is_compiled(file) or text_of(file).startswith("#!"):
        what, command = "is a program already", path
    elif suffix in SOURCE_SUFFIXES:
        return f"{written} must be built: give it a folder with a {BUILD_FILE}, and name the folder"
    else:
        return f"{written} is no program: an agent's file ends in .py, .cpp, .c, .java or .js"
    return (
        f'{written} {what}: write "stdio:{command}" if it reads and prints lines, '
        f'or "cmd:{command}" if it speaks ZeroMQ'
    )


def _quoted(word: str) -> str:
    """Quote a word within a double-quoted command. Every system reads single quotes there."""
    return word if system.join_command([word]) == word else shlex.quote(word)


def misspelt_methods(entrant: Entrant) -> Iterator[str]:
    """Warnings, in sentences that go after the agent's name."""
    text = entrant.code.text if isinstance(entrant, PythonEntrant) else ""
    nodes = list(ast.walk(parse_source(text) or ast.Pass()))
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for body in (node.body for node in nodes if isinstance(node, ast.ClassDef)):
        methods = [each.name for each in body if isinstance(each, ast.FunctionDef)]
        absent = [name for name in _OPTIONAL_METHODS if name not in methods]
        for name in methods if "choose" in methods else ():
            if name not in used and (meant := closest(name, absent)):
                yield f"has a method {name} that is never called: did you mean {meant}?"


def with_missing_packages(fault: Fault, entrant: Entrant) -> Fault:
    """Add to a failed import which packages of the entrant's requirements.txt are missing.

    The file alone is no reason to refuse an entrant, since many list all that is on their machine.
    """
    if not (isinstance(entrant, PythonEntrant) and "ModuleNotFoundError" in fault.summary):
        return fault
    folders = [Path(each) for each in (entrant.code.folder, entrant.home) if each]
    listed_names = [name for folder in folders for name in _packages(folder / _REQUIREMENTS)]
    if not (missing := [name for name in dict.fromkeys(listed_names) if not _is_installed(name)]):
        return fault
    verb = "is" if len(missing) == 1 else "are"
    reason = f"its {_REQUIREMENTS} asks for {listed(missing)}, which {verb} not installed here"
    return Fault(fault.cause, f"{reason}: {fault.summary}", fault.detail)


def _packages(file: Path) -> list[str]:
    try:
        return [
            found[1] for line in read_text(file).splitlines() if (found := _PACKAGE.match(line))
        ]
    except (OSError, InputError):
        return []


def _is_installed(name: str) -> bool:
    from importlib.metadata import distributions  # It is slow to import, and rarely needed.

    return name in sys.stdlib_module_names or any(True for _ in distributions(name=name))
