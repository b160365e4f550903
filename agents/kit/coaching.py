"""What a game's expert has to say of somebody else's moves."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

from cardhall.protocol.message import Event


class Habit(NamedTuple):
    """A kind of mistake, in words for the author of a bot."""

    lapse: str
    """As in "passed over a sure ask"."""
    occasions: str
    """What it is counted against, as in "in 31 % of its chances"."""
    advice: str
    """A sentence on what to change."""


class Mistake(NamedTuple):
    """A move that is clearly worse than the expert's. The texts fit into one sentence:

    mybot `did`. The expert `would`: `reason`.
    """

    did: str
    would: str
    reason: str
    cost: float
    """About how much of the game's score it gives away."""


class Review(NamedTuple):
    """The verdict on one move."""

    mistake: Mistake | None
    """`None` for a move that is about as good as any."""
    habits: Mapping[Habit, bool]
    """The habits that this decision could have shown, and whether it did."""


class Coach(ABC):
    """A judge of one seat's moves in one game, who knows only what that seat was told."""

    def observe(self, event: Event) -> None:  # noqa: B027 - a coach may need only the view
        """Receive, in order, everything that the seat may see."""

    @abstractmethod
    def review(self, view: Any, played: Any) -> Review:
        """Judge the legal move `played`, before its events come."""
