"""Monte Carlo search over a seat's information set: the states that fit what it has seen.

It knows no game. All that it uses is `sample()`, and what any state offers.
"""

from collections.abc import Sequence
from math import ceil, log2
from typing import Any

from cardhall.agents import Agent
from cardhall.protocol import Move, State

DEFAULT_ROLLOUTS = 300
HORIZON = 64
"""A rollout stops after so many decisions. Random Skip-Bo would go on for thousands."""


class Search(Agent[Any], shares_process=True):
    """An agent that tries each move in many sampled states, and plays on from there at random.

    `rollouts` is about how many such games it plays for a decision. A count bounds the work, since
    a clock would make equal games differ.

    >>> from cardhall.dealer.testing import decide, position
    >>> decide(Search(rollouts=20), at=position("9S", "9D", pack=""))
    Ask(target=1, rank=9)
    """

    def __init__(self, rollouts: int = DEFAULT_ROLLOUTS) -> None:
        if type(rollouts) is not int or rollouts < 1:
            raise ValueError(f"rollouts must be a whole number of 1 or more, not {rollouts!r}")
        self.rollouts = rollouts

    def choose(self, view: Any) -> Move:
        """After each round, drop the worse half of the moves. This is sequential halving."""
        moves: list[Move] = self.rng.sample(view.legal_moves, len(view.legal_moves))
        totals = dict.fromkeys(moves, 0.0)
        rounds = ceil(log2(len(moves)))
        for _ in range(rounds):
            for _ in range(max(1, self.rollouts // (rounds * len(moves)))):
                # Every move meets the same cards and the same luck, so that a difference between
                # two results comes from the moves alone.
                state, luck = self.sample(), [self.rng.random() for _ in range(HORIZON)]
                for move in moves:
                    totals[move] += lead(rollout(state, move, luck), view.seat)
            moves = sorted(moves, key=totals.__getitem__, reverse=True)[: ceil(len(moves) / 2)]
        return moves[0]


def rollout(start: State, move: Move, luck: Sequence[float]) -> State:
    """The state after `move`, and then after one random move for each number of `luck`."""
    state = start.copy()
    state.apply(move)
    for number in luck:
        if state.over:
            break
        legal_moves = state.legal_moves
        state.apply(legal_moves[int(number * len(legal_moves))])
    return state


def lead(state: State, seat: int) -> float:
    """How far `seat` is ahead of the average score. This varies less than who wins."""
    scores = state.scores
    difference = scores[seat] - sum(scores) / len(scores)
    return -difference if state.low_score_wins else difference
