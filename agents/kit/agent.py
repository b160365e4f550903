"""The class that every agent descends from, and how its instances are made."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from cardhall.agents.kit.history import SeatHistory
from cardhall.protocol.lines import describe_decision
from cardhall.protocol.message import Event, Move
from cardhall.protocol.state import State

ViewT = TypeVar("ViewT")

ANY_GAME = "*"
"""Stands in the place of a game's name for an agent that plays them all."""


class Agent(ABC, Generic[ViewT]):
    """A player. Each game gets a new instance, whose only arguments are the agent's parameters.

    `class Mine(Agent, game="hearts")` plays that game and its variants. Without `game`, a subclass
    plays what its bases play, and a plain `Agent` plays every game.

    Each game has a process of its own. With `shares_process=True`, a class promises to keep all of
    a game's state on `self`, and plays many games in one process. With `learns=True`, it keeps its
    process, and plays its games against one opponent in order. A subclass inherits neither.

    >>> from cardhall.dealer.testing import play
    >>> class First(Agent):
    ...     def choose(self, view):
    ...         return view.legal_moves[0]
    >>> play(First, "greedy", game="skipbo", stock=3).forfeits
    {}
    """

    rng: random.Random = random.Random()
    """Seeded for this game and seat before `__init__` runs. Use it, and games repeat exactly."""

    _seat_history: SeatHistory | None = None
    _named_game: ClassVar[str]
    _shares_process: ClassVar[bool]
    _learns: ClassVar[bool]

    def __init_subclass__(
        cls,
        game: str | None = None,
        shares_process: bool = False,
        learns: bool = False,
        **others: Any,
    ) -> None:
        super().__init_subclass__(**others)
        if shares_process and learns:
            raise TypeError("a learner keeps its process anyway: leave out shares_process")
        cls._shares_process, cls._learns = shares_process, learns
        if game is not None:
            cls._named_game = game.lower()

    @abstractmethod
    def choose(self, view: ViewT) -> Move | str | Awaitable[Move | str]:
        """Return one of `view.legal_moves`, or its line, such as "ask 1 9". It may be `async`."""

    def observe(self, event: Event) -> Awaitable[None] | None:
        """Receive, in order, everything that this seat may see. It may be `async`."""

    def describe(self, view: ViewT) -> str:
        """A prompt for a language model: the rules, the game so far, the view and the moves."""
        if (history := self._seat_history) is None:
            raise RuntimeError("describe() needs a game: in a test, call decide() or play()")
        return describe_decision(history.game, history.told(), view)

    def note(self, text: object = None, **numbers: float | None) -> None:
        """Have this stored with the current decision, as in `note("Ben has nines", tokens=412)`.

        Within one decision, texts are joined and numbers are added up.
        """
        if self._seat_history:
            self._seat_history.note(None if text is None else str(text), numbers)

    def seconds_left(self) -> float:
        """The least time that is left for the current decision, or `math.inf` without a clock."""
        history = self._seat_history
        return max(history.deadline - perf_counter(), 0.0) if history else math.inf

    def sample(self) -> State:
        """A whole state that fits all that this seat has seen: one way the hidden cards may lie.

        Each call draws a new one with `self.rng`. It is yours, to play on as you like.
        """
        if self._seat_history is None:
            raise RuntimeError("sample() needs a game: in a test, call decide() or play()")
        return self._seat_history.sample(self.rng)

    @classmethod
    def _answers_itself(cls) -> bool:
        """Whether `_own_answer` replies to the prompts that are no turns, in place of the kit."""
        return False

    def _own_answer(self, view: ViewT, prompt: Any) -> Move:
        raise NotImplementedError(prompt)

    def _await_move_of(self, seat: int) -> None:
        """Tell a person's seat that it has had all events so far, and that `seat` moves next."""


def games_of(agent_class: type) -> list[str]:
    """The names of the games that it plays, or just `ANY_GAME`."""
    named = [vars(base).get("_named_game") for base in agent_class.__mro__]
    return list(filter(None, named)) or [ANY_GAME]


class Seating(NamedTuple):
    """What a maker may want to know of its dealer."""

    name: str
    """The agent's name at the table."""
    was_started_by_dealer: bool = False
    dealer_has_news: Callable[[], bool] = lambda: False
    """Whether a frame has come. During a decision, that means that the move is no longer wanted."""


class AgentMaker:
    """An agent class with its parameters, from which each game's instance is made."""

    timeout: float | None = None
    """The seconds for a decision, if the dealer keeps a clock."""
    is_person = False
    """Whether a person decides, who needs no clock."""

    def __init__(self, agent_class: type[Agent[Any]], parameters: Mapping[str, Any] = {}) -> None:
        self.agent_class = agent_class
        self.parameters = parameters
        self.shares_process = bool(vars(agent_class).get("_shares_process"))
        self.learns = bool(vars(agent_class).get("_learns"))
        self.observes = agent_class.observe is not Agent.observe
        self.answers_itself = agent_class._answers_itself()
        self.only_chooses = not (self.observes or self.answers_itself)
        """Whether the agent has neither `observe` nor `answer`, so that its code runs only at
        turns."""

    def seated(self, seating: Seating) -> AbstractContextManager[None]:
        """A context that lasts from the dealer's welcome to the end of the connection."""
        return nullcontext()

    def gives_up(self) -> bool:
        """Whether a person has asked to leave the game since the last call, while others move."""
        return False

    def plays_again(self) -> bool | None:
        """Whether a person takes up the offer of another game; `None` while they are undecided."""
        return False

    def make(self, seed: str, history: SeatHistory) -> Agent[Any]:
        agent = self.agent_class.__new__(self.agent_class)
        prepare(agent, seed, history)
        agent.__init__(**self.parameters)  # type: ignore[misc]
        return agent


def prepare(agent: Agent[Any], seed: str, history: SeatHistory) -> None:
    """Give an agent what it needs for one game, even if its class is frozen."""
    object.__setattr__(agent, "rng", random.Random(seed))
    object.__setattr__(agent, "_seat_history", history)


class Resignation(Exception):
    """Raised in `choose` by a person who leaves the game."""

    def __init__(self, reason: str = "left the game") -> None:
        super().__init__(reason)
