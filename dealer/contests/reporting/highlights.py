"""Which games of a contest its report holds: the notable ones, and samples for each agent."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from cardhall.dealer.contests.reporting.publishing import Publication
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.protocol.games import GAMES

_WANTED_LOSSES = 3
"""For each agent, if it has fewer opponents than this. Otherwise one to each of them."""
_TITLES = (
    "The narrowest win between the top two",
    "The biggest upset",
    "The widest win",
    "The longest game",
    "The first tie",
    "The first forfeit",
)
_CLOSEST, _UPSET, _WIDEST, _LONGEST, _TIE, _FORFEIT = _TITLES

Merit = tuple[int, ...]
"""The greatest takes the title; among equals, the earliest game."""


def find_highlights(
    archive: Archive, places: Mapping[str, int], deals: int | None = None
) -> dict[int, str]:
    """Titles by the number of the game. `places` has each ranked agent's place by its name."""
    schedule, names = archive.schedule, archive.manifest.terms.names
    top_two = sorted(places.values())[:2]
    sign = -1 if GAMES[archive.manifest.terms.game].low_score_wins else 1
    holders: dict[str, tuple[Merit, int]] = {}
    for number, played in archive.games(deals):
        seat_places = [places.get(names[entrant]) for entrant in schedule.seating(number)]
        for title, merit in _claims(played, sign, seat_places, top_two):
            if title not in holders or merit > holders[title][0]:
                holders[title] = (merit, number)
    titles: dict[int, str] = {}
    for title in sorted(holders, key=_TITLES.index):
        titles.setdefault(holders[title][1], title)
    return titles


def _claims(
    played: PackedOutcome, sign: int, ranked: Sequence[int | None], top_two: list[int]
) -> Iterator[tuple[str, Merit]]:
    """The titles for which a game qualifies. Times `sign`, a higher score is a better one."""
    if played.forfeits:
        yield _FORFEIT, ()
        return
    yield _LONGEST, (len(played.moves),)
    if len(played.winners) > 1:
        yield _TIE, ()
        return
    scores = [sign * score for score in played.scores]
    *_, second_score, best_score = sorted(scores)
    lead, [winner] = best_score - second_score, played.winners
    yield _WIDEST, (lead,)
    seat_places = [place for place in ranked if place]
    if len(seat_places) < len(ranked):  # The opponents of a gauntlet have no places.
        return
    if places_below := seat_places[winner] - min(seat_places):
        yield _UPSET, (places_below, lead)
    rival_scores = [
        score
        for seat, score in enumerate(scores)
        if seat != winner and sorted((seat_places[seat], seat_places[winner])) == top_two
    ]
    if rival_scores:
        yield _CLOSEST, (max(rival_scores) - best_score,)


def sample_games(publication: Publication, ranked: Sequence[int]) -> list[int]:
    """The most wanted first: each kind of fault, a game of every lineup, and then further games.

    The agents take turns, so that each has one game before any has two.
    """
    shown = publication.shown.tally
    faults = [[each.game for each in publication.offences(agent) if each.game] for agent in ranked]
    wishes = in_turns([_preferred_games(shown, agent) for agent in ranked])
    for_lineups: dict[tuple[int, ...], int] = {}
    for number in [*wishes, *map(shown.schedule.first_game, shown.tables)]:
        for_lineups.setdefault(shown.schedule.locate(number)[0], number)
    return list(dict.fromkeys([*in_turns(faults), *for_lineups.values(), *wishes]))


def _preferred_games(tally: Tally, entrant: int) -> list[int]:
    """A loss and a win, and then more of both, to meet every opponent."""
    opponents, totals = hardest_first(tally, entrant), tally.totals
    losses = in_turns([totals[entrant].against[other].first_losses for other in opponents])
    del losses[max(len(opponents), _WANTED_LOSSES) :]
    # A win is kept only as a loss of the opponent.
    wins = [totals[other].against[entrant].first_losses[:1] for other in opponents]
    return in_turns([losses, list(chain(*wins))])


def hardest_first(tally: Tally, entrant: int) -> list[int]:
    """An entrant's opponents. A gauntlet's copies of one count once."""
    against, sign = tally.totals[entrant].against, tally.signs[tally.terms.metric]
    opponents = [other for other in against if tally.terms.first_copy(other) == other]
    return sorted(opponents, key=lambda other: (sign * against[other].samples.mean, other))


def in_turns(lists: Sequence[Sequence[int]]) -> list[int]:
    """The first of each list, then the second of each, and so on, with no game twice."""
    numbers: Iterator[int | None] = chain(*zip_longest(*lists))
    return list(dict.fromkeys(filter(None, numbers)))
