"""What everybody knows about a game."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cardhall.protocol.common import GameOver, Stalemate, Turn
from cardhall.protocol.message import Event, Message, Move, Prompt

MIN_PLAYERS = 2
MAX_PLAYERS = 6


def seats_from(seat: int, players: int) -> list[int]:
    """`seat` and then the others, in the order of play."""
    return [(seat + step) % players for step in range(players)]


class Tracker(Protocol):
    """Rebuilds a seat's cards and its view from its events."""

    def follow(self, events: Iterable[Event]) -> None: ...
    def view(self) -> Any: ...


@dataclass(frozen=True)
class PublicGame:
    """A game's vocabulary, and how its plays are put in words."""

    name: str
    title: str
    score_label: str
    events: tuple[type[Event], ...]
    prompts: tuple[type[Prompt], ...]
    moves: tuple[type[Move], ...]
    actions: tuple[Move, ...]
    """Every move that can be legal on a turn. Stored games use this order, so only append."""
    describe_play: Callable[[Event, Sequence[str]], str | None]

    @property
    def messages(self) -> tuple[type[Message], ...]:
        return (Turn, Stalemate, GameOver, *self.events, *self.prompts, *self.moves)

    def describe(self, event: Event, names: Sequence[str]) -> list[str]:
        """The lines that tell `event` in a results file."""
        if isinstance(event, Stalemate):
            return [f"Stalemate: {event.reason}"]
        if isinstance(event, GameOver):
            return self._describe_result(event, names)
        line = self.describe_play(event, names)
        return [] if line is None else [line]

    def _describe_result(self, result: GameOver, names: Sequence[str]) -> list[str]:
        scores = (f"{name} {score}" for name, score in zip(names, result.scores, strict=True))
        winners = [names[seat] for seat in result.winners] or ["nobody"]
        return [
            *(f"{names[seat]} forfeits: {reason}" for seat, reason in result.forfeits),
            f"{self.score_label}: {', '.join(scores)}",
            f"{'Winner' if len(winners) == 1 else 'Tie'}: {', '.join(winners)}",
        ]
