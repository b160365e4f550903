"""What both implementations of the agents' side build on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import IO, NamedTuple

READ_BYTES = 64 * 1024
TERM_SECONDS = 0.5
"""How long a process has between being told to end and being killed."""
PAUSE_AFTER_SECONDS = 0.03
"""A process that has nothing to do is paused after so long. Most moves come sooner, and pausing
the others for each of those would gain nothing."""

BAD_POINTER = "a bad pointer, an index out of range or endless recursion"
ABORTED = "a failed assert or an uncaught exception"
DIVISION_BY_ZERO = "a division by zero"
MISSING_RETURN = "a function that lacks its return, or a % 0"

Pipe = IO[bytes]


class CrashReason(NamedTuple):
    """How a process ended that did not exit by itself."""

    name: str
    """Such as `signal SIGSEGV`. It follows the words "died of"."""
    usual_cause: str = ""


class BaseInputPipe(ABC):
    """Our end of the pipe to a program's stdin."""

    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe

    def write(self, data: bytes) -> None:
        while data:
            data = data[self._pipe.write(data) :]

    def close(self) -> None:
        self._pipe.close()

    @abstractmethod
    def is_drained(self) -> bool:
        """Whether the program has read all that was written. It may take a few calls to say so."""


class BaseOutputPipes(ABC):
    """Our ends of the pipes that a program writes to. They are closed here, and nowhere else."""

    def __init__(self, pipes: Sequence[Pipe]) -> None:
        self.open = list(pipes)
        """Those whose end has not been read yet."""

    @abstractmethod
    def read(self, seconds: float) -> list[tuple[Pipe, bytes]]:
        """What has come, after waiting at most so long for any. An empty piece is a pipe's end."""

    @abstractmethod
    def close(self) -> None:
        """Stop reading, even if a child of the program holds a pipe open."""
