"""Names such as `Amber Heron`, under which students appear in a report that is published."""

from collections.abc import Sequence
from itertools import count

from cardhall.dealer.referee import seeds

_COLOURS = """
    Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Emerald Golden Hazel Indigo Ivory Jade
    Lemon Lilac Maple Mint Misty Olive Opal Pearl Plum Ruby Russet Saffron Sandy Scarlet Silver
    Teal Topaz Violet
""".split()
_ANIMALS = """
    Badger Beaver Bison Condor Crane Dolphin Eagle Falcon Finch Fox Gazelle Gecko Heron Ibis Jaguar
    Koala Lark Lemur Lynx Marten Orca Otter Owl Panda Puffin Raven Robin Salmon Seal Swan Tiger Wren
""".split()
_PLAIN_TRIES = 8
"""After so many taken aliases, the next has a number, so that a field of any size gets enough."""


def aliases_for(names: Sequence[str], key: str) -> dict[str, str]:
    """A different alias for each name. A name's alias does not depend on the names after it."""
    aliases, taken = {}, set(names)
    for name in names:
        for attempt in count():
            number = int(seeds.derive(key, f"alias {attempt} of {name}"), base=16)
            animal, colour = divmod(number, len(_COLOURS))
            alias = f"{_COLOURS[colour]} {_ANIMALS[animal % len(_ANIMALS)]}"
            aliases[name] = alias if attempt < _PLAIN_TRIES else f"{alias} {attempt}"
            if aliases[name] not in taken:
                break
        taken.add(aliases[name])
    return aliases
