"""The page that reports a contest to everybody."""

from collections.abc import Sequence

from cardhall.dealer.common.wording import percent
from cardhall.dealer.contests.reporting.highlights import find_highlights
from cardhall.dealer.contests.reporting.publishing import Publication, rounded
from cardhall.dealer.contests.reporting.samples import sample_games
from cardhall.dealer.contests.standings import GauntletResult, Standing, TournamentResult
from cardhall.dealer.pages.contest_page import contest_page
from cardhall.dealer.pages.replay_frames import Json


def report_page(publication: Publication) -> str:
    result, archive = publication.result, publication.publishable.archive
    agents = sorted(result.agents, key=lambda agent: agent.place)
    names = [agent.name for agent in agents]
    absent = {publication.terms.names[n]: why for n, why in archive.manifest.absent.items()}
    highlights = find_highlights(archive, {agent.name: agent.place for agent in agents})
    data = {
        "title": publication.title,
        **publication.conditions(),
        "seed": None if publication.hides_deals else result.seed,
        "games": result.games,
        "decisions": result.decisions,
        "verdict": result.verdict,
        "trusted": [name for name in names if name in result.trusted],
        "agents": [_agent(publication, agent) for agent in agents],
        "absent": [
            {"name": name, "reason": publication.redactor.public(reason)}
            for name, reason in absent.items()
        ],
        "histories": [
            {"name": name, "versions": versions}
            for name in (*names, *absent)
            if (versions := publication.versions(name))
        ],
        "notable": [publication.game(*game) for game in highlights.items()],
        "samples": sample_games(publication, names, without=highlights),
        "records": _records(publication, names),
    }
    if isinstance(result, GauntletResult):
        data["gauntlet"] = _gauntlet(result)
    elif isinstance(result, TournamentResult):
        data["crossTable"] = _cross_table(result)
    return contest_page("report", publication.title, data)


def _agent(publication: Publication, agent: Standing) -> Json:
    offences = publication.offences(publication.terms.names.index(agent.name))
    causes = [
        {
            "cause": cause.value,
            "count": offence.games,
            "game": None if publication.hides_deals else offence.game,
            "summary": publication.redactor.public(offence.forfeit.summary),
        }
        for cause, offence in offences.items()
    ]
    return publication.standing(agent) | {"forfeit_causes": causes}


def _records(publication: Publication, ranked: Sequence[str]) -> Json:
    """A row for each ranked agent, with its results against each opponent; `None` if none.

    A result is the score in per cent, the wins, the ties and the losses. Bare lists keep this
    small, for it grows with the square of the field.
    """
    names, totals = publication.terms.names, publication.tally.totals
    agents = [names.index(name) for name in ranked]
    opponents = publication.terms.first_copies or agents
    return {
        "opponents": [names[opponent] for opponent in opponents],
        "rows": [
            [
                each and [percent(each.shares.mean), each.wins, each.ties, each.losses]
                for each in map(totals[agent].against.get, opponents)
            ]
            for agent in agents
        ],
    }


def _cross_table(result: TournamentResult) -> list[list[int | None]]:
    table = result.cross_table
    return [
        [percent(scores[opponent]) if opponent in scores else None for opponent in table]
        for scores in table.values()
    ]


def _gauntlet(result: GauntletResult) -> Json:
    """Each row of the differences has those to the agents below it."""
    names = list(result.against)
    return {
        "opponents": list(result.against[names[0]]),
        "scores": [list(map(rounded, scores.values())) for scores in result.against.values()],
        "differences": [
            [rounded(result.differences[name][other]) for other in names[place:]]
            for place, name in enumerate(names, start=1)
        ],
    }
