"""Who comes where, and by how much. Equals share a place, as in 1, 1, 3."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.scoring.tally import Tally, samples_for
from cardhall.protocol.game import WINS

if TYPE_CHECKING:
    from cardhall.dealer.contests.scoring.ratings import Rating

_Merit = tuple[float, ...]
"""What entrants are ranked by. The greater is the better."""
Places = dict[int, int]
"""Each entrant's place, best first. Equals keep the order in which they were given."""


class Ranking:
    """The places of a contest's entrants, and the comparisons behind them.

    NumPy is slow to import and a match needs none, so it is imported where it is used.
    """

    def __init__(self, tally: Tally) -> None:
        self.tally, terms = tally, tally.terms
        self.goes_by_rating = terms.ranks_by_rating and terms.metric == WINS

    @cached_property
    def places(self) -> Places:
        if not self.goes_by_rating:
            return places_by_mean(self.tally)
        # Ratings are rounded, so the exact lead tells apart those that only look equal.
        totals = self.tally.totals
        merits = {each: (self.ratings[each].value, totals[each].lead) for each in totals}
        return _idle_last(self.tally, merits)

    @cached_property
    def ratings(self) -> "dict[int, Rating]":
        from cardhall.dealer.contests.scoring.ratings import rate

        tally = self.tally
        row = {number: index for index, number in enumerate(tally.totals)}
        # In a fixed order, so that the rounding does not depend on the order of play.
        tables = {
            tuple(map(row.__getitem__, each)): tally.tables[each] for each in sorted(tally.tables)
        }
        shares_by_deal = [
            [total / samples.scale for total in sums]
            for samples, sums in (totals.by_metric[WINS] for totals in tally.totals.values())
            if sums
        ]
        return dict(zip(row, rate(len(row), tables, shares_by_deal), strict=True))

    def lead(self, first: int, second: int, metric: str) -> Estimate:
        """How much better the first has done, as closely as the kind of contest can tell."""
        tally = self.tally
        if (duel := tally.duels.get((metric, first, second))) and metric == WINS:
            low, high = duel.interval()
            return Estimate(duel.mean - 0.5, [low - 0.5, high - 0.5]).times(2)
        if duel:
            difference = duel.estimate()
        elif tally.terms.opponents:
            difference = self.differences([first, second], metric)[0][1]
        else:
            ours, theirs = (tally.totals[n].by_metric[metric].estimate() for n in (first, second))
            ends = [ours.interval[0] - theirs.interval[1], ours.interval[1] - theirs.interval[0]]
            difference = Estimate(ours.value - theirs.value, ends)
        return difference.times(tally.signs[metric])

    def is_clearly_ahead(self, first: int, second: int) -> bool:
        if self.goes_by_rating:
            return self.ratings[first].low > self.ratings[second].high
        return self.lead(first, second, self.tally.terms.metric).interval[0] > 0

    def differences(self, entrants: Sequence[int], metric: str) -> list[list[Estimate]]:
        """Each one's figure minus each other's. They must have played a whole gauntlet."""
        sums = [self.tally.totals[each].by_metric[metric].sums_by_deal for each in entrants]
        return differences_by_deal(sums, self.tally.terms.opponents, metric, self.tally.terms.seats)


def differences_by_deal(
    sums_by_deal: Sequence[Sequence[int]], opponents: int, metric: str, seats: int
) -> list[list[Estimate]]:
    from cardhall.dealer.contests.scoring.ratings import paired_differences

    scale, limit = samples_for(metric, seats).scale, 1.0 if metric == WINS else math.inf
    return paired_differences(sums_by_deal, opponents, scale, limit) if sums_by_deal else []


def places_by_mean(tally: Tally) -> Places:
    sign, totals = tally.signs[tally.terms.metric], tally.totals
    return _idle_last(
        tally, {n: (sign * totals[n].samples.mean,) for n in tally.schedule.contenders}
    )


def at_place(places: Places, place: int) -> list[int]:
    return [entrant for entrant in places if places[entrant] == place]


def _idle_last(tally: Tally, merits: Mapping[int, _Merit]) -> Places:
    """Agents with no game yet, or withdrawn without finishing one, share the last place.

    Whatever they scored came from others' forfeits, and so from who happened to fail first.
    """
    idle = {entrant for entrant in tally.withdrawn if not tally.totals[entrant].finished}
    idle |= {entrant for entrant in merits if not tally.totals[entrant].games}
    return _places_by({each: () if each in idle else merits[each] for each in _places_by(merits)})


def _places_by(merits: Mapping[int, _Merit]) -> Places:
    best_first = sorted(merits, key=merits.__getitem__, reverse=True)
    first_with: dict[_Merit, int] = {}
    return {
        entrant: first_with.setdefault(merits[entrant], position)
        for position, entrant in enumerate(best_first, start=1)
    }
