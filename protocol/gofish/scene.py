"""Go Fish in the viewer: the pack, and each player's hand and books."""

from collections.abc import Sequence
from itertools import chain

from cardhall.protocol.cards import Card, face, rank_plural
from cardhall.protocol.gofish.messages import Asked, Booked, Dealt, Drew, Gave, Missed
from cardhall.protocol.gofish.state import GoFishState
from cardhall.protocol.message import Event
from cardhall.protocol.scene import Carry, Pile, Scene, Speech

_PACK = Pile("Pack", "stack", "to nobody")


def _hand(seat: int) -> Pile:
    return Pile("Hand", "fan", "to owner", seat)


def _books(seat: int) -> Pile:
    return Pile("Books", "sets", "to all", seat)


def _piles(state: GoFishState) -> dict[Pile, list[Card]]:
    piles = {_PACK: state.pack}
    for seat, hand in enumerate(state.hands):
        piles[_hand(seat)] = list(hand)
        piles[_books(seat)] = list(chain.from_iterable(state.facts.books[seat]))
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
            return Carry(_hand(seat), _books(seat), cards)
    return None


SCENE = Scene(_piles, face, _act_out)
