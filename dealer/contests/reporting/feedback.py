"""A page for each entrant, which holds nobody else's code, output or traceback."""

from collections.abc import Iterator

from cardhall.dealer.contests.reporting.publishing import Publication, rounded
from cardhall.dealer.contests.reporting.samples import in_turns
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.standings import Standing
from cardhall.dealer.pages.contest_page import contest_page
from cardhall.dealer.pages.replay_frames import Json
from cardhall.protocol.faults import Cause

LOSSES_TO_WATCH = 3
MAX_LOG_LENGTH = 60_000


def feedback_pages(publication: Publication) -> Iterator[tuple[str, str]]:
    """Each with the entrant's name."""
    standings = {agent.name: agent for agent in publication.result.agents}
    for entrant in publication.terms.contenders:
        name = publication.terms.names[entrant]
        data = _for_everybody(publication, entrant)
        if name in standings:
            data |= _results(publication, entrant, standings[name])
        title = f"{publication.title}: {name}"
        yield name, contest_page("feedback", title, data)


def _for_everybody(publication: Publication, entrant: int) -> Json:
    """What even an entrant that could not start is told."""
    name, archive = publication.terms.names[entrant], publication.publishable.archive
    reason, detail = archive.manifest.absent.get(entrant), ""
    if (versions := archive.history.of(name)) and versions[-1].absence:
        reason, detail = versions[-1].absence, versions[-1].detail
    log = _shortened(publication.publishable.logs.read(name))
    return {
        "title": publication.title,
        "name": name,
        **publication.conditions(),
        "refusal": reason
        and {
            "reason": publication.redactor.public(reason),
            "detail": publication.redactor.for_author(name, detail),
        },
        "remark": publication.redactor.public(publication.entrants[entrant].remark),
        "versions": publication.versions(name),
        "log": publication.redactor.for_author(name, log),
    }


def _results(publication: Publication, entrant: int, standing: Standing) -> Json:
    names, redactor = publication.terms.names, publication.redactor
    offences = publication.offences(entrant)
    forfeited = [
        (offence.game, f"A forfeit: {cause}")
        for cause, offence in offences.items()
        if offence.game and cause is not Cause.WITHDRAWN
    ]
    lost = [(number, "A loss") for number in _losses(publication, entrant)]
    against = publication.tally.totals[entrant].against
    return {
        "standing": publication.standing(standing),
        "entrants": len(publication.result.agents),
        "isRated": not publication.terms.opponents,
        "opponents": [
            {
                "name": names[opponent],
                "score": rounded(Estimate(results.shares.mean, list(results.shares.interval()))),
                **{key: getattr(results, key) for key in ("wins", "ties", "losses")},
            }
            for opponent in _opponents(publication, entrant)
            for results in [against[opponent]]
        ],
        "faults": [
            {
                "cause": cause.value,
                "count": offence.games,
                "summary": redactor.public(offence.forfeit.summary),
                "detail": redactor.for_author(standing.name, offence.forfeit.detail),
            }
            for cause, offence in offences.items()
        ],
        "games": [publication.game(*game, reader=standing.name) for game in forfeited + lost],
    }


def _opponents(publication: Publication, entrant: int) -> list[int]:
    """Those that it did worst against come first. A gauntlet's copies of one count once."""
    against = publication.tally.totals[entrant].against
    firsts = publication.terms.first_copies
    return firsts or sorted(against, key=lambda other: (against[other].shares.mean, other))


def _losses(publication: Publication, entrant: int) -> list[int]:
    """To as many different opponents as can be."""
    against = publication.publishable.tally.totals[entrant].against
    opponents = [each for each in _opponents(publication, entrant) if each in against]
    return in_turns([against[each].first_losses for each in opponents])[:LOSSES_TO_WATCH]


def _shortened(log: str) -> str:
    if len(log) <= MAX_LOG_LENGTH:
        return log
    start, end = log[: MAX_LOG_LENGTH // 2], log[-MAX_LOG_LENGTH // 2 :]
    return "\n".join(
        [start.rpartition("\n")[0], "(the middle is left out)", end.partition("\n")[2]]
    )
