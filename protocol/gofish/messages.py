"""The moves, the prompt and the events of Go Fish."""

from collections.abc import Iterable
from typing import Literal

from cardhall.protocol.cards import ALL_CARDS, Card
from cardhall.protocol.message import Event, Move, Prompt

_CARDS: dict[object, Card] = {card: card for card in ALL_CARDS}


def _make_cards(message: Event | Move, cards: Iterable[object]) -> None:
    """Set `message.cards` to real cards; on the wire each is a plain pair of rank and suit."""
    try:
        object.__setattr__(message, "cards", tuple([_CARDS[card] for card in cards]))
    except KeyError as unknown:
        raise ValueError(f"{unknown.args[0]!r} is not a card") from None


class Ask(Move, tag="ask"):
    """Ask the player at seat `target` for all cards of `rank`."""

    target: int
    rank: int

    def __post_init__(self) -> None:
        if isinstance(self.rank, Card | str):
            raise TypeError(f"rank is a card's .rank, 1 (ace) to 13 (king), not {self.rank!r}")
        self._make_integers("target", "rank")


class Give(Move, tag="give"):
    """Hand over every card of the rank that was asked for."""

    cards: tuple[Card, ...]

    def __post_init__(self) -> None:
        _make_cards(self, self.cards)


class Fish(Move, tag="fish"):
    """Say "go fish"."""


FISH = Fish()


class Question(Prompt, tag="question"):
    """The player at `seat` asks you for `rank`: give or fish."""

    seat: int
    rank: int


class Started(Event, tag="started"):
    """The first event: your `seat`, everybody's name in seat order, and the rule set."""

    seat: int
    names: tuple[str, ...]
    rules: str


class Dealt(Event, tag="dealt"):
    """`seat` was dealt `count` cards. `cards` is empty unless they are yours."""

    seat: int
    count: int
    cards: tuple[Card, ...] = ()

    def __post_init__(self) -> None:
        _make_cards(self, self.cards)


class Asked(Event, tag="asked"):
    """`seat` asked `target` for `rank`."""

    seat: int
    target: int
    rank: int


class Gave(Event, tag="gave"):
    """`seat` gave `cards` to `target`, who had asked for them."""

    seat: int
    target: int
    cards: tuple[Card, ...]

    def __post_init__(self) -> None:
        _make_cards(self, self.cards)


class Missed(Event, tag="missed"):
    """`seat` asked `target` for `rank` and was told to go fish."""

    seat: int
    target: int
    rank: int


class Drew(Event, tag="drew"):
    """`seat` drew from the pack. `card` is `None` unless it is yours or was shown."""

    seat: int
    card: Card | None
    empty_handed: bool

    def __post_init__(self) -> None:
        if self.card is not None:
            object.__setattr__(self, "card", _CARDS[self.card])


class Booked(Event, tag="booked"):
    """`seat` laid down a book."""

    seat: int
    cards: tuple[Card, ...]

    def __post_init__(self) -> None:
        _make_cards(self, self.cards)


class Passed(Event, tag="passed"):
    """`seat` could do nothing on its turn."""

    seat: int
    reason: Literal["no cards", "nobody to ask"]
