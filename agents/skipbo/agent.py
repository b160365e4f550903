"""The base class of Skip-Bo agents, and how the kit plays one."""

from cardhall.agents.kit.agent import Agent
from cardhall.agents.kit.sitting import Sitting
from cardhall.protocol.skipbo import SKIPBO, View
from cardhall.protocol.skipbo.view import Tracker


class SkipBoAgent(Agent[View]):
    """Define `choose(self, view)`. It is called once for each card that you play."""


class SkipBoSitting(Sitting):
    turn_moves = SKIPBO.moves

    def __init__(self, agent_class: type[SkipBoAgent], seed: str, tracker: Tracker | None) -> None:
        super().__init__(agent_class, seed, tracker or Tracker())
