"""An entrant: a named agent. A class for each kind knows its files and what identifies it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from cardhall.agents.hosting import AgentSource, is_library
from cardhall.dealer.entrants.class_content import ClassContent, class_content
from cardhall.dealer.entrants.files import files_reached, module_paths
from cardhall.dealer.entrants.parameters import Parameters, as_written, texts_in, variant_name
from cardhall.dealer.errors import InputError

REMOTE = "remote"


@dataclass(frozen=True)
class Entrant:
    """What all kinds have in common. By itself, it is a name with nothing to start."""

    name: str
    spec: str
    """As the user wrote it, without the name."""
    home: Path | None = None
    """A folder that belongs to this entrant alone."""
    absence: str | None = None
    """Why it cannot start, if that is known without trying."""
    _: KW_ONLY
    origins: tuple[Path, ...] = ()
    """If it plays from a copy, the files or folders that this was made from."""
    student: str = ""
    """Who handed it in: their number in the course system, or what there is instead."""
    is_late: bool = False
    return_as: str = ""
    """How the name of a file must begin for the course system to take it back."""
    chosen: str = ""
    """The path within `home` of the file that plays."""
    remark: str = ""
    """Words to follow its name: which file plays if there was a choice, and what is left out."""

    is_remote: ClassVar[bool] = False
    is_built_in: ClassVar[bool] = False
    is_class: ClassVar[bool] = False
    is_person: ClassVar[bool] = False
    is_human: ClassVar[bool] = False
    """Whether it is the person at the terminal."""

    @property
    def is_handed_in(self) -> bool:
        """Whether it is a student's, whose code the user has not chosen to run."""
        return bool(self.student)

    @property
    def choice(self) -> str:
        """A sentence that says which of its files plays. Empty if the user has named that file."""
        remark = self.remark or (self.chosen and f"plays {self.chosen}.")
        return remark and f"{self.name} {remark}"

    @property
    def speaks_lines(self) -> bool:
        return False

    @property
    def parameters(self) -> Parameters:
        return ()

    @property
    def source(self) -> AgentSource:
        """What the kit loads."""
        raise InputError(f"{self.name} is not a Python agent")

    @property
    def paths(self) -> list[Path]:
        """The files or the folder that its spec names."""
        return [self.home] if self.home else self._named_paths()

    @property
    def folder(self) -> Path | None:
        """The folder that its own files lie in, if it has any."""
        return self.home

    def files(self) -> list[Path]:
        """Its code and data: what the spec or a parameter names, and all that those use."""
        folders = [*filter(None, [self.folder])]
        elsewhere = [] if self.home or self.origins else [Path.cwd()]
        return files_reached(self._roots(), folders, elsewhere, texts_in(self.parameters))

    def settings(self) -> Iterator[bytes]:
        """Everything besides its files that decides how it plays, for its fingerprint."""
        yield from ()

    def builds_on(self) -> Sequence[str]:
        """The dotted names of the installed classes that it uses without naming them in a file."""
        return [self.spec]

    def with_parameters(self, parameters: Parameters) -> Self:
        raise InputError(
            f"parameters are for Python agents, not for {self.spec}: "
            "a program takes its arguments in its command, as in 'stdio:./bot --depth 3'"
        )

    def moved(self, copies: Mapping[Path, Path]) -> Self:
        """The same entrant, starting from these copies of its files and folders."""
        return replace(self, home=self.home and copies[self.home])

    def absent(self, reason: str | None) -> "Entrant":
        """An entrant with the same name and origin, which cannot start for this reason."""
        kept = {each.name: getattr(self, each.name) for each in fields(Entrant)}
        return replace(Entrant(**kept), absence=reason)

    def _named_paths(self) -> list[Path]:
        return []

    def _roots(self) -> list[Path]:
        """Where the search for its files begins."""
        return self.paths


class Remote(Entrant):
    """A seat for an agent that runs elsewhere."""

    is_remote = True


@dataclass(frozen=True, kw_only=True)
class PythonEntrant(Entrant):
    """An agent that the kit loads."""

    code: AgentSource

    @property
    def parameters(self) -> Parameters:
        return self.code.parameters

    @property
    def source(self) -> AgentSource:
        """What the kit loads. An entrant that has a folder of its own runs in that folder."""
        return self.code._replace(runs_in_folder=bool(self.home or self.origins))

    @property
    def folder(self) -> Path | None:
        return self.home or (Path(self.code.folder) if self.code.folder else None)

    def settings(self) -> Iterator[bytes]:
        yield repr((self._place(), self.code.class_name)).encode()
        yield class_content(object, self.parameters).digest

    def with_parameters(self, parameters: Parameters) -> Self:
        name, spec = variant_name(self.name, parameters), self.spec + as_written(parameters)
        return replace(self, name=name, spec=spec, code=self.code._replace(parameters=parameters))

    def moved(self, copies: Mapping[Path, Path]) -> Self:
        location = str(copies.get(Path(self.code.location), self.code.location))
        folder = str(copies.get(Path(self.code.folder), self.code.folder))
        code = self.code._replace(location=location, folder=folder)
        return replace(super().moved(copies), code=code)

    def _place(self) -> object:
        """The part of its location that counts in its fingerprint."""
        return self.code.location


@dataclass(frozen=True, kw_only=True)
class BuiltIn(PythonEntrant):
    """One of cardhall's own players."""

    full_name: str
    """The dotted name of its class."""
    is_built_in = True

    def builds_on(self) -> Sequence[str]:
        return [self.full_name]


class Person(BuiltIn):
    """Somebody who plays in a browser."""

    is_person = True


class Human(Person):
    """Somebody who plays at the terminal."""

    is_human = True


class PythonFile(PythonEntrant):
    """A Python file or a notebook."""

    def _named_paths(self) -> list[Path]:
        return [Path(self.code.location)]

    def _place(self) -> object:
        return False  # A copy elsewhere is the same agent.


class PythonModule(PythonEntrant):
    """A class in a module that is installed, or that lies in the current folder."""

    def _named_paths(self) -> list[Path]:
        return module_paths(self.code.location, [self.code.folder])

    def _roots(self) -> list[Path]:
        return self._find([self.code.location])

    def _find(self, modules: Sequence[str]) -> list[Path]:
        """The files that its process would import for these modules, leaving out cardhall's own."""
        places = [self.code.folder, *self.code.search_path]
        own = [name for name in modules if name.partition(".")[0] != "cardhall"]
        return [path for name in own for path in module_paths(name, places, or_installed=True)]


class PythonClass(PythonModule):
    """A class that was passed to a function, and may have no file behind it."""

    is_class = True

    @cached_property
    def content(self) -> ClassContent:
        """What the class consisted of when this was first asked for."""
        assert self.code.agent_class
        return class_content(self.code.agent_class, self.parameters)

    def settings(self) -> Iterator[bytes]:
        yield self.content.digest

    def builds_on(self) -> Sequence[str]:
        return self.content.installed

    def _named_paths(self) -> list[Path]:
        return []

    def _roots(self) -> list[Path]:
        return [path for path in self._find(self.content.modules) if not is_library(str(path))]
