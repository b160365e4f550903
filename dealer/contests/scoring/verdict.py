"""A contest's result in plain words. docs/statistics.md says when it rests on forfeits."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.scoring.comparisons import Pairings, pair
from cardhall.dealer.contests.scoring.places import (
    Places,
    at_place,
    leads,
    places_by,
    places_by_score,
)
from cardhall.dealer.contests.scoring.statistics import ERROR_RATE, Estimate, Samples
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.protocol.text import counted


class Lead(NamedTuple):
    """Who is at the top of a ranking, and whether the games prove it."""

    leaders: list[int]
    rivals: list[int]
    """Those in second place: none if the first is shared."""
    is_clear: bool

    @property
    def winners(self) -> list[int]:
        return self.leaders if self.is_clear else []


def match_verdict(tally: Tally) -> str:
    if margin := tally.schedule.terms.margin:
        verdict, on_forfeits = _sequential_verdict(tally, margin)
    else:
        verdict, on_forfeits = _fixed_verdict(tally)
    if on_forfeits:
        return _after_forfeits(tally, verdict)
    return f"{verdict} That counts {_forfeit_count(tally)}." if tally.forfeits else verdict


def rated_lead(places: Places, ratings: Mapping[int, tuple[float, float, float]]) -> Lead:
    """Each rating comes with the low and the high end of its interval."""
    leaders, rivals = at_place(places, 1), at_place(places, 2)
    _, low, _ = ratings[leaders[0]]
    highs = [high for _, _, high in map(ratings.__getitem__, rivals)]
    return Lead(leaders, rivals, bool(rivals) and low > max(highs))


def tournament_verdict(tally: Tally, lead: Lead, played_out: Lead | None) -> str:
    """`played_out` is the lead in the deals without a forfeit, if there are any."""
    leaders, rivals = _names(tally, lead.leaders), _names(tally, lead.rivals)
    if not lead.rivals:
        verdict = f"{leaders} share first place."
    elif lead.is_clear:
        verdict = f"{leaders} wins, clearly ahead of {rivals}."
    else:
        theirs = "that" if len(lead.rivals) == 1 else "those"
        verdict = f"{leaders} comes first, but its rating's interval overlaps {theirs} of {rivals}."
    if (
        played_out is None
        or (played_out.leaders, played_out.is_clear) != (lead.leaders, lead.is_clear)
        or _mostly_forfeited(tally, lead)
    ):
        return _after_forfeits(tally, verdict)
    return verdict


def gauntlet_verdict(tally: Tally, places: Places, leads_over: Mapping[int, Estimate]) -> str:
    """`leads_over` has the first entrant's lead over each of the others."""
    (best, *equals), rivals = at_place(places, 1), at_place(places, 2)
    leaders, behind = _names(tally, [best, *equals]), _names(tally, rivals)
    lead = min((leads_over[rival].interval[0] for rival in rivals), default=0.0)
    if equals:
        verdict = f"{leaders} share first place."
    elif not rivals:
        verdict = f"{leaders} scores {tally.totals[best].shares.mean:.3f}."
    elif lead > 0:
        verdict = f"{leaders} scores best, ahead of {behind} with 95 % confidence."
    else:
        verdict = f"{leaders} scores best, but more games could put {behind} ahead."
        lead = leads_over[rivals[0]].value
    # Had the forfeited deals been played out, they could have moved a score by at most their share.
    swing = _forfeited_share(tally, best) + max(
        (_forfeited_share(tally, other) for other in equals + rivals), default=0.0
    )
    return _after_forfeits(tally, verdict) if swing and swing >= lead else verdict


def _forfeited_share(tally: Tally, entrant: int) -> float:
    """Of an entrant's deals in a gauntlet."""
    opponents = tally.schedule.terms.first_copies
    played_out = sum(tally.played_out.deals_between(entrant, other) for other in opponents)
    return 1 - played_out / tally.totals[entrant].shares.count


def _fixed_verdict(tally: Tally) -> tuple[str, bool]:
    """The sentence, and whether it rests on forfeits."""
    lead = _match_lead(places_by_score(tally), tally.all_deals.pairings)
    played = leads(tally.played_out.pairings)
    played_places = places_by({entrant: (played[entrant],) for entrant in tally.totals})
    on_forfeits = (
        _mostly_forfeited(tally, lead)
        or _match_lead(played_places, tally.played_out.pairings).winners != lead.winners
    )
    leaders, rivals = _names(tally, lead.leaders), _names(tally, lead.rivals)
    if on_forfeits and not lead.rivals:
        verdict = f"{leaders} are level."
    elif not lead.is_clear:
        contenders = _names(tally, lead.leaders + lead.rivals)
        verdict = f"No clear difference between {contenders}: more games may show one."
    elif on_forfeits:
        verdict = f"Counting them, {leaders} is ahead of {rivals}."
    elif tally.schedule.terms.seats == 2:
        verdict = f"{leaders} is better than {rivals}, with 95 % confidence."
    else:
        verdict = f"{leaders} is the best at this table, ahead of {rivals} with 95 % confidence."
    return verdict, on_forfeits


def _match_lead(places: Places, pairings: Pairings) -> Lead:
    leaders, rivals = at_place(places, 1), at_place(places, 2)
    best = leaders[0]
    is_clear = bool(rivals) and all(
        _side(pairings[pair(best, rival)], 0.5) == ("better" if best < rival else "worse")
        for rival in rivals
    )
    return Lead(leaders, rivals, is_clear)


def _sequential_verdict(tally: Tally, margin: float) -> tuple[str, bool]:
    """The sentence, and whether it rests on forfeits."""
    first, *others = tally.schedule.terms.names
    rest = others[0] if len(others) == 1 else "the others on average"
    test = f"(SPRT, margin {margin:g}, error rates {ERROR_RATE * 100:g} %)"
    verdict = {
        "better": f"{first} is better than {rest} {test}.",
        "worse": f"{first} is worse than {rest} {test}.",
        "level": f"{first} is level with {rest}, to within the margin {test}.",
        None: f"No answer after {tally.games:,} games {test}: raise --games or --margin.",
    }[tally.finding]
    played, fair = tally.tested_played_out, 1 / tally.schedule.terms.seats
    if tally.finding == "level":
        holds = _side(played, fair) is None or abs(played.mean - fair) < margin
    else:
        holds = tally.finding in (None, _side(played, fair))
    return verdict, bool(tally.forfeits) and (not holds or 2 * played.count <= tally.deals)


def _side(samples: Samples, fair: float) -> str | None:
    """Where the interval lies, unless it holds `fair`."""
    low, high = samples.interval()
    if low > fair:
        return "better"
    return "worse" if high < fair else None


def _mostly_forfeited(tally: Tally, lead: Lead) -> bool:
    """Whether half or more of the deals between the leader and its nearest rivals had a forfeit."""
    best, *nearest = lead.leaders + lead.rivals
    deals = sum(tally.all_deals.deals_between(best, other) for other in nearest)
    played_out = sum(tally.played_out.deals_between(best, other) for other in nearest)
    return 2 * played_out <= deals


def _after_forfeits(tally: Tally, verdict: str) -> str:
    opening = f"This result rests on forfeits: it counts {_forfeit_count(tally)}"
    if withdrawn := sorted(tally.withdrawn):
        were = "was" if len(withdrawn) == 1 else "were"
        opening += f", and {_names(tally, withdrawn)} {were} withdrawn"
    return f"{opening}. {verdict}"


def _forfeit_count(tally: Tally) -> str:
    return f"{counted(tally.forfeits, 'forfeit')} in {tally.games:,} games"


def _names(tally: Tally, entrants: Iterable[int]) -> str:
    return listed([tally.schedule.terms.names[entrant] for entrant in entrants])
