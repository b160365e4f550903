"""All that one seat has been told of its game, and the states that fit it."""

import math
from collections.abc import Mapping
from random import Random
from typing import Any

from cardhall.protocol.common import GameOver
from cardhall.protocol.derived import Sampler, plays_among
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event
from cardhall.protocol.notes import Notepad
from cardhall.protocol.state import State


class SeatHistory:
    """What an agent's own methods draw on: its events, and its current decision's time and note.

    Nothing is worked out from the events until a sample is wanted.
    """

    __slots__ = ("_events_sampled", "_sampler", "deadline", "events", "game", "notepad")

    def __init__(self, game: Game, events: list[Event] | None = None) -> None:
        self.game = game
        self.events = events or []
        self.deadline = math.inf
        """When the current decision is due, by `perf_counter`."""
        self.notepad: Notepad | None = None
        self._sampler: Sampler | None = None
        self._events_sampled = 0

    def told(self) -> list[Event]:
        return self.events

    def note(self, text: str | None, numbers: Mapping[str, object]) -> None:
        self.notepad = self.notepad or Notepad()
        self.notepad.add(text, numbers)

    def sample(self, rng: Random) -> State:
        events = self.told()
        if self._sampler is None or self._events_sampled != len(events):
            self._sampler = self.game.sampler(plays_among(events))
            self._events_sampled = len(events)
        state = self._sampler(rng)
        if type(events[-1]) is GameOver:
            state.prompt = None
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds only the game and the events, so that an agent can be copied or pickled."""
        return SeatHistory, (self.game, list(self.told()))
