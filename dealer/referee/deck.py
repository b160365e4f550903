"""The dealer's deck. Nobody else shuffles the real one, or reads a deck file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from cardhall.dealer.common.files import FilePath, read_input
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee import seeds
from cardhall.protocol.cards import ALL_CARDS, cards_in, read_cards
from cardhall.protocol.game import Game, Options, SetupError
from cardhall.protocol.text import counted, words


class Deck:
    """Cards, top first: the 52 playing cards in order, unless others are given.

    >>> deck = Deck.stacked("QS 3H 10D")
    >>> deck.deal(2), deck.draw(), len(deck)
    ((QS, 3H), 10D, 49)
    """

    def __init__(self, cards: Iterable[Any] | str = ALL_CARDS) -> None:
        """A text names playing cards, as in `"3H 10D QS"`."""
        self._cards = cards_in(cards) if isinstance(cards, str) else list(cards)

    @classmethod
    def shuffled(cls, seed: str | int | None = None) -> Self:
        """The deck of a game of Go Fish with this seed."""
        deck = cls()
        deck.shuffle(seed)
        return deck

    @classmethod
    def parse(cls, text: str, source: str, game: Game, players: int, options: Options) -> Self:
        """The deck in the text of a deck file, or an `InputError` that names `source`."""
        with errors_in(source):
            return cls(game.read_deck(words(text), players, options))

    @classmethod
    def stacked(cls, top: str) -> Self:
        """All 52 playing cards, starting with those in `top`, such as `"3H 10D QS"`.

        The others follow by rank, aces first.
        """
        with errors_in("deck"):
            cards = read_cards(words(top))
        return cls([*cards, *(card for card in ALL_CARDS if card not in cards)])

    def shuffle(self, seed: str | int | None = None) -> None:
        """Shuffle the cards that are left. One seed always does so in the same way."""
        text = seeds.resolve(None) if seed is None else str(seed)
        self._cards = seeds.shuffled(text, self._cards, 0)

    def draw(self) -> Any:
        """Take the top card."""
        return self.deal(1)[0]

    def deal(self, count: int) -> tuple[Any, ...]:
        """Take so many cards from the top; or, if there are fewer, none."""
        if count < 0:
            raise ValueError(f"cannot deal {count} cards")
        if count > len(self):
            raise IndexError(f"cannot take {counted(count, 'card')} from a deck of {len(self)}")
        dealt, self._cards = self._cards[:count], self._cards[count:]
        return tuple(dealt)

    def __len__(self) -> int:
        return len(self._cards)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cards)

    def __repr__(self) -> str:
        return f"Deck({str(self)!r})"

    def __str__(self) -> str:
        """The plainest deck file for it."""
        return " ".join(map(str, self._cards))


def deck_text(deck: FilePath | Iterable[object], game: Game, players: int, options: Options) -> str:
    """A deck file or a sequence of cards, checked and put as a record keeps it."""
    if isinstance(deck, str | os.PathLike):
        text, source = read_input(Path(deck), "deck file"), os.fspath(deck)
    else:
        text, source = " ".join(map(str, deck)), "deck"
    return str(Deck.parse(text, source, game, players, options))


@contextmanager
def errors_in(source: str) -> Iterator[None]:
    """Turn a game's complaint about a file into an `InputError` that names the place."""
    try:
        yield
    except SetupError as error:
        place = source if error.line is None else f"{source}, line {error.line}"
        raise InputError(f"{place}: {error}") from None
