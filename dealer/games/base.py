"""What the dealer needs of a game: an engine, and the facts to set one up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from cardhall.dealer.errors import InputError
from cardhall.dealer.games.scene import Scene
from cardhall.protocol.common import TURN
from cardhall.protocol.game import MAX_PLAYERS, MIN_PLAYERS, PublicGame, Tracker
from cardhall.protocol.message import Event, Move, Prompt

Options = dict[str, str | int]


class Setup(NamedTuple):
    """All that decides a game, apart from the moves."""

    names: tuple[str, ...]
    options: Options
    seed: str
    deck: str | None = None
    """A stacked deck, as the text of a deck file. Without one, the seed shuffles."""


class Engine(ABC):
    """A state machine without I/O: a move goes in; events and the next prompt come out."""

    def __init__(self, setup: Setup, *, watched: bool = False) -> None:
        self.names = setup.names
        self.seat = 0
        """Who must reply to `prompt`."""
        self.prompt: Prompt | None = TURN
        """`None` once the game is over."""
        self.news: list[list[Event]] = [[] for _ in setup.names]
        """Each seat's events. Whoever delivers them empties the list in place."""
        self.history: list[Event] = []
        """Every event with its hidden cards; kept only if the game is `watched`."""
        self.gallery: list[Event] = []
        """Every event as an onlooker sees it; kept only if the game is `watched`."""
        self._audience = [*self.news, self.history, self.gallery] if watched else [*self.news]
        self._talk_audience = self._audience

    @abstractmethod
    def apply(self, move: Move) -> None:
        """Play the reply of `seat`, or raise `Fault` and change nothing."""

    @abstractmethod
    def legal_moves(self) -> Sequence[Move]:
        """Every reply that `apply` would accept now, in a fixed order."""

    @abstractmethod
    def scores(self) -> tuple[int, ...]:
        """The higher the better."""

    def window(self, seat: int) -> Tracker | None:
        """Optional: a tracker that reads the seat's view off the engine, and so needs no events.

        It spares an agent in this process the upkeep of a second copy of its cards.
        """
        return None

    def mute_talk(self, seat: int) -> None:
        """Keep only those events for `seat` that its tracker needs."""
        own = self.news[seat]
        self._talk_audience = [listener for listener in self._talk_audience if listener is not own]

    def mute(self, seat: int) -> None:
        """Keep no events at all for `seat`."""
        own = self.news[seat]
        self._audience = [listener for listener in self._audience if listener is not own]
        self.mute_talk(seat)

    def _say(self, talk: Event) -> None:
        """Announce an event that moves no card, and so changes no view."""
        for listener in self._talk_audience:
            listener.append(talk)

    def _announce(self, event: Event) -> None:
        for listener in self._audience:
            listener.append(event)

    def _confide(self, seat: int, private: Event, public: Event) -> None:
        owner, history = self.news[seat], self.history
        for listener in self._audience:
            listener.append(private if listener is owner or listener is history else public)


class Case(NamedTuple):
    """A corner of the rules that `cardhall check` takes an agent through."""

    title: str
    players: int
    options: Options
    reached: Callable[[Sequence[Event]], bool] = lambda history: True
    """Whether the first seat met the corner in a game with this history."""


class Game(ABC):
    """A game's dealer side."""

    public: ClassVar[PublicGame]
    option_names: ClassVar[tuple[str, ...]]
    default_agents: ClassVar[tuple[str, ...]]
    cases: ClassVar[tuple[Case, ...]]
    scene: ClassVar[Scene]

    def options(self, players: int, given: Mapping[str, object]) -> Options:
        """Check the user's options, and fill in those that are missing or `None`."""
        if not MIN_PLAYERS <= players <= MAX_PLAYERS:
            hint = ": add an opponent, such as random" if players == 1 else ""
            raise InputError(
                f"{self.public.title} takes {MIN_PLAYERS} to {MAX_PLAYERS} players, "
                f"not {players}{hint}"
            )
        chosen = {name: value for name, value in given.items() if value is not None}
        for name in chosen.keys() - self.option_names:
            raise InputError(f"{self.public.title} has no option '{name}'")
        return self._options(players, **chosen)

    @abstractmethod
    def _options(self, players: int, *_: Any, **chosen: Any) -> Options: ...

    @abstractmethod
    def read_deck(self, text: str, source: str, players: int, options: Options) -> str:
        """The deck in its plain form, or an `InputError` that names `source` and the place."""

    @abstractmethod
    def engine(self, setup: Setup, *, watched: bool = False) -> Engine:
        """A game that is dealt and waits for its first move."""
