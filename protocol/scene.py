"""The terms in which a game describes its table, so that the pages need no rules."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from cardhall.protocol.message import Event, Move


class Pile(NamedTuple):
    """A place where cards lie."""

    label: str
    look: Literal["fan", "sets", "cascade", "stack"]
    """In `sets`, the cards lie in small heaps."""
    shown: Literal["to all", "to owner", "top only", "to nobody"]
    seat: int | None = None
    """The owner. A pile without one lies in the middle of the table."""
    set_size: int = 0
    """The cards in each heap of `sets`. Without it, a heap is a run of faces with the same text."""


class Face(NamedTuple):
    """How a card is drawn."""

    name: str
    """As a screen reader says it."""
    text: str
    colour: Literal["black", "red", "green", "blue", "orange"]
    symbol: str = ""


class Carry(NamedTuple):
    """Cards that cross the table. `None` stands for one that the event does not show."""

    source: Pile
    target: Pile
    cards: Sequence[Hashable | None]


class Speech(NamedTuple):
    """Words in a bubble at a seat."""

    seat: int
    text: str


class Gesture(NamedTuple):
    """How a person makes a move in the browser: a click on a card, and then on where it goes.

    The second click is left out if the card has no other move. A move without a card is a button.
    """

    label: str
    """The move in words that begin with a verb, such as "Ask Bob for nines"."""
    source: Pile | None = None
    places: Sequence[int] = ()
    """The cards of `source`, counted from its bottom, of which any may be clicked."""
    target: Pile | int | None = None
    """A pile or a seat. Without one, the second click is on a button with the label."""


def _plain_face(card: Any) -> Face:
    return Face(str(card), str(card), "black")


def _no_acting(event: Event, names: Sequence[str]) -> None:
    """The viewer then works out from the piles which cards have moved."""


class Scene(NamedTuple):
    """All that the pages need of a game. Only `piles` must be given.

    >>> pack = Pile("Pack", look="stack", shown="to nobody")
    >>> scene = Scene(piles=lambda state: {pack: state.pack})
    >>> scene.face(7).text
    '7'
    """

    piles: Callable[[Any], Mapping[Pile, Sequence[Hashable]]]
    """From the game's state: the same piles each time, with their cards from bottom to top."""
    face: Callable[[Any], Face] = _plain_face
    """From one of the game's cards."""
    act_out: Callable[[Event, Sequence[str]], Carry | Speech | None] = _no_acting
    """From an event and the players' names."""
    gesture: Callable[[Move, Any], Gesture] | None = None
    """From a legal move and the view. Without it, a move is made by the card that it names."""
    how_to_play: str = ""
    """A few sentences for a person in the browser, who may not know the game."""
