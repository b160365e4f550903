"""What a game consists of. Each game is one subclass of `Game`."""

import inspect
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from cardhall.protocol.common import GameOver, Stalemate, Turn
from cardhall.protocol.derived import PileEncoder, SampledTracker, Sampler
from cardhall.protocol.encoding import BaseEncoder
from cardhall.protocol.message import Event, Message, Move, Prompt
from cardhall.protocol.scene import Scene
from cardhall.protocol.state import Events, State, Tracker
from cardhall.protocol.text import Word, counted, quoted

MAX_PLAYERS = 6
"""No game may have more players, since the scoring and the pages are made for at most six."""
MAX_ACTIONS = 255
"""A move is stored as one byte, and the last of the 256 values stands for a forced reply."""

WINS, PAYOFF = "wins", "payoff"
METRICS = (WINS, PAYOFF)
"""Whether only winning counts, or the game's own scores, as chips do in poker."""

RESERVED_OPTIONS = frozenset(
    "after against agent agents aliases as_json at concurrency csv deck game games help "
    "in_process json listen log_json margin metric opponents out players record "
    "render_mode results sandbox scheduler seats seed sprt start_timeout "
    "tables tickets timeout verbose watch workers".split()
)
"""The names of the commands' and functions' own options, which no game's option may have."""

Options = dict[str, str | int]

Shuffle = Callable[[Sequence[Any], int], list[Any]]
"""Puts cards into a new order. It is given the number of the shuffle, and keeps no state."""


def seats_from(seat: int, players: int) -> list[int]:
    """`seat` and then the others, in the order of play."""
    return [(seat + step) % players for step in range(players)]


class SetupError(ValueError):
    """The options or the deck do not fit the game. The text is for the user."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Option(NamedTuple):
    """A setting of a game. It becomes a flag of the commands, and a keyword of the functions.

    Games that use the same name share the flag, and must agree on its kind.

    >>> Option("target", int, "N", "The score that ends the game.", choices=(100, 50)).choices[0]
    100
    """

    name: str
    kind: type[str] | type[int]
    metavar: str
    help: str
    choices: Sequence[str | int] = ()
    """The values that it may have, the default first. Without any, define `complete_options`."""


class Case(NamedTuple):
    """A corner of the rules that `cardhall check` takes an agent through."""

    title: str
    players: int
    options: Options
    reached: Callable[[Sequence[Event]], bool] = lambda history: True
    """Whether the first seat met the corner in a game with this history."""


class Game(ABC):
    """The definition of a game: its rules, messages, sampler, words, scene and options.

    A subclass of another game is a variant of it, which that game's agents can play.

    >>> from cardhall.protocol.gofish import GoFish
    >>> game = GoFish()
    >>> state, events = game.deal(("Ann", "Ben"), {"rules": "classic"}, game.cards, None)
    >>> game.describe_play(events[2].event, state.names)
    'Ann is dealt AC AH 2C 2H 3C 3H 4C'
    """

    name: ClassVar[str]
    """As in `--game`."""
    title: ClassVar[str]
    score_label: ClassVar[str]
    metric: ClassVar[str] = WINS
    """One of `METRICS`: what a contest and an environment's reward go by."""
    seats: ClassVar[range]
    """How many may play."""
    options: tuple[Option, ...] = ()
    cards: ClassVar[Sequence[Any]]
    """The standard deck. A seed shuffles it from this order, so the order must never change."""

    events: ClassVar[tuple[type[Event], ...]]
    """The first event that a seat gets must have its `seat`, and everybody's `names`."""
    talk: ClassVar[tuple[type[Event], ...]] = ()
    """The events that change no view, which an agent may ask to be spared."""
    reveals: ClassVar[tuple[type[Event], ...]] = ()
    """The events that by the rules tell of cards in hidden piles. `check_game` allows no others."""
    moves: ClassVar[tuple[type[Move], ...]]
    """The replies to a turn."""
    prompts: ClassVar[tuple[type[Prompt], ...]] = ()
    answers: ClassVar[tuple[type[Move], ...]] = ()
    """The replies to those other prompts."""
    actions: ClassVar[tuple[Move, ...]]
    """Every move that can be legal on a turn. At most 255.

    Stored games use this order, so only append.
    """

    view_lines: ClassVar[tuple[str, ...]] = ()
    """The members of a view that a program gets as lines, if these are not simply its fields."""
    scene: ClassVar[Scene]
    """How its table is drawn. Every contest with `--out` needs this for its pages."""
    cases: tuple[Case, ...] = ()
    """Without any, `cardhall check` plays plain games."""

    @abstractmethod
    def deal(
        self, names: tuple[str, ...], options: Options, deck: Sequence[Any], shuffle: Shuffle | None
    ) -> tuple[State, Events]:
        """The state that waits for the first move, and the events up to there.

        `deck` is in the order of a deck file, and has had shuffle 0. A stacked deck comes without
        a `shuffle`, and must then stay in its order to the end.
        """

    @abstractmethod
    def describe_play(self, event: Event, names: Sequence[str]) -> str | None:
        """One of the game's own events as a line of the results file, if it gets one."""

    @abstractmethod
    def sampler(self, events: Sequence[Event]) -> Sampler:
        """The source of states that fit all the events that one seat has had so far.

        They end where a move's events end, and hold neither `GameOver` nor `Stalemate`. Whose move
        it is has to be right only if it is this seat's.
        """

    def describe_rules(self, started: Any) -> str:
        """The rules in words, for a language model.

        `started` is a seat's first event, which has the options.
        """
        return self.scene.how_to_play or inspect.cleandoc(type(self).__doc__ or "")

    def complete_options(self, players: int, chosen: dict[str, Any]) -> Options:
        """A value for every option, given those that the user chose. May raise `SetupError`."""
        options = {}
        for name, _, _, _, choices in self.options:
            by_text = {str(choice).lower(): choice for choice in choices}
            given = chosen.get(name, choices[0])
            if str(given).lower() not in by_text:
                raise SetupError(f"unknown {name} '{given}': choose {' or '.join(by_text)}")
            options[name] = by_text[str(given).lower()]
        return options

    def read_deck(self, words: Iterable[Word], players: int, options: Options) -> list[Any]:
        """The cards of a deck file, in its order. May raise `SetupError`."""
        by_text, left = {str(card).upper(): card for card in self.cards}, Counter(self.cards)
        deck = []
        for text, line in words:
            if not left[card := by_text.get(text.upper())]:
                problem = "is no card of this game" if card is None else "comes too often"
                raise SetupError(f"{quoted(text)} {problem}", line)
            left[card] -= 1
            deck.append(card)
        if missing := list(left.elements()):
            raise SetupError(f"lacks {counted(len(missing), 'card')}, such as {missing[0]}")
        return deck

    def tracker(self) -> Tracker:
        """A new tracker for one seat. A game needs one of its own only to be faster."""
        return SampledTracker(self.sampler)

    def encoder(self) -> BaseEncoder:
        """A new encoder for one seat of a training environment."""
        tracker = SampledTracker(self.sampler)
        return PileEncoder(tracker, self.scene, self.cards, self.actions, self.extra_numbers)

    def extra_numbers(self, view: Any) -> Sequence[float]:
        """Numbers from 0 to 1 for the default encoder, such as a bid. Their count must not vary."""
        return ()

    def players_in(self, lines: Sequence[Word]) -> tuple[str, ...]:
        """For the test kit: the players' names, if these lines begin this game's results file."""
        return ()

    def deck_in(self, lines: Sequence[Word], options: Options) -> tuple[list[Any], Shuffle | None]:
        """What `deal` needs to give the cards that those lines name. May raise `SetupError`."""
        raise NotImplementedError

    def check_definition(self) -> None:
        """Raise an exception if a part is missing, or past a limit. A plug-in must pass this."""
        parts = ("title", "score_label", "seats", "cards", "events", "moves", "actions", "scene")
        if missing := [part for part in parts if not hasattr(self, part)]:
            raise TypeError(f"it has no {' and no '.join(missing)}")
        sizes = self.seats if isinstance(self.seats, Sequence) else ()
        if not sizes or not 2 <= sizes[0] <= sizes[-1] <= MAX_PLAYERS:
            raise TypeError(f"its seats must be a range within 2 to {MAX_PLAYERS} players")
        if self.metric not in METRICS:
            raise TypeError(f"its metric must be {' or '.join(map(repr, METRICS))}")
        self._check_messages()
        for name, *_, choices in self.options:
            if not choices and type(self).complete_options is Game.complete_options:
                raise TypeError(f"'{name}' has no choices: list them, or define complete_options")
            if not re.fullmatch("[a-z][a-z0-9_]+", name) or name in RESERVED_OPTIONS:
                raise TypeError(f"'{name}' is taken, or no lower-case word: rename that option")

    def _check_messages(self) -> None:
        for part in ("events", "talk", "reveals", "moves", "prompts", "answers", "actions"):
            require_tuple(self, part)
        for unlisted in {type(action) for action in self.actions} - set(self.moves):
            raise TypeError(f"{unlisted.__name__} is in `actions`, but not in `moves`")
        for kind in self.messages:
            if not hasattr(kind, "tag"):
                raise TypeError(f'{kind.__name__} has no tag: give it one, as in tag="played"')
        if len(self.actions) > MAX_ACTIONS:
            raise TypeError(f"it has {len(self.actions)} actions, and the limit is {MAX_ACTIONS}")
        [(tag, uses)] = Counter(kind.tag for kind in self.messages).most_common(1)
        if uses > 1:
            raise TypeError(f"two kinds of message have the tag {tag!r}")

    @cached_property
    def lineage(self) -> tuple[str, ...]:
        """Its name, and then those of the games of which it is a variant."""
        return tuple(vars(each)["name"] for each in type(self).__mro__ if "name" in vars(each))

    @cached_property
    def low_score_wins(self) -> bool:
        """Whether the lowest score wins, for callers that have a stored result but no state."""
        names = tuple(map(str, range(self.seats[0])))
        state, _ = self.deal(names, self.complete_options(len(names), {}), list(self.cards), None)
        return state.low_score_wins

    @property
    def messages(self) -> tuple[type[Message], ...]:
        return (Turn, Stalemate, GameOver, *self.events, *self.prompts, *self.moves, *self.answers)

    def describe(self, event: Event, names: Sequence[str]) -> list[str]:
        """The lines that tell any event in a results file."""
        if isinstance(event, Stalemate):
            return [f"Stalemate: {event.reason}"]
        if isinstance(event, GameOver):
            return self._describe_result(event, names)
        line = self.describe_play(event, names)
        return [] if line is None else [line]

    def __reduce__(self) -> tuple[Any, ...]:
        """A definition never changes, so its class is all that a copy needs."""
        return type(self), ()

    def _describe_result(self, result: GameOver, names: Sequence[str]) -> list[str]:
        scores = (f"{name} {score}" for name, score in zip(names, result.scores, strict=True))
        winners = [names[seat] for seat in result.winners] or ["nobody"]
        return [
            *(f"{names[seat]} forfeits: {reason}" for seat, reason in result.forfeits),
            f"{self.score_label}: {', '.join(scores)}",
            f"{'Winner' if len(winners) == 1 else 'Tie'}: {', '.join(winners)}",
        ]


def require_tuple(game: Game, part: str) -> None:
    if not isinstance(getattr(game, part), tuple):
        raise TypeError(f"`{part}` must be a tuple; one of a single item has a comma, as in (X,)")
