"""How each move is made with the mouse and put in words, also in a game that does not say."""

from typing import Any

from cardhall.protocol.game import Game
from cardhall.protocol.message import Move
from cardhall.protocol.scene import Gesture
from cardhall.protocol.viewer.frames import Piles


def gesture_for(game: Game, move: Move, view: Any, piles: Piles) -> Gesture:
    """By default, a move that names one of the seat's own cards is made by a click on that card."""
    if game.scene.gesture:
        return game.scene.gesture(move, view)
    fields = {name: value for name, value in vars(move).items() if name != "type"}
    words = [_in_words(game, name, value) for name, value in fields.items()]
    label = f"{move.tag.replace('_', ' ').capitalize()} {', '.join(words)}".rstrip()
    cards = [value for name, value in fields.items() if _is_card(game, name, value)]
    for pile, held in piles.items():
        if len(cards) == 1 and pile.seat == view.seat and cards[0] in held:
            places = [place for place, card in enumerate(held) if card == cards[0]]
            if pile.look in ("fan", "sets"):
                return Gesture(label, pile, places)
            if places[-1] == len(held) - 1:  # Of any other pile, only the top can be reached.
                return Gesture(label, pile, places[-1:])
    return Gesture(label)


def _is_card(game: Game, field: str, value: object) -> bool:
    """Whether a move's field holds a card. A plain number does only if the field is `card`."""
    return value in game.cards and (field == "card" or not isinstance(value, int))


def _in_words(game: Game, field: str, value: object) -> str:
    if _is_card(game, field, value):
        return game.scene.face(value).name
    if isinstance(value, tuple):
        return " and ".join(_in_words(game, field.removesuffix("s"), each) for each in value)
    return f"{field.replace('_', ' ')} {value}"
