"""A game in progress as the viewer's frames, made from one seat's events alone."""

from collections.abc import Sequence
from random import Random
from typing import Any

from cardhall.agents.viewer.frames import FrameBuilder, Json, Piles
from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.derived import piles_seen
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event
from cardhall.protocol.state import Events, Private, State

_IMAGINED_MOVES = 1000
"""Enough to meet each kind of event that is at all common, in a few hundredths of a second."""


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
        self._openers: set[type] | None = None

    def note(self, event: Event) -> None:
        if not isinstance(event, GameOver | Stalemate):
            self._events.append(event)

    def catch_up(self, turn: int | None) -> Json:
        """A frame for each move since the last call. The events must end where a move's do."""
        if self._framed < len(self._events):
            self._add_frames(turn)
        return self.builder.take()

    def _add_frames(self, turn: int | None) -> None:
        newest = self._sample(len(self._events))
        if self._openers is None:
            self._openers = opening_events(newest)
        for end in range(self._framed + 1, len(self._events)):
            if type(opener := self._events[end]) in self._openers:
                self._add_frame(end, self._sample(end), getattr(opener, "seat", None))
        self._add_frame(len(self._events), newest, turn)

    def _sample(self, events: int) -> State:
        return self._game.sampler(self._events[:events])(Random(0))

    def _add_frame(self, end: int, state: State, turn: int | None) -> None:
        piles = piles_seen(self._game.scene, state, self.seat)
        self.builder.add(piles, [self._events[self._framed : end]], state.scores, turn)
        self.piles, self._framed = piles, end


def opening_events(start: State) -> set[type]:
    """The kinds of event that begin a move, and never come later in one.

    A seat gets the events of many moves in one list, but a sampler takes only whole moves. Playing
    on imagined cards shows where such a list may be cut, so that no game has to say it. A kind that
    never turns up is not cut at, and its move shares a frame with the one before it.
    """
    first: set[type] = set()
    later: set[type] = set()
    state, rng = start.copy(), Random(0)
    for _ in range(0 if start.over else _IMAGINED_MOVES):
        events: Events = []
        state.step(rng.choice(state.legal_moves), events)
        for place, event in enumerate(events):
            versions = (event.event, event.public) if isinstance(event, Private) else (event,)
            (later if place else first).update(map(type, versions))
        if state.over:
            state = start.copy()
    return first - later
