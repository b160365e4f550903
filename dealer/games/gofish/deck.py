"""The dealer's deck of 52 cards."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Self

from cardhall.dealer import seeds
from cardhall.dealer.errors import InputError
from cardhall.dealer.files import words
from cardhall.protocol.gofish.cards import ALL_CARDS, Card, spell
from cardhall.protocol.text import one_line

_MISSING_SHOWN = 8
_QUOTE_LENGTH = 80


class Deck:
    """Cards in order, top first."""

    def __init__(self, cards: Iterable[Card]) -> None:
        self._bottom_first = list(cards)[::-1]

    @classmethod
    def shuffled(cls, seed: str) -> Self:
        return cls(_shuffled_cards(seeds.of_deal(seed)))

    @classmethod
    def stacked(cls, top: str) -> Self:
        """A whole deck that starts with the cards in `top`, such as `"3H 10D QS"`.

        The others follow by rank, aces first.
        """
        cards = _read_cards(top, "deck")
        return cls([*cards, *(card for card in ALL_CARDS if card not in cards)])

    @classmethod
    def parse(cls, text: str, source: str = "deck") -> Self:
        """Read a deck file, which must list each card once."""
        cards = _read_cards(text, source)
        if missing := [card for card in ALL_CARDS if card not in cards]:
            more = " ..." if len(missing) > _MISSING_SHOWN else ""
            raise InputError(
                f"{source}: has {len(cards)} of the {len(ALL_CARDS)} cards; "
                f"missing: {spell(missing[:_MISSING_SHOWN])}{more}"
            )
        return cls(cards)

    def deal(self, count: int) -> tuple[Card, ...]:
        return tuple([self._bottom_first.pop() for _ in range(count)])

    def draw(self) -> Card:
        return self._bottom_first.pop()

    def __len__(self) -> int:
        return len(self._bottom_first)

    def __iter__(self) -> Iterator[Card]:
        return reversed(self._bottom_first)


@lru_cache(maxsize=1)  # The rotations of a deal follow one another.
def _shuffled_cards(seed: str) -> tuple[Card, ...]:
    return tuple(seeds.shuffled(ALL_CARDS, seed))


def _read_cards(text: str, source: str) -> dict[Card, int]:
    """Each card with its line, in order."""
    cards: dict[Card, int] = {}
    for word in words(text):
        place = f"{source}, line {word.line}"
        try:
            card = Card.parse(one_line(word.text, _QUOTE_LENGTH))
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
        if card in cards:
            raise InputError(f"{place}: {card} is in the deck twice (first on line {cards[card]})")
        cards[card] = word.line
    return cards
