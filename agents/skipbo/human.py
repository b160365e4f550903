"""Skip-Bo for a person at the keyboard."""

import re

from cardhall.agents.kit.terminal import NotUnderstood, Person
from cardhall.agents.skipbo.agent import SkipBoAgent
from cardhall.protocol.skipbo import Build, Discard, Pass, View
from cardhall.protocol.skipbo.rules import BUILD_LETTERS, card_face, move_between

_MOVE = re.compile(r"(?:move|m)?\W*(\d|stock|s)\W*(?:to|on|onto)?\W*([a-d1-4])\W*")
_BURIED_SHOWN = 5


class Human(Person[View], SkipBoAgent):
    """A person at the terminal, who types moves as in the `skipbo` command."""

    how_to_move = (
        "Type from and to, by the labels before the cards: 0 a plays your stock on build a, "
        "and 5 1 discards your first card on pile 1."
    )

    def picture(self, view: View) -> str:
        lines = []
        for seat, name in enumerate(view.names):
            if seat != view.seat:
                piles = "  ".join(map(_pile, view.all_discards[seat]))
                lines.append(f"{name}: stock {_stock(view, seat)}, discards {piles}")
        builds = (
            f"{letter}: needs {n + 1}" for letter, n in zip(BUILD_LETTERS, view.builds, strict=True)
        )
        discards = (f"{label}: {_pile(pile)}" for label, pile in enumerate(view.discards, 1))
        hand = (f"{label}: {_card(card)}" for label, card in enumerate(view.hand, 5))
        return "\n".join(
            [
                *lines,
                f"Builds    {'   '.join(builds)}   (draw pile: {view.draw_size})",
                f"Stock     0: {_stock(view, view.seat)}",
                f"Discards  {'   '.join(discards)}",
                f"Hand      {'   '.join(hand) or 'empty, with nothing to draw: play or type pass'}",
            ]
        )

    def interpret(self, words: str, view: View) -> Build | Discard | Pass:
        if words in ("p", "pass", "d", "draw"):
            if Pass() not in view.legal_moves:
                raise NotUnderstood("You still hold cards: end your turn with a discard.")
            return Pass()
        if not (typed := _MOVE.fullmatch(words)):
            raise NotUnderstood(self.how_to_move)
        start, end = typed.groups()
        move = move_between(start if start.isdigit() else "0", end)
        if move is None:
            raise NotUnderstood("Only a card from your hand (5-9) can go on a discard pile.")
        if move in view.legal_moves:
            return move
        try:
            card = view.card(move)
        except IndexError:
            raise NotUnderstood(f"There is no card at {start}.") from None
        raise NotUnderstood(f"Build {end} needs {view.builds[move.pile] + 1} or SB, not {card}.")


def _card(card: int | None) -> str:
    return "--" if card is None else f"[{card_face(card)}]"


def _stock(view: View, seat: int) -> str:
    return f"{_card(view.stock_tops[seat])} ({view.stock_sizes[seat]} left)"


def _pile(pile: tuple[int, ...]) -> str:
    """The top card in brackets, after the last few beneath it."""
    if not pile:
        return "--"
    more = [".."] if len(pile) > _BURIED_SHOWN + 1 else []
    return " ".join([*more, *map(card_face, pile[-_BURIED_SHOWN - 1 : -1]), _card(pile[-1])])
