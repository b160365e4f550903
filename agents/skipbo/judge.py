"""What a Skip-Bo position is worth, in points."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from cardhall.agents.skipbo.turns import Position
from cardhall.protocol.skipbo import WILD, View
from cardhall.protocol.skipbo.rules import SEATS, TOP_NUMBER
from cardhall.protocol.skipbo.view import DiscardPile

_CACHE_SIZE = 4096


class Weights(NamedTuple):
    """The points for each side of a position. `scripts/tune_experts.py` tunes them."""

    stock_card: float = 134

    held_card: float = -14
    """Each card that stays in the hand is one fewer to draw."""
    held_wild: float = 51
    held_duplicate: float = -7
    held_match_for_discard: float = 4
    ready_number: float = 7
    """For each different number that is `Ready`."""

    # A discard, by what it covers. High cards make the better start of a pile.
    on_nothing: float = 6
    on_nothing_per_step_below_twelve: float = -0.5
    on_equal: float = 7
    on_higher: float = 1
    on_lower: float = -4
    on_any_per_step_apart: float = 0

    # A stock card within reach. A fade is the share that is left for each card missing on the way.
    own_reach: float = 28
    own_fade: float = 0.76
    rival_reach: float = -160
    rival_fade: float = 0.68
    rival_further_pile: float = 0.17
    """The share that counts of a rival's reach by any build pile but the nearest."""
    mid_turn: float = 0.57
    """The share that counts of the rivals' reach while later moves of the turn can spoil it."""
    rival_lead: float = 0
    """How much more a rival's reach counts, for each stock card by which it is ahead of us."""


class Ready(NamedTuple):
    """The cards that a player can build with, without digging for them."""

    numbers: frozenset[int]
    wilds: int

    def missing(self, height: int, stock_top: int) -> int:
        """How many more cards it takes until a build pile of `height` accepts `stock_top`."""
        return max(0, len(_way(height, stock_top) - self.numbers) - self.wilds)


class Judge:
    """The evaluation function for the positions that follow from one view."""

    def __init__(self, view: View, stock_top: int, weights: Weights) -> None:
        self._stock_top = stock_top
        self._weights = weights
        self._value_pile = _pile_values(weights)
        self._last_stock_card = view.stock_sizes[view.seat] == 1
        self._rivals = [
            _reach_by_height(view, seat, top, weights)
            for seat, top in enumerate(view.stock_tops)
            if seat != view.seat and top is not None
        ]
        # Among many rivals, one's stock card matters less.
        self._rival_weight = weights.rival_reach * SEATS[0] / len(view.names)

    def after_stock_card(self, position: Position) -> float:
        if self._last_stock_card:
            return math.inf
        cards, _ = self._value_cards(position)
        return self._weights.stock_card + cards + self._weights.mid_turn * self._danger(position)

    def before_refill(self, position: Position) -> float:
        return self._prospects(position) + self._weights.mid_turn * self._danger(position)

    def at_end_of_turn(self, position: Position) -> float:
        return self._prospects(position) + self._danger(position)

    def _prospects(self, position: Position) -> float:
        cards, ready = self._value_cards(position)
        missing = min([ready.missing(height, self._stock_top) for height in position.builds])
        return cards + self._weights.own_reach * self._weights.own_fade**missing

    def _danger(self, position: Position) -> float:
        reach = 0.0
        for by_height in self._rivals:
            *further, nearest = sorted([by_height[height] for height in position.builds])
            reach += nearest + self._weights.rival_further_pile * sum(further)
        return self._rival_weight * reach

    def _value_cards(self, position: Position) -> tuple[float, Ready]:
        """The worth of the hand and the discards, whatever the build piles; and what is ready."""
        hand, discarded, weights = position.hand, _ready_in(position.discards), self._weights
        wilds, numbers = hand.count(WILD), set(hand) - {WILD}
        ready = Ready(discarded.numbers | numbers, discarded.wilds + wilds)
        value = (
            weights.held_card * len(hand)
            + weights.held_wild * wilds
            + weights.held_duplicate * (len(hand) - wilds - len(numbers))
            + weights.held_match_for_discard * len(numbers & discarded.numbers)
            + weights.ready_number * len(ready.numbers)
            + sum(map(self._value_pile, position.discards))
        )
        return value, ready


def _reach_by_height(view: View, rival: int, stock_top: int, weights: Weights) -> list[float]:
    ready, lead = (
        _ready_in(view.all_discards[rival]),
        view.stock_sizes[view.seat] - view.stock_sizes[rival],
    )
    share = (1 + weights.rival_lead) ** lead
    return [
        share * weights.rival_fade ** ready.missing(height, stock_top)
        for height in range(TOP_NUMBER)
    ]


@lru_cache(len(SEATS))
def _pile_values(weights: Weights) -> Callable[[DiscardPile], float]:
    """The same piles are valued over and over, so each set of weights gets a cache."""
    return lru_cache(_CACHE_SIZE)(partial(_value_pile, weights))


def _value_pile(weights: Weights, pile: DiscardPile) -> float:
    if not pile:
        return 0
    bottom = weights.on_nothing + weights.on_nothing_per_step_below_twelve * (TOP_NUMBER - pile[0])
    return bottom + sum(_value_cover(weights, below, above) for below, above in pairwise(pile))


def _value_cover(weights: Weights, below: int, above: int) -> float:
    if WILD in (below, above):
        return weights.on_lower
    if below == above:
        return weights.on_equal
    apart = weights.on_any_per_step_apart * abs(below - above)
    return apart + (weights.on_lower if below < above else weights.on_higher)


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
