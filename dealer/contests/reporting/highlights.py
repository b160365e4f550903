"""The games of a contest that its report singles out, found in one pass over the archive."""

from collections.abc import Iterator, Mapping, Sequence

from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.protocol.games import GAMES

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


def find_highlights(archive: Archive, places: Mapping[str, int]) -> dict[int, str]:
    """Titles by the number of the game. `places` has each ranked agent's place by its name."""
    schedule, names = archive.schedule, archive.manifest.terms.names
    top_two = sorted(places.values())[:2]
    sign = -1 if GAMES[archive.manifest.terms.game].low_score_wins else 1
    holders: dict[str, tuple[Merit, int]] = {}
    for number, played in archive.games():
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
