"""The tracker and the encoder of a game that has none of its own.

Both work from a sampled state. What a seat may see is the same in every state that fits its
events, so any one of them will do.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.encoding import BaseEncoder, fraction
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Pile, Scene
from cardhall.protocol.state import State, Tracker

Sampler = Callable[[Random], State]
"""Returns a new state at each call, with hidden cards that it draws from the generator."""


def plays_among(events: Iterable[Event]) -> list[Event]:
    """The events that a sampler takes: the game's own, without those that say how it ended."""
    return [each for each in events if each and not isinstance(each, GameOver | Stalemate)]


def seen_in(pile: Pile, cards: Sequence[Hashable], seat: int) -> Sequence[Hashable]:
    """Those of a pile's cards that `seat` can see. They are always its topmost."""
    if pile.shown == "to all" or (pile.shown == "to owner" and pile.seat == seat):
        return cards
    return cards[-1:] if pile.shown == "top only" else ()


def piles_seen(scene: Scene, state: State, seat: int) -> dict[Pile, list[Hashable | None]]:
    """All piles, with `None` in the place of each card that `seat` cannot see."""
    piles: dict[Pile, list[Hashable | None]] = {}
    for pile, cards in scene.piles(state).items():
        seen = seen_in(pile, cards, seat)
        piles[pile] = [*[None] * (len(cards) - len(seen)), *seen]
    return piles


class SampledTracker(Tracker):
    """A tracker that keeps the events, and takes the view from a state that fits them."""

    def __init__(self, sampler_for: Callable[[Sequence[Event]], Sampler]) -> None:
        self._sampler_for = sampler_for
        self._events: list[Any] = []
        self._state: State | None = None

    @property
    def seat(self) -> int:
        return int(self._events[0].seat)

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = self._sampler_for(self._events)(Random(0))
        return self._state

    def follow(self, events: Iterable[Event]) -> None:
        self._events += plays_among(events)
        self._state = None

    def view(self) -> Any:
        return self.state.view(self.seat)

    def answer(self, prompt: Any) -> Move:
        return self.state.answer


@dataclass
class PileEncoder(BaseEncoder):
    """The piles of the game's scene as numbers. Actions number the game's `actions`.

    The piles in the middle come first, then your own, then each other player's in the order of
    play. Each gives its size. One in which you see cards also gives two rows, with an entry for
    each different card: the share of its copies that you see there, and 1/n if its highest copy
    is the n-th from the top. The game's `extra_numbers` come last.
    """

    _tracker: SampledTracker
    _scene: Scene
    _cards: Sequence[Hashable]
    _actions: Sequence[Move]
    _extra_numbers: Callable[[Any], Sequence[float]]

    def __post_init__(self) -> None:
        self._copies = Counter(self._cards)

    def observe(self, event: Event) -> None:
        self._tracker.follow((event,))

    def observation(self) -> list[float]:
        state, seat = self._tracker.state, self._tracker.seat
        piles = self._scene.piles(state)
        order = [*range(seat, len(state.names)), *range(seat)]
        numbers = []
        for pile in sorted(piles, key=lambda p: -1 if p.seat is None else order.index(p.seat)):
            numbers.append(fraction(len(piles[pile]), len(self._cards)))
            if seen_in(pile, self._cards, seat):
                numbers += self._rows(seen_in(pile, piles[pile], seat))
        return [*numbers, *self._extra_numbers(state.view(seat))]

    def _rows(self, cards: Sequence[Hashable]) -> list[float]:
        seen = Counter(cards)
        heights = {card: 1 / (len(cards) - place) for place, card in enumerate(cards)}
        return [
            *(fraction(seen[card], copies) for card, copies in self._copies.items()),
            *(heights.get(card, 0.0) for card in self._copies),
        ]

    def _moves(self) -> Sequence[Move]:
        return self._actions

    def _legal_moves(self) -> Sequence[Move]:
        legal_moves: Sequence[Move] = self._tracker.view().legal_moves
        return legal_moves
