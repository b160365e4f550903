"""An agent's mistakes. Only these are scored against a player; any other exception is ours."""

from enum import StrEnum

from cardhall.protocol.limits import MAX_DETAIL_LENGTH, MAX_REASON_LENGTH
from cardhall.protocol.text import last_lines, one_line


class Cause(StrEnum):
    """The kind of a fault. Its value opens the reason of the forfeit."""

    ILLEGAL_MOVE = "illegal move"
    FALSE_ANSWER = "false answer"
    UNREADABLE_MOVE = "unreadable move"
    EXCEPTION = "exception"
    EXITED = "exited"
    KILLED = "killed"
    TIMEOUT = "timeout"
    PROTOCOL = "protocol error"
    DISCONNECTED = "disconnected"
    RESIGNED = "resigned"
    NO_START = "cannot start"
    WITHDRAWN = "withdrawn"


class Fault(Exception):
    """A mistake that costs an agent its game. Its texts may quote the agent, and are made safe."""

    def __init__(
        self, cause: Cause, summary: str, detail: str = "", *, is_from_outside: bool = False
    ) -> None:
        self.is_from_outside = is_from_outside
        """Whether its process was killed in a way that can befall any, as when memory is short."""
        self.cause = cause
        self.summary = one_line(summary, MAX_REASON_LENGTH)
        self.detail = last_lines(detail, MAX_DETAIL_LENGTH)
        super().__init__(cause, self.summary, self.detail)

    def at_start(self) -> "Fault":
        """The same fault, of an agent that has not begun to play."""
        outside = self.is_from_outside
        return Fault(Cause.NO_START, self.summary, self.detail, is_from_outside=outside)

    def with_detail(self, detail: str) -> "Fault":
        return Fault(self.cause, self.summary, detail, is_from_outside=self.is_from_outside)

    def __str__(self) -> str:
        return f"{self.cause}: {self.summary}"


def illegal(summary: str) -> Fault:
    """The fault that `State.step` raises for a move against the rules. Say what the player did.

    >>> print(illegal("led a heart too early"))
    illegal move: led a heart too early
    """
    return Fault(Cause.ILLEGAL_MOVE, summary)


class ProtocolError(Exception):
    """The peer's bytes are no message. Decoding raises nothing else."""
