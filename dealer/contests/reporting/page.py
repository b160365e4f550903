"""The page that reports a contest to everybody."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Sequence

from cardhall.dealer.common.wording import percent
from cardhall.dealer.contests.reporting.highlights import find_highlights, sample_games
from cardhall.dealer.contests.reporting.publishing import Publication, rounded
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.terms import WINS
from cardhall.dealer.contests.scoring.ranking import Ranking
from cardhall.dealer.contests.scoring.statistics import Samples
from cardhall.dealer.contests.scoring.totals import samples_for, shares_of
from cardhall.dealer.contests.scoring.verdict import verdict
from cardhall.dealer.contests.standings import GauntletResult, Standing
from cardhall.dealer.pages.contest_page import contest_page
from cardhall.protocol.viewer.frames import Json

MAX_SAMPLE_BYTES = 600_000
MAX_SAMPLES = 300
"""Each has to be replayed, so this bounds the time that a report takes."""

_PAYOFF_DIGITS = 2
_POINTS_OF_A_CURVE = 10


def report_page(publication: Publication, *, reloads: bool = False) -> str:
    result, terms, shown = publication.result, publication.terms, publication.shown
    name = publication.name
    agents = sorted(result.agents, key=lambda agent: _order(publication, agent.name, agent.place))
    ranked = [publication.numbers[agent.name] for agent in agents]
    absent = sorted(publication.manifest.absent, key=lambda n: _order(publication, terms.names[n]))
    places = {agent.name: agent.place for agent in agents}
    highlights = find_highlights(shown.archive, places, shown.deals)
    samples = _games(
        publication, [n for n in sample_games(publication, ranked) if n not in highlights]
    )
    learners = publication.tally.learners & publication.tally.totals.keys()
    ranked_learners = [each for each in (*ranked, *terms.first_copies) if each in learners]
    public_names = publication.manifest.public_names
    data = {
        "title": publication.title,
        **publication.conditions(),
        "reloads": reloads,
        "seed": None if terms.grows or terms.aliases else result.seed,
        "games": result.games,
        "decisions": result.decisions,
        "verdict": verdict(Ranking(publication.tally), public_names)
        if terms.aliases
        else result.verdict,
        "trusted": [name(each) for each in ranked if terms.names[each] in result.trusted],
        "agents": [_agent(publication, agent, {*highlights, *samples}) for agent in agents],
        "absent": [
            {
                "name": name(each),
                "reason": publication.problem(publication.manifest.absent[each], each),
            }
            for each in absent
        ],
        "histories": [
            {"name": name(each), "versions": versions}
            for each in (*ranked, *absent)
            if (versions := publication.versions(each))
        ],
        "notable": [publication.game(*game) for game in highlights.items()],
        "samples": list(samples.values()),
        "curves": [_curve(publication, each) for each in ranked_learners],
        "records": _records(publication, ranked),
    }
    if isinstance(result, GauntletResult):
        opponents = [terms.names[each] for each in terms.first_copies]
        data["gauntlet"] = _gauntlet(result, [agent.name for agent in agents], opponents)
    return contest_page("report", publication.title, data)


def _order(publication: Publication, name: str, place: int = 0) -> tuple[int, str]:
    """Equals keep their order, unless that would tell who is behind an alias."""
    return place, publication.name(publication.numbers[name]) if publication.terms.aliases else ""


def _games(publication: Publication, numbers: Sequence[int]) -> dict[int, Json]:
    """As many of them as there is room for."""
    games, room = {}, MAX_SAMPLE_BYTES
    for number in numbers[:MAX_SAMPLES]:
        game = publication.game(number, title="")
        room -= len(game["replay"])
        if room < 0:
            break
        games[number] = game
    return games


def _agent(publication: Publication, agent: Standing, held: Container[int]) -> Json:
    entrant = publication.numbers[agent.name]
    faults = [
        {
            "cause": forfeit.cause.value,
            "count": games,
            "game": {"key": publication.game_key(number), "label": publication.game_label(number)}
            if number and number in held
            else None,
            "summary": publication.told(forfeit, entrant).summary,
        }
        for games, number, forfeit in publication.offences(entrant)
    ]
    return publication.standing(agent) | {"faults": faults}


def _curve(publication: Publication, learner: int) -> Json:
    """A learner's results in each stretch of its series, over all of its lineups."""
    terms, schedule = publication.terms, publication.archive.schedule
    stretch = math.ceil(terms.deals / _POINTS_OF_A_CURVE)
    sums: Counter[tuple[Lineup, int]] = Counter()
    lineups = [lineup for lineup in schedule.lineups if learner in lineup]
    for number, played in publication.archive.games(lineups=lineups):
        lineup, deal, _ = schedule.locate(number)
        gains = shares_of(played.winners, terms.seats) if terms.metric == WINS else played.scores
        sums[lineup, deal] += gains[schedule.seating(number).index(learner)]
    stretches: dict[int, Samples] = defaultdict(lambda: samples_for(terms.metric, terms.seats))
    for (_, deal), total in sums.items():
        last_deal = min((deal // stretch + 1) * stretch, terms.deals)
        stretches[last_deal * terms.seats].add(total)
    points = [[games, *rounded(each.estimate())] for games, each in sorted(stretches.items())]
    return {"name": publication.name(learner), "points": points}


def _records(publication: Publication, ranked: Sequence[int]) -> Json:
    """A row for each ranked agent, with its results against each opponent; `None` if none.

    A result is the score in per cent or the payoff, the wins, the ties and the losses. Bare lists
    keep this small, for it grows with the square of the field.
    """
    opponents = publication.terms.first_copies or ranked

    def figure(mean: float) -> float:
        return percent(mean) if publication.terms.metric == WINS else round(mean, _PAYOFF_DIGITS)

    return {
        "opponents": list(map(publication.name, opponents)),
        "rows": [
            [
                each and [figure(each.samples.mean), each.wins, each.ties, each.losses]
                for each in map(publication.tally.totals[agent].against.get, opponents)
            ]
            for agent in ranked
        ],
    }


def _gauntlet(result: GauntletResult, names: Sequence[str], opponents: Sequence[str]) -> Json:
    """Each row of the differences has those to the agents below it. `None` is not yet known."""
    return {
        "scores": [
            [each and rounded(each) for each in map(result.against[name].get, opponents)]
            for name in names
        ],
        "differences": [
            [
                each and rounded(each)
                for each in map(result.differences.get(name, {}).get, names[place:])
            ]
            for place, name in enumerate(names, start=1)
        ],
    }
