"""The base class of Skip-Bo agents."""

from cardhall.agents.kit.agent import Agent
from cardhall.protocol.skipbo import View


class SkipBoAgent(Agent[View], game="skipbo"):
    """A Skip-Bo player. Define `choose`, which is called once for each card that you play.

    >>> from cardhall.dealer.testing import play
    >>> class Builder(SkipBoAgent):
    ...     def choose(self, view):
    ...         return view.legal_moves[0]  # The builds come first.
    >>> play(Builder, "random", stock=5).winners
    ['Builder']
    """
