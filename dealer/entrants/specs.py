"""Read `[NAME=]SPEC`, the way to name an agent in every command and function."""

import difflib
import os
import re
import shutil
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from cardhall.agents.hosting import (
    HUMAN,
    PEOPLE,
    AgentClass,
    AgentSource,
    all_players,
    builtins_of,
    players_of,
)
from cardhall.dealer import system
from cardhall.dealer.common.files import has_folder
from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants import entrant as kinds
from cardhall.dealer.entrants.advice import advice_on
from cardhall.dealer.entrants.archives import archive_stem, cached_copy, is_archive, unpacked
from cardhall.dealer.entrants.downloads import Submission, open_download
from cardhall.dealer.entrants.entrant import REMOTE, Entrant
from cardhall.dealer.entrants.files import is_code, module_paths, visible
from cardhall.dealer.entrants.folders import Way, choose_file, project_folder, within
from cardhall.dealer.entrants.languages import is_build_file, is_compiled, language_of
from cardhall.dealer.entrants.names import checked_name, name_from, with_distinct_names
from cardhall.dealer.entrants.parameters import split_parameters, split_partial
from cardhall.dealer.entrants.programs import (
    LINES_PREFIX,
    PREFIXES,
    ZEROMQ_PREFIX,
    Program,
    command_for,
    parse_command,
)
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES, parse_python, read_python
from cardhall.dealer.errors import InputError, why
from cardhall.protocol.text import counted, printable

AgentSpec: TypeAlias = "str | os.PathLike[str] | AgentClass | partial[Any] | Entrant"

_OTHER_PYTHON_SUFFIXES = (".pyw", ".txt", "")
"""Some editors add .txt unasked, and scripts often have no suffix."""


class UnusablePath(InputError):
    """A file or a folder exists, but no agent can be started from it."""


def parse_entrants(specs: Iterable[AgentSpec], game: str) -> list[Entrant]:
    return with_distinct_names([parse_entrant(spec, game) for spec in specs])


def parse_entrant(spec: AgentSpec, game: str, entry: str = "") -> Entrant:
    """Nothing of the agent's own code runs here. `entry` names the file that plays in a folder."""
    if isinstance(spec, Entrant):
        return spec
    if isinstance(spec, type | partial):
        agent_class, parameters = split_partial(spec) if isinstance(spec, partial) else (spec, ())
        entrant = _from_class(agent_class)
        return entrant.with_parameters(parameters) if parameters else entrant
    if not isinstance(spec, str | os.PathLike):
        raise InputError(f"an agent is a spec or a class, not an instance of {type(spec).__name__}")
    name, text = split_name(os.fspath(spec))
    is_whole = text.startswith(PREFIXES) or _is_path(text)
    bare, parameters = (text, ()) if is_whole else split_parameters(text)
    entrant = _from_spec(bare, game, entry)
    if parameters:
        entrant = replace(entrant.with_parameters(parameters), spec=text)
    return replace(entrant, name=name or entrant.name)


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


def _from_spec(spec: str, game: str, entry: str) -> Entrant:
    word = spec.lower()
    if word == REMOTE:
        return kinds.Remote(REMOTE, REMOTE)
    builtin = builtins_of(game).get(word)
    if builtin and not (builtin.yields_to_path and _is_path(spec)):
        kind = kinds.Human if word == HUMAN else kinds.Person if word in PEOPLE else kinds.BuiltIn
        full_name = f"{players_of(game).package}.{builtin.class_name}"
        return kind(word, word, code=AgentSource("builtin", word), full_name=full_name)
    if spec.startswith(PREFIXES):
        command = parse_command(spec, Path.cwd())
        scripts = [word for word in command.words[1:] if os.path.isfile(word)]  # noqa: PTH113
        return Program(name_from(Path((scripts or command.words)[0]).stem), spec, command=command)

    location, colon, class_name = spec.rpartition(":")
    if not (colon and class_name.isidentifier()):
        location, class_name = spec, ""
    path = Path(os.path.expanduser(location)).absolute()  # noqa: PTH111 - Path's raises on ~nobody
    if class_name and _is_module(location):
        code = AgentSource("module", location, class_name, str(Path.cwd()), _search_path())
        return kinds.PythonModule(name_from(class_name), spec, code=code)
    if location and not class_name and is_container(path):
        return _from_container(spec, path.resolve(), entry)
    if not os.path.isfile(path):  # noqa: PTH113 - never raises
        raise InputError(_not_found(spec, location, class_name, game))
    name, file = name_from(class_name or path.stem), path.resolve()
    if language_of(path) and not class_name:
        return Program(name, spec, command=command_for(file, file.parent))
    if not _is_python(path):
        raise InputError(advice_on(path, location))
    return _from_python(name, spec, file, class_name)


def is_container(path: Path) -> bool:
    """Whether it is a folder or an archive."""
    return os.path.isdir(path) or (is_archive(path) and os.path.isfile(path))  # noqa: PTH112, PTH113 - these never raise


def _is_python(file: Path) -> bool:
    """Whether to load a file as Python. A broken one counts, so that its author sees the error."""
    suffix = file.suffix.lower()
    if suffix not in (*PYTHON_SUFFIXES, *_OTHER_PYTHON_SUFFIXES) or is_compiled(file):
        return False
    if suffix in PYTHON_SUFFIXES or not os.access(file, os.R_OK) or parse_python(file):
        return True
    first_line = file.read_bytes().partition(b"\n")[0]
    return not (is_build_file(file) or (first_line[:2] == b"#!" and b"python" not in first_line))


def _from_python(name: str, spec: str, file: Path, class_name: str = "") -> Entrant:
    try:
        text, left_out = read_python(file)
    except OSError as error:
        raise UnusablePath(f"cannot read the agent file {file}: {error.strerror}") from None
    except ValueError as error:
        raise UnusablePath(f"the notebook {file.name} is damaged: {error}") from None
    code = AgentSource("file", str(file), class_name, str(file.parent), text=text)
    remark = printable(f"leaves out {'; '.join(left_out)}.") if left_out else ""
    return kinds.PythonFile(name, spec, code=code, remark=remark)


def _search_path() -> tuple[str, ...]:
    """`sys.path` as plain strings. The kit adds entries of a subclass that hold agents' code."""
    return tuple(map(str, sys.path))


def _is_module(name: str) -> bool:
    parts = name.split(".")
    if parts[-1].lower() == "py" or not all(part.isidentifier() for part in parts):
        return False
    return bool(module_paths(name, [str(Path.cwd())], or_installed=True))


def student_entrant(download: Path, submission: Submission, entry: str) -> Entrant:
    """The entrant for a submission. If it cannot play, it is marked absent, with the reason."""
    name = name_from(submission.name.replace(", ", " "))
    copy = None
    try:
        copy = cached_copy(submission.files(), name)
        entrant = _from_folder(copy.as_posix(), copy, entry)
    except InputError as error:
        entrant = Entrant(name, (copy or download).as_posix(), copy, printable(str(error)))
    uploads = [download / upload.entry for upload in submission.uploads]
    return replace(
        entrant,
        name=name,
        origins=tuple(uploads) if download.is_dir() else (download,),
        student=printable(submission.student),
        return_as=submission.return_as,
        is_late=any(upload.label.is_late for upload in submission.latest),
    )


def _from_container(spec: str, path: Path, entry: str) -> Entrant:
    """The one entrant in a folder or an archive. From a download, it counts as handed in."""
    with open_download(path) as download:
        if (count := len(download.submissions)) > 1:
            raise UnusablePath(
                f"{path.name} is a course's download, with {counted(count, 'student')}: "
                "give it to tournament, ladder, check or grade"
            )
        for submission in download.submissions:
            if (student := student_entrant(path, submission, entry)).absence:
                raise UnusablePath(student.absence)
            return replace(student, spec=spec)
    if path.is_dir():
        return _from_folder(spec, path, entry)
    try:
        folder = unpacked(path)
    except InputError as error:
        raise UnusablePath(f"{path.name} is refused: {error}") from None
    name = name_from(archive_stem(path))
    return replace(_from_container(spec, folder, entry), name=name, origins=(path,))


def _from_folder(spec: str, folder: Path, entry: str) -> Entrant:
    name = name_from(folder.name)
    try:
        main, way, rivals, is_starter = choose_file(folder, entry)
        if way in (Way.PYTHON, Way.NOTEBOOK):
            entrant = _from_python(name, spec, main.resolve())
        else:
            command = command_for(main, project_folder(folder))
            entrant = Program(name, spec, command=command, entry=entry)
    except (InputError, OSError) as error:
        archives = list(filter(is_archive, visible(folder))) if os.access(folder, os.R_OK) else []
        if len(archives) != 1:
            raise UnusablePath(why(error)) from None
        return replace(_from_container(spec, archives[0], entry), name=name, origins=(folder,))
    chosen, *others = map(printable, within(folder, [main, *rivals]))
    more = ", an untouched starter" * is_starter + (f", and not {listed(others)}" if others else "")
    left_out = entrant.remark and f" It {entrant.remark}"
    remark = f"plays {chosen}{more}.{left_out}" if more or left_out else ""
    return replace(entrant, home=folder, chosen=chosen, remark=remark)


def _from_class(agent_class: AgentClass) -> Entrant:
    name = agent_class.__name__
    module_file = getattr(sys.modules.get(agent_class.__module__), "__file__", None)
    folder = str(Path(module_file).resolve().parent if module_file else Path.cwd())
    code = AgentSource("class", name, "", folder, _search_path(), agent_class)
    return kinds.PythonClass(name_from(name), f"{agent_class.__module__}:{name}", code=code)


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
    if has_folder(location) or is_code(Path(location)) or is_archive(Path(location)):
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
