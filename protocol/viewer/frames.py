"""A game as the pages draw it: a frame for the deal and for each move, and a move's gesture.

A frame holds the piles that changed, and the plays that each view was told. Piles, faces and plays
are listed once, and numbered. `web/replay.js` reads all this.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from cardhall.protocol.game import Game
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Carry, Gesture, Pile, Speech

Json = dict[str, Any]
Piles = Mapping[Pile, Sequence[Hashable | None]]
"""`None` stands for a card whose face is hidden."""

T = TypeVar("T", bound=Hashable)


class _Numbering(Generic[T]):
    """A list that gives each distinct thing a number."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}
        self._taken = 0

    def __getitem__(self, thing: T) -> int:
        return self._numbers.setdefault(thing, len(self._numbers))

    def take_new(self) -> list[T]:
        new, self._taken = list(self._numbers)[self._taken :], len(self._numbers)
        return new


class FrameBuilder:
    """A maker of frames that remembers what it has shown, so that each holds only what is new."""

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self.pile_numbers = _Numbering[Pile]()
        self._game, self._names = game, names
        self._face_numbers = _Numbering[Hashable]()
        self._play_numbers = _Numbering[Event]()
        self._cards: dict[Pile, list[Hashable | None]] = {}
        self._frames: list[Json] = []

    def heading(self) -> Json:
        return {
            "title": self._game.title,
            "names": self._names,
            "scoreLabel": self._game.score_label,
            "talks": bool(self._game.talk),
        }

    def add(
        self, piles: Piles, told: Sequence[Sequence[Event]], scores: Sequence[int], turn: int | None
    ) -> None:
        """`told` has the new events of each view, and `turn` is the seat that moves next."""
        plays = [[self._play_numbers[event] for event in events] for events in told]
        changes = self._changes(piles)
        self._frames.append({"changes": changes, "told": plays, "scores": scores, "turn": turn})

    def take(self) -> Json:
        """The frames since the last call, and what the new numbers in them stand for."""
        frames, self._frames = self._frames, []
        plays = [self._play(event) for event in self._play_numbers.take_new()]
        cards = self._face_numbers.take_new()
        return {
            "frames": frames,
            "piles": [pile._asdict() for pile in self.pile_numbers.take_new()],
            "plays": plays,
            "faces": [self._game.scene.face(card)._asdict() for card in cards],
        }

    def _changes(self, piles: Piles) -> list[tuple[int, int, list[int | None]]]:
        """For each changed pile: its number, how many cards stay at its bottom, and the rest."""
        changes = []
        for pile, cards in piles.items():
            if (before := self._cards.get(pile)) != (now := list(cards)):
                kept = _shared_start(before or [], now)
                changes.append((self.pile_numbers[pile], kept, self._faces(now[kept:])))
                self._cards[pile] = now
        return changes

    def _faces(self, cards: Sequence[Hashable | None]) -> list[int | None]:
        return [None if card is None else self._face_numbers[card] for card in cards]

    def _play(self, event: Event) -> Json:
        play: Json = {"lines": self._game.describe(event, self._names)}
        match self._game.scene.act_out(event, self._names):
            case Carry(source, target, cards):
                play["carry"] = {
                    "source": self.pile_numbers[source],
                    "target": self.pile_numbers[target],
                    "cards": self._faces(cards),
                }
            case Speech() as speech:
                play["speech"] = speech._asdict()
        return play


def _shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    shortest = min(len(first), len(second))
    return next((place for place in range(shortest) if first[place] != second[place]), shortest)


def gesture_for(game: Game, move: Move, view: Any, piles: Piles) -> Gesture:
    """By default, a move that names one of the seat's own cards is made by a click on that card."""
    if game.scene.gesture:
        return game.scene.gesture(move, view)
    fields = {name: value for name, value in vars(move).items() if name != "type"}
    words = [_in_words(game, name, value) for name, value in fields.items()]
    label = f"{move.tag.replace('_', ' ').capitalize()} {', '.join(words)}".rstrip()
    cards = [value for name, value in fields.items() if _is_card(game, name, value)]
    for pile, held in piles.items():
        if len(cards) == 1 and pile.seat == view.seat and cards[0] in held:
            places = [place for place, card in enumerate(held) if card == cards[0]]
            if pile.look in ("fan", "sets"):
                return Gesture(label, pile, places)
            if places[-1] == len(held) - 1:  # Of any other pile, only the top can be reached.
                return Gesture(label, pile, places[-1:])
    return Gesture(label)


def _is_card(game: Game, field: str, value: object) -> bool:
    """Whether a move's field holds a card. A plain number does only if the field is `card`."""
    return value in game.cards and (field == "card" or not isinstance(value, int))


def _in_words(game: Game, field: str, value: object) -> str:
    if _is_card(game, field, value):
        return game.scene.face(value).name
    if isinstance(value, tuple):
        return " and ".join(_in_words(game, field.removesuffix("s"), each) for each in value)
    return f"{field.replace('_', ' ')} {value}"
