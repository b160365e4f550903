"""The `skipbo` command: its arguments, and the board that they ask for."""

import io
import os
import secrets
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.cli import INTERRUPTED
from cardhall.dealer.cli.skipbo.dialogue import Dialogue
from cardhall.dealer.cli.skipbo.saves import parse_save
from cardhall.dealer.cli.stdout import prepare_output
from cardhall.dealer.common.files import read_text
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.deck import Deck
from cardhall.protocol.game import Shuffle
from cardhall.protocol.skipbo import SKIPBO
from cardhall.protocol.skipbo.board import Board
from cardhall.protocol.skipbo.rules import max_stock, whole_number
from cardhall.protocol.text import printable

HELP = """\
Play Skip-Bo, taking turns at one keyboard.

  skipbo SHUFFLE PLAYERS STOCK DECKFILE    start a game
  skipbo SHUFFLE SAVEFILE                  resume a saved game

SHUFFLE   true or false
PLAYERS   2 to 6
STOCK     cards in each stock: 1 to 30, or 1 to 20 with six players
DECKFILE  numbers from 1 to 12, and 0 for a wild; the last is the top card

With the standard deck:

  skipbo true 2 10 {deck}

Between turns: p plays, s saves, q quits. In a turn: m START END moves a card.
START is 0 (stock), 1-4 (discards) or 5-9 (hand). END is a-d (builds) or 1-4
(discards, which ends the turn). With an empty hand, d draws five cards.
"""
STANDARD_DECK_FILE = Path(__file__).with_name("deck.txt")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    prepare_output()
    if "--help" in arguments:
        sys.stdout.write(HELP.format(deck=STANDARD_DECK_FILE))
        return 0
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    try:
        Dialogue(_board(arguments), sys.stdin, sys.stdout).run()
    except InputError as error:
        sys.stdout.write(f"{printable(str(error))}\n")
        return 1
    except KeyboardInterrupt:
        sys.stdout.write("\n")
        return INTERRUPTED
    except OSError as error:
        if not system.is_broken_pipe(error):
            raise
        # Python flushes once more on leaving, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _board(arguments: Sequence[str]) -> Board:
    if len(arguments) not in (2, 4):
        raise _usage("invalid number of arguments")
    flag, *sizes, file = arguments
    if flag not in ("true", "false"):
        raise _usage("invalid first argument")
    shuffle = partial(seeds.shuffled, seeds.resolve(None)) if flag == "true" else None
    return _new_game(sizes, file, shuffle) if sizes else _resumed_game(file, shuffle)


def _new_game(sizes: Sequence[str], file: str, shuffle: Shuffle | None) -> Board:
    players, stock = (whole_number(word) or 0 for word in sizes)
    if players not in SKIPBO.seats:
        raise _usage("num players must be 2-6")
    sys.stdout.write(f"num players is {players}\n")
    if not 1 <= stock <= max_stock(players):
        raise _usage("bad stock size")
    sys.stdout.write(f"stock size is {stock}\n")
    text = _read(file, "can't open deck file")
    deck = list(Deck.parse(text, file, SKIPBO, players, {"stock": stock}))
    board = Board.deal(shuffle(deck, 0) if shuffle else deck, players, stock, shuffle)
    if shuffle:
        board.current = secrets.randbelow(players)
    return board


def _resumed_game(file: str, shuffle: Shuffle | None) -> Board:
    board = parse_save(_read(file, "can't open input game file"), file)
    if shuffle:
        board.shuffle, board.draw = shuffle, shuffle(board.draw, 0)
    return board


def _read(file: str, failure: str) -> str:
    try:
        return read_text(Path(file))
    except OSError:
        raise _usage(failure) from None


def _usage(text: str) -> InputError:
    return InputError(f"invalid program usage: {text}")
