"""The conversation between dealer and agent, whatever the game. See docs/protocol.md.

The limits in the annotations are checked while a frame from an agent is decoded.
"""

from typing import Annotated, Generic, Literal, TypeVar, final

from msgspec import Meta, Struct

from cardhall.protocol.limits import MAX_LIST_LENGTH, MAX_TEXT_LENGTH
from cardhall.protocol.notes import Numbers

VERSION = 1
NO_REQUEST = 0
"""The request that a `Failure` names if a live seat gives up while it is not being asked."""

Payload = TypeVar("Payload")
"""A game's own event, prompt or move. The codec finds its bytes first, and then reads those."""

_Text = Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
_Texts = Annotated[tuple[str, ...], Meta(max_length=MAX_LIST_LENGTH)]
_Cause = Literal[
    "exception",
    "exited",
    "killed",
    "unreadable move",
    "resigned",
    "timeout",
    "protocol error",
    "cannot start",
]


class Envelope(Struct, tag=str.lower, gc=False):
    """A message of the conversation. It travels as a map, with its name in the field `type`."""


@final
class Hello(Envelope):
    """Claims the seat that `secret` belongs to, or with `problem` says why it cannot."""

    version: int
    secret: _Text
    games: _Texts | None = None
    many_tables: bool = False
    legal_moves: bool = False
    talk: bool = True
    human: bool = False
    problem: _Text = ""
    detail: _Text = ""
    hosts_games: bool = False
    """Whether each game has a process of its own behind this connection."""
    live: bool = False
    """Whether to send `News` after each move."""
    only_turns: bool = False
    """Whether the dealer may give the replies that leave no choice, after a table's first."""
    side_by_side: bool = False
    """Whether a host's games go on at once, each with a clock of its own."""
    learns: bool = False
    """Whether to keep this process for a whole series of games."""


@final
class Reply(Envelope, Generic[Payload], omit_defaults=True):
    """Answers a request. `micros` is the time that it took, without any wait in line."""

    table: int
    request: int
    move: Payload
    micros: int | None = None
    note: str | None = None
    numbers: Numbers | None = None


@final
class Failure(Envelope):
    """Gives up the game at one table, in place of a reply."""

    table: int
    request: int
    summary: _Text
    detail: _Text = ""
    cause: _Cause = "exception"
    from_outside: bool = False
    """From a host: the game's process was killed by another."""
    note: str | None = None
    numbers: Numbers | None = None


@final
class Done(Envelope, omit_defaults=True):
    """A host has dealt with a table's `Start` or `End`."""

    table: int
    pid: int = 0
    """The id of the game's process, if it runs side by side with others."""


@final
class Answer(Envelope):
    """Says whether a person takes up an `Offer`."""

    again: bool


class Welcome(Envelope):
    """The seat is yours. Comes alone in its frame, because `game` decides how to read the rest."""

    version: int
    game: str
    name: str
    timeout_ms: int


class Refusal(Envelope):
    """The dealer will not, or no longer, play with this connection."""

    reason: str


class Start(Envelope):
    """A game begins at `table`. `seed` is for the agent's own random choices."""

    table: int
    seed: str


class Request(Envelope, Generic[Payload]):
    """Asks for a move, and brings the events since the table's last request."""

    table: int
    request: int
    events: tuple[Payload, ...]
    prompt: Payload
    legal_moves: tuple[Payload, ...] | None = None


class News(Envelope, Generic[Payload]):
    """Brings a live seat the events of the deal or of one move. `seat` has the next move."""

    table: int
    events: tuple[Payload, ...]
    seat: int


class End(Envelope, Generic[Payload]):
    """The table closes. Without a `GameOver` among the events, the game was called off."""

    table: int
    events: tuple[Payload, ...]


class Stop(Envelope):
    """Tells a host to end the process of this table, whose time is up."""

    table: int
    reason: str


class Offer(Envelope):
    """Asks a person at a live seat whether they would like another game."""


class Bye(Envelope):
    """There are no more games."""
