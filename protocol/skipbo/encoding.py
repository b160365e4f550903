"""Skip-Bo as numbers. Trained policies depend on this layout.

Players are listed from the observer on, in the order of play. With P players there are 115 + 175 P
numbers. A card is one-hot in 13 entries, the wild first and then 1 to 12; no card is all zeros.

    5 x 13         your hand, left to right
    4 x 12         the height of each build pile, one-hot from 0 to 11
    175 a player   13: the top of the stock
                   4 x 3 x 13: the top three cards of each discard pile, top first
                   5: the sizes of the stock and the discard piles, divided by 30 and capped at 1
                   1: the size of the hand, divided by 5
    2              the sizes of the draw pile and of the piles set aside, divided by 162
"""

from collections.abc import Sequence

from cardhall.protocol.encoding import BaseEncoder, fraction
from cardhall.protocol.game import seats_from
from cardhall.protocol.message import Event
from cardhall.protocol.skipbo.rules import (
    ALL_MOVES,
    HAND_SIZE,
    STANDARD_DECK,
    TOP_NUMBER,
    SkipBoMove,
)
from cardhall.protocol.skipbo.view import SkipBoTracker, View

__all__ = ["Encoder"]

_CARD_KINDS = TOP_NUMBER + 1
_DISCARD_DEPTH = 3
"""How many cards of each discard pile are encoded, from the top."""
_FULL_PILE = 30
"""The size of a stock or a discard pile that is encoded as 1."""


class Encoder(BaseEncoder):
    """Skip-Bo as numbers, for a policy that learns.

    An observation has your hand, the build piles, and each player's piles. An action is a move's
    place in `ALL_MOVES`.

    >>> Encoder().move(0)
    Build(source='stock', index=0, pile=0)
    """

    def __init__(self) -> None:
        self._tracker = SkipBoTracker()

    def observe(self, event: Event) -> None:
        self._tracker.follow((event,))

    def observation(self) -> list[float]:
        view = self._tracker.view()
        numbers = _cards(view.hand, HAND_SIZE)
        for height in view.builds:
            numbers += [float(height == each) for each in range(TOP_NUMBER)]
        for seat in seats_from(view.seat, len(view.names)):
            numbers += _player(view, seat)
        numbers += [
            fraction(size, len(STANDARD_DECK)) for size in (view.draw_size, view.aside_size)
        ]
        return numbers

    def _moves(self) -> Sequence[SkipBoMove]:
        return ALL_MOVES

    def _legal_moves(self) -> Sequence[SkipBoMove]:
        return self._tracker.view().legal_moves


def _player(view: View, seat: int) -> list[float]:
    stock_top, discards = view.stock_tops[seat], view.all_discards[seat]
    numbers = _cards(() if stock_top is None else (stock_top,), places=1)
    for pile in discards:
        numbers += _cards(pile[::-1], _DISCARD_DEPTH)
    sizes = (view.stock_sizes[seat], *map(len, discards))
    numbers += [fraction(size, _FULL_PILE) for size in sizes]
    return [*numbers, view.hand_sizes[seat] / HAND_SIZE]


def _cards(cards: Sequence[int], places: int) -> list[float]:
    """The first `places` cards, each one-hot. An empty place is all zeros."""
    numbers = [0.0] * (places * _CARD_KINDS)
    for place, card in enumerate(cards[:places]):
        numbers[place * _CARD_KINDS + card] = 1.0
    return numbers
