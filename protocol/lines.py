"""Any game's events, views and moves as text: for a program, and for a language model.

docs/languages.md describes the line protocol for the author of a program.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from cardhall.protocol.game import Game
from cardhall.protocol.message import Event, Message, Move
from cardhall.protocol.notes import Numbers
from cardhall.protocol.text import printable

GREETING = "cardhall 1\n"
"""The first line of a program's input. The number is the version of these lines."""
REMINDER = "late\n"
"""Sent once when a move is overdue, to find out whether the program is waiting for input."""
MAX_SEED = 999_999_999
"""From 1 to this, a number fits any `int` and suits any generator."""

_NOTE = re.compile(
    r"note(?P<numbers>(\s+\w+=[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?(?!\S))*)(\s+(?P<text>.*))?",
    re.IGNORECASE | re.DOTALL,
)
_NOTHING = "-1"
_REMEMBERED_LINES = 8192

_SAID_ELSEWHERE = ("seat", "names", "legal_moves")


def start_line(seed: int, game: Game) -> str:
    return f"start {seed} {game.name}\n"


@lru_cache(_REMEMBERED_LINES)
def message_line(message: Message) -> str:
    """The message as a line: its tag, and then its fields in their order."""
    fields = (value for name, value in vars(message).items() if name != "type")
    return " ".join([message.tag, *map(_words, fields)]) + "\n"


def decision_lines(game: Game, view: Any, seconds: float) -> Iterator[str]:
    """The view, the time, the legal moves, and the word that asks for one of them."""
    for name in game.view_lines or view._fields:
        if name != "legal_moves":
            yield _view_line(name, getattr(view, name))
    yield f"milliseconds {round(seconds * 1000)}\n"
    for move in view.legal_moves:
        yield "legal " + message_line(move)
    yield "go\n"


@lru_cache(_REMEMBERED_LINES)
def read_move(game: Game, line: str) -> Move | None:
    """The move that a program's line stands for, legal or not; `None` if it is no move."""
    tag, *fields = words = tuple(line.lower().split() or [""])
    if action := _actions_by_words(game).get(words):
        return action
    for kind in game.moves:
        if kind.tag == tag:
            try:
                return kind(*map(_value, fields))
            except (TypeError, ValueError):
                return None
    return None


def read_note(line: str) -> tuple[str, Numbers] | None:
    """The text and the numbers of a line such as `note depth=4 Ben has nines`, if it is a note."""
    if not (found := _NOTE.fullmatch(line)):
        return None
    pairs = (word.split("=") for word in found["numbers"].split())
    numbers = {name: float(text) for name, text in pairs}
    return found["text"] or "", {k: int(v) if v.is_integer() else v for k, v in numbers.items()}


@cache
def _actions_by_words(game: Game) -> dict[tuple[str, ...], Move]:
    """A field may take several words, as a card does, so a move is first looked up whole."""
    return {tuple(message_line(move).lower().split()): move for move in game.actions}


@lru_cache(_REMEMBERED_LINES)
def _view_line(name: str, value: object) -> str:
    return f"{name} {_words(value)}\n"


def _words(value: object) -> str:
    """A value as words.

    A list begins with its length, but a named tuple such as a card does not.
    """
    if value is None:
        return _NOTHING
    if isinstance(value, tuple):
        length = [] if hasattr(value, "_fields") else [str(len(value))]
        return " ".join([*length, *map(_words, value)])
    if isinstance(value, bool):
        return str(int(value))
    return printable(str(value)).replace(" ", "_") or "_"


def _value(word: str) -> int | str:
    return int(word) if word.removeprefix("-").isdecimal() else word


def describe_decision(game: Game, events: Sequence[Event], view: Any) -> str:
    """The rules, the game so far, the view and the legal moves. `events` are the seat's own."""
    names = view.names
    players = ", ".join(f"{seat} is {name}" for seat, name in enumerate(names))
    plays = [line for event in events if event for line in game.describe(event, names)]
    fields = [name for name in game.view_lines or view._fields if name not in _SAID_ELSEWHERE]
    sections = [
        f"You are {names[view.seat]}, at seat {view.seat} in a game of {game.title}. "
        f"The seats: {players}.",
        _section("The rules:", game.describe_rules(events[0]).splitlines()),
        _section("The game so far:", plays),
        _section(
            "What you see now (a list with an entry for each player is in the order of the seats):",
            [f"{name}: {_shown(getattr(view, name))}" for name in fields],
        ),
        _section(
            "Your legal moves. Reply with exactly one of these lines:",
            [message_line(move).strip() for move in view.legal_moves],
        ),
    ]
    return "\n\n".join(filter(None, sections))


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([heading, *lines]) if lines else ""


def _shown(value: object) -> str:
    """A value as text. Plain tuples get brackets, and a card keeps its own spelling."""
    return f"[{', '.join(map(_shown, value))}]" if type(value) is tuple else str(value)
