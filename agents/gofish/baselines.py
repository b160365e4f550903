"""The fixed opponents that other Go Fish agents are measured against."""

from cardhall.agents.gofish.agent import GoFishAgent
from cardhall.protocol import Event
from cardhall.protocol.gofish import Ask, Asked, Booked, Drew, Gave, View


class Random(GoFishAgent, shares_process=True):
    """An agent that picks uniformly among the legal asks."""

    def choose(self, view: View) -> Ask:
        return self.rng.choice(view.legal_moves)


class Memory(GoFishAgent, shares_process=True):
    """An agent that asks for a rank that play has shown an opponent to hold, or else at random."""

    def __init__(self) -> None:
        self._held: set[tuple[int, int]] = set()
        """Pairs of seat and rank."""

    def observe(self, event: Event) -> None:
        match event:
            case Asked(seat, _, rank):
                self._held.add((seat, rank))
            case Drew(seat, card) if card:
                self._held.add((seat, card.rank))
            case Gave(seat, _, cards) | Booked(seat, cards):
                self._held.discard((seat, cards[0].rank))

    def choose(self, view: View) -> Ask:
        sure = [ask for ask in view.legal_moves if (ask.target, ask.rank) in self._held]
        return self.rng.choice(sure or view.legal_moves)
