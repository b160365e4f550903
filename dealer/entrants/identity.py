"""Identify an entrant by its content: equal fingerprints mean that stored games still hold.

Its name and the place of its files do not count, and neither do installed packages.
"""

import hashlib
import inspect
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cardhall.agents.hosting import FIRST_REVISION, AgentSource, all_players
from cardhall.dealer import system
from cardhall.dealer.common.files import decode
from cardhall.dealer.entrants.agent_files import (
    CODE_SUFFIXES,
    all_files,
    command_files,
    files_reached,
    folder_of,
    main_paths,
    module_paths,
)
from cardhall.dealer.entrants.class_content import ClassContent, class_content
from cardhall.dealer.entrants.data_files import data_of, digest_of_file
from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.entrants.folders import COMMAND_FILE
from cardhall.dealer.entrants.installed import is_installed_file
from cardhall.dealer.entrants.languages import is_compiled, is_source
from cardhall.dealer.entrants.python_files import is_notebook
from cardhall.protocol.text import printable

_MARK = "2:"
"""Starts a fingerprint, and tells it from an early one, as the first release stored them."""
_LISTING, _CODE, _DATA = "files:", "code", "data"

_before_play: dict[str, set[str]] = {}
"""For a class's fingerprint after it played in this process, those that it had before."""


class _Code(NamedTuple):
    """All of an entrant's own code."""

    files: list[Path]
    live: ClassContent | None = None
    """What is in memory, for an entrant that was passed as a class."""


def fingerprint(entrant: Entrant) -> str:
    """The same in every process, for as long as the entrant's code is."""
    digest = hashlib.sha256()
    for part in _content(entrant):
        digest.update(hashlib.sha256(part).digest())
    return _MARK + digest.hexdigest()


def fingerprint_with_files(entrant: Entrant, dealers_own: Collection[Path]) -> str:
    """The fingerprint of its code, and then a line for each file: its kind, digest and name."""
    code = [file for file in _code_of(entrant).files if not is_notebook(file)]
    lines = [f"{_CODE} {digest_of_file(file)} {printable(file.name)}" for file in code]
    data = data_of(entrant, dealers_own).items()
    lines += sorted(f"{_DATA} {digest} {printable(file.name)}" for file, digest in data)
    return "\n".join([fingerprint(entrant), _LISTING, *lines])


def changed_files(stored: str, current: str) -> list[str]:
    """The names of those that differ between two such fingerprints, as far as both list them."""
    before, now = (set(each.split("\n")[2:]) for each in (stored, current))
    changed = before ^ now if _LISTING in stored.split("\n") else ()
    return sorted({line.split(" ", 2)[-1] for line in changed})


def is_unchanged(entrant: Entrant, stored: str, current: str) -> bool:
    """Whether the entrant, whose fingerprint is `current`, is the one that `stored` identified."""
    if is_early(stored):
        if entrant.speaks_lines or entrant.parameters:  # That release had neither.
            return False
        return _early_fingerprint(entrant) == stored and not _revisions(entrant, _code_of(entrant))
    (stored_code, *stored_files), (code, *files) = stored.split("\n"), current.split("\n")
    if stored_files and _data_lines(stored_files) != _data_lines(files):
        return False
    return stored_code == code or stored_code in _before_play.get(code, ())


def _data_lines(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if line.startswith(_DATA)]


def is_early(stored: str) -> bool:
    """Whether the first release made it. That one saw only the source text of a class."""
    return not stored.startswith(_MARK)


def note_state_after_play(entrant: Entrant, before: str) -> None:
    """A class that plays in this process may fill its caches, and is still the same agent."""
    if (after := fingerprint(entrant)) != (before := before.partition("\n")[0]):
        _before_play.setdefault(after, set()).update({before}, _before_play.get(before, ()))


def _content(entrant: Entrant) -> Iterator[bytes]:
    program, code = entrant.program, _code_of(entrant)
    if isinstance(program, Command):
        # A file counts by its name and content, so that a copy elsewhere is the same agent.
        words = [Path(w).name if _is_file(w, program) else w for w in program.words]
        yield repr((words, program.speaks_lines, program.build)).encode()
    elif code.live:
        yield code.live.digest
    elif program:
        yield repr((program.kind != "file" and program.location, program.class_name)).encode()
        yield class_content(object, entrant.parameters).digest
        if is_notebook(Path(program.location)):  # Its file changes whenever a cell is run.
            yield program.text.encode()
    yield repr(_revisions(entrant, code)).encode()
    yield from (file.read_bytes() for file in code.files if not is_notebook(file))


def _is_file(word: str, command: Command) -> bool:
    return os.path.isfile(Path(command.folder, word))  # noqa: PTH113 - never raises


def _code_of(entrant: Entrant) -> _Code:
    program = entrant.program
    if isinstance(program, AgentSource) and program.agent_class:
        live = class_content(program.agent_class, program.parameters)
        paths = [path for name in live.modules for path in _module_paths(name, program)]
        return _Code(_module_files([path for path in paths if not is_installed_file(path)]), live)
    if isinstance(program, AgentSource) and program.kind == "module":
        return _Code(_module_files(_module_paths(program.location, program)))
    named = main_paths(entrant)
    if isinstance(program, Command) and not named and _is_file(program.words[0], program):
        # With no file of its own to run, the installed program is the agent.
        named = [Path(program.folder, program.words[0])]
    files = files_reached(named, folder_of(entrant))
    if isinstance(program, Command) and program.build:
        return _Code(_build_inputs(files, program))
    return _Code(_only_code(files, named))


def _build_inputs(files: Sequence[Path], command: Command) -> list[Path]:
    """Its sources and the scripts that it may run, but nothing that its author once built."""
    assert command.build
    readable = [file for file in files if os.access(file, os.R_OK)]
    scripts = []
    if command.build.kind != "compile":
        named = [*command_files(command), Path(command.folder, "CMakeLists.txt")]
        scripts = [file for file in _only_code(readable, named) if not is_compiled(file)]
    return [file for file in readable if is_source(file) or file in scripts]


def _module_files(paths: Sequence[Path]) -> list[Path]:
    # What an installed module imports from beside it is other installed packages.
    reached = (files_reached([p], None if is_installed_file(p) else p.parent) for p in paths)
    return _only_code(dict.fromkeys(file for files in reached for file in files), paths)


def _module_paths(name: str, source: AgentSource) -> list[Path]:
    """Where an agent process finds the module. The kit's own code counts only by its revisions."""
    top = name.partition(".")[0]
    if top == "cardhall":
        return []
    if paths := module_paths(top, [source.folder, *source.search_path]):
        return paths
    # An editable install is on no path, and has a finder of its own.
    specs = filter(None, (finder.find_spec(top, None) for finder in sys.meta_path))
    files = [Path(spec.origin) for spec in specs if spec.has_location and spec.origin]
    return [file.parent if file.stem == "__init__" else file for file in files[:1]]


def _only_code(files: Iterable[Path], named: Sequence[Path]) -> list[Path]:
    def is_code(file: Path) -> bool:
        by_name = file.suffix.lower() in CODE_SUFFIXES or file.name == COMMAND_FILE
        return by_name or file in named or system.is_executable(file)

    return [file for file in files if is_code(file) and os.access(file, os.R_OK)]


def _revisions(entrant: Entrant, code: _Code) -> list[tuple[str, int]]:
    """The built-ins that the entrant is, or builds on, whose play has ever changed."""
    if entrant.revision != FIRST_REVISION:
        return [(entrant.spec, entrant.revision)]
    revised = [
        (players.package, builtin)
        for players in all_players().values()
        for builtin in players.builtins.values()
        if builtin.revision != FIRST_REVISION
    ]
    if not revised:
        return []
    texts = [decode(file.read_bytes()) for file in code.files if file.suffix == ".py"]
    text = " ".join([entrant.spec, *texts, *(code.live.installed if code.live else ())])
    return [
        (f"{package}.{builtin.class_name}", builtin.revision)
        for package, builtin in revised
        if package in text and re.search(rf"\b{builtin.class_name}\b", text)
    ]


def _early_fingerprint(entrant: Entrant) -> str:
    """The fingerprint as the first release made it. Its stored runs need this to stay as it is."""
    digest = hashlib.sha256()
    program, named, files = entrant.program, main_paths(entrant), all_files(entrant)
    if isinstance(program, Command):
        digest.update(repr([Path(word).name for word in program.words]).encode())
        if not entrant.home:
            first, *arguments = program.words
            words = [word for word in arguments if _is_file(word, program)] or [first]
            named = [Path(program.folder, w).resolve() for w in words if _is_file(w, program)]
            folder = os.path.commonpath([file.parent for file in named] or [Path(program.folder)])
            files = files_reached(named, Path(folder))
    elif program:
        digest.update((program.class_name if program.kind == "file" else entrant.spec).encode())
        with suppress(OSError, TypeError):  # It is no class, or Python cannot find its source.
            digest.update(inspect.getsource(program.agent_class).encode())  # type: ignore[arg-type]
    for file in _only_code(files, named):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
