"""The games that a report holds for its agents' records, as many as there is room for."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest

from cardhall.dealer.contests.reporting.publishing import Publication
from cardhall.dealer.pages.replay_frames import Json

MAX_SAMPLE_BYTES = 600_000
MAX_SAMPLES = 300
"""Each has to be replayed, so this bounds the time that a report takes."""
_WANTED_LOSSES = 3
"""For each agent, if it has fewer opponents than this. Otherwise one to each of them."""


def sample_games(
    publication: Publication, ranked: Sequence[str], *, without: Collection[int]
) -> list[Json]:
    """The agents take turns, so that each has one game before any has two."""
    wishes = [_preferred_games(publication, publication.terms.names.index(name)) for name in ranked]
    numbers = [number for number in in_turns(wishes) if number not in without]
    samples, room = [], MAX_SAMPLE_BYTES
    for number in numbers[:MAX_SAMPLES]:
        game = publication.game(number, title="")
        room -= len(game["replay"])
        if room < 0:
            break
        samples.append(game)
    return samples


def _preferred_games(publication: Publication, entrant: int) -> list[int]:
    """A loss, a forfeit and a win, and then more losses and wins, to meet every opponent."""
    totals = publication.publishable.tally.totals
    against = totals[entrant].against
    hardest_first = sorted(against, key=lambda other: (against[other].shares.mean, other))
    losses = in_turns([against[other].first_losses for other in hardest_first])
    del losses[max(len(against), _WANTED_LOSSES) :]
    # A win is kept only as a loss of the opponent.
    wins = [totals[other].against[entrant].first_losses[:1] for other in hardest_first]
    forfeits = [offence.game for offence in publication.offences(entrant).values() if offence.game]
    return in_turns([losses, forfeits[:1], list(chain(*wins))])


def in_turns(lists: Sequence[Sequence[int]]) -> list[int]:
    """The first of each list, then the second of each, and so on, with no game twice."""
    numbers: Iterator[int | None] = chain(*zip_longest(*lists))
    return list(dict.fromkeys(filter(None, numbers)))
