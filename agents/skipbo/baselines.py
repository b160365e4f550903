"""The fixed opponents that other Skip-Bo agents are measured against."""

from cardhall.agents.skipbo.agent import SkipBoAgent
from cardhall.protocol.skipbo import Build, Discard, Pass, View


class Random(SkipBoAgent, shares_process=True):
    """An agent that picks uniformly among the legal moves."""

    def choose(self, view: View) -> Build | Discard | Pass:
        return self.rng.choice(view.legal_moves)


class Greedy(SkipBoAgent, shares_process=True):
    """An agent that looks no further than one card.

    Builds whenever it can; otherwise discards its highest card onto its shortest pile.
    """

    def choose(self, view: View) -> Build | Discard | Pass:
        first = view.legal_moves[0]  # Builds come first: from stock, then discards, then hand.
        if not isinstance(first, Discard):
            return first
        heights = [len(pile) for pile in view.discards]
        return Discard(view.hand.index(max(view.hand)), heights.index(min(heights)))
