"""Find the file that starts the entrant in a folder."""

from collections.abc import Sequence
from pathlib import Path

from cardhall.dealer.common.files import by_parts
from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.detection import AgentTest, looks_like_agent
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


def main_file(folder: Path, is_agent: AgentTest) -> Path:
    """The file that starts the entrant whose folder this is."""
    if (folder / COMMAND_FILE).is_file():
        return folder / COMMAND_FILE
    entries = visible(folder)
    agents = agents_among(entries, is_agent)
    if len(agents) == 1:
        return agents[0]
    plain = list(filter(looks_like_agent, agents))
    for name in (*MAIN_FILES, f"{folder.name}.py"):
        if folder / name in agents or ((folder / name).is_file() and len(plain) != 1):
            return folder / name
    inner = [path for path in entries if path.is_dir()]
    if not agents and len(inner) == 1:
        files = visible(inner[0])
        if any(file.name == COMMAND_FILE or is_agent(file) for file in files):
            return main_file(inner[0], is_agent)  # As an archive unpacks.
    # A file that another builds on is only its base, and a bare subclass a sparring partner.
    for likeliest in (outermost(agents), plain):
        if len(likeliest) == 1:
            return likeliest[0]
    if agents:
        names = ", ".join(file.name for file in agents)
        raise InputError(f"{folder.name} holds several agents ({names}): name one agent.py")
    if is_agent is looks_like_agent:
        raise InputError(f"{folder.name} holds no Python file with an agent, and no {COMMAND_FILE}")
    below = agents_among(files_under(folder), is_agent)
    if len(below) == 1 and not (programs_under(folder) or build_file(project_folder(folder))):
        return below[0]
    return _program_file(folder)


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


def _program_file(folder: Path) -> Path:
    """For an entrant in another language, its build file or the file with its `main`."""
    project = project_folder(folder)
    if found := build_file(project):
        return found
    programs = programs_under(project)
    programs = [p for p in programs if not is_for_tools(p.relative_to(project))] or programs
    programs = list(filter(reads_moves, programs)) or programs
    if len(programs) == 1:
        return programs[0]
    for stem in (*_MAIN_STEMS, folder.name.lower()):
        if len(named := [file for file in programs if file.stem.lower() == stem]) == 1:
            return named[0]
    if programs:
        names = ", ".join(file.name for file in programs)
        raise InputError(
            f"{folder.name} holds several programs ({names}): "
            f"name one bot{programs[0].suffix}, or add a makefile or a {BUILD_FILE}"
        )
    if sources := [file.name for file in visible(project) if language_of(file)]:
        raise InputError(
            f"{folder.name} holds no file with a main ({', '.join(sources)}), and no {COMMAND_FILE}"
        )
    files = [file.name for file in files_under(folder)]
    if packed := [name for name in files if name.lower().endswith(OTHER_ARCHIVES)]:
        raise InputError(f"{packed[0]} cannot be unpacked here: send a zip instead")
    raise InputError(
        f"{folder.name} holds no Python file with an agent, and no other program: "
        + (f"it has only {listed(files)}" if files else "it is empty")
    )


def outermost(files: list[Path]) -> list[Path]:
    """Those of the Python files that none of them imports."""
    imported = {name for file in files for name in modules_imported(file) - {file.stem}}
    return [file for file in files if file.stem not in imported]
