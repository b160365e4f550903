"""Find the file that starts the entrant in a folder."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cardhall.dealer.common.files import by_parts
from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.detection import AgentTest, is_starter, looks_like_agent
from cardhall.dealer.entrants.languages import (
    BUILD_FILE,
    OTHER_ARCHIVES,
    is_build_file,
    is_for_tools,
    is_program,
    is_source,
    language_of,
    reads_moves,
)
from cardhall.dealer.entrants.python_files import is_notebook, modules_imported
from cardhall.dealer.errors import InputError

COMMAND_FILE = "cmd.txt"
"""Holds the command line of an entrant in another language."""

MAIN_FILES = ("agent.py", "main.py", "bot.py")
TOOL_FOLDERS = ("node_modules", "venv")

_MAIN_STEMS = ("agent", "main", "bot", "index")


def visible(folder: Path) -> list[Path]:
    """The entries of a folder, without hidden ones and caches, in a fixed order."""
    try:
        entries = [path for path in folder.iterdir() if not path.name.startswith((".", "__"))]
        return sorted(entries, key=by_parts)
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None


class _NothingToPlay(InputError):
    """A folder holds no file that could play."""


def main_file(folder: Path, is_agent: AgentTest) -> Path:
    """The file that starts the entrant whose folder this is. docs/specs.md has the rule."""
    with suppress(_NothingToPlay):
        return _main_file(folder, is_agent, lambda file: not is_starter(file))
    return _main_file(folder, is_agent, lambda file: True)


def _main_file(folder: Path, is_agent: AgentTest, counts: Callable[[Path], bool]) -> Path:
    if (folder / COMMAND_FILE).is_file():
        return folder / COMMAND_FILE
    entries = list(filter(counts, visible(folder)))
    agents = agents_among(entries, is_agent)
    if len(agents) == 1:
        return agents[0]
    plain = list(filter(looks_like_agent, agents))
    for file in (folder / name for name in (*MAIN_FILES, f"{folder.name}.py")):
        if file in agents or (file in entries and len(plain) != 1 and _may_import_agent(file)):
            return file
    inner = [path for path in entries if path.is_dir()]
    if not agents and len(inner) == 1:
        files = filter(counts, visible(inner[0]))
        if any(file.name == COMMAND_FILE or is_agent(file) for file in files):
            return _main_file(inner[0], is_agent, counts)  # As an archive unpacks.
    # A file that another builds on is only its base, and a bare subclass a sparring partner.
    for likeliest in (outermost(agents), plain):
        if len(likeliest) == 1:
            return likeliest[0]
    if not agents and is_agent is looks_like_agent:
        raise _NothingToPlay(
            f"{folder.name} holds no Python file with an agent, and no {COMMAND_FILE}"
        )
    if not agents:
        has_program = any(map(counts, programs_under(folder))) or build_file(project_folder(folder))
        below = [] if has_program else list(filter(counts, files_under(folder)))
        agents = outermost(agents_among(_without_tests(below, folder), is_agent))
    if len(agents) > 1:
        raise InputError(
            f"{folder.name} holds several agents ({_paths(agents, folder)}): "
            "put one at its top, as agent.py"
        )
    return agents[0] if agents else _program_file(folder, counts)


def _may_import_agent(file: Path) -> bool:
    """Beside a program in another language, a main.py is only a tool of its author's."""
    return file.is_file() and not programs_under(file.parent)


def _without_tests(files: list[Path], folder: Path) -> list[Path]:
    return [file for file in files if not is_for_tools(file.relative_to(folder))] or files


def _paths(files: Iterable[Path], folder: Path) -> str:
    return ", ".join(file.relative_to(folder).as_posix() for file in files)


def agents_among(files: Sequence[Path], is_agent: AgentTest) -> list[Path]:
    """A notebook counts only if nothing else does, since it is often the draft of a file."""
    agents = list(filter(is_agent, files))
    return [file for file in agents if not is_notebook(file)] or agents


def project_folder(folder: Path) -> Path:
    """Where the code begins. An archive often wraps it in a folder or two."""
    entries = visible(folder)
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    return (
        project_folder(inner[0]) if len(inner) == 1 and not any(map(is_source, entries)) else folder
    )


def build_file(folder: Path) -> Path | None:
    """A build.txt goes before a makefile."""
    found = sorted(filter(is_build_file, visible(folder)), key=lambda file: file.name.lower())
    return found[0] if found else None


def files_under(folder: Path) -> list[Path]:
    """At any depth, without installed packages."""
    found = []
    for path in visible(folder):
        if not path.is_dir():
            found.append(path)
        elif not (path.is_symlink() or path.name in TOOL_FOLDERS):
            found += files_under(path)
    return found


def programs_under(folder: Path) -> list[Path]:
    """The files with a `main`, at any depth."""
    return list(filter(is_program, files_under(folder)))


def _program_file(folder: Path, counts: Callable[[Path], bool]) -> Path:
    """For an entrant in another language, its build file or the file with its `main`."""
    project = project_folder(folder)
    if found := build_file(project):
        return found
    programs = _without_tests(list(filter(counts, programs_under(project))), project)
    programs = list(filter(reads_moves, programs)) or programs
    if len(programs) == 1:
        return programs[0]
    for stem in (*_MAIN_STEMS, folder.name.lower()):
        if len(named := [file for file in programs if file.stem.lower() == stem]) == 1:
            return named[0]
    if programs:
        raise InputError(
            f"{folder.name} holds several programs ({_paths(programs, folder)}): "
            f"name one bot{programs[0].suffix}, or add a makefile or a {BUILD_FILE}"
        )
    if sources := [file.name for file in visible(project) if language_of(file)]:
        raise _NothingToPlay(
            f"{folder.name} holds no file with a main ({', '.join(sources)}), and no {COMMAND_FILE}"
        )
    files = [file.name for file in files_under(folder)]
    if packed := [name for name in files if name.lower().endswith(OTHER_ARCHIVES)]:
        raise InputError(f"{packed[0]} cannot be unpacked here: send a zip instead")
    raise _NothingToPlay(
        f"{folder.name} holds no Python file with an agent, and no other program: "
        + (f"it has only {listed(files)}" if files else "it is empty")
    )


def outermost(files: list[Path]) -> list[Path]:
    """Those of the Python files that none of them imports."""
    imported = {name for file in files for name in modules_imported(file) - {file.stem}}
    return [file for file in files if file.stem not in imported]
