"""Go Fish in words: the grammar of `gofish_results.txt`."""

from collections.abc import Sequence

from cardhall.protocol.gofish.cards import rank_plural, spell
from cardhall.protocol.gofish.messages import Asked, Booked, Dealt, Drew, Gave, Missed, Passed
from cardhall.protocol.message import Event


def describe_play(event: Event, names: Sequence[str]) -> str | None:
    match event:
        case Dealt(seat, count, cards):
            return f"{names[seat]} is dealt {spell(cards) or f'{count} cards'}"
        case Asked(seat, target, rank):
            return f"{names[seat]} asks {names[target]}: do you have any {rank_plural(rank)}?"
        case Gave(seat, target, cards):
            return f"{names[seat]} gives {names[target]} {spell(cards)}"
        case Missed(_, target, _):
            return f"{names[target]} says: go fish"
        case Drew(seat, card, empty_handed):
            verb = "has no cards and draws" if empty_handed else "draws"
            return f"{names[seat]} {verb} {card or 'a card'}"
        case Booked(seat, cards):
            return f"{names[seat]} books {spell(cards)}"
        case Passed(seat, reason):
            return f"{names[seat]} has {reason} and passes"
    return None
