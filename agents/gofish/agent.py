"""The base class of Go Fish agents."""

from collections.abc import Iterable

from cardhall.agents.kit.agent import Agent
from cardhall.agents.kit.awaiting import awaited
from cardhall.agents.kit.driver import brief
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.gofish import Card, Question, View
from cardhall.protocol.gofish.messages import FISH, Give
from cardhall.protocol.message import Move


class GoFishAgent(Agent[View], game="gofish"):
    """A Go Fish player. Define `choose`, and `observe` if you want to remember.

    >>> from cardhall.dealer.testing import decide, position
    >>> class Highest(GoFishAgent):
    ...     def choose(self, view):
    ...         return max(view.legal_moves, key=lambda ask: ask.rank)
    >>> decide(Highest, at=position("3H 9S", "9D KC"))
    Ask(target=1, rank=9)
    """

    def answer(self, view: View, question: Question) -> Iterable[Card] | None:
        """The cards to give when asked; none means "go fish". A false answer forfeits."""
        return view.by_rank[question.rank]

    @classmethod
    def _answers_itself(cls) -> bool:
        return cls.answer is not GoFishAgent.answer

    def _own_answer(self, view: View, prompt: Question) -> Move:
        given = awaited(self.answer(view, prompt))
        if given is None:
            return FISH
        if not isinstance(given, Iterable):
            raise _unreadable(given)
        items = [given] if isinstance(given, Card | str) else list(given)
        try:
            cards = tuple(Card.parse(item) if isinstance(item, str) else item for item in items)
            return Give(cards) if cards else FISH
        except (TypeError, ValueError):
            raise _unreadable(given) from None


def _unreadable(given: object) -> Fault:
    return Fault(Cause.UNREADABLE_MOVE, f"answer returned {brief(given)}, not a list of cards")
