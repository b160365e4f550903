"""Which of a folder's files plays. docs/specs.md gives the rule."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.detection import defines_agent, is_starter
from cardhall.dealer.entrants.files import modules_imported, visible
from cardhall.dealer.entrants.languages import (
    BUILD_FILE,
    COMMAND_FILE,
    OTHER_ARCHIVES,
    SOURCE_SUFFIXES,
    is_build_file,
    is_for_tools,
    is_program,
    is_source,
    language_of,
    reads_moves,
)
from cardhall.dealer.entrants.python_files import is_notebook
from cardhall.dealer.errors import InputError

TOOL_FOLDERS = ("node_modules", "venv")

_MAIN_STEMS = ("agent", "main", "bot", "index")


class Way(IntEnum):
    """How a file can start an entrant. The earlier ways go first."""

    COMMAND = auto()
    PYTHON = auto()
    NOTEBOOK = auto()
    SCRIPT = auto()
    MAKEFILE = auto()
    PROGRAM = auto()


BOTS = (Way.PYTHON, Way.NOTEBOOK, Way.PROGRAM)
"""The files that hold a bot's code. The others only say how to run or build that."""


class Choice(NamedTuple):
    """The file that plays, and what its author should know of that."""

    file: Path
    way: Way
    rivals: list[Path]
    """The other agents and programs, which do not play."""
    is_starter: bool


def way_of(file: Path) -> Way | None:
    if file.name == COMMAND_FILE:
        return Way.COMMAND
    if is_build_file(file):
        return Way.SCRIPT if file.name.lower() == BUILD_FILE else Way.MAKEFILE
    if defines_agent(file):
        return Way.NOTEBOOK if is_notebook(file) else Way.PYTHON
    return Way.PROGRAM if is_program(file) else None


def choose_file(folder: Path, entry: str = "") -> Choice:
    """Choose the file that plays, or raise `InputError`. An assignment may ask for an `entry`."""
    files = files_under(folder)
    ways = {file: way for file in files if (way := way_of(file))}
    if not ways:
        raise InputError(_why_nothing_plays(folder, files))
    starters = set(filter(is_starter, ways))
    left = _prefer(ways, lambda file: file not in starters)
    left = _prefer(left, lambda file: not is_for_tools(file.relative_to(folder)))

    bots = [file for file in left if ways[file] in BOTS]
    programs = [file for file in bots if ways[file] is Way.PROGRAM]
    named = _prefer(bots, lambda file: entry.lower() in (file.name.lower(), file.stem.lower()))
    readers = _prefer([file for file in named if file in programs], reads_moves)
    passed_over = ({*bots} - {*named}) | ({*programs} - {*readers})
    left = [file for file in left if file not in passed_over]
    if bots and not any(file.suffix.lower() in SOURCE_SUFFIXES for file in files):
        left = [file for file in left if ways[file] is not Way.MAKEFILE]  # It has nothing to build.

    depth, way = min((len(file.parts), ways[file]) for file in left)
    left = [file for file in left if (len(file.parts), ways[file]) == (depth, way)]
    if len({file.parent for file in left}) == 1:
        for stem in (*_MAIN_STEMS, folder.name.lower()):
            left = [file for file in left if file.stem.lower() == stem] or left
        left = outermost(left) or left
    if len(left) > 1:
        kind = "programs" if way is Way.PROGRAM else "agents"
        raise InputError(
            f"{folder.name} holds several {kind} ({', '.join(within(folder, left))}): "
            f"name one {entry or 'bot'}{left[0].suffix}, and put it at the top"
        )
    # A build file or a command stands for the programs, so those are then no rivals.
    others = set(bots) - {*left, *(() if way in BOTS else programs)}
    rivals = [file for file in outermost([*left, *sorted(others)]) if file in others]
    return Choice(left[0], way, rivals, left[0] in starters)


def _prefer(files: Iterable[Path], test: Callable[[Path], bool]) -> list[Path]:
    """The files that pass the test; or all of them, if none does."""
    return list(filter(test, files)) or list(files)


def outermost(files: list[Path]) -> list[Path]:
    """Those of the files that none of them imports."""
    imported = {name for file in files for name in modules_imported(file) - {file.stem}}
    return [file for file in files if file.stem not in imported]


def within(folder: Path, files: Iterable[Path]) -> list[str]:
    return [file.relative_to(folder).as_posix() for file in files]


def project_folder(folder: Path) -> Path:
    """Where the code begins. An archive often wraps it in a folder or two."""
    entries = visible(folder)
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    is_wrapper = len(inner) == 1 and not any(map(is_source, entries))
    return project_folder(inner[0]) if is_wrapper else folder


def files_under(folder: Path) -> list[Path]:
    """The files in a folder at any depth, without installed packages."""
    found = []
    for path in visible(folder):
        if not path.is_dir():
            found.append(path)
        elif not (path.is_symlink() or path.name in TOOL_FOLDERS):
            with suppress(InputError):  # It can play without a sub-folder that nobody may read.
                found += files_under(path)
    return found


def _why_nothing_plays(folder: Path, files: list[Path]) -> str:
    if sources := ", ".join(within(folder, filter(language_of, files))):
        return f"{folder.name} holds no file with a main ({sources}), and no {COMMAND_FILE}"
    names = [file.name for file in files]
    if packed := [name for name in names if name.lower().endswith(OTHER_ARCHIVES)]:
        return f"{packed[0]} cannot be unpacked here: send a zip instead"
    content = f"it has only {listed(names)}" if names else "it is empty"
    return f"{folder.name} holds no Python file with an agent, and no other program: {content}"
