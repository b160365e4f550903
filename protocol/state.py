"""The state of a game, which knows the rules and all cards; and a seat's own record of it."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Mapping, MutableSequence, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault, illegal
from cardhall.protocol.message import Event, Move, Prompt


class Private(NamedTuple):
    """An event that only one seat may see, and what all the others are told in its place.

    >>> from cardhall.protocol.gofish import Card, Drew
    >>> drawn = Private(0, Drew(0, Card(9, "S"), False), public=Drew(0, None, False))
    >>> drawn.event.card, drawn.public.card
    (9S, None)
    """

    seat: int
    event: Event
    public: Event | None
    """`None` for an event that is no part of the play, such as the one that names the seat."""


Events = MutableSequence[Event | Private]

UNHEARD: Events = deque(maxlen=0)
"""Drops whatever is added to it. A game may skip making the events that would go here."""


class State(ABC):
    """All the cards of one game, and whose move it is. It can be copied and pickled.

    The dealer holds the only true one. Anybody may make others, from cards that they imagine.

    >>> from cardhall.protocol.gofish import Ask, GoFish
    >>> state, _ = GoFish().deal(("Ann", "Ben"), {"rules": "classic"}, GoFish.cards, None)
    >>> imagined = state.copy()
    >>> imagined.apply(Ask(target=1, rank=1))
    >>> imagined.scores, state.scores
    ((1, 0), (0, 0))
    """

    low_score_wins: ClassVar[bool] = False

    names: tuple[str, ...]
    seat: int
    """Who must reply to `prompt`."""
    prompt: Prompt | None
    """`TURN` for a decision, or `None` at the end. Any other prompt has one right reply."""
    answer: Move
    """The one right reply, while `prompt` is no turn. A game that has only turns never sets it."""

    @property
    def over(self) -> bool:
        return self.prompt is None

    @property
    @abstractmethod
    def legal_moves(self) -> Sequence[Move]:
        """Every reply that would be accepted now, in a fixed order; none once the game is over."""

    @property
    @abstractmethod
    def scores(self) -> tuple[int, ...]:
        """By seat, also in the middle of a game."""

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats with the best score. Before the end, those are the leaders."""
        return best_seats(dict(enumerate(self.scores)), self.low_score_wins)

    @abstractmethod
    def view(self, seat: int) -> Any:
        """What that seat can see. It equals the view that a tracker builds from its events."""

    @abstractmethod
    def copy(self) -> Self:
        """A state that plays on by itself."""

    @abstractmethod
    def step(self, move: Move, events: Events = UNHEARD) -> None:
        """The rules: play the reply of `seat`, and add to `events` what follows from it.

        A reply that is not legal raises `Fault`, before anything has changed. This is called only
        while the game is on; others should use `apply`.
        """

    def apply(self, move: Move) -> None:
        """Play one decision, and then every reply to it that leaves no choice."""
        if self.prompt is None:
            raise moved_after_the_end()
        self.step(move)
        while self.prompt is not TURN and self.prompt is not None:
            self.step(self.answer)


class Tracker(ABC):
    """One seat's own record of a game, which it keeps from the events that it is told."""

    @abstractmethod
    def follow(self, events: Iterable[Event]) -> None: ...

    @abstractmethod
    def view(self) -> Any:
        """What `choose` is given: a named tuple that holds tuples, never lists.

        It has `seat`, `names` and `legal_moves` in every game.
        """

    def answer(self, prompt: Any) -> Move:
        """The one right reply to a prompt that is no turn. Only a game that has such needs it."""
        raise NotImplementedError(prompt)


def best_seats(scores: Mapping[int, int], low_score_wins: bool) -> tuple[int, ...]:
    best = (min if low_score_wins else max)(scores.values(), default=0)
    return tuple([seat for seat, score in scores.items() if score == best])


def moved_after_the_end() -> Fault:
    return illegal("moved after the end of the game")
