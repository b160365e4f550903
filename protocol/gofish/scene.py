"""Go Fish on the pages: the pack, and each player's hand and books."""

from collections.abc import Sequence
from itertools import chain

from cardhall.protocol.cards import Card, face, rank_plural
from cardhall.protocol.gofish.messages import Ask, Asked, Booked, Dealt, Drew, Gave, Missed
from cardhall.protocol.gofish.state import GoFishState
from cardhall.protocol.gofish.view import View
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Carry, Gesture, Pile, Scene, Speech

_PACK = Pile("Pack", "stack", "to nobody")


def _hand(seat: int) -> Pile:
    return Pile("Hand", "fan", "to owner", seat)


def _books(seat: int, book_size: int) -> Pile:
    return Pile("Books", "sets", "to all", seat, book_size)


def _piles(state: GoFishState) -> dict[Pile, list[Card]]:
    piles = {_PACK: state.pack}
    for seat, hand in enumerate(state.hands):
        piles[_hand(seat)] = list(hand)
        books = _books(seat, state.facts.rules.book_size)
        piles[books] = list(chain.from_iterable(state.facts.books[seat]))
    return piles


def _act_out(event: Event, names: Sequence[str]) -> Carry | Speech | None:
    match event:
        case Dealt(seat, count, cards):
            return Carry(_PACK, _hand(seat), cards or [None] * count)
        case Asked(seat, target, rank):
            return Speech(seat, f"Any {rank_plural(rank)}, {names[target]}?")
        case Gave(seat, target, cards):
            return Carry(_hand(seat), _hand(target), cards)
        case Missed(_, target, _):
            return Speech(target, "Go fish!")
        case Drew(seat, card, _):
            return Carry(_PACK, _hand(seat), [card])
        case Booked(seat, cards):
            return Carry(_hand(seat), _books(seat, len(cards)), cards)
    return None


def _gesture(move: Move, view: View) -> Gesture:
    assert isinstance(move, Ask)
    label = f"Ask {view.names[move.target]} for {rank_plural(move.rank)}"
    places = [place for place, card in enumerate(view.hand) if card.rank == move.rank]
    return Gesture(label, _hand(view.seat), places, move.target)


_HOW_TO_PLAY = (
    "Choose one of your cards to ask another player for its rank. If they have any, you get them "
    "and ask again. If not, you go fish: you draw from the pack. Two cards of one rank make a book "
    "(four, by the classic rules), which is laid down for you. Whoever has the most books at the "
    "end wins."
)

SCENE = Scene(_piles, face, _act_out, _gesture, _HOW_TO_PLAY)
