"""The strongest built-in Skip-Bo player."""

from collections import deque
from collections.abc import Iterator
from heapq import nlargest

from cardhall.agents.skipbo.agent import SkipBoAgent
from cardhall.agents.skipbo.judge import Judge
from cardhall.agents.skipbo.turns import Position, search
from cardhall.protocol.skipbo import Build, Discard, Pass, View

SEARCH_LIMIT = 300
"""Positions in one search. It bounds the work, where a clock would make equal games differ."""
SHORTLIST = 4
"""The number of places to stop building at which every discard is tried."""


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
