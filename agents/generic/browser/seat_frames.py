"""A game in progress as the viewer's frames, made from one seat's events alone."""

from collections.abc import Sequence
from random import Random
from typing import Any

from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.derived import piles_seen
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event
from cardhall.protocol.viewer.frames import FrameBuilder, Json, Piles


class SeatFrames:
    """A maker of frames for one seat.

    The piles come from a sampled state. All cards that the seat cannot see are blanked, so what is
    left is the same in every sample, and true.
    """

    def __init__(self, game: Game, first_event: Any) -> None:
        self.seat: int = first_event.seat
        self.names: Sequence[str] = first_event.names
        self.builder = FrameBuilder(game, self.names)
        self.piles: Piles = {}
        """As of the last frame."""
        self._game = game
        self._events: list[Event] = []
        self._framed = 0

    def note(self, event: Event) -> None:
        if not isinstance(event, GameOver | Stalemate):
            self._events.append(event)

    def catch_up(self, turn: int | None) -> Json:
        """One frame for all events since the last call, which must end where a move's do."""
        if new := self._events[self._framed :]:
            state = self._game.sampler(self._events)(Random(0))
            self.piles = piles_seen(self._game.scene, state, self.seat)
            self.builder.add(self.piles, [new], state.scores, turn)
            self._framed = len(self._events)
        return self.builder.take()
