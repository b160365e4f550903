"""The opponent that every game has."""

from typing import Any

from cardhall.agents.kit.agent import Agent
from cardhall.protocol.message import Move


class Random(Agent[Any], shares_process=True):
    """An agent that picks uniformly among the legal moves."""

    def choose(self, view: Any) -> Move:
        move: Move = self.rng.choice(view.legal_moves)
        return move
