"""The `skipbo` command, with which people take turns at one keyboard.

Every byte of its output is fixed: see docs/skipbo.md.
"""

import io
import os
import re
import secrets
import sys
from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TextIO

from cardhall.dealer import system
from cardhall.dealer.cli import INTERRUPTED
from cardhall.dealer.cli.skipbo.saves import format_save, parse_save
from cardhall.dealer.cli.stdout import prepare_output
from cardhall.dealer.common.files import read_text, require_writable, write_whole
from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.deck import Deck
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Shuffle
from cardhall.protocol.skipbo import SKIPBO, Build, Discard
from cardhall.protocol.skipbo.board import Board, Cards
from cardhall.protocol.skipbo.rules import (
    BUILD_LETTERS,
    HAND_SIZE,
    card_face,
    max_stock,
    move_between,
    whole_number,
)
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

ILLEGAL = "illegal command, try again\n"

_LETTERS = {"play": "p", "save": "s", "quit": "q", "draw": "d"}
_JOINED_PLACES = re.compile(r"(\d)([a-d1-4])([mdpsq].*)?")
_ENDS = frozenset("abcd1234")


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


class _Finished(Exception):
    """The game is won, saved or given up."""


class Dialogue:
    """The prompts and the answers of one game of the `skipbo` command."""

    def __init__(self, board: Board, keyboard: TextIO, screen: TextIO) -> None:
        self._board = board
        self._keyboard = keyboard
        self._screen = screen
        self._line: deque[str] = deque()
        """The words of the current line that are still to be read."""

    def run(self) -> None:
        try:
            while True:
                self._between_turns()
                self._turn()
        except _Finished:
            self._screen.flush()

    def _between_turns(self) -> None:
        """Returns when the player chooses to play."""
        while True:
            self._say(f"\n >> Player{self._board.current} turn next\n(p)lay, (s)ave, or (q)uit ? ")
            command = self._command()
            if command == "p":
                return
            if command == "s":
                self._save()
            elif command == "q":
                raise self._quit()
            else:
                self._say(ILLEGAL)

    def _save(self) -> None:
        self._say("save filename: ")
        name = self._word()
        try:
            require_writable(Path(name), "save file")
            write_whole(Path(name), format_save(self._board.recycled()))
        except CardhallError as error:
            self._say(f"{printable(str(error))}\n")
        else:
            raise _Finished

    def _turn(self) -> None:
        board, seat = self._board, self._board.current
        board.fill_hand()
        while board.current == seat:
            self._say(f"{self._table(seat)}(m)ove [start] [end] or (d)raw ? ")
            try:
                legal = self._obey(self._command())
            except Fault:
                legal = False
            self._say("\n" if legal else f"{ILLEGAL}\n")
            if not board.players[seat].stock:
                self._say(f"GAME OVER - Player{seat} wins!\n")
                raise _Finished
        self._say(self._table(seat))
        if board.stalemate:
            names = [f"Player{leader}" for leader in board.leaders()]
            verb = "wins" if len(names) == 1 else "win"
            self._say(f"\nGAME OVER - stalemate, {', '.join(names)} {verb}!\n")
            raise _Finished

    def _obey(self, command: str) -> bool:
        """Carry out a command of the turn, and say whether it was one."""
        board = self._board
        if command == "d" and not board.player.hand:
            if not board.fill_hand():
                board.pass_turn()
            return True
        move = self._move(command) if command.startswith("m") else None
        if isinstance(move, Build):
            board.build(move)
            if not board.builds[move.pile]:
                self._say(f"build pile {BUILD_LETTERS[move.pile]} full, set aside\n")
        elif move:
            board.discard(move)
        return move is not None

    def _table(self, seat: int) -> str:
        board, player = self._board, self._board.players[seat]
        builds = "".join(f"{_top(pile)} " for pile in board.builds)
        discards = "".join(f"{_top(pile)}  " for pile in player.discards)
        hand = "".join(f"[{card_face(card)}]  " for card in player.hand)
        gaps = "--  " * (HAND_SIZE - len(player.hand))
        return (
            f"Draw: [XX]/{len(board.draw)}  Build Piles: {builds}\n"
            f"Current Player{seat}:  Stock{{0}}: {_top(player.stock)}\n"
            f"   Discards{{1-4}}: {discards}\n"
            f"   Hand{{5-9}}: {hand}{gaps}\n"
        )

    def _move(self, command: str) -> Build | Discard | None:
        """Read START and END, with or without spaces, from the rest of the command's line."""
        line = self._line
        start = re.sub("^m(ove)?", "", command) or (line.popleft() if line else "")
        if len(start) == 1:
            return move_between(start, line.popleft()) if line else None
        if (joined := _JOINED_PLACES.fullmatch(start)) and (
            move := move_between(joined[1], joined[2])
        ):
            line.extendleft(filter(None, [joined[3]]))
            return move
        if line and line[0] in _ENDS:
            line.popleft()  # In `m 10 a`, the END belongs to the one wrong move.
        return None

    def _command(self) -> str:
        word = self._word()
        return _LETTERS.get(word, word)

    def _word(self) -> str:
        while not self._line:
            self._screen.flush()
            typed = self._keyboard.readline()
            if not typed:
                raise self._quit()
            self._line.extend(typed.split())
        return self._line.popleft()

    def _quit(self) -> _Finished:
        self._say("thanks for playing\n")
        return _Finished()

    def _say(self, text: str) -> None:
        self._screen.write(text)


def _top(pile: Cards) -> str:
    return f"[{card_face(pile[-1])}]/{len(pile)}" if pile else "--/0"
