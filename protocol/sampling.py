"""Lay hidden cards into hidden places at random, in a way that fits what play has shown.

First the cards are matched to places, which succeeds whenever any layout fits. That favours some
layouts, so pairs of cards are then swapped at random, by the Metropolis rule. The longer that
goes on, the closer each layout comes to its true share. docs/guide/search.md says how close.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple, TypeVar

__all__ = ["random_piles"]

CardT = TypeVar("CardT")

_FIRST_SWEEPS = 8
"""The sweeps after a new matching. In a sweep, each place is offered one swap."""
_SWEEPS = 3
"""The sweeps between one layout and the next."""
_LAYOUTS_PER_MATCHING = 16
"""Swaps of two cards cannot reach every layout, but a new matching can."""
_EMPTY = -1


class Kind(NamedTuple):
    """Hidden cards that the clues do not tell apart. A set of places is a mask, a bit for each."""

    cards: int
    """How many there are."""
    weights: Sequence[float]
    """By place: how well such a card fits there. Zero rules the place out."""
    needs: Sequence[int] = ()
    """Sets of places, each of which holds at least one of these cards. They must not overlap."""
    caps: Sequence[tuple[int, int]] = ()
    """Sets of places, each with the most that it may hold. They must not overlap either."""


class Layouts:
    """A source of random layouts. A layout has, for each place, the index of its card's kind."""

    def __init__(self, kinds: Sequence[Kind], piles: Sequence[range]) -> None:
        """`piles` divide all the places. The last is mixed only through swaps with the others."""
        self._kinds = kinds
        self._weights = [kind.weights for kind in kinds]
        self._has_limits = [bool(kind.needs or kind.caps) for kind in kinds]
        self._places = everywhere = range(piles[-1].stop)
        self._swaps = [(place, 0, len(everywhere)) for pile in piles[:-1] for place in pile]
        """Each is a place, and the start and the length of the places that it may swap with."""
        columns = list(zip(*self._weights, strict=True))
        for pile in piles:
            if len(set(columns[pile.start : pile.stop])) > 1:
                self._swaps += [(place, pile.start, len(pile)) for place in pile]
        self._layout: list[int] = []
        self._held: list[int] = []
        """By kind: the places that its cards have in `_layout`."""
        self._drawn = 0

    def draw(self, rng: Random) -> list[int]:
        """The next layout, which is good until the next call."""
        if self._drawn % _LAYOUTS_PER_MATCHING:
            self._mix(_SWEEPS, rng)
        else:
            self._match(rng)
            self._mix(_FIRST_SWEEPS, rng)
        self._drawn += 1
        return self._layout

    def _match(self, rng: Random) -> None:
        self._layout, self._held = [_EMPTY] * len(self._places), [0] * len(self._kinds)
        needed, others = [], []
        for index, kind in enumerate(self._kinds):
            places = [place for place, weight in enumerate(kind.weights) if weight]
            needed += [(index, [p for p in places if need >> p & 1]) for need in kind.needs]
            others += [(index, places)] * (kind.cards - len(kind.needs))
        rng.shuffle(others)
        others.sort(key=lambda card: len(card[1]))
        choices: dict[int, list[int]] = {}
        for index, places in needed + others:
            if not self._place(index, places, choices, set(), rng):
                raise ValueError("no way of laying the hidden cards fits the clues")

    def _place(
        self,
        kind: int,
        places: list[int],
        choices: dict[int, list[int]],
        tried: set[int],
        rng: Random,
    ) -> bool:
        """Put a card in one of `places`, moving others on if need be: an augmenting path.

        `choices` has, for each place that is taken, all the places that its card may have.
        """
        layout, held = self._layout, self._held
        full = sum(
            area for area, most in self._kinds[kind].caps if (held[kind] & area).bit_count() >= most
        )
        allowed = [place for place in places if not full >> place & 1] if full else places
        if empty := [place for place in allowed if layout[place] == _EMPTY]:
            place = rng.choice(empty)
            layout[place], choices[place] = kind, places
            held[kind] |= 1 << place
            return True
        for place in rng.sample(allowed, len(allowed)):
            if place not in tried:
                tried.add(place)
                other, its_places = layout[place], choices[place]
                self._replace(place, kind)
                if self._place(other, its_places, choices, tried, rng):
                    choices[place] = places
                    return True
                self._replace(place, other)
        return False

    def _replace(self, place: int, kind: int) -> None:
        self._held[self._layout[place]] ^= 1 << place
        self._held[kind] ^= 1 << place
        self._layout[place] = kind

    def _mix(self, sweeps: int, rng: Random) -> None:
        layout, held, weights, random = self._layout, self._held, self._weights, rng.random
        has_limits, obeys = self._has_limits, self._obeys_limits
        for here, start, length in self._swaps * sweeps:
            there = start + int(random() * length)
            ours, theirs = layout[here], layout[there]
            new = weights[ours][there] * weights[theirs][here]
            if not new or ours == theirs:
                continue
            old = weights[ours][here] * weights[theirs][there]
            if new < old and random() * old >= new:
                continue
            both = 1 << here | 1 << there
            if has_limits[ours] and not obeys(ours, held[ours] ^ both):
                continue
            if has_limits[theirs] and not obeys(theirs, held[theirs] ^ both):
                continue
            layout[here], layout[there] = theirs, ours
            held[ours] ^= both
            held[theirs] ^= both

    def _obeys_limits(self, kind: int, held: int) -> bool:
        _, _, needs, caps = self._kinds[kind]
        # Plain loops take a third of the time of `all`, and this is where a sample spends it.
        for need in needs:
            if not held & need:
                return False
        for area, most in caps:  # noqa: SIM110
            if (held & area).bit_count() > most:
                return False
        return True


def piles_of(sizes: Sequence[int]) -> list[range]:
    """The places of piles with these sizes, one pile after another."""
    return [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def random_piles(
    cards: Sequence[CardT], sizes: Sequence[int], may_hold: Callable[[int, CardT], bool]
) -> Callable[[Random], list[list[CardT]]]:
    """A function that deals `cards` into piles of these `sizes`, anew at each call.

    `may_hold(pile, card)` says whether a card can be in the pile with that index. Every deal that
    obeys it can come up, and all do so about equally often. If there is none, the function raises
    `ValueError`.

    >>> deal = random_piles(["AH", "KH", "2S"], [1, 2], lambda pile, card: pile or card == "2S")
    >>> [sorted(pile) for pile in deal(Random(1))]
    [['2S'], ['AH', 'KH']]
    """
    if sum(sizes) != len(cards):
        raise ValueError(f"{len(cards)} cards cannot fill piles of {sum(sizes)} in all")
    alike: dict[tuple[bool, ...], list[CardT]] = {}
    for card in cards:
        alike.setdefault(tuple(may_hold(pile, card) for pile in range(len(sizes))), []).append(card)
    piles = piles_of(sizes)
    kinds = [
        Kind(len(group), [float(fit) for fit, pile in zip(fits, piles, strict=True) for _ in pile])
        for fits, group in alike.items()
    ]
    layouts = Layouts(kinds, piles)

    def deal(rng: Random) -> list[list[CardT]]:
        layout = layouts.draw(rng)
        groups = [rng.sample(group, len(group)) for group in alike.values()]
        dealt = [[groups[layout[place]].pop() for place in pile] for pile in piles]
        for pile in dealt:
            rng.shuffle(pile)
        return dealt

    return deal
