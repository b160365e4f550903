"""Skip-Bo on the pages: the shared piles, and each player's hand, stock and discards."""

from collections.abc import Sequence
from functools import cache

from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Carry, Face, Gesture, Pile, Scene, Speech
from cardhall.protocol.skipbo.messages import (
    Build,
    Built,
    Completed,
    Discard,
    Discarded,
    Drew,
    Passed,
    Recycled,
)
from cardhall.protocol.skipbo.rules import BUILD_LETTERS, PILES, TOP_NUMBER, WILD, card_face
from cardhall.protocol.skipbo.state import SkipBoState
from cardhall.protocol.skipbo.view import View

_DRAW = Pile("Draw", "stack", "to nobody")
_BUILDS = [Pile(f"Build {letter}", "stack", "to all") for letter in BUILD_LETTERS]
_ASIDE = Pile("Aside", "stack", "to nobody")
_LAST_BLUE, _LAST_GREEN = 4, 8


class _Places:
    """One player's piles."""

    def __init__(self, seat: int) -> None:
        self.hand = Pile("Hand", "fan", "to owner", seat)
        self.stock = Pile("Stock", "stack", "top only", seat)
        self.discards = [Pile(f"Discard {n + 1}", "cascade", "to all", seat) for n in range(PILES)]


_places_of = cache(_Places)


def _piles(state: SkipBoState) -> dict[Pile, list[int]]:
    board = state.board
    piles = {_DRAW: board.draw, **dict(zip(_BUILDS, board.builds, strict=True))}
    piles[_ASIDE] = board.aside
    for seat, player in enumerate(board.players):
        places = _places_of(seat)
        piles |= {places.hand: player.hand, places.stock: player.stock}
        piles.update(zip(places.discards, player.discards, strict=True))
    return piles


def _face(card: int) -> Face:
    text = card_face(card)
    if card == WILD:
        return Face("wild", text, "orange")
    if card <= _LAST_BLUE:
        return Face(text, text, "blue")
    return Face(text, text, "green" if card <= _LAST_GREEN else "red")


def _act_out(event: Event, names: Sequence[str]) -> Carry | Speech | None:
    match event:
        case Drew(seat, count, cards):
            return Carry(_DRAW, _places_of(seat).hand, cards or [None] * count)
        case Built(seat, source, index, pile, card):
            places = _places_of(seat)
            origin = places.discards[index] if source == "discard" else getattr(places, source)
            return Carry(origin, _BUILDS[pile], [card])
        case Discarded(seat, _, pile, card):
            places = _places_of(seat)
            return Carry(places.hand, places.discards[pile], [card])
        case Completed(pile):
            return Carry(_BUILDS[pile], _ASIDE, [None] * TOP_NUMBER)
        case Recycled(count):
            return Carry(_ASIDE, _DRAW, [None] * count)
        case Passed(seat):
            return Speech(seat, "Pass")
    return None


def _gesture(move: Move, view: View) -> Gesture:
    places = _places_of(view.seat)
    if isinstance(move, Discard):
        label = f"Discard {card_face(view.hand[move.index])} on discard {move.pile + 1}"
        return Gesture(label, places.hand, [move.index], places.discards[move.pile])
    if not isinstance(move, Build):
        return Gesture("Pass")
    if move.source == "hand":
        source, place = places.hand, move.index
    elif move.source == "stock":
        source, place = places.stock, view.stock_sizes[view.seat] - 1
    else:
        source, place = places.discards[move.index], len(view.discards[move.index]) - 1
    card = view.card(move)
    assert card is not None
    onto = BUILD_LETTERS[move.pile]
    label = f"Play {card_face(card)} from {source.label.lower()} on build {onto}"
    return Gesture(label, source, [place], _BUILDS[move.pile])


_HOW_TO_PLAY = (
    "The first to play all cards of their stock wins. The build piles go up from 1 to 12, and SB "
    "stands for any number: a pile's count says which. Build with your hand, the top of your stock "
    "and the tops of your discard piles. To end your turn, put a card from your hand on one of "
    "your discard piles."
)

SCENE = Scene(_piles, _face, _act_out, _gesture, _HOW_TO_PLAY)
