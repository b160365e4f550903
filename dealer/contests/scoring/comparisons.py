"""How the entrants of each lineup have fared against one another."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations

from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scoring.statistics import Samples, TableSamples

Pairings = Mapping[tuple[int, int], Samples]
"""For two entrants, a sample for each deal: 0.5 + (the first's share - the second's share) / 2.
With two seats, that is the first's score unless both forfeit."""


def pair(entrant: int, opponent: int) -> tuple[int, int]:
    """The key of two entrants in `Pairings`."""
    return min(entrant, opponent), max(entrant, opponent)


class Comparisons:
    """The samples of some deals, by lineup and for every two entrants."""

    def __init__(self, whole_deal: int) -> None:
        self._whole_deal = whole_deal
        self.tables: Mapping[Lineup, TableSamples] = defaultdict(lambda: TableSamples(whole_deal))
        self.pairings: Pairings = defaultdict(lambda: Samples(2 * whole_deal))

    def add(self, lineup: Lineup, shares: list[int]) -> None:
        self.tables[lineup].add(shares)
        for (first, ours), (second, theirs) in combinations(zip(lineup, shares, strict=True), 2):
            self.pairings[first, second].add(self._whole_deal + ours - theirs)

    def deals_between(self, entrant: int, opponent: int) -> int:
        samples = self.pairings.get(pair(entrant, opponent))
        return samples.count if samples else 0
