"""An entrant: a named agent, and what it takes to start it."""

from pathlib import Path
from typing import Literal, NamedTuple

from cardhall.agents.hosting import FIRST_REVISION, HUMAN, PEOPLE, AgentSource

REMOTE = "remote"


class Build(NamedTuple):
    """How a program is built."""

    kind: Literal["compile", "make", "script"]
    source: str
    """The file with `main` or the makefile, within the program's folder; or the script's text."""


class Command(NamedTuple):
    """A program in any language."""

    words: tuple[str, ...]
    """Before its build, these may be empty or just name the file to compile."""
    folder: str
    """Where it runs."""
    speaks_lines: bool = False
    """If not, it speaks ZeroMQ itself."""
    build: Build | None = None
    built: Path | None = None
    """The folder that its build has made."""


class Entrant(NamedTuple):
    """A named agent, and what it takes to start it."""

    name: str
    spec: str
    """As the user wrote it, without the name."""
    program: AgentSource | Command | None
    """`None` if there is nothing to start here, as for a remote seat."""
    home: Path | None = None
    """A folder that belongs to this entrant alone."""
    absence: str | None = None
    """Why it plainly cannot start."""
    revision: int = FIRST_REVISION
    """Of a built-in's play."""
    origins: tuple[Path, ...] = ()
    """If it plays from a copy, the files or folders that this was made from."""
    student: str = ""
    """Who its author is in a course's download: a number, or what the system has instead."""
    chosen: str = ""
    """The path within `home` of the file that plays."""
    remark: str = ""
    """Which of its files plays, if there was a choice."""
    is_late: bool = False
    """Whether the download marks any of its uploads as late."""

    @property
    def is_remote(self) -> bool:
        return self.program is None and self.spec == REMOTE

    @property
    def is_handed_in(self) -> bool:
        """Whether it comes from a course's download, whose code the user has not chosen to run."""
        return bool(self.student)

    @property
    def choice(self) -> str:
        """A sentence that names the file which plays, unless the user has named it."""
        remark = self.remark or (self.chosen and f"plays {self.chosen}.")
        return remark and f"{self.name} {remark}"

    @property
    def source(self) -> AgentSource:
        """For a Python agent. One with a folder of its own opens its data by plain names."""
        assert isinstance(self.program, AgentSource)
        return self.program._replace(runs_in_folder=bool(self.home or self.origins))

    @property
    def is_class(self) -> bool:
        """Whether it was passed as a class, rather than named by a spec."""
        return isinstance(self.program, AgentSource) and self.program.kind == "class"

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.program, AgentSource) and self.program.kind == "builtin"

    @property
    def is_human(self) -> bool:
        return self.program == AgentSource("builtin", HUMAN)

    @property
    def is_person(self) -> bool:
        """At the terminal, or in a browser."""
        return any(self.program == AgentSource("builtin", word) for word in PEOPLE)

    @property
    def speaks_lines(self) -> bool:
        return isinstance(self.program, Command) and self.program.speaks_lines

    @property
    def parameters(self) -> tuple[tuple[str, object], ...]:
        return self.program.parameters if isinstance(self.program, AgentSource) else ()
