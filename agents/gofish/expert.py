"""The strongest built-in Go Fish player: it weighs what an ask may win against what it tells."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cardhall.agents import GoFishAgent
from cardhall.agents.gofish.knowledge import Knowledge
from cardhall.protocol import Event
from cardhall.protocol.cards import ALL_CARDS, SUITS
from cardhall.protocol.gofish import PAIRS, Ask, View


class Weights(NamedTuple):
    """What each side of an ask is worth, where a book is worth 1. Most are costs, and negative.

    `scripts/tune_experts.py` finds them.
    """

    hit: float = 0.0
    """Winning cards and another turn, with a book or without."""
    last_card: float = 0.0
    """Winning the only card of a rank still unplaced, which our own draws seldom bring."""
    rescue: float = 0.0
    """A hit in a rank that the table knows us to hold."""
    stake: float = 0.0
    """Each card that we hold, when a hit makes no book and shows everybody where they are."""
    leader: float = 0.0
    """A hit on a player who is ahead of the average, for each book."""
    rival: float = 0.0
    """Each third player who holds the rank, and can take it from us."""
    leak: float = 0.0
    """Giving away a secret rank with a miss, for each card that we hold."""
    early_leak: float = 0.0
    """The same again, times the share of the cards that are still in the pack."""
    luck: float = 0.0
    """A miss, times the share of the rank that is still unplaced."""
    threat: float = 0.0
    """A miss, for each rank that the target holds and knows us to hold."""
    large_hand: float = 0.0
    """A miss, times the target's share of the cards that are in hands."""


# By whether a book is a pair, and whether there is more than one opponent.
WEIGHTS = {
    (True, False): Weights(last_card=0.2, leak=-0.001),
    (False, False): Weights(),
    (True, True): Weights(leak=-0.16, rival=-0.08),
    (False, True): Weights(leak=-0.3, rival=-0.5),
}


class Expert(GoFishAgent, shares_process=True):
    """The strongest built-in Go Fish agent.

    Follows every card with `Knowledge`, and makes the ask that is worth most.
    """

    def __init__(self, weights: Sequence[float] | None = None) -> None:
        self._weights = weights
        self._knowledge = Knowledge()

    def observe(self, event: Event) -> None:
        self._knowledge.observe(event)

    def choose(self, view: View) -> Ask:
        is_pairs, is_table = self._knowledge.book_size == PAIRS.book_size, len(view.names) > 2
        asks = self._useful_asks(view)
        if len(asks) == 1:
            return asks[0]
        self.rng.shuffle(asks)  # A fixed choice among equals would tell what else we hold.
        # In a crowd, cards that are won in the open and make no book are easily lost again.
        if is_pairs or not is_table:
            for ask in asks:
                if self._knowledge.at_least(ask.target, ask.rank):
                    return ask
        return self._worthiest(asks, view, Weights(*self._weights or WEIGHTS[is_pairs, is_table]))

    def _useful_asks(self, view: View) -> list[Ask]:
        """A sure miss earns a draw. Once the pack is empty it only leads towards a stalemate."""
        if view.pack_size:
            return list(view.legal_moves)
        # Some ask can hit: the other cards of a rank that we hold must be in somebody's hand.
        return [ask for ask in view.legal_moves if self._knowledge.at_most(ask.target, ask.rank)]

    def _worthiest(self, asks: list[Ask], view: View, weights: Weights) -> Ask:
        knowledge = self._knowledge
        hits = [knowledge.chance(ask.target, ask.rank) for ask in asks]
        holders: defaultdict[int, float] = defaultdict(float)
        threats: defaultdict[int, float] = defaultdict(float)
        for ask, hit in zip(asks, hits, strict=True):
            holders[ask.rank] += hit
            threats[ask.target] += hit * knowledge.exposed(ask.rank)
        scores, in_hands = view.scores, sum(view.hand_sizes)
        average = sum(scores) / len(scores)
        leak = weights.leak + weights.early_leak * view.pack_size / len(ALL_CARDS)

        def worth(ask: Ask, hit: float) -> float:
            target, rank, held = ask.target, ask.rank, len(view.by_rank[ask.rank])
            needed, unplaced = knowledge.book_size - held, knowledge.unplaced(rank)
            book = hit if needed == 1 else knowledge.chance(target, rank, needed)
            is_exposed = knowledge.exposed(rank)
            if_hit = (
                weights.hit
                + weights.last_card * (unplaced == 1)
                + weights.rescue * is_exposed
                + weights.leader * (scores[target] - average)
            )
            if_missed = (
                leak * (0 if is_exposed else held)
                + weights.luck * unplaced / len(SUITS)
                + weights.threat * (threats[target] - hit * is_exposed)
                + weights.large_hand * view.hand_sizes[target] / in_hands
            )
            risks = weights.stake * held * (hit - book) + weights.rival * (holders[rank] - hit)
            return book + hit * if_hit + (1 - hit) * if_missed + risks

        worths = list(map(worth, asks, hits))
        return asks[worths.index(max(worths))]
