"""An entrant that is a program, and its command: as the user wrote it, or as its files imply."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self

from cardhall.dealer import system
from cardhall.dealer.common.files import has_folder, read_input
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.files import is_code, module_paths, visible
from cardhall.dealer.entrants.languages import (
    BUILD_FILE,
    COMMAND_FILE,
    JAVASCRIPT,
    is_build_file,
    language_of,
)
from cardhall.dealer.errors import CardhallError, InputError

ZEROMQ_PREFIX, LINES_PREFIX = "cmd:", "stdio:"
PREFIXES = (ZEROMQ_PREFIX, LINES_PREFIX)

_PROGRAM_FOLDERS = ("bin", "Scripts")
"""Where an environment keeps its programs. The second is for Windows."""
_SYSTEM_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
"""One of these lies beside the programs' folder of a virtual environment."""


class Build(NamedTuple):
    """How a program is built."""

    kind: Literal["compile", "make", "script"]
    source: str
    """The file with `main` or the makefile, within the program's folder; or the script's text."""


class Command(NamedTuple):
    """What starts a program."""

    words: tuple[str, ...]
    """Before its build, these may be empty or just name the file to compile."""
    folder: str
    """Where it runs."""
    speaks_lines: bool = False
    """If not, it speaks ZeroMQ itself."""
    build: Build | None = None
    built: Path | None = None
    """The folder that its build has made."""


@dataclass(frozen=True, kw_only=True)
class Program(Entrant):
    """An agent in any language, which a command starts."""

    command: Command
    entry: str = ""
    """The name of the one that plays, should its build make several programs."""

    @property
    def speaks_lines(self) -> bool:
        return self.command.speaks_lines

    @property
    def folder(self) -> Path:
        with suppress(ValueError):  # It names no file, or files on different drives.
            return self.home or Path(os.path.commonpath([path.parent for path in self.paths]))
        return Path(self.command.folder)

    def settings(self) -> Iterator[bytes]:
        # A file counts by its name and content, so that a copy elsewhere is the same agent.
        words = [Path(word).name if self._file(word) else word for word in self.command.words]
        yield repr((words, self.speaks_lines, self.command.build)).encode()
        yield from [self.entry.encode()] if self.entry else ()

    def moved(self, copies: Mapping[Path, Path]) -> Self:
        folder = Path(self.command.folder)
        words = [str(copies.get((folder / word).resolve(), word)) for word in self.command.words]
        folder = copies[folder] if self.home else min(copies.values())
        command = self.command._replace(words=tuple(words), folder=str(folder))
        return replace(super().moved(copies), command=command)

    def _named_paths(self) -> list[Path]:
        """The files in its command, without its interpreter or any other installed program."""
        words, folder = self.command.words, self.command.folder
        named = [
            (word, path)
            for before, word in zip(("", *words), words, strict=False)
            for path in _paths_meant(word, before, folder)
        ]
        return [
            path.resolve()
            for number, (word, path) in enumerate(named, start=1)
            if not _is_runtime(word, path, has_script=number < len(named))
        ]

    def _roots(self) -> list[Path]:
        """Its own files; or the installed program, if the command names none of its own."""
        return self.paths or [*filter(None, map(self._file, self.command.words[:1]))]

    def _file(self, word: str) -> Path | None:
        path = Path(self.command.folder, word)
        return path.resolve() if os.path.isfile(path) else None  # noqa: PTH113 - never raises


def command_for(main: Path, folder: Path) -> Command:
    """`main` is a cmd.txt, a build file, or the file in `folder` with which a program begins."""
    if main.name == COMMAND_FILE:
        return _read_command(main)
    if is_build_file(main):
        return Command((), str(main.parent), speaks_lines=True, build=_read_build(main))
    if language_of(main) != JAVASCRIPT:
        build = Build("compile", main.relative_to(folder).as_posix())
        return Command((str(main),), str(folder), speaks_lines=True, build=build)
    if not system.find_program("node", Path()):
        raise CardhallError(  # It is no fault of the entrant's.
            f"{main.name} runs under node, which is missing: install it "
            "(sudo apt install nodejs; on macOS, brew install node; on Windows, its installer)"
        )
    return Command(("node", str(main)), str(folder), speaks_lines=True)


def parse_command(spec: str, folder: Path, build: Build | None = None) -> Command:
    """Read a `stdio:` or `cmd:` spec. A command with no prefix speaks ZeroMQ."""
    prefix = LINES_PREFIX if spec.startswith(LINES_PREFIX) else ZEROMQ_PREFIX
    line = spec.removeprefix(prefix)
    try:
        os.fsencode(line)
        words = system.split_command(line)
    except UnicodeEncodeError:
        raise InputError(
            f"this locale cannot spell the command '{line}': set LC_ALL=C.UTF-8"
        ) from None
    except ValueError as error:
        raise InputError(f"cannot read the command '{line}': {str(error).lower()}") from None
    if not words:
        raise InputError(f"the command is empty: write, for example, '{prefix}node bot.js'")
    is_path = has_folder(words[0])
    if not (build and is_path) and not system.find_program(words[0], folder):
        is_here = not is_path and system.find_program(f"./{words[0]}", folder)
        advice = f"write ./{words[0]}" if is_here else "no such program, or it is not executable"
        raise InputError(f"cannot run '{words[0]}': {advice}")
    return Command(tuple(words), str(folder), prefix == LINES_PREFIX, build)


def _read_command(file: Path) -> Command:
    lines = read_input(file, "command file").splitlines()
    line = " ".join(line for line in lines if not line.lstrip().startswith("#")).strip()
    if line.lower().startswith(PREFIXES):
        prefix, colon, rest = line.partition(":")
        line = prefix.lower() + colon + rest
    # Only a program that speaks in lines is built. One that speaks ZeroMQ runs as it is.
    builders = filter(is_build_file, visible(file.parent) if line.startswith(LINES_PREFIX) else ())
    builder = min(builders, key=lambda each: each.name.lower(), default=None)  # build.txt is first.
    try:
        return parse_command(line, file.parent, _read_build(builder) if builder else None)
    except InputError as error:
        raise InputError(f"{file.parent.name}/{file.name}: {error}") from None


def _read_build(file: Path) -> Build:
    if file.name.lower() != BUILD_FILE:
        return Build("make", file.name)
    return Build("script", "\n".join(read_input(file, "build file").splitlines()))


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
    if path.is_dir() or is_code(path) or path.suffix == ".jar" or not system.is_executable(path):
        return False
    lies_apart = Path(word).is_absolute() or path.parent.name in (*_PROGRAM_FOLDERS, ".bin")
    if lies_apart and has_script:
        return True
    return (lies_apart or path.is_symlink()) and _is_installed(path)


def _is_installed(program: Path) -> bool:
    """Whether it, or what it links to, lies where programs are installed."""
    on_path = [entry for entry in os.get_exec_path() if Path(entry).is_absolute()]
    pythons = [Path(sys.base_prefix, inner) for inner in ("", *_PROGRAM_FOLDERS)]
    places = {Path(entry).resolve() for entry in (*_SYSTEM_PROGRAMS, *on_path, *map(str, pythons))}
    folders = (program.parent.resolve(), program.resolve().parent)
    environments = [folder.parent for folder in folders if folder.name in _PROGRAM_FOLDERS]
    marks = (environment / mark for environment in environments for mark in _ENVIRONMENT_MARKS)
    return not places.isdisjoint(folders) or any(mark.exists() for mark in marks)
