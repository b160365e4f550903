"""The base class of Go Fish agents, and how the kit plays one."""

from collections.abc import Iterable
from typing import Any

from cardhall.agents.kit.agent import Agent
from cardhall.agents.kit.sitting import Sitting, brief
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.gofish import Ask, Card, Question, View
from cardhall.protocol.gofish.messages import FISH, Give
from cardhall.protocol.gofish.rules import answer_with
from cardhall.protocol.gofish.view import Tracker, Window
from cardhall.protocol.message import Move


class GoFishAgent(Agent[View]):
    """Define `choose(self, view)`, and `observe(self, event)` if you want to remember."""

    def answer(self, view: View, question: Question) -> Iterable[Card] | None:
        """The cards to give when asked; none means "go fish". A false answer forfeits."""
        return view.by_rank[question.rank]


class GoFishSitting(Sitting):
    """Adds the answer to another player's ask."""

    turn_moves = (Ask,)

    def __init__(self, agent_class: type[GoFishAgent], seed: str, tracker: Window | None) -> None:
        tracker = tracker or Tracker()
        super().__init__(agent_class, seed, tracker)
        self._hand = tracker.player.hand
        self._answers_itself = agent_class.answer is not GoFishAgent.answer

    def _answer(self, prompt: Any) -> Move:
        if not self._answers_itself:  # What the default would say, without making a view.
            held = self._hand.by_rank[prompt.rank]
            return answer_with(held) if held else FISH
        given = self._agent.answer(self._tracker.view(), prompt)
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
