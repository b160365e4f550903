"""What both implementations of the dealer's side build on."""

import os
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from cardhall.protocol.faults import Fault

CLEAN_UP_SECONDS = 5.0
"""How long we wait for a killed process to be gone."""

HASH_SEED = "PYTHONHASHSEED"
SAME_HASHES = {HASH_SEED: "0"}
"""With one hash seed, an agent that loops over a set plays alike in every process."""
PLAIN_OUTPUT = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
_DASKS_HASH_SEED = "6640"
_THREAD_VARIABLES = [
    f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "RAYON")
]

OnOutput = Callable[[bytes], None]
_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE
)
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$')


class Activity(NamedTuple):
    """One sample of what a process and its descendants are doing."""

    cpu_seconds: float
    busy_threads: int
    """The threads that run, or that wait for a core or a disk. With none, the agent is asleep."""
    is_known: bool = True
    """False where the system does not tell."""


class Footprint(NamedTuple):
    """What a process and its descendants hold of the machine. All 0 if the system does not tell."""

    memory: int
    """In bytes."""
    tasks: int
    """Processes and threads."""

    def beyond(self, other: "Footprint") -> "Footprint":
        return Footprint(self.memory - other.memory, self.tasks - other.tasks)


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
    command: tuple[Sequence[str], str, str] | None
    """For a program that speaks ZeroMQ: its words, its folder, and where it gets a throwaway copy
    of that, if it does. `None` for the agent kit."""
    briefing: bytes
    """What the agent kit reads from stdin."""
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

    def activities(self, pids: Container[int]) -> dict[int, Activity]:
        """The activity of each descendant whose own id is in `pids`, where the system tells it."""
        return {}

    @abstractmethod
    def footprint(self, *, reserved: bool) -> Footprint:
        """What it holds of the machine. With `reserved`, memory counts even if it is untouched."""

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
        """Wait up to `seconds`, and return callbacks that pass on output and set each `ending`."""

    @abstractmethod
    def close(self) -> None:
        """Kill whatever is left."""


def users_environment() -> dict[str, str]:
    """Our environment, without the hash seed that Dask adds when it starts a local cluster."""
    environment = dict(os.environ)
    if "distributed" in sys.modules and environment.get(HASH_SEED) == _DASKS_HASH_SEED:
        import psutil  # Dask needs it too.

        # That is the one with which this process started. Windows keeps no such copy.
        original = psutil.Process().environ().get(HASH_SEED, _DASKS_HASH_SEED)
        environment |= SAME_HASHES if original == _DASKS_HASH_SEED else {HASH_SEED: original}
    return environment


def library_threads() -> dict[str, str]:
    """The variables that give numerical libraries one thread, since threads cannot be forked.

    A value that the user has set stays, and their `OMP_NUM_THREADS` is the default for the others.
    """
    fallback = os.environ.get("OMP_NUM_THREADS", "1")
    return {name: os.environ.get(name, fallback) for name in _THREAD_VARIABLES}


def is_portable(name: str) -> bool:
    """Whether every system takes this file name, so that a folder of ours can move between them.

    Windows is the strictest: it takes `con.txt` for a device, and `c:x` for another drive.
    """
    return not (_DEVICE.fullmatch(name) or _FORBIDDEN.search(name))
