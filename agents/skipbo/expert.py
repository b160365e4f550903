"""The strongest built-in Skip-Bo player, and the points that it gives a position."""

import math
from collections import deque
from collections.abc import Iterator
from functools import cache, lru_cache
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from cardhall.agents.skipbo.agent import SkipBoAgent
from cardhall.agents.skipbo.turns import Position, search
from cardhall.protocol.skipbo import WILD, Build, Discard, Pass, View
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

SEARCH_LIMIT = 300
"""The most positions in one search. A time limit would make equal games differ."""
SHORTLIST = 4
"""Every discard is tried from this many of the best positions in which building could stop."""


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


class Expert(SkipBoAgent, shares_process=True):
    """The strongest built-in Skip-Bo agent.

    Plans its turn as far as the next unknown card, follows the plan, and then plans again.
    """

    def __init__(self) -> None:
        self._plan: deque[Build | Discard | Pass] = deque()

    def choose(self, view: View) -> Build | Discard | Pass:
        # A planned pass can lapse: with nothing to draw, a completed pile brings a new hand.
        if not self._plan or self._plan[0] not in view.legal_moves:
            _, best = best_plan(Judge(view), Position.of(view))
            self._plan = deque(best.moves)
        return self._plan.popleft()


def best_plan(judge: Judge, start: Position) -> tuple[float, Position]:
    """The value of the best way to go on from `start`, and the position in which it ends."""
    if start.has_scored:
        return judge.after_stock_card(start), start
    if start.ends_turn:
        return judge.at_end_of_turn(start), start
    return max(_candidates(judge, start), key=lambda candidate: candidate[0])


def _candidates(judge: Judge, start: Position) -> Iterator[tuple[float, Position]]:
    """Plans that end in the stock card, a new hand or the end of the turn, with their values."""
    branches = search(start, judge.stock_top, SEARCH_LIMIT)
    for position in branches.scoring:
        yield judge.after_stock_card(position), position
    for position in branches.refilling:
        yield judge.before_refill(position), position
    for position in nlargest(SHORTLIST, branches.stopping, key=judge.at_end_of_turn):
        for move in position.turn_endings():
            ended = position.after(move)
            yield judge.at_end_of_turn(ended), ended
