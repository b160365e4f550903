"""The options of a run, each declared once: as a flag of the commands and a keyword in Python."""

import inspect
import math
from collections.abc import Callable, Container
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, Self, TypeVar

from cardhall.dealer import system
from cardhall.dealer.common.files import FilePath
from cardhall.dealer.common.log import LogStyle
from cardhall.dealer.errors import InputError
from cardhall.protocol.limits import MAX_TABLES

DEFAULT_TIMEOUT = 5.0
LOCAL_START_SECONDS = 60.0
REMOTE_START_SECONDS = 600.0
"""Somebody has to carry the ticket to the other machine."""
MAX_WORKERS = 1024
"""Each is a process with agents of its own, and one machine has no use for more."""
MAX_CONCURRENCY = 128
"""`select` takes 1,024 descriptors. A game has three, and as many games again may be ending."""
REMOTE_OPTIONS = ("listen", "tickets")
"""These serve only remote seats."""
MANY_GAMES_OPTIONS = ("concurrency",)
"""These serve only runs that have several games open, which `play` and `check` do not."""

F = TypeVar("F", bound=Callable[..., Any])


def option(default: Any, kind: type, metavar: str | None, help_text: str) -> Any:
    """Declare a field that users may set. The other fields are for the dealer's own use."""
    return field(default=default, metadata={"kind": kind, "metavar": metavar, "help": help_text})


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@dataclass(frozen=True)
class OptionGroup:
    """Options that belong together."""

    @classmethod
    def declared(cls) -> list[Field[Any]]:
        return [each for each in fields(cls) if each.metadata]

    @classmethod
    def take(cls, values: dict[str, Any], without: Container[str] = ()) -> Self:
        """Remove this group's options from a command's values or a function's keywords."""
        names = [each.name for each in cls.declared() if each.name not in without]
        return cls(**{name: values.pop(name) for name in names if name in values})


@dataclass(frozen=True)
class RunOptions(OptionGroup):
    """How agents are run: their clocks, their isolation and the network."""

    timeout: float = option(DEFAULT_TIMEOUT, float, "SECONDS", "Time for one decision.")
    start_timeout: float | None = option(
        None,
        float,
        "SECONDS",
        "Time to start and join.  "
        f"[default: {LOCAL_START_SECONDS:g}, remote {REMOTE_START_SECONDS:g}]",
    )
    in_process: bool = option(
        False, bool, None, "Run trusted Python agents in the dealer, with no clock."
    )
    sandbox: bool | None = option(
        None, bool, None, "Confine each agent with bubblewrap.  [default: for a course's download]"
    )
    concurrency: int | None = option(
        None, int, "N", "How many agents may be deciding at once.  [default: one a core]"
    )
    listen: str | None = option(
        None, str, "ENDPOINT", "Where remote seats connect, such as tcp://0.0.0.0:5555."
    )
    tickets: FilePath | Callable[[str, str], object] | None = option(  # noqa: RUF009 - a field
        None, Path, "FILE", "Write each remote seat's ticket here, as a line of JSON."
    )
    log_style: LogStyle = LogStyle()  # noqa: RUF009 - immutable
    """For the workers, which are processes of their own."""
    keeps_clock_for_people: bool = False
    """Whether even a remote seat that says it is a person is timed."""
    cores: int | None = None
    """How many local agents may think at once; by default, one for each core."""
    private: tuple[Path, ...] = ()
    """The dealer's own files, which the sandbox hides."""
    spares_named: bool = False
    """Whether the sandbox holds only handed-in code, and no agent that the user names."""
    user: str | None = None
    """In place of bubblewrap, the sandbox is this user's lack of rights."""

    def __post_init__(self) -> None:
        _require_seconds("timeout", self.timeout)
        if self.start_timeout is not None:
            _require_seconds("start timeout", self.start_timeout)
        if self.concurrency is not None and self.concurrency not in range(1, MAX_CONCURRENCY + 1):
            raise InputError(
                f"--concurrency must be 1 to {MAX_CONCURRENCY}, not {self.concurrency}"
            )
        if self.in_process and self.concurrency:
            raise InputError("--in-process agents decide one by one, so --concurrency cannot apply")
        if self.in_process and self.sandbox:
            raise InputError("--in-process runs agents in the dealer, so --sandbox cannot apply")

    @property
    def tickets_file(self) -> Path | None:
        return None if self.tickets is None or callable(self.tickets) else Path(self.tickets)

    def hiding(self, *files: Path | None) -> Self:
        """A copy that also hides these files from sandboxed agents, with any that we print to."""
        hidden = (*self.private, *files, self.tickets_file, *system.OUTPUT_LINKS)
        return replace(self, private=tuple(dict.fromkeys(f.resolve() for f in hidden if f)))

    def confines(self, *, is_handed_in: bool) -> bool:
        """Whether such an agent runs in the sandbox."""
        return bool(self.sandbox) and (is_handed_in or not self.spares_named)

    def start_seconds(self, *, is_remote: bool) -> float:
        return self.start_timeout or (REMOTE_START_SECONDS if is_remote else LOCAL_START_SECONDS)


@dataclass(frozen=True)
class ContestOptions(OptionGroup):
    """What a contest runs on, and where it is kept. None of it changes a result."""

    workers: int | None = option(
        None, int, "N", "Dealer processes.  [default: one a core, up to 8]"
    )
    tables: int = option(512, int, "N", "The most games that a worker has open.")
    scheduler: str | None = option(None, str, "ADDRESS", "Play on this Dask cluster.")
    out: FilePath | None = option(  # noqa: RUF009 - it makes a field
        None, Path, "DIR", "Keep every game here; the same command resumes."
    )

    def __post_init__(self) -> None:
        require_workers(self.workers)
        if not 1 <= self.tables <= MAX_TABLES:
            raise InputError(f"--tables must be 1 to {MAX_TABLES}, not {self.tables}")

    @property
    def folder(self) -> Path | None:
        return None if self.out is None else Path(self.out)


def require_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}")
    if workers is not None and workers > MAX_WORKERS:
        raise InputError(f"--workers must be at most {MAX_WORKERS}, not {workers}")


def takes_options(*groups: type[OptionGroup], without: Container[str] = ()) -> Callable[[F], F]:
    """Show the keywords that a function takes out of its `**options` in `help` and in editors."""

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        keywords = [
            inspect.Parameter(
                each.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=each.default,
                annotation=each.type,
            )
            for group in groups
            for each in group.declared()
            if each.name not in without
        ]
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *keywords, rest])
        return function

    return decorate


def _require_seconds(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"the {name} must be a number of seconds above 0, not {value!r}")
