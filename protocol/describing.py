"""A decision in words, for a language model."""

from collections.abc import Sequence
from typing import Any

from cardhall.protocol.game import Game
from cardhall.protocol.lines import message_line
from cardhall.protocol.message import Event

_SAID_ELSEWHERE = ("seat", "names", "legal_moves")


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
