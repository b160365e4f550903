"""The strongest built-in Go Fish player: it weighs what an ask may win against what it tells."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cardhall.agents import GoFishAgent
from cardhall.agents.gofish.knowledge import Knowledge
from cardhall.protocol import Event
from cardhall.protocol.gofish import PAIRS, Ask, View


class Weights(NamedTuple):
    """What each side of an ask is worth, where a book is worth 1. Costs are negative."""

    last_card: float = 0.0
    """Winning the only card of a rank still unplaced, which our own draws seldom bring."""
    leak: float = 0.0
    """Giving away a secret rank with a miss, for each card that we hold."""
    rival: float = 0.0
    """Each third player who holds the rank, and can take it from us."""


# By whether a book is a pair, and whether there is more than one opponent.
WEIGHTS = {
    (True, False): Weights(last_card=0.2, leak=-0.001),
    (False, False): Weights(),
    (True, True): Weights(leak=-0.16, rival=-0.08),
    (False, True): Weights(leak=-0.3, rival=-0.5),
}


class Worth(NamedTuple):
    """The terms of one ask's worth: the chance that it makes a book, and those of `Weights`."""

    book: float
    last_card: float
    leak: float
    rival: float

    def total(self) -> float:
        """Add the terms one by one, since `sum` rounds differently from Python 3.12 on."""
        return self.book + self.last_card + self.leak + self.rival


class Expert(GoFishAgent, shares_process=True):
    """The strongest built-in Go Fish agent.

    Follows every card with `Knowledge`, and makes the ask that is worth most.
    """

    def __init__(self) -> None:
        self._knowledge = Knowledge()

    def observe(self, event: Event) -> None:
        self._knowledge.observe(event)

    def choose(self, view: View) -> Ask:
        asks = useful_asks(view, self._knowledge)
        if len(asks) == 1:
            return asks[0]
        self.rng.shuffle(asks)  # A fixed choice among equals would tell what else we hold.
        return best_ask(asks, view, self._knowledge)


def useful_asks(view: View, knowledge: Knowledge) -> list[Ask]:
    """The asks worth making. A sure miss earns a draw, but not once the pack is empty."""
    if view.pack_size:
        return list(view.legal_moves)
    # Some ask can hit: the other cards of a rank that we hold must be in somebody's hand.
    return [ask for ask in view.legal_moves if knowledge.at_most(ask.target, ask.rank)]


def sure_ask(asks: Sequence[Ask], view: View, knowledge: Knowledge) -> Ask | None:
    """The first ask that must hit, at a table where such an ask is always the best."""
    if knowledge.book_size != PAIRS.book_size and len(view.names) > 2:
        return None  # Under classic rules, a third player may take the cards back.
    return next((ask for ask in asks if knowledge.at_least(ask.target, ask.rank)), None)


def best_ask(asks: Sequence[Ask], view: View, knowledge: Knowledge) -> Ask:
    """The ask that is worth most. Of equally good ones, it is the first."""
    if sure := sure_ask(asks, view, knowledge):
        return sure
    totals = [worth.total() for worth in appraise(asks, view, knowledge)]
    return asks[totals.index(max(totals))]


def appraise(asks: Sequence[Ask], view: View, knowledge: Knowledge) -> list[Worth]:
    """The worth of each ask. `asks` must include all that can hit."""
    weights = WEIGHTS[knowledge.book_size == PAIRS.book_size, len(view.names) > 2]
    hits = [knowledge.chance(ask.target, ask.rank) for ask in asks]
    holders: defaultdict[int, float] = defaultdict(float)
    for ask, hit in zip(asks, hits, strict=True):
        holders[ask.rank] += hit

    def worth(ask: Ask, hit: float) -> Worth:
        rank, held = ask.rank, len(view.by_rank[ask.rank])
        needed, secret = knowledge.book_size - held, 0 if knowledge.exposed(rank) else held
        return Worth(
            hit if needed == 1 else knowledge.chance(ask.target, rank, needed),
            hit * (weights.last_card * (knowledge.unplaced(rank) == 1)),
            (1 - hit) * (weights.leak * secret),
            weights.rival * (holders[rank] - hit),
        )

    return list(map(worth, asks, hits))
