"""Any game for a person at the keyboard, who sees its piles and picks from its legal moves."""

from collections.abc import Hashable, Sequence
from textwrap import fill
from typing import Any

from cardhall.agents.kit.terminal import NotUnderstood, Person
from cardhall.protocol.derived import seen_in
from cardhall.protocol.message import Move
from cardhall.protocol.scene import Pile
from cardhall.protocol.text import counted

_WIDTH = 80
_GLUE = "\N{NO-BREAK SPACE}"
"""Keeps the words of one move on one line."""


class Human(Person[Any]):
    """A person at the terminal, in a game that has no `human` of its own."""

    how_to_move = "Type one of your moves, or enough of its words to tell it from the others."

    def picture(self, view: Any) -> str:
        lines, piles = [], self.game.scene.piles(self.sample())
        if scores := getattr(view, "scores", ()):
            named = (f"{name} {score}" for name, score in zip(view.names, scores, strict=True))
            lines.append(f"{self.game.score_label}: {', '.join(named)}")
        for name, value in view._asdict().items():
            if name != "seat" and isinstance(value, str | int):
                lines.append(f"{name.replace('_', ' ').capitalize()}: {value}")
        for pile in sorted(piles, key=lambda pile: pile.seat == view.seat):
            if cards := piles[pile]:
                owner = "" if pile.seat is None else f"{view.names[pile.seat]}'s "
                label = "Your " if pile.seat == view.seat else owner
                label += pile.label.lower() if label else pile.label
                lines.append(f"{label}: {_as_seen(pile, cards, view.seat)}")
        lines.append(f"Your moves: {', '.join(_GLUE.join(_words(m)) for m in view.legal_moves)}")
        wrapped = "\n".join(fill(line, _WIDTH, subsequent_indent="  ") for line in lines)
        return wrapped.replace(_GLUE, " ")

    def interpret(self, words: str, view: Any) -> Move:
        typed, moves = words.split(), {" ".join(_words(m)).lower(): m for m in view.legal_moves}
        whole = [text for text in moves if text.split() == typed]
        fitting = whole or [text for text in moves if set(typed) <= set(text.split())]
        if not fitting:
            raise NotUnderstood("That is not among your moves.")
        if len(fitting) > 1:
            raise NotUnderstood(f"That could be {' or '.join(fitting)}.")
        move: Move = moves[fitting[0]]
        return move


def _words(move: Move) -> list[str]:
    return [str(value) for value in vars(move).values() if value is not None]


def _as_seen(pile: Pile, cards: Sequence[Hashable], seat: int) -> str:
    seen = seen_in(pile, cards, seat)
    if len(seen) == len(cards) and pile.look != "stack":
        return " ".join(map(str, cards))
    return counted(len(cards), "card") + (f", {seen[-1]} on top" if seen else "")
