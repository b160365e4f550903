"""The field of a contest: agents as named, and all entrants of a class's folder or download."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cardhall.dealer.entrants.archives import archive_stem, is_archive, unpacked
from cardhall.dealer.entrants.downloads import open_download
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.files import visible
from cardhall.dealer.entrants.folders import (
    BOTS,
    TOOL_FOLDERS,
    Way,
    choose_file,
    files_under,
    outermost,
    way_of,
)
from cardhall.dealer.entrants.languages import COMMAND_FILE, is_source, language_of
from cardhall.dealer.entrants.names import name_from, with_distinct_names
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES
from cardhall.dealer.entrants.specs import (
    AgentSpec,
    UnusablePath,
    is_container,
    parse_entrant,
    split_name,
    student_entrant,
)
from cardhall.dealer.errors import InputError
from cardhall.protocol.text import counted, printable

_FEWEST_IN_A_CLASS = 2


class Field:
    """The entrants that some specs stand for, and the files that were passed over.

    A folder or an archive stands for all entrants in it, unless it is one agent's own. A file or
    a folder that yields no agent is entered as absent. `entry` names the file that plays in each.
    """

    def __init__(
        self, specs: Iterable[AgentSpec], game: str, out: Path | None = None, entry: str = ""
    ) -> None:
        self.skipped: dict[Path, str] = {}
        """What lies in a class folder and is not entered, each with the reason."""
        self.notes: list[str] = []
        """For whoever runs the contest."""
        self._game, self._out, self._entry = game, out, entry
        self._problems: list[UnusablePath] = []
        self.entrants = with_distinct_names([each for spec in specs for each in self._enter(spec)])
        remarks = [f"{each.name} {each.remark}" for each in self.entrants if each.remark]
        self.notes = list(dict.fromkeys(self.notes + remarks))  # An archive's field has them too.

    def require(self, fewest: int) -> None:
        """If fewer than `fewest` entrants can play, raise the error of the first unusable spec."""
        if self._problems and len(self.entrants) - len(self._problems) < fewest:
            raise self._problems[0]

    def _enter(self, spec: AgentSpec) -> list[Entrant]:
        if not isinstance(spec, str | os.PathLike):
            return [parse_entrant(spec, self._game)]
        try:
            many = self._entrants_in(Path(spec)) if spec and is_container(Path(spec)) else []
            # A file among the students' that has lost its course system's name is a student's too.
            if any(each.is_handed_in for each in many):
                many = [replace(each, student=each.student or each.name) for each in many]
            return many or [parse_entrant(spec, self._game, self._entry)]
        except UnusablePath as problem:
            self._problems.append(problem)
            name, path = split_name(os.fspath(spec))
            return [absent_at(Path(path), problem, name)]

    def _entrants_in(self, path: Path) -> list[Entrant]:
        """The entrants in a folder or an archive. Empty if it is one agent's own, or unusable."""
        with open_download(path) as (submissions, others):
            students = [student_entrant(path.resolve(), each, self._entry) for each in submissions]
        if students:
            count = counted(len(students), "student")
            self.notes.append(printable(f"{path} is a course's download, with {count}."))
            if path.is_dir():
                return students + self._entrants_among(path / name for name in others)
            self._pass_over({path / name: "named as no student's submission is" for name in others})
            return students
        if path.is_dir():
            if not _is_class_folder(path):
                return []
            if not (entrants := self._entrants_among(visible(path))):
                raise UnusablePath(f"{path} holds no agent file and no sub-folder")
            return entrants
        with suppress(InputError):
            inner = Field([folder := unpacked(path.resolve())], self._game, entry=self._entry)
            if inner.entrants[0].is_handed_in or not _holds_one(folder, inner.entrants):
                self.skipped |= inner.skipped
                self.notes += inner.notes
                return [replace(e, origins=(*e.origins, path.resolve())) for e in inner.entrants]
        return []

    def _entrants_among(self, paths: Iterable[Path]) -> list[Entrant]:
        entries, passed_over = [], {}
        for path in paths:
            if self._out and self._out.resolve().is_relative_to(path.resolve()):
                continue
            if path.is_dir() and path.name in TOOL_FOLDERS:
                self.skipped[path] = "a folder of installed packages"
            elif is_container(path) or way_of(path) in BOTS:
                entries.append(path)
            else:
                passed_over[path] = _why_not_entered(path)
        self._pass_over(passed_over)
        # A bare `random` or `a=b` would be read as a spec, not as a path.
        return [self._entrant_at(p if p.parent != Path() else p.absolute()) for p in entries]

    def _pass_over(self, reasons: dict[Path, str]) -> None:
        self.skipped |= reasons
        if names := ", ".join(path.name for path in reasons):
            self.notes.append(f"Not entered, as they define no agent: {printable(names)}")

    def _entrant_at(self, path: Path) -> Entrant:
        try:
            # With plain slashes, a field has the same specs on every system.
            return replace(parse_entrant(path, self._game, self._entry), spec=path.as_posix())
        except (InputError, OSError) as error:
            return absent_at(path, error)


def is_one_agent(spec: AgentSpec, game: str) -> bool:
    """Whether a spec means one agent, as a folder with a Python agent at its top does."""
    if not (isinstance(spec, str | os.PathLike) and spec and is_container(folder := Path(spec))):
        return True
    entrants = Field([spec], game).entrants
    if any(entrant.is_handed_in for entrant in entrants):
        return False
    with suppress(InputError):
        choice = choose_file(folder)
        if choice.file.parent == folder and choice.way <= Way.PYTHON:
            return True
    return _holds_one(folder, entrants)


def _holds_one(folder: Path, entrants: list[Entrant]) -> bool:
    """Whether a folder is one agent with its helpers, given its entrants when read as a field."""
    with suppress(InputError):
        choose_file(folder)  # If it can play as a whole, entries that cannot play are its helpers.
        entrants = [entrant for entrant in entrants if not entrant.absence]
    return len(entrants) <= 1


def _is_class_folder(folder: Path) -> bool:
    """Whether a folder holds many entrants, as opposed to the files of one.

    One agent's folder has a cmd.txt or an agent.py, or else a build file, or a single program
    with further sources.
    """
    if not os.access(folder, os.R_OK):
        return False  # `parse_entrant` will say so.
    files = files_under(folder)
    near = {file: way_of(file) for file in files if folder in (file.parent, file.parent.parent)}
    top = {file: way for file, way in near.items() if file.parent == folder}
    if {COMMAND_FILE, "agent.py"} & {file.name for file in top}:
        return len(outermost([file for file, way in top.items() if way is Way.PYTHON])) > 1
    if {Way.COMMAND, Way.PYTHON, Way.NOTEBOOK} & {*near.values()}:
        return True
    builds = [file.parent for file, way in near.items() if way in (Way.SCRIPT, Way.MAKEFILE)]
    if folder in builds:  # The one at the top may be the instructor's, above the students'.
        return len(set(builds) - {folder}) >= _FEWEST_IN_A_CLASS
    programs = [file.parent for file in files if way_of(file) is Way.PROGRAM]
    return programs not in ([folder], [folder / "src"]) or sum(map(is_source, near)) <= 1


def _why_not_entered(file: Path) -> str:
    if language_of(file):
        return "no program begins in it"
    if file.suffix.lower() not in PYTHON_SUFFIXES:
        return "not a file of Python, C++, C, Java or JavaScript"
    if file.name.startswith("test_"):
        return "a test, by its name"
    return "no class in it descends from an agent class that can be found here"


def absent_at(path: Path, error: Exception, name: str | None = None) -> Entrant:
    """The entrant for a file or a folder from which no agent can be started."""
    home = path.resolve()
    own_name = (
        archive_stem(path) if is_archive(path) else path.stem if path.is_file() else path.name
    )
    return Entrant(
        name or name_from(own_name or home.name), path.as_posix(), home, printable(str(error))
    )
