"""What a Skip-Bo position is worth, in points."""

import math
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from cardhall.agents.skipbo.turns import Position
from cardhall.protocol.skipbo import WILD, View
from cardhall.protocol.skipbo.rules import SEATS, TOP_NUMBER
from cardhall.protocol.skipbo.view import DiscardPile

_CACHE_SIZE = 4096

# The points for each side of a position.
STOCK_CARD = 134
HELD_CARD = -14
"""Each card that stays in the hand is one fewer to draw."""
HELD_WILD = 51
HELD_DUPLICATE = -7
HELD_MATCH_FOR_DISCARD = 4
READY_NUMBER = 7
"""For each different number that is `Ready`."""

# A discard, by what it covers. High cards make the better start of a pile.
ON_NOTHING = 6
ON_NOTHING_PER_STEP_BELOW_TWELVE = -0.5
ON_EQUAL = 7
ON_HIGHER = 1
ON_LOWER = -4

# A stock card within reach. A fade is the share that is left for each card missing on the way.
OWN_REACH = 28
OWN_FADE = 0.76
RIVAL_REACH = -160
RIVAL_FADE = 0.68
RIVAL_FURTHER_PILE = 0.17
"""The share that counts of a rival's reach by any build pile but the nearest."""
MID_TURN = 0.57
"""The share that counts of the rivals' reach while later moves of the turn can spoil it."""


class Ready(NamedTuple):
    """The cards that a player can build with, without digging for them."""

    numbers: frozenset[int]
    wilds: int

    def missing(self, height: int, stock_top: int) -> int:
        """How many more cards it takes until a build pile of `height` accepts `stock_top`."""
        return max(0, len(_way(height, stock_top) - self.numbers) - self.wilds)


class Judge:
    """The evaluation function for the positions that follow from one view."""

    def __init__(self, view: View) -> None:
        assert view.stock_top is not None, "a player with no stock has won"
        self.stock_top = view.stock_top
        self._last_stock_card = view.stock_sizes[view.seat] == 1
        self._rivals = [
            _reach_by_height(_ready_in(view.all_discards[seat]), top)
            for seat, top in enumerate(view.stock_tops)
            if seat != view.seat and top is not None
        ]
        # Among many rivals, one's stock card matters less.
        self._rival_weight = RIVAL_REACH * SEATS[0] / len(view.names)

    def after_stock_card(self, position: Position) -> float:
        if self._last_stock_card:
            return math.inf
        cards, _ = self._value_cards(position)
        return STOCK_CARD + cards + MID_TURN * self.danger(position)

    def before_refill(self, position: Position) -> float:
        return self.prospects(position) + MID_TURN * self.danger(position)

    def at_end_of_turn(self, position: Position) -> float:
        return self.prospects(position) + self.danger(position)

    def prospects(self, position: Position) -> float:
        """What the player's own cards are worth, with the way to their stock card."""
        cards, ready = self._value_cards(position)
        missing = min([ready.missing(height, self.stock_top) for height in position.builds])
        return cards + OWN_REACH * OWN_FADE**missing

    def danger(self, position: Position) -> float:
        """What it costs that the rivals are as near to their stock cards as they are."""
        reach = 0.0
        for by_height in self._rivals:
            *further, nearest = sorted([by_height[height] for height in position.builds])
            reach += nearest + RIVAL_FURTHER_PILE * sum(further)
        return self._rival_weight * reach

    def _value_cards(self, position: Position) -> tuple[float, Ready]:
        """The worth of the hand and the discards, whatever the build piles; and what is ready."""
        hand, discarded = position.hand, _ready_in(position.discards)
        wilds, numbers = hand.count(WILD), set(hand) - {WILD}
        ready = Ready(discarded.numbers | numbers, discarded.wilds + wilds)
        value = (
            HELD_CARD * len(hand)
            + HELD_WILD * wilds
            + HELD_DUPLICATE * (len(hand) - wilds - len(numbers))
            + HELD_MATCH_FOR_DISCARD * len(numbers & discarded.numbers)
            + READY_NUMBER * len(ready.numbers)
            + sum(map(_value_pile, position.discards))
        )
        return value, ready


def _reach_by_height(ready: Ready, stock_top: int) -> list[float]:
    return [RIVAL_FADE ** ready.missing(height, stock_top) for height in range(TOP_NUMBER)]


@lru_cache(_CACHE_SIZE)
def _value_pile(pile: DiscardPile) -> float:
    if not pile:
        return 0
    bottom = ON_NOTHING + ON_NOTHING_PER_STEP_BELOW_TWELVE * (TOP_NUMBER - pile[0])
    return bottom + sum(_value_cover(below, above) for below, above in pairwise(pile))


def _value_cover(below: int, above: int) -> float:
    if WILD in (below, above) or below < above:
        return ON_LOWER
    return ON_EQUAL if below == above else ON_HIGHER


@lru_cache(_CACHE_SIZE)
def _ready_in(discards: tuple[DiscardPile, ...]) -> Ready:
    """The top card of each pile, and those below it that follow on without a gap."""
    numbers: set[int] = set()
    wilds = 0
    for pile in discards:
        above = None
        for card in reversed(pile):
            if card == WILD:
                wilds += 1
            elif above is None or card in (above, above + 1):
                numbers.add(card)
                above = card
            else:
                break
    return Ready(frozenset(numbers), wilds)


@cache
def _way(height: int, stock_top: int) -> frozenset[int]:
    """The numbers that a build pile needs before `stock_top`, by way of a new pile if need be."""
    steps = 0 if stock_top == WILD else (stock_top - 1 - height) % TOP_NUMBER
    return frozenset((height + step) % TOP_NUMBER + 1 for step in range(steps))
