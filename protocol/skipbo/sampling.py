"""States of Skip-Bo that fit one seat's events.

The game is played again with a stand-in for each card that is face down. A stand-in says only
which shuffle its card went through, since the cards of a recycled pile have all been seen.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

from cardhall.protocol.message import Event
from cardhall.protocol.skipbo.board import Board, Cards
from cardhall.protocol.skipbo.messages import (
    Build,
    Built,
    Discard,
    Discarded,
    Drew,
    Pass,
    Passed,
    Started,
    TurnedUp,
)
from cardhall.protocol.skipbo.rules import ALL_MOVES, STANDARD_DECK
from cardhall.protocol.skipbo.state import SkipBoState
from cardhall.protocol.state import UNHEARD

_SEED_BITS = 64
_BUILDS = {(m.source, m.index, m.pile): m for m in ALL_MOVES if isinstance(m, Build)}


class SkipBoSampler:
    """Called with a random generator, it returns a state that fits the events."""

    def __init__(self, events: Sequence[Event]) -> None:
        started = events[0]
        assert isinstance(started, Started)
        players = len(started.names)
        self._unseen = {_stand_in(0): Counter(STANDARD_DECK)}
        """By stand-in: the cards that it may be."""
        deck = [_stand_in(0)] * (players * started.stock + started.draw_size)
        board = Board.deal(deck, players, started.stock, self._turn_face_down)
        self._known = SkipBoState(started.names, board, UNHEARD)
        for event in events:
            self._follow(event)

    def __call__(self, rng: Random) -> SkipBoState:
        state = self._known.copy()
        board = state.board
        board.shuffle = partial(_shuffled, rng.getrandbits(_SEED_BITS))
        unseen = {
            stand_in: sorted(cards.elements(), key=lambda _: rng.random())
            for stand_in, cards in self._unseen.items()
        }

        def imagine(stand_in: int) -> int:
            cards = unseen[stand_in]  # Only a stacked deck can have more than a standard one.
            return cards.pop() if cards else rng.choice(STANDARD_DECK)

        for pile in (board.draw, *(p for each in board.players for p in (each.stock, each.hand))):
            pile[:] = [card if card >= 0 else imagine(card) for card in pile]
        return state

    def _follow(self, event: Event) -> None:
        state, players = self._known, self._known.board.players
        if type(event) is Built:
            if event.source == "hand":
                self._reveal(players[event.seat].hand, event.index, event.card)
            state.step(_BUILDS[event.source, event.index, event.pile])
        elif type(event) is Discarded:
            self._reveal(players[event.seat].hand, event.index, event.card)
            state.step(Discard(event.index, event.pile))
        elif type(event) is Passed:
            state.step(Pass())
        elif type(event) is TurnedUp:
            self._reveal(players[event.seat].stock, -1, event.card)
        elif type(event) is Drew:
            for index, card in enumerate(event.cards, start=-len(event.cards)):
                self._reveal(players[event.seat].hand, index, card)

    def _reveal(self, pile: Cards, index: int, card: int) -> None:
        if pile[index] < 0:
            self._unseen[pile[index]][card] -= 1
            pile[index] = card

    def _turn_face_down(self, cards: Sequence[int], shuffle: int) -> Cards:
        self._unseen[_stand_in(shuffle)] = Counter(cards)
        return [_stand_in(shuffle)] * len(cards)


def _stand_in(shuffle: int) -> int:
    """The number for a hidden card from this shuffle. It is negative, as no real card is."""
    return -1 - shuffle


def _shuffled(seed: int, cards: Sequence[Any], shuffle: int) -> list[Any]:
    return Random(seed + shuffle).sample(cards, len(cards))
