"""The command of an entrant that is a program: as the user wrote it, or as its files imply."""

import os
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.common.files import has_folder, read_input
from cardhall.dealer.entrants.entrant import Build, Command
from cardhall.dealer.entrants.folders import COMMAND_FILE, build_file
from cardhall.dealer.entrants.languages import BUILD_FILE, JAVASCRIPT, is_build_file, language_of
from cardhall.dealer.errors import CardhallError, InputError

ZEROMQ_PREFIX, LINES_PREFIX = "cmd:", "stdio:"
PREFIXES = (ZEROMQ_PREFIX, LINES_PREFIX)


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
            f"{main.name} runs under node, which is missing: "
            "install it (sudo apt install nodejs; on macOS, brew install node; "
            "on Windows, its installer)"
        )
    return Command(("node", str(main)), str(folder), speaks_lines=True)


def parse_command(spec: str, folder: Path, build: Build | None = None) -> Command:
    """Without a prefix, the program speaks ZeroMQ."""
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
    if line.lower().startswith(LINES_PREFIX):
        line = LINES_PREFIX + line[len(LINES_PREFIX) :]
    # A program that speaks ZeroMQ has always been run as it lies, whatever is beside it.
    builder = build_file(file.parent) if line.startswith(LINES_PREFIX) else None
    try:
        return parse_command(line, file.parent, _read_build(builder) if builder else None)
    except InputError as error:
        raise InputError(f"{file.parent.name}/{file.name}: {error}") from None


def _read_build(file: Path) -> Build:
    if file.name.lower() != BUILD_FILE:
        return Build("make", file.name)
    return Build("script", "\n".join(read_input(file, "build file").splitlines()))
