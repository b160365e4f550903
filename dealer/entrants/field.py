"""The field of a tournament: agents as named, and all entrants of a class folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.folders import COMMAND_FILE, MAIN_FILES, defines_agent, visible
from cardhall.dealer.entrants.specs import AgentSpec, name_from, parse_entrant, with_distinct_names
from cardhall.dealer.errors import InputError
from cardhall.dealer.log import notify
from cardhall.protocol.text import printable


def gather_field(specs: Iterable[AgentSpec], game: str, out: Path | None) -> list[Entrant]:
    """A folder stands for its agent files and its sub-folders, unless it is one agent's own."""
    entrants = []
    for spec in specs:
        if not _is_class_folder(spec):
            entrants.append(parse_entrant(spec, game))
            continue
        assert not isinstance(spec, type)
        for path in _entries(Path(spec), out):
            try:
                entrants.append(parse_entrant(path, game))
            except (InputError, OSError) as error:
                name, absence = name_from(path.name), printable(str(error))
                entrants.append(Entrant(name, str(path), None, path.resolve(), absence))
    return with_distinct_names(entrants)


def _is_class_folder(spec: AgentSpec) -> bool:
    if not isinstance(spec, str | os.PathLike) or not os.path.isdir(spec):  # noqa: PTH112 - never raises
        return False
    folder = Path(spec)
    own = any((folder / name).is_file() for name in (COMMAND_FILE, MAIN_FILES[0]))
    has_rivals = sum(map(defines_agent, visible(folder))) > 1
    return has_rivals or not own


def _entries(folder: Path, out: Path | None) -> list[Path]:
    entries, passed_over = [], []
    for path in visible(folder):
        if path.is_dir():
            is_results = out and out.resolve().is_relative_to(path.resolve())
            if not is_results and path.name not in ("node_modules", "venv"):
                entries.append(path)
        elif defines_agent(path):
            entries.append(path)
        else:
            passed_over.append(path.name)
    if passed_over:
        notify(f"Not entered, as they define no agent: {printable(', '.join(passed_over))}")
    if not entries:
        raise InputError(f"{folder} holds no agent file and no sub-folder")
    # A bare `random` or `a=b` would be read as a spec, not as a path.
    return [path if path.parent != Path() else path.absolute() for path in entries]
