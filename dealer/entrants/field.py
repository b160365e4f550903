"""The field of a contest: agents as named, and all entrants of a class's folder or download."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from cardhall.dealer.common.files import FilePath
from cardhall.dealer.entrants.archives import archive_stem, is_archive, unpacked
from cardhall.dealer.entrants.detection import AgentTest, defines_agent, looks_like_agent
from cardhall.dealer.entrants.downloads import Download, open_download
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.folders import (
    COMMAND_FILE,
    MAIN_FILES,
    TOOL_FOLDERS,
    agents_among,
    build_file,
    main_file,
    outermost,
    programs_under,
    visible,
)
from cardhall.dealer.entrants.languages import is_build_file, is_program, is_source, language_of
from cardhall.dealer.entrants.names import name_from, with_distinct_names
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES
from cardhall.dealer.entrants.specs import (
    AgentSpec,
    UnusablePath,
    parse_entrant,
    split_name,
    student_entrant,
)
from cardhall.dealer.errors import InputError
from cardhall.protocol.text import counted, printable

_SEVERAL = 2


class Field:
    """The entrants that some specs stand for, and the files that were passed over.

    A folder or an archive stands for all entrants in it, unless it is one agent's own. A file or
    a folder that yields no agent is entered as absent.
    """

    def __init__(
        self,
        specs: Iterable[AgentSpec],
        game: str,
        out: Path | None = None,
        is_agent: AgentTest = defines_agent,
    ) -> None:
        self.skipped: dict[Path, str] = {}
        """What lies in a class folder and is not entered, each with the reason."""
        self.notes: list[str] = []
        """For whoever runs the contest."""
        self._game = game
        self._out = out
        self._is_agent = is_agent
        self._problems: list[UnusablePath] = []
        self.entrants = with_distinct_names([each for spec in specs for each in self._enter(spec)])
        remarks = [f"{each.name} {each.remark}" for each in self.entrants if each.remark]
        self.notes = list(dict.fromkeys(self.notes + remarks))  # An archive's field has them too.

    def require(self, fewest: int) -> None:
        """If too few are left without the specs that yield no agent, say what is wrong with one."""
        if self._problems and len(self.entrants) - len(self._problems) < fewest:
            raise self._problems[0]

    def _enter(self, spec: AgentSpec) -> list[Entrant]:
        try:
            many = self._entrants_in(Path(spec)) if _may_hold_many(spec) else None
            return many or [parse_entrant(spec, self._game, self._is_agent)]
        except UnusablePath as problem:
            assert isinstance(spec, str | os.PathLike)
            self._problems.append(problem)
            name, path = split_name(os.fspath(spec))
            return [_absent(Path(path), problem, name)]

    def _entrants_in(self, path: Path) -> list[Entrant] | None:
        """`None` if it is one agent's own, or if `parse_entrant` has to say what is wrong."""
        if self._is_agent is defines_agent:
            with suppress(InputError), open_download(path) as download:
                if download.submissions:
                    return self._students_in(path, download)
        if path.is_dir():
            return self._entrants_of_class(path) if _is_class_folder(path, self._is_agent) else None
        try:
            folder = unpacked(path.resolve())
        except InputError:
            return None
        inner = Field([folder], self._game)
        if _holds_one(folder, inner.entrants) and not inner.entrants[0].is_handed_in:
            return None
        self.skipped |= inner.skipped
        self.notes += inner.notes
        return [each._replace(origins=(*each.origins, path.resolve())) for each in inner.entrants]

    def _students_in(self, path: Path, download: Download) -> list[Entrant]:
        count = counted(len(download.submissions), "student")
        self.notes.append(printable(f"{path} is a course's download, with {count}."))
        students = [student_entrant(path.resolve(), each) for each in download.submissions]
        others = [path / name for name in download.others]
        if path.is_dir():
            return students + self._entrants_among(others)
        self._pass_over(dict.fromkeys(others, "named as no student's submission is"))
        return students

    def _entrants_of_class(self, folder: Path) -> list[Entrant]:
        if not (entrants := self._entrants_among(visible(folder))):
            raise UnusablePath(f"{folder} holds no agent file and no sub-folder")
        return entrants

    def _entrants_among(self, paths: Iterable[Path]) -> list[Entrant]:
        entries, passed_over = [], {}
        for path in paths:
            if self._out and self._out.resolve().is_relative_to(path.resolve()):
                continue
            if path.is_dir() and path.name in TOOL_FOLDERS:
                self.skipped[path] = "a folder of installed packages"
            elif path.is_dir() or self._is_agent(path):
                entries.append(path)
            elif not (defines_agent(path) or is_program(path) or is_archive(path)):
                passed_over[path] = _why_not_entered(path)
            elif self._is_agent is defines_agent:
                entries.append(path)
            else:
                note = f"Not entered, as the stored run began without it: {path.name}"
                self.notes.append(printable(note))
        self._pass_over(passed_over)
        # A bare `random` or `a=b` would be read as a spec, not as a path.
        return [self._entrant_at(p if p.parent != Path() else p.absolute()) for p in entries]

    def _pass_over(self, reasons: dict[Path, str]) -> None:
        self.skipped |= reasons
        if names := ", ".join(path.name for path in reasons):
            self.notes.append(f"Not entered, as they define no agent: {printable(names)}")

    def _entrant_at(self, path: Path) -> Entrant:
        try:
            entrant = parse_entrant(path, self._game, self._is_agent)
            # With plain slashes, a field has the same specs on every system.
            return entrant._replace(spec=path.as_posix())
        except (InputError, OSError) as error:
            return _absent(path, error)


def is_one_agent(spec: AgentSpec, game: str) -> bool:
    """Whether `check` reads a spec as one agent, as it does all that its first release did."""
    if not _may_hold_many(spec):
        return True
    path, entrants = Path(spec), Field([spec], game).entrants
    students = any(entrant.is_handed_in for entrant in entrants)
    return not students and (_has_main_file(path, looks_like_agent) or _holds_one(path, entrants))


def _holds_one(folder: Path, entrants: list[Entrant]) -> bool:
    """Whether a folder that yields these entrants as a field is one agent with its helpers."""
    working = sum(not entrant.absence for entrant in entrants)
    return len(entrants) < _SEVERAL or (
        working < _SEVERAL and _has_main_file(folder, defines_agent)
    )


def _has_main_file(folder: Path, is_agent: AgentTest) -> bool:
    try:
        return bool(main_file(folder, is_agent))
    except (InputError, OSError):
        return False


def _may_hold_many(spec: AgentSpec) -> TypeGuard[FilePath]:
    if not isinstance(spec, str | os.PathLike):
        return False
    return os.path.isdir(spec) or (is_archive(Path(spec)) and os.path.isfile(spec))  # noqa: PTH112, PTH113 - these never raise


def _is_class_folder(folder: Path, is_agent: AgentTest) -> bool:
    try:
        if not any((folder / name).is_file() for name in (COMMAND_FILE, MAIN_FILES[0])):
            return os.access(folder, os.R_OK) and not _is_one_program(folder, is_agent)
        agents = agents_among(visible(folder), is_agent)
    except (InputError, OSError):
        return False  # `parse_entrant` will say what is wrong with it.
    # An agent that only subclasses another file's is no rival of that file.
    return len(outermost(agents)) > 1 or sum(map(looks_like_agent, agents)) > 1


def _is_one_program(folder: Path, is_agent: AgentTest) -> bool:
    """Whether it has a build file or several sources with one `main`, and no other agent."""
    entries = visible(folder)
    below = [file for path in entries if path.is_dir() for file in path.glob("*")]
    if is_agent is looks_like_agent or any(
        is_agent(file) or file.name == COMMAND_FILE for file in (*entries, *below)
    ):
        return False
    if build_file(folder):  # It may be the instructor's, above those of the students.
        return sum(map(is_build_file, below)) < _SEVERAL
    programs = programs_under(folder)
    is_at_the_top = len(programs) == 1 and programs[0].parent in (folder, folder / "src")
    return is_at_the_top and sum(map(is_source, (*entries, *below))) > 1


def _why_not_entered(file: Path) -> str:
    if language_of(file):
        return "no program begins in it"
    if file.suffix.lower() not in PYTHON_SUFFIXES:
        return "not a file of Python, C++, C, Java or JavaScript"
    if file.name.startswith("test_"):
        return "a test, by its name"
    return "no class in it descends from an agent class that can be found here"


def _absent(path: Path, error: Exception, name: str | None = None) -> Entrant:
    home = path.resolve()
    if is_archive(path):
        own_name = archive_stem(path)
    else:  # The stored runs of the first release have a Python file's name with its suffix.
        own_name = path.stem if path.is_file() and path.suffix != ".py" else path.name or home.name
    return Entrant(name or name_from(own_name), path.as_posix(), None, home, printable(str(error)))
