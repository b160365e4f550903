"""Who meets whom. The lineups and their order are part of the stored format."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import comb

Lineup = tuple[int, ...]
"""Entrants who meet, each by its place in the list of entrants."""

_BLOCK = 12
"""Lineups are ordered in blocks of this many entrants, so that a block's processes stay up while
it meets each later entrant."""


def round_robin(entrants: Sequence[int], seats: int) -> list[Lineup]:
    """Every two entrants meet, and all play equally often.

    Seating every group of three or more would take far too many tables. So we find a few patterns
    of distances on a ring of the entrants, and start each pattern at every place on the ring.
    """
    count = len(entrants)
    patterns = _patterns(count, seats) if count > seats > 2 else []
    if not patterns or comb(count, seats) <= count * len(patterns):
        return _in_order(combinations(entrants, seats))
    return _around_the_ring(entrants, patterns)


def neighbours(entrants: Sequence[int], reach: int) -> list[Lineup]:
    """Pairings of each entrant with those up to `reach` places from it on a ring."""
    steps = range(1, min(reach + 1, len(entrants)))
    return _around_the_ring(entrants, [(0, step) for step in steps])


def _around_the_ring(entrants: Sequence[int], patterns: Iterable[Lineup]) -> list[Lineup]:
    count = len(entrants)
    return _in_order(
        {
            tuple(sorted(entrants[(start + step) % count] for step in pattern))
            for pattern in patterns
            for start in range(count)
        }
    )


def _patterns(count: int, seats: int) -> list[Lineup]:
    """Until every distance occurs, fill seats at the distances that have occurred least."""
    meetings: Counter[int] = Counter()
    patterns = []
    while len(meetings) < count - 1:
        pattern = [0]
        while len(pattern) < seats:
            free = (place for place in range(count) if place not in pattern)
            options = {place: _distances(place, pattern, count) for place in free}
            costs = {place: _unevenness(meetings, new) for place, new in options.items()}
            pattern.append(min(costs, key=costs.__getitem__))
            meetings += options[pattern[-1]]
        patterns.append(tuple(pattern))
    return patterns


def _distances(place: int, others: Iterable[int], count: int) -> Counter[int]:
    """Both ways around the ring."""
    return Counter(sign * (place - other) % count for other in others for sign in (1, -1))


def _unevenness(meetings: Counter[int], new: Counter[int]) -> int:
    """By how much the sum of the squares of the counts would grow."""
    return sum(more * (2 * meetings[distance] + more) for distance, more in new.items())


def _in_order(lineups: Iterable[Lineup]) -> list[Lineup]:
    return sorted(lineups, key=lambda lineup: (lineup[0] // _BLOCK, lineup[1], lineup))
