"""The save files of the `skipbo` command.

A save starts with the line `SHUFFLE PLAYERS CURRENT`. A block for each player follows, from the
current one on: the line `PlayerN`, and the piles `Stock`, `Hand` and `Discard0` to `Discard3`. Then
come `Draw` and `Build_a` to `Build_d`. A pile is the line `LABEL SIZE`, and then its cards from
bottom to top, twenty to a line; an empty one has a blank line.

The reader also takes `Builda`, `Player 0`, `0` or `1` for the flag, any number of cards, and a
`CURRENT` that wraps round.
"""

import re
from collections import deque
from itertools import groupby
from typing import NoReturn

from cardhall.dealer.referee.deck import errors_in
from cardhall.protocol.game import SetupError, seats_from
from cardhall.protocol.skipbo.board import Board, Cards, Player
from cardhall.protocol.skipbo.rules import (
    BUILD_LETTERS,
    HAND_SIZE,
    PILES,
    SEATS,
    TOP_NUMBER,
    card_face,
    fits,
    read_card,
    whole_number,
)
from cardhall.protocol.text import counted, quoted, words

CARDS_PER_LINE = 20


def format_save(board: Board) -> str:
    """The save file of a board with nothing set aside."""
    count = len(board.players)
    parts = [f"{'true' if board.shuffle else 'false'} {count} {board.current}\n"]
    for seat in seats_from(board.current, count):
        player = board.players[seat]
        parts += [f"Player{seat}\n", _pile("Stock", player.stock), _pile("Hand", player.hand)]
        parts += [_pile(f"Discard{index}", pile) for index, pile in enumerate(player.discards)]
    parts.append(_pile("Draw", board.draw))
    for letter, pile in zip(BUILD_LETTERS, board.builds, strict=True):
        parts.append(_pile(f"Build_{letter}", pile))
    return "".join(parts)


def parse_save(text: str, source: str) -> Board:
    """The board in a save file, or an `InputError` with the file, the place and the cause."""
    with errors_in(source):
        return _SaveReader(text).board()


def _pile(label: str, cards: Cards) -> str:
    rows = (cards[start : start + CARDS_PER_LINE] for start in range(0, len(cards), CARDS_PER_LINE))
    return f"{label} {len(cards)}\n" + "\n".join(" ".join(map(str, row)) for row in rows) + "\n"


def _plain(label: str) -> str:
    """`Build_a`, `Builda` and `build a` are one label."""
    return re.sub("[ _]", "", label).lower()


class _SaveReader:
    """A parser of one save file, which remembers its line for the sake of a complaint."""

    def __init__(self, text: str) -> None:
        self._lines = deque(list(line) for _, line in groupby(words(text), lambda word: word.line))
        self._line_number = 1

    def board(self) -> Board:
        count, current = self._header()
        players = {seat: self._player(seat) for seat in seats_from(current, count)}
        draw = self._pile("Draw")
        builds = [self._build_pile(f"Build_{letter}") for letter in BUILD_LETTERS]
        if self._lines:
            self._fail(f"{quoted(' '.join(self._next('')))} follows the last pile")
        return Board([players[seat] for seat in range(count)], draw, builds, current)

    def _header(self) -> tuple[int, int]:
        form = "SHUFFLE PLAYERS CURRENT, such as 'false 4 2'"
        flag, *rest = line = self._next(f"the first line ({form})")
        numbers = [number for word in rest if (number := whole_number(word)) is not None]
        if flag.lower() not in ("true", "false", "0", "1") or not len(rest) == len(numbers) == 2:
            self._fail(f"expected {form}, but found {quoted(' '.join(line))}")
        count, current = numbers
        if count not in SEATS:
            self._fail(f"there must be {SEATS[0]} to {SEATS[-1]} players, not {count}")
        return count, current % count

    def _player(self, seat: int) -> Player:
        name = " ".join(self._next(f"Player{seat}"))
        if _plain(name) != f"player{seat}":
            self._fail(f"expected Player{seat}, but found {quoted(name)}")
        stock = self._pile("Stock")
        if not stock:
            self._fail(f"the stock of Player{seat} is empty, so this game is already over")
        hand = self._pile("Hand")
        if len(hand) > HAND_SIZE:
            self._fail(f"a hand holds at most {HAND_SIZE} cards, not {len(hand)}")
        return Player(stock, hand, [self._pile(f"Discard{index}") for index in range(PILES)])

    def _build_pile(self, label: str) -> Cards:
        cards = self._pile(label)
        if len(cards) >= TOP_NUMBER:
            self._fail(f"{label} has {len(cards)} cards, but a pile of {TOP_NUMBER} is set aside")
        for height, card in enumerate(cards):
            if not fits(card, height):
                self._fail(f"{label} has {card_face(card)} in the place of {height + 1}")
        return cards

    def _pile(self, label: str) -> Cards:
        *name, last = line = self._next(label)
        size = whole_number(last)
        if _plain("".join(name)) != _plain(label) or size is None:
            self._fail(f"expected {label} and its size, but found {quoted(' '.join(line))}")
        cards: Cards = []
        while self._lines and not self._lines[0][0].text[0].isalpha():
            cards += map(read_card, self._lines.popleft())
        if len(cards) != size:
            self._fail(f"{label} should have {counted(size, 'card')}, but has {len(cards)}")
        return cards

    def _next(self, expected: str) -> list[str]:
        if not self._lines:
            self._fail(f"the file ends before {expected}")
        line = self._lines.popleft()
        self._line_number = line[0].line
        return [word.text for word in line]

    def _fail(self, cause: str) -> NoReturn:
        raise SetupError(cause, self._line_number)
