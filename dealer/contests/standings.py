"""What a contest found: the result objects, whose fields are the keys of `--json`."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from cardhall.dealer.contests.manifest import Entry, Manifest
from cardhall.dealer.contests.schedule import PAIR, Gauntlet, Ladder, Match
from cardhall.dealer.contests.scoring.ranking import Ranking, differences_by_deal
from cardhall.dealer.contests.scoring.statistics import Estimate, Finding
from cardhall.dealer.contests.scoring.tally import ForfeitCharge, Tally, shares_of
from cardhall.dealer.contests.scoring.verdict import verdict
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.protocol.faults import Cause
from cardhall.protocol.game import PAYOFF, WINS, Options

MAX_NUMBERS = 50
"""The most names of its notes' numbers that a standing has."""


@dataclass(frozen=True)
class Standing:
    """One agent's results. Forfeits count among the losses too."""

    name: str
    spec: str
    wins: int
    ties: int
    losses: int
    forfeits: int
    score: float
    """The mean share of the win: a two-way tie is 0.5."""
    interval: list[float]
    """The 95 % interval of the score."""
    forfeit_causes: dict[str, int]
    withdrawn: bool
    mean_decision_seconds: float
    slowest_decision_seconds: float
    place: int = field(default=0, kw_only=True)
    """From 1. Equals share a place, and the places after it are skipped: 1, 1, 3."""
    payoff: float = field(kw_only=True)
    """The mean of the game's own scores, such as books or chips."""
    payoff_interval: list[float] = field(kw_only=True)
    numbers: dict[str, float] = field(kw_only=True)
    """The totals of the numbers in its notes, by their names."""

    def __setstate__(self, state: dict[str, object]) -> None:
        """Fill in what a standing lacks if an earlier release has pickled it."""
        unknown = {"payoff": math.nan, "payoff_interval": [math.nan] * 2, "numbers": {}}
        vars(self).update(unknown | state)


@dataclass(frozen=True)
class RatedStanding(Standing):
    """One agent's results in a tournament, with its rating."""

    rating: float | None
    """`None` in a gauntlet against one opponent, where it would only restate the score."""
    rating_interval: list[float] | None


@dataclass(frozen=True)
class _ContestResult:
    """What the results of a match and of a tournament have in common."""

    game: str
    options: Options
    seed: str
    games: int
    decisions: int
    seconds: float
    verdict: str
    trusted: list[str]
    """The agents that played in process or remotely, and so could remember a deal."""
    metric: str = field(default=WINS, kw_only=True)
    """What the places, the verdict and every figure between two agents go by."""


@dataclass(frozen=True)
class MatchResult(_ContestResult):
    """The result of a match. The agents are in the order given."""

    agents: list[Standing]
    sprt: Finding | None
    """What the sequential test found of the first agent, if it ran and found anything."""


@dataclass(frozen=True)
class TournamentResult(_ContestResult):
    """The result of a tournament. The agents are in the order of their places, best first."""

    agents: list[RatedStanding]
    cross_table: dict[str, dict[str, float]]
    """Each agent's score against each opponent."""
    absent: dict[str, str]
    """The entrants that could not start, each with the reason."""


@dataclass(frozen=True)
class GauntletResult(TournamentResult):
    """The result of a tournament against fixed opponents, which are not among its `agents`."""

    against: dict[str, dict[str, Estimate]]
    """Each agent's score against each opponent."""
    differences: dict[str, dict[str, Estimate]]
    """Each agent's score minus each other agent's, paired by deal."""
    played: int = 0
    """The games that this call had to play."""


@dataclass(frozen=True)
class Version:
    """One version of an entrant of a ladder."""

    number: int
    """From 1."""
    arrived: str
    """When the ladder first saw it, in ISO 8601."""
    in_place: bool
    problem: str | None
    """Why it cannot start."""
    change: Estimate | None
    """If it is in place: its score minus the previous version's, against the opponents of both."""


@dataclass(frozen=True)
class LadderResult(TournamentResult):
    """The standings of the versions that are in place in a ladder."""

    played: int
    """The rated games that this call had to play."""
    versions: dict[str, list[Version]]


ContestResult = MatchResult | TournamentResult


def result_of(
    tally: Tally, manifest: Manifest, archive: Archive | None, seconds: float, played: int = 0
) -> ContestResult:
    """The result so far. `seconds` and `played` tell of this run; a ladder needs `archive`."""
    ranking, terms = Ranking(tally), manifest.terms
    facts: dict[str, Any] = {
        "game": terms.game,
        "options": terms.options,
        "seed": terms.seed,
        "games": tally.games,
        "decisions": sum(totals.decisions for totals in tally.totals.values()),
        "seconds": round(seconds, 3),
        "verdict": verdict(ranking, terms.names),
        "trusted": [each.name for each in manifest.entries if each.trusted and not each.absence],
        "metric": terms.metric,
    }
    match terms:
        case Match():
            agents = [Standing(**_standing(ranking, manifest, each)) for each in tally.totals]
            return MatchResult(**facts, agents=agents, sprt=tally.finding)
        case Gauntlet():
            facts |= _tables(ranking, manifest, terms.first_copies) | _comparisons(ranking)
            return GauntletResult(**facts, played=played)
        case Ladder():
            assert archive
            facts |= _tables(ranking, manifest, ranking.places)
            return LadderResult(**facts, played=played, versions=_versions(archive))
        case _:
            return TournamentResult(**facts, **_tables(ranking, manifest, ranking.places))


def _standing(ranking: Ranking, manifest: Manifest, number: int) -> dict[str, Any]:
    totals = ranking.tally.totals[number]
    score, payoff = totals.by_metric[WINS].estimate(), totals.by_metric[PAYOFF].estimate()
    # A decision that ran out of time has no timing, but took at least that long.
    timeouts = totals.forfeits[Cause.TIMEOUT]
    seconds = totals.seconds + timeouts * manifest.timeout
    return {
        "name": manifest.entries[number].name,
        "spec": manifest.entries[number].spec,
        "place": ranking.places[number],
        "wins": totals.wins,
        "ties": totals.ties,
        "losses": totals.losses,
        "forfeits": totals.forfeits.total(),
        "score": score.value,
        "interval": score.interval,
        "payoff": payoff.value,
        "payoff_interval": payoff.interval,
        "numbers": {
            name: int(total) if total.denominator == 1 else float(total)
            for name, total in sorted(totals.numbers.items())[:MAX_NUMBERS]
        },
        "forfeit_causes": {cause.value: count for cause, count in totals.forfeits.items()},
        "withdrawn": number in ranking.tally.withdrawn,
        "mean_decision_seconds": seconds / max(totals.decisions + timeouts, 1),
        "slowest_decision_seconds": max(totals.slowest, manifest.timeout if timeouts else 0.0),
    }


def _tables(ranking: Ranking, manifest: Manifest, opponents: Collection[int]) -> dict[str, Any]:
    names = manifest.terms.names
    ratings = ranking.ratings if len(opponents) > 1 and ranking.tally.games else {}
    agents = [
        RatedStanding(
            **_standing(ranking, manifest, number),
            rating=ratings[number].value if ratings else None,
            rating_interval=[ratings[number].low, ratings[number].high] if ratings else None,
        )
        for number in ranking.places
    ]
    cross_table = {
        names[row]: {
            names[other]: results.samples.mean
            for other in opponents
            if (results := ranking.tally.totals[row].against.get(other))
        }
        for row in ranking.places
    }
    absent = {names[number]: reason for number, reason in manifest.absent.items()}
    return {"agents": agents, "cross_table": cross_table, "absent": absent}


def _comparisons(ranking: Ranking) -> dict[str, Any]:
    """The fields that only a gauntlet's result has."""
    terms, totals = ranking.tally.terms, ranking.tally.totals
    # After an interrupt, only those that have played all of their games can be compared.
    done = [n for n in ranking.places if totals[n].samples.count == terms.deals * terms.opponents]
    names = [terms.names[number] for number in done]
    differences = {
        name: {other: lead for other, lead in zip(names, row, strict=True) if other != name}
        for name, row in zip(names, ranking.differences(done, terms.metric), strict=True)
    }
    against = {
        terms.names[number]: {
            terms.names[other]: totals[number].against[other].samples.estimate()
            for other in terms.first_copies
            if other in totals[number].against
        }
        for number in ranking.places
    }
    return {"against": against, "differences": differences}


def _versions(archive: Archive) -> dict[str, list[Version]]:
    """The versions of each entrant that is in the ladder now."""
    found = {}
    for entry in archive.manifest.entries:
        stored = archive.manifest.history.of(entry.name)
        same = [n for n, each in enumerate(stored, 1) if each.fingerprint == entry.fingerprint]
        in_place = None if entry.absence else same[-1]
        change = _change(archive, entry) if in_place else None
        found[entry.name] = [
            Version(n, each.arrived, n == in_place, each.absence, change if n == in_place else None)
            for n, each in enumerate(stored, 1)
        ]
    return found


def _change(archive: Archive, entry: Entry) -> Estimate | None:
    """How much more a version scores than the one before it, on the deals that both have played."""
    history, metric = archive.manifest.history, archive.manifest.terms.metric
    if (last := history.before(entry.name, entry.fingerprint)) is None:
        return None
    numbers = history.numbers()
    new, old = numbers[entry.key], numbers[entry.name, last.fingerprint]
    common = []
    for (name, _), opponent in numbers.items():
        is_first = entry.name < name
        if (ours := _sums(archive, new, opponent, is_first=is_first)) and (
            before := _sums(archive, old, opponent, is_first=is_first)
        ):
            common.append((ours, before))
    if not common:
        return None
    # A version that was replaced before --games was raised has played only the first deals.
    deals = min(len(sums) for pair in common for sums in pair)
    sums = [[sum(pair[side][deal] for pair in common) for deal in range(deals)] for side in (0, 1)]
    return differences_by_deal(sums, len(common), metric, PAIR)[0][1]


def _sums(archive: Archive, own: int, opponent: int, *, is_first: bool) -> list[int]:
    """For each deal between two versions, what `own` got by the ladder's metric."""
    by_wins, charge = archive.manifest.terms.metric == WINS, ForfeitCharge(archive.manifest.terms)
    games = archive.results_between(*((own, opponent) if is_first else (opponent, own)))
    gains = [
        (shares_of(winners, PAIR) if by_wins else charge.payoffs(scores, out))[seating.index(own)]
        for seating, scores, winners, out in games
    ]
    return [sum(gains[first : first + PAIR]) for first in range(0, len(gains), PAIR)]
