"""Read `[NAME=]SPEC`, the way to name an agent in every command and function."""

import difflib
import importlib.machinery
import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from cardhall.agents.hosting import PEOPLE, AgentClass, AgentSource, all_players, builtins_of
from cardhall.dealer import system
from cardhall.dealer.common.files import has_folder
from cardhall.dealer.entrants.archives import archive_stem, cached_copy, is_archive, unpacked
from cardhall.dealer.entrants.choices import left_out_of, remark_on
from cardhall.dealer.entrants.commands import (
    LINES_PREFIX,
    PREFIXES,
    ZEROMQ_PREFIX,
    command_for,
    parse_command,
)
from cardhall.dealer.entrants.detection import AgentTest, defines_agent, looks_like_agent
from cardhall.dealer.entrants.downloads import Submission, open_download
from cardhall.dealer.entrants.entrant import REMOTE, Command, Entrant
from cardhall.dealer.entrants.folders import main_file, project_folder, visible
from cardhall.dealer.entrants.languages import advice_on, is_build_file, is_compiled, language_of
from cardhall.dealer.entrants.names import checked_name, name_from, with_distinct_names
from cardhall.dealer.entrants.parameters import (
    Parameters,
    as_written,
    split_parameters,
    split_partial,
    variant_name,
)
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES, parse_python, read_python
from cardhall.dealer.errors import InputError
from cardhall.protocol.text import counted, printable

AgentSpec: TypeAlias = "str | os.PathLike[str] | AgentClass | partial[Any]"

_OTHER_PYTHON_SUFFIXES = (".pyw", ".txt", "")
"""Editors add .txt unasked, and scripts often go without."""


class UnusablePath(InputError):
    """A file or a folder exists, but no agent can be started from it."""


def parse_entrants(
    specs: Iterable[AgentSpec], game: str, is_agent: AgentTest = defines_agent
) -> list[Entrant]:
    return with_distinct_names([parse_entrant(spec, game, is_agent) for spec in specs])


def parse_entrant(spec: AgentSpec, game: str, is_agent: AgentTest = defines_agent) -> Entrant:
    """Nothing of the agent's own code runs here. `is_agent` finds a folder's agent file."""
    if isinstance(spec, type):
        return _from_class(spec)
    if isinstance(spec, partial):
        agent_class, parameters = split_partial(spec)
        return _with_parameters(_from_class(agent_class), parameters)
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"an agent is a spec or a class, not an instance of {type(spec).__name__}")
    name, text = split_name(os.fspath(spec))
    is_whole = text.startswith(PREFIXES) or _is_path(text)
    bare, parameters = (text, ()) if is_whole else split_parameters(text)
    entrant = _with_parameters(_from_spec(bare, game, is_agent), parameters)
    if parameters:
        entrant = entrant._replace(spec=text)
    return entrant._replace(name=name or entrant.name)


def split_name(text: str) -> tuple[str | None, str]:
    """The two parts of `[NAME=]SPEC`."""
    name, equals, rest = text.partition("=")
    opened = re.fullmatch(r"(.*)\(\s*\w+\s*", name)
    is_parameter = opened and (")" in rest or _is_path(opened[1]))
    if not equals or is_parameter or text.startswith(PREFIXES) or _is_path(text):
        return None, text
    return checked_name(name.strip()), rest


def _is_path(text: str) -> bool:
    """Whether it names a file or a folder, perhaps with a class."""
    location, _, class_name = text.rpartition(":")
    return any(map(os.path.exists, (text, location if class_name.isidentifier() else "")))


def _with_parameters(entrant: Entrant, parameters: Parameters) -> Entrant:
    if not parameters:
        return entrant
    if not isinstance(entrant.program, AgentSource):
        raise InputError(
            f"parameters are for Python agents, not for {entrant.spec}: "
            "a program takes its arguments in its command, as in 'stdio:./bot --depth 3'"
        )
    return entrant._replace(
        name=variant_name(entrant.name, parameters),
        spec=entrant.spec + as_written(parameters),
        program=entrant.program._replace(parameters=parameters),
    )


def _from_spec(spec: str, game: str, is_agent: AgentTest) -> Entrant:
    word = spec.lower()
    if word == REMOTE:
        return Entrant(REMOTE, REMOTE, None)
    builtin = builtins_of(game).get(word)
    if builtin and not (builtin.yields_to_path and _is_path(spec)):
        return Entrant(word, word, AgentSource("builtin", word), revision=builtin.revision)
    if spec.startswith(PREFIXES):
        return _from_command(spec)

    location, colon, class_name = spec.rpartition(":")
    if not (colon and class_name.isidentifier()):
        location, class_name = spec, ""
    path = Path(os.path.expanduser(location)).absolute()  # noqa: PTH111 - Path's raises on ~nobody
    if class_name and _is_module(location):
        source = AgentSource("module", location, class_name, str(Path.cwd()), _search_path())
        return Entrant(name_from(class_name), spec, source)
    is_folder, is_file = os.path.isdir(path), os.path.isfile(path)  # noqa: PTH112, PTH113 - these never raise
    if location and not class_name and (is_folder or (is_file and is_archive(path))):
        return _from_container(spec, path, is_agent)
    if is_file:
        if language_of(path) and not class_name:
            file = path.resolve()
            return Entrant(name_from(path.stem), spec, _program(file, file.parent))
        if not _is_python(path):
            raise InputError(advice_on(path, location))
        source = _file_source(path, class_name)
        return Entrant(name_from(class_name or path.stem), spec, source, remark=left_out_of(path))
    raise InputError(_not_found(spec, location, class_name, game))


def _is_python(file: Path) -> bool:
    """A broken Python file counts too, so that its author sees the error in it."""
    suffix = file.suffix.lower()
    if suffix not in (*PYTHON_SUFFIXES, *_OTHER_PYTHON_SUFFIXES) or is_compiled(file):
        return False
    if suffix in PYTHON_SUFFIXES or not os.access(file, os.R_OK) or parse_python(file):
        return True
    first_line = file.read_bytes().partition(b"\n")[0]
    return not (is_build_file(file) or (first_line[:2] == b"#!" and b"python" not in first_line))


def _program(main: Path, folder: Path) -> Command:
    try:
        return command_for(main, folder)
    except InputError as error:
        raise UnusablePath(str(error)) from None


def _file_source(path: Path, class_name: str = "") -> AgentSource:
    real = path.resolve()
    try:
        text = read_python(real).code
    except OSError as error:
        raise UnusablePath(f"cannot read the agent file {path}: {error.strerror}") from None
    except ValueError as error:
        raise UnusablePath(f"the notebook {path.name} is damaged: {error}") from None
    return AgentSource("file", str(real), class_name, str(real.parent), text=text)


def _search_path() -> tuple[str, ...]:
    """As plain strings: the entry of an agent that plays in this process holds its code."""
    return tuple(map(str, sys.path))


def _is_module(name: str) -> bool:
    parts = name.split(".")
    if parts[-1].lower() == "py" or not all(part.isidentifier() for part in parts):
        return False
    in_cwd = importlib.machinery.PathFinder.find_spec(parts[0], [str(Path.cwd())])
    return bool(in_cwd or any(finder.find_spec(parts[0], None) for finder in sys.meta_path))


def _from_command(spec: str) -> Entrant:
    command = parse_command(spec, Path.cwd())
    scripts = [word for word in command.words[1:] if os.path.isfile(word)]  # noqa: PTH113
    return Entrant(name_from(Path((scripts or command.words)[0]).stem), spec, command)


def student_entrant(download: Path, submission: Submission) -> Entrant:
    """One that cannot play is absent, with the reason."""
    name = name_from(submission.name.replace(", ", " "))
    copy = None
    try:
        copy = cached_copy(submission.files(), name)
        entrant = _from_folder(copy.as_posix(), copy, defines_agent)
    except InputError as error:
        entrant = Entrant(name, (copy or download).as_posix(), None, copy, printable(str(error)))
    uploads = [download / upload.entry for upload in submission.uploads]
    return entrant._replace(
        name=name,
        origins=tuple(uploads) if download.is_dir() else (download,),
        student=printable(submission.student),
        is_late=any(upload.label.is_late for upload in submission.latest),
    )


def _from_container(spec: str, path: Path, is_agent: AgentTest) -> Entrant:
    """A folder or an archive. However a download is named, what is in it stays handed-in code."""
    students: list[Entrant] = []
    with suppress(InputError), open_download(path) as download:
        students = [student_entrant(path.resolve(), each) for each in download.submissions]
    if len(students) > 1:
        raise UnusablePath(
            f"{path.name} is a course's download, with {counted(len(students), 'student')}: "
            "give it to tournament, ladder or check"
        )
    if students and students[0].absence:
        raise UnusablePath(students[0].absence)
    if students:
        return students[0]._replace(spec=spec)
    if path.is_dir():
        return _from_folder(spec, path.resolve(), is_agent)
    return _from_archive(spec, path.resolve(), name_from(archive_stem(path)))


def _from_folder(spec: str, folder: Path, is_agent: AgentTest) -> Entrant:
    name = name_from(folder.name)
    try:
        return _in_folder(name, spec, folder, is_agent)
    except UnusablePath:
        archives = list(filter(is_archive, visible(folder))) if os.access(folder, os.R_OK) else []
        if len(archives) != 1 or is_agent is looks_like_agent:
            raise
    return _from_container(spec, archives[0], is_agent)._replace(name=name, origins=(folder,))


def _from_archive(spec: str, archive: Path, name: str) -> Entrant:
    try:
        folder = unpacked(archive)
    except InputError as error:
        raise UnusablePath(f"{archive.name} is refused: {error}") from None
    return _from_container(spec, folder, defines_agent)._replace(name=name, origins=(archive,))


def _in_folder(name: str, spec: str, folder: Path, is_agent: AgentTest) -> Entrant:
    try:
        main = main_file(folder, is_agent)
        is_python = main.suffix.lower() in PYTHON_SUFFIXES
        program = _file_source(main) if is_python else command_for(main, project_folder(folder))
    except OSError as error:
        raise UnusablePath(f"cannot read the folder {folder}: {error.strerror}") from None
    except InputError as error:
        raise UnusablePath(str(error)) from None
    chosen = printable(main.relative_to(folder).as_posix())
    return Entrant(name, spec, program, folder, chosen=chosen, remark=remark_on(main, folder))


def _from_class(agent_class: AgentClass) -> Entrant:
    name = agent_class.__name__
    module_file = getattr(sys.modules.get(agent_class.__module__), "__file__", None)
    folder = str(Path(module_file).resolve().parent if module_file else Path.cwd())
    source = AgentSource("class", name, "", folder, _search_path(), agent_class)
    return Entrant(name_from(name), f"{agent_class.__module__}:{name}", source)


def _is_agents_file_name(file: Path) -> bool:
    return file.suffix.lower() in PYTHON_SUFFIXES or is_archive(file) or bool(language_of(file))


def _not_found(spec: str, location: str, class_name: str, game: str) -> str:
    if " " in spec.strip() and shutil.which(spec.split()[0]):
        lines, zeromq = (system.join_command([p + spec]) for p in (LINES_PREFIX, ZEROMQ_PREFIX))
        return (
            f"unknown agent '{spec}': for a command, write {lines} if it reads and "
            f"prints lines, or {zeromq} if it speaks ZeroMQ"
        )
    bare, bracket, _ = spec.rpartition("(")
    if bracket and (_is_path(bare) or bare in builtins_of(game)):
        return f"cannot read the parameters of {spec}: write them as in {bare}(depth=3)"
    if has_folder(location) or _is_agents_file_name(Path(location)):
        return f"no such agent file: {location}"
    if spec.isdecimal():
        return f"unknown agent '{spec}': for a number of games, write --games {spec}"
    if class_name:
        return f"unknown agent '{spec}': there is no module {location} here"
    if others := [
        other for other, players in all_players().items() if spec.lower() in players.builtins
    ]:
        return f"the agent '{spec}' does not play {game}: add --game {others[0]}"
    bots = [name for name in builtins_of(game) if name not in PEOPLE]
    nearby = [*bots, *PEOPLE, REMOTE, *(file.name for file in Path.cwd().glob("*.py"))]
    if close := difflib.get_close_matches(spec, nearby, n=1):
        return f"unknown agent '{spec}': did you mean {close[0]}?"
    return (
        f"unknown agent '{spec}': use {', '.join(bots)}, FILE, MODULE:Class, "
        f"stdio:COMMAND, cmd:COMMAND, {REMOTE}, {' or '.join(PEOPLE)}"
    )
