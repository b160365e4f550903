"""The strongest built-in Go Fish player: it weighs what an ask may win against what it tells."""

from typing import NamedTuple

from cardhall.agents import GoFishAgent
from cardhall.agents.gofish.knowledge import Knowledge
from cardhall.protocol import Event
from cardhall.protocol.gofish import Ask, View


class Style(NamedTuple):
    """What each side of an ask is worth, where a book is worth 1."""

    sure_hit: float = 0.0
    """Cards that are certain to come, and so cannot cost the turn."""
    last_card: float = 0.0
    """Winning the only card of a rank still unplaced, which our own draws seldom bring."""
    leak: float = 0.0
    """The cost, for each card that we hold, of giving away a secret rank with a miss."""
    rival: float = 0.0
    """The cost of each third player who holds the rank, and can take it from us."""


# With one opponent there is one hand to search, and a secret is soon found anyway.
DUEL_STYLES = {
    "pairs": Style(last_card=0.2, leak=0.001),
    "classic": Style(sure_hit=2.0),
}
# With more, an ask shows them all where to look, so even a sure hit can be worth putting off.
TABLE_STYLES = {
    "pairs": Style(leak=0.16, rival=0.08),
    "classic": Style(leak=0.3, rival=0.5),
}


class Expert(GoFishAgent):
    """Follows every card with `Knowledge`, and makes the ask that is worth most."""

    def __init__(self) -> None:
        self._knowledge = Knowledge()

    def observe(self, event: Event) -> None:
        self._knowledge.observe(event)

    def choose(self, view: View) -> Ask:
        style = (DUEL_STYLES if len(view.names) == 2 else TABLE_STYLES)[view.rules]
        asks = self._useful_asks(view)
        self.rng.shuffle(asks)  # A fixed choice among equals would tell what else we hold.
        return max(asks, key=lambda ask: self._worth(ask, view, style))

    def _useful_asks(self, view: View) -> list[Ask]:
        """A sure miss earns a draw. Once the pack is empty it only leads towards a stalemate."""
        if view.pack_size:
            return list(view.legal_moves)
        # Some ask can hit: the other cards of a rank that we hold must be in somebody's hand.
        return [ask for ask in view.legal_moves if self._knowledge.at_most(ask.target, ask.rank)]

    def _worth(self, ask: Ask, view: View, style: Style) -> float:
        knowledge, target, rank = self._knowledge, ask.target, ask.rank
        held = len(view.by_rank[rank])
        needed = knowledge.rules.book_size - held
        hit = knowledge.chance(target, rank)
        worth = hit if needed == 1 else knowledge.chance(target, rank, needed)
        if knowledge.at_least(target, rank):
            worth += style.sure_hit
        if knowledge.unplaced(rank) == 1:
            worth += style.last_card * hit
        if not knowledge.exposed(rank):
            worth -= style.leak * held * (1 - hit)
        rivals = [seat for seat in range(len(view.names)) if seat not in (view.seat, target)]
        return worth - style.rival * sum(knowledge.chance(seat, rank) for seat in rivals)
