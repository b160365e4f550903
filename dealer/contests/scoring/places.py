"""Who comes where. Equals share a place, and the places after it are skipped: 1, 1, 3."""

from collections import Counter
from collections.abc import Mapping

from cardhall.dealer.contests.scoring.comparisons import Pairings
from cardhall.dealer.contests.scoring.tally import Tally

Merit = tuple[float, ...]
"""The greater is the better."""
Places = dict[int, int]
"""Each entrant's place, best first. Equals keep the order in which they were given."""


def places_by(merits: Mapping[int, Merit]) -> Places:
    best_first = sorted(merits, key=merits.__getitem__, reverse=True)
    first_with: dict[Merit, int] = {}
    return {
        entrant: first_with.setdefault(merits[entrant], position)
        for position, entrant in enumerate(best_first, start=1)
    }


def places_by_score(tally: Tally) -> Places:
    scores = {each: (tally.totals[each].shares.mean,) for each in tally.schedule.contenders}
    return contest_places(tally, scores)


def contest_places(tally: Tally, merits: Mapping[int, Merit]) -> Places:
    """Agents with no game yet, or withdrawn without finishing one, share the last place.

    Whatever they scored came from others' forfeits, and so from who happened to fail first.
    """
    idle = {entrant for entrant in tally.withdrawn if not tally.totals[entrant].finished}
    idle |= {entrant for entrant in merits if not tally.totals[entrant].shares.count}
    best_first = places_by(merits)
    return places_by({each: () if each in idle else merits[each] for each in best_first})


def leads(pairings: Pairings) -> Counter[int]:
    """How far each entrant is ahead of its opponents in all, as a whole number that is exact."""
    found: Counter[int] = Counter()
    for (first, second), samples in pairings.items():
        lead = 2 * samples.total - samples.count * samples.scale
        found[first] += lead
        found[second] -= lead
    return found


def at_place(places: Places, place: int) -> list[int]:
    return [entrant for entrant in places if places[entrant] == place]
