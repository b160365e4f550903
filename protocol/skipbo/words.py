"""Skip-Bo in words: the grammar of `skipbo_results.txt`."""

from collections.abc import Sequence

from cardhall.protocol.message import Event
from cardhall.protocol.skipbo.messages import (
    Built,
    Completed,
    Discarded,
    Drew,
    Passed,
    Recycled,
    TurnedUp,
)
from cardhall.protocol.skipbo.rules import BUILD_LETTERS, card_face
from cardhall.protocol.text import counted


def describe_play(event: Event, names: Sequence[str]) -> str | None:
    match event:
        case TurnedUp(seat, card):
            return f"{names[seat]} turns up {card_face(card)} on the stock"
        case Drew(seat, count, cards):
            return (
                f"{names[seat]} draws {' '.join(map(card_face, cards)) or counted(count, 'card')}"
            )
        case Built(seat, source, index, pile, card):
            place = f"discard {index + 1}" if source == "discard" else source
            onto = BUILD_LETTERS[pile]
            return f"{names[seat]} plays {card_face(card)} from {place} on build {onto}"
        case Completed(pile):
            return f"Build {BUILD_LETTERS[pile]} is complete and set aside"
        case Recycled(count):
            return f"The {count} cards set aside return to the draw pile"
        case Discarded(seat, _, pile, card):
            return f"{names[seat]} discards {card_face(card)} on discard {pile + 1}"
        case Passed(seat):
            return f"{names[seat]} has no cards and passes"
    return None
