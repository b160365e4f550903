"""What both implementations of the dealer's side build on."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import IO, Any, NamedTuple

from cardhall.agents.system import crash_reason
from cardhall.protocol.faults import Cause, Fault

TERM_SECONDS = 0.5
"""How long an agent has between being told to end and being killed."""
CLEAN_UP_SECONDS = 5.0
"""How long we wait for a killed process to be gone."""

SAME_HASHES = {"PYTHONHASHSEED": "0"}
"""With one hash seed, an agent that loops over a set plays alike in every process."""
PLAIN_OUTPUT = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}

OnOutput = Callable[[bytes], None]


class Activity(NamedTuple):
    """One sample of what a process and its descendants are doing."""

    cpu_seconds: float
    busy_threads: int
    """Those that run, or that wait for a core or a disk. With none, the agent is asleep."""


class Script(NamedTuple):
    """Shell commands, ready to run."""

    command: list[str]
    files: Mapping[str, bytes]
    """What must be written first, by name, into the folder where it runs."""


class Confinement(NamedTuple):
    """The sandbox that an agent must run in."""

    owner: Hashable
    """A sandbox holds one agent process at a time, and always of the same owner."""
    build: Callable[[], tuple[list[str], dict[str, str]]]
    """Gives the words that put a command into a new sandbox, and the environment."""
    scratch_folders: Sequence[str]


class StartOrder(NamedTuple):
    """All that it takes to start one agent process."""

    name: str
    environment: Mapping[str, str]
    """The variables that it gets on top of ours."""
    command: tuple[Sequence[str], str] | None
    """The words and the folder of a program that speaks ZeroMQ, or `None` for the agent kit."""
    source: bytes
    """What the agent kit reads from stdin."""
    progress: IO[bytes]
    confinement: Confinement | None


class BaseGuard(ABC):
    """The one way to start a process: so that it and its children cannot outlive us."""

    @abstractmethod
    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        inherit: Sequence[int] = (),
        **options: Any,
    ) -> subprocess.Popen[bytes]:
        """`inherit` holds the `fileno` of connections to pass down. Ctrl-C does not reach it."""

    @abstractmethod
    def close(self) -> None:
        """End whatever is left, and wait for it."""


class Child(ABC):
    """An agent's process with all of its descendants. Only `close` waits for it."""

    ending: Fault | None = None
    """How the process ended, or `None` while it lives."""

    @abstractmethod
    def activity(self) -> Activity: ...

    @abstractmethod
    def memory(self) -> int:
        """In bytes, with memory that is reserved but untouched; 0 if the system does not tell."""

    @abstractmethod
    def set_paused(self, paused: bool) -> None: ...

    @abstractmethod
    def terminate(self) -> None:
        """Tell it to end, and have it killed `TERM_SECONDS` later."""

    @abstractmethod
    def close(self) -> None:
        """Kill it if it still lives, and pass on its last output."""


class BaseSpawner(ABC):
    """The starter of agent processes, which also hears what they print and when they end."""

    @abstractmethod
    def start(self, order: StartOrder, on_output: OnOutput) -> Child: ...

    @abstractmethod
    def fileno(self) -> int:
        """Something for ZeroMQ to poll, which is readable when there is news."""

    @abstractmethod
    def news(self, seconds: float) -> list[Callable[[], None]]:
        """Wait at most so long. Calling the results passes on output and sets each `ending`."""

    @abstractmethod
    def close(self) -> None:
        """Kill whatever is left."""


def ending_of(status: int) -> Fault:
    """The fault of an agent whose process ended with this return code."""
    if end := crash_reason(status):
        return Fault(Cause.KILLED, f"its process died of {end.name}")
    return Fault(Cause.EXITED, f"its process ended with status {status}")
