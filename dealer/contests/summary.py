"""Work out a contest's result from its totals. NumPy is slow to import, and a match needs none."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from cardhall.dealer.contests.scheduling.manifest import Manifest
from cardhall.dealer.contests.scoring.comparisons import Comparisons
from cardhall.dealer.contests.scoring.places import (
    Merit,
    Places,
    contest_places,
    leads,
    places_by,
    places_by_score,
)
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.scoring.verdict import (
    Lead,
    gauntlet_verdict,
    match_verdict,
    rated_lead,
    tournament_verdict,
)
from cardhall.dealer.contests.standings import (
    ContestResult,
    GauntletResult,
    MatchResult,
    RatedStanding,
    Standing,
    TournamentResult,
)

if TYPE_CHECKING:
    from cardhall.dealer.contests.scoring.ratings import Rating


def result_of(tally: Tally, manifest: Manifest, seconds: float) -> ContestResult:
    if manifest.terms.opponents:
        return _gauntlet_result(tally, manifest, seconds)
    if manifest.terms.kind != "match":
        return _round_robin_result(tally, manifest, seconds)
    places = places_by_score(tally)
    agents = [
        Standing(**_standing(tally, manifest, number), place=places[number])
        for number in tally.totals
    ]
    facts = _facts(tally, manifest, seconds, match_verdict(tally))
    return MatchResult(**facts, agents=agents, sprt=tally.finding)


def _round_robin_result(tally: Tally, manifest: Manifest, seconds: float) -> TournamentResult:
    ratings, merits = _rate(tally, tally.totals, tally.all_deals)
    places = contest_places(tally, merits)
    lead = rated_lead(places, ratings)
    verdict = tournament_verdict(tally, lead, _played_out_lead(tally) if tally.forfeits else lead)
    return TournamentResult(
        **_facts(tally, manifest, seconds, verdict),
        **_rated_tables(tally, manifest, places, ratings, opponents=places),
    )


def _gauntlet_result(tally: Tally, manifest: Manifest, seconds: float) -> GauntletResult:
    from cardhall.dealer.contests.scoring.differences import paired_differences

    terms, places = manifest.terms, places_by_score(tally)
    names, opponents = terms.names, terms.first_copies
    # After an interrupt, only those that have played all of their games can be compared.
    done = [n for n in places if tally.totals[n].shares.count == terms.deals * terms.opponents]
    sums = [tally.totals[number].sums_by_deal for number in done]
    rows = paired_differences(sums, terms.opponents, tally.whole_deal) if done else []
    differences = {
        number: {other: lead for other, lead in zip(done, row, strict=True) if other != number}
        for number, row in zip(done, rows, strict=True)
    }
    verdict = gauntlet_verdict(tally, places, differences[done[0]]) if tally.is_complete else ""
    ratings, _ = _rate(tally, tally.totals, tally.all_deals)
    return GauntletResult(
        **_facts(tally, manifest, seconds, verdict),
        **_rated_tables(tally, manifest, places, ratings, opponents),
        against={
            names[number]: {
                names[other]: Estimate(results.shares.mean, list(results.shares.interval()))
                for other, results in tally.totals[number].against.items()
                if other in opponents
            }
            for number in places
        },
        differences={
            names[number]: {names[other]: lead for other, lead in row.items()}
            for number, row in differences.items()
        },
    )


def _rated_tables(
    tally: Tally,
    manifest: Manifest,
    places: Places,
    ratings: "dict[int, Rating]",
    opponents: Collection[int],
) -> dict[str, Any]:
    names = manifest.terms.names
    agents = [
        RatedStanding(
            **_standing(tally, manifest, number),
            place=place,
            rating=ratings[number].value,
            rating_interval=[ratings[number].low, ratings[number].high],
        )
        for number, place in places.items()
    ]
    cross_table = {
        names[row]: {
            names[other]: results.shares.mean
            for other in opponents
            if (results := tally.totals[row].against.get(other))
        }
        for row in places
    }
    absent = {names[number]: reason for number, reason in manifest.absent.items()}
    return {"agents": agents, "cross_table": cross_table, "absent": absent}


def _rate(
    tally: Tally, entrants: Collection[int], deals: Comparisons
) -> "tuple[dict[int, Rating], dict[int, Merit]]":
    """Ratings are rounded, so the exact lead tells apart those that only look equal."""
    from cardhall.dealer.contests.scoring.ratings import rate

    row = {number: index for index, number in enumerate(entrants)}
    # In a fixed order, so that the rounding does not depend on the order of play.
    tables = {
        tuple(map(row.__getitem__, each)): deals.tables[each] for each in sorted(deals.tables)
    }
    shares_by_deal = [
        [total / tally.whole_deal for total in sums]
        for number in entrants
        if (sums := tally.totals[number].sums_by_deal)
    ]
    ratings = dict(zip(entrants, rate(len(row), tables, shares_by_deal), strict=True))
    exact = leads(deals.pairings)
    return ratings, {number: (ratings[number].value, exact[number]) for number in entrants}


def _played_out_lead(tally: Tally) -> Lead | None:
    """Who leads if only the deals without a forfeit count."""
    if not tally.played_out.tables:
        return None
    entrants = sorted({number for lineup in tally.played_out.tables for number in lineup})
    ratings, merits = _rate(tally, entrants, tally.played_out)
    return rated_lead(places_by(merits), ratings)


def _facts(tally: Tally, manifest: Manifest, seconds: float, verdict: str) -> dict[str, Any]:
    unfinished = f"Unfinished, after {tally.games:,} of {tally.schedule.games:,} games."
    return {
        "game": manifest.terms.game,
        "options": manifest.terms.options,
        "seed": manifest.terms.seed,
        "games": tally.games,
        "decisions": sum(totals.decisions for totals in tally.totals.values()),
        "seconds": round(seconds, 3),
        "verdict": (verdict if tally.is_complete else unfinished) + _dependence(tally),
        "trusted": manifest.trusted,
    }


def _dependence(tally: Tally) -> str:
    """The intervals assume that no game affects another, so this goes wherever the verdict does."""
    names = tally.schedule.terms.names
    writers = [f"{names[number]} ({file})" for number, file in sorted(tally.written.items())]
    if not writers:
        return ""
    return f" Games were not independent, as own files changed during play: {', '.join(writers)}."


def _standing(tally: Tally, manifest: Manifest, number: int) -> dict[str, Any]:
    totals = tally.totals[number]
    return {
        "name": manifest.entries[number].name,
        "spec": manifest.entries[number].spec,
        "wins": totals.wins,
        "ties": totals.ties,
        "losses": totals.losses,
        "forfeits": totals.forfeits.total(),
        "score": totals.shares.mean,
        "interval": totals.interval(),
        "forfeit_causes": {cause.value: count for cause, count in totals.forfeit_causes.items()},
        "withdrawn": number in tally.withdrawn,
        "mean_decision_seconds": totals.seconds / max(totals.decisions, 1),
        "slowest_decision_seconds": totals.slowest,
    }
