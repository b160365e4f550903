"""The 52 playing cards, and how they are written and drawn."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from cardhall.protocol.game import SetupError
from cardhall.protocol.scene import Face
from cardhall.protocol.text import Word, one_line, words

__all__ = ["ALL_CARDS", "Card", "face"]

ACE, KING = 1, 13
RANKS = range(ACE, KING + 1)
"""1 is the ace; 11, 12 and 13 are the jack, the queen and the king."""
SUITS = "CDHS"

_QUOTE_LENGTH = 80
_SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_SUIT_SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))
_RED_SUITS = "DH"
_SYMBOLS = dict(zip(RANKS, "A 2 3 4 5 6 7 8 9 10 J Q K".split(), strict=True))
_PLURALS = "aces twos threes fours fives sixes sevens eights nines tens jacks queens kings".split()
_RANK_BY_SYMBOL = {symbol: rank for rank, symbol in _SYMBOLS.items()} | {"T": 10}
_RANK_BY_SYMBOL_OR_NUMBER = _RANK_BY_SYMBOL | {str(rank): rank for rank in RANKS}
# Emoji keyboards put a variation selector after a suit symbol.
_SUIT_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def require_rank(rank: int) -> int:
    if not hasattr(rank, "__index__") or isinstance(rank, bool) or rank not in RANKS:
        raise ValueError(f"a rank is a number from 1 (ace) to 13 (king), not {rank!r}")
    return int(rank)


class _RankAndSuit(NamedTuple):
    """The fields of a `Card`. A `NamedTuple` itself cannot check them."""

    rank: int
    suit: str


class Card(_RankAndSuit):
    """A card such as `9S`: rank 9, suit `"S"`.

    >>> card = Card.parse("qs")
    >>> card, card.rank, card.suit
    (QS, 12, 'S')
    """

    __slots__ = ()

    def __new__(cls, rank: int, suit: str) -> Self:
        letter = str(suit).upper().translate(_SUIT_LETTERS)
        if len(letter) != 1 or letter not in SUITS:
            raise ValueError(f"a suit is one of {', '.join(SUITS)}, not {suit!r}")
        return super().__new__(cls, require_rank(rank), letter)

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Self:  # type: ignore[override]
        return cls(*iterable)

    @staticmethod
    def parse(text: str) -> "Card":
        """Read `10D`, `td` or `10♦`."""
        plain = text.strip().upper().translate(_SUIT_LETTERS)
        rank, suit = _RANK_BY_SYMBOL.get(plain[:-1]), plain[-1:]
        if rank is None or suit not in SUITS:
            raise ValueError(f"{text!r} is not a card (write cards like 3H, 10D or QS)")
        return Card(rank, suit)

    def __repr__(self) -> str:
        return f"{rank_symbol(self.rank)}{self.suit}"


Book = tuple[Card, ...]

ALL_CARDS = tuple(Card(rank, suit) for rank in RANKS for suit in SUITS)


def rank_symbol(rank: int) -> str:
    return _SYMBOLS.get(rank, str(rank))


def rank_plural(rank: int) -> str:
    return _PLURALS[rank - 1]


def parse_rank(text: str) -> int | None:
    """Read `9`, `12`, `q`, `nine` or `queens`."""
    word = text.strip().lower()
    for rank, plural in zip(RANKS, _PLURALS, strict=True):
        if plural in (word, word + "s", word + "es"):
            return rank
    return _RANK_BY_SYMBOL_OR_NUMBER.get(word.upper())


def spell(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def face(card: Card) -> Face:
    """How a playing card is drawn. A game with such cards gives this function to its `Scene`.

    >>> face(Card(12, "H"))
    Face(name='Q of hearts', text='Q', colour='red', symbol='♥')
    """
    rank, symbol = rank_symbol(card.rank), _SUIT_SYMBOLS[card.suit]
    name = f"{rank} of {_SUIT_NAMES[card.suit]}"
    return Face(name, rank, "red" if card.suit in _RED_SUITS else "black", symbol)


def read_cards(written: Iterable[Word]) -> list[Card]:
    """The cards that these words of a deck file name, none of them twice."""
    lines: dict[Card, int] = {}
    for text, line in written:
        try:
            card = Card.parse(one_line(text, _QUOTE_LENGTH))
        except ValueError as error:
            raise SetupError(str(error), line) from None
        if card in lines:
            raise SetupError(f"{card} is in the deck twice (first on line {lines[card]})", line)
        lines[card] = line
    return list(lines)


def cards_in(cards: Iterable[Card | str] | Card | str) -> list[Card]:
    """One card, several, or a text such as `"9S 10D"`; none of them twice."""
    if isinstance(cards, str):
        cards = [word.text for word in words(cards)]
    elif isinstance(cards, Card) or not isinstance(cards, Iterable):
        cards = [cards]
    found: list[Card] = []
    for each in cards:
        card = Card.parse(each) if isinstance(each, str) else each
        if not isinstance(card, Card):
            raise TypeError(f"{card!r} is no card: write Card(9, 'S') or '9S'")
        if card in found:
            raise ValueError(f"{card} is named twice")
        found.append(card)
    return found
