"""The public rules of Skip-Bo: its numbers, and which moves are legal."""

import re
from collections.abc import Sequence

from cardhall.protocol.game import SetupError
from cardhall.protocol.skipbo.messages import Build, Discard, Origin, Pass
from cardhall.protocol.text import Word, quoted

SEATS = range(2, 7)
WILD = 0
TOP_NUMBER = 12
HAND_SIZE = 5
PILES = 4
"""The number of build piles, and of each player's discard piles."""
BUILD_LETTERS = "abcd"

STANDARD_DECK = (WILD,) * 18 + tuple(range(1, TOP_NUMBER + 1)) * 12

STALEMATE_MOVES = 1000
"""Moves in a row without a stock card that end a game between agents."""

SkipBoMove = Build | Discard | Pass

PLACES: tuple[tuple[Origin, int], ...] = (
    ("stock", 0),
    *(("discard", index) for index in range(PILES)),
    *(("hand", index) for index in range(HAND_SIZE)),
)
"""Where a card can come from. People type a place as its position here, 0 to 9."""

_BUILDS = [[Build(source, index, pile) for pile in range(PILES)] for source, index in PLACES]
_DISCARDS = tuple(Discard(index, pile) for index in range(HAND_SIZE) for pile in range(PILES))
_PASS = Pass()
_NUMBER = re.compile(r"[0-9]{1,9}")

ALL_MOVES: tuple[SkipBoMove, ...] = (*(move for row in _BUILDS for move in row), *_DISCARDS, _PASS)


def max_stock(players: int) -> int:
    return 20 if players == 6 else 30


def fits(card: int, height: int) -> bool:
    """Whether `card` may go onto a build pile of `height` cards."""
    return card in (WILD, height + 1)


def legal_moves(
    stock_top: int | None,
    discards: Sequence[Sequence[int]],
    hand: Sequence[int],
    builds: Sequence[int],
) -> tuple[SkipBoMove, ...]:
    """Builds from the stock, the discards and the hand, in that order; then the discards.

    The dealer refills an agent's hand, so an empty one means that there is nothing to draw.
    """
    moves: list[SkipBoMove] = []
    cards = (stock_top, *[pile[-1] if pile else None for pile in discards], *hand)
    for card, onto in zip(cards, _BUILDS, strict=False):
        if card == WILD:
            moves += onto
        elif card is not None and card - 1 in builds:
            moves += [onto[pile] for pile, height in enumerate(builds) if height == card - 1]
    moves += _DISCARDS[: len(hand) * PILES] or (_PASS,)
    return tuple(moves)


def move_between(start: str, end: str) -> Build | Discard | None:
    """The move that a person types as START (`0`-`9`) and END (`a`-`d` or `1`-`4`), if any."""
    if start not in list("0123456789"):
        return None
    source, index = PLACES[int(start)]
    if end in list(BUILD_LETTERS):
        return Build(source, index, BUILD_LETTERS.index(end))
    if source == "hand" and end in list("1234"):
        return Discard(index, int(end) - 1)
    return None


def card_face(card: int) -> str:
    return "SB" if card == WILD else str(card)


def whole_number(text: str) -> int | None:
    return int(text) if _NUMBER.fullmatch(text) else None


def read_card(word: Word) -> int:
    """A card as decks and saves write it."""
    card = whole_number(word.text)
    if card is None or card > TOP_NUMBER:
        wanted = f"1 to {TOP_NUMBER}, or 0 for a wild"
        raise SetupError(f"{quoted(word.text)} is not a card ({wanted})", word.line)
    return card
