"""A page for each entrant, which holds nobody else's code, output, notes or traceback."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from cardhall.dealer.contests.reporting.publication import Publication, rounded
from cardhall.dealer.contests.reporting.report import hardest_first, in_turns
from cardhall.dealer.contests.standings import Standing
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.pages.viewer import contest_page
from cardhall.dealer.records.coaching import summarize
from cardhall.protocol.faults import Cause
from cardhall.protocol.viewer.frames import Json

LOSSES_TO_WATCH = 3
MAX_LOG_LENGTH = 60_000

_COACHED_GAMES = 24
_COACHED_DECISIONS = 500


@dataclass(frozen=True)
class Mark:
    """A student's points for one criterion of an assignment."""

    name: str
    points: float
    max_points: float
    text: str = ""
    """What was found, and what to do next."""


Marks = Mapping[str, Sequence[Mark]]
"""Each entrant's marks, by its name."""


def feedback_pages(publication: Publication, marks: Marks) -> Iterator[tuple[str, str]]:
    """Each entrant's name, with its page."""
    standings = {agent.name: agent for agent in publication.result.agents}
    logs = AgentLogs(publication.shown.archive.folder, publication.shown.archive.manifest)
    for entrant in publication.terms.contenders:
        name = publication.terms.names[entrant]
        own = publication.redactor.for_author
        note = logs.note_on(publication.manifest.entries[entrant], for_author=True)
        data = _for_everybody(publication, entrant) | {
            "remark": own(name, note),
            "log": own(name, _shortened(logs.for_author(name))),
            "marks": [asdict(m) | {"text": own(name, m.text)} for m in marks.get(name, ())],
        }
        if name in standings:
            data |= _results(publication, entrant, standings[name])
        yield name, contest_page("feedback", f"{publication.title}: {name}", data)


def _for_everybody(publication: Publication, entrant: int) -> Json:
    """What even an entrant that could not start is told."""
    entry, own = publication.manifest.entries[entrant], publication.redactor.for_author
    versions = publication.manifest.history.of(entry.name)
    newest = versions[-1] if versions else entry
    alias = publication.name(entrant)
    return {
        "title": publication.title,
        "name": entry.name,
        "alias": alias if alias != entry.name else None,
        **publication.conditions(),
        "refusal": newest.absence
        and {"reason": own(entry.name, newest.absence), "detail": own(entry.name, newest.detail)},
        "versions": publication.versions(entrant, reader=entrant),
    }


def _results(publication: Publication, entrant: int, standing: Standing) -> Json:
    offences = publication.offences(entrant, reader=entrant)
    forfeited = [
        (number, f"A forfeit: {forfeit.cause}")
        for _, number, forfeit in offences
        if number and forfeit.cause is not Cause.WITHDRAWN
    ]
    lost = [(number, "A loss") for number in _losses(publication, entrant)]
    against = publication.tally.totals[entrant].against
    is_ours = publication.manifest.entries[entrant].built_in
    return {
        "standing": publication.standing(standing, reader=entrant),
        "numbers": standing.numbers,
        "coach": None if is_ours else _coach(publication, entrant),
        "entrants": len(publication.result.agents),
        "opponents": [
            {
                "name": publication.name(opponent),
                "score": rounded(against[opponent].samples.estimate()),
                **{key: getattr(against[opponent], key) for key in ("wins", "ties", "losses")},
            }
            for opponent in hardest_first(publication.tally, entrant)
        ],
        "faults": [
            {
                "cause": told.cause.value,
                "count": games,
                "summary": told.summary,
                "detail": told.detail,
            }
            for games, _, forfeit in offences
            for told in [publication.told(forfeit, entrant, reader=entrant)]
        ],
        "games": [publication.game(*game, reader=entrant) for game in forfeited + lost],
    }


def _coach(publication: Publication, entrant: int) -> Json | None:
    """What the expert finds in the entrant's first games. It names no game and no card."""
    archive, seats = publication.archive, publication.terms.seats
    lineups = [lineup for lineup in archive.schedule.lineups if entrant in lineup][:_COACHED_GAMES]
    deals = min(math.ceil(_COACHED_GAMES / seats / len(lineups)), publication.terms.deals)
    # By deal, so that the games are against all opponents wherever the coach stops.
    games = sorted(
        archive.games(deals, lineups), key=lambda game: archive.schedule.locate(game[0])[1]
    )
    seats_taken = [archive.schedule.seating(number).index(entrant) for number, _ in games]

    def judge() -> Json | None:
        records = (archive.verified(*game) for game in games)
        summary = summarize(zip(records, seats_taken, strict=True), _COACHED_DECISIONS)
        if summary is None:
            return None
        lessons = [
            {"finding": each.finding, "advice": each.habit.advice} for each in summary.lessons
        ]
        return {"decisions": summary.decisions, "lessons": lessons}

    deals_played = [(archive.schedule.scheduled_game(n).seed, each.moves) for n, each in games]
    terms = publication.terms
    return publication.memo.get((terms.game, terms.options, deals_played, seats_taken), judge)


def _losses(publication: Publication, entrant: int) -> list[int]:
    """A few games that the entrant lost, to as many different opponents as can be."""
    against = publication.shown.tally.totals[entrant].against
    opponents = [each for each in hardest_first(publication.tally, entrant) if each in against]
    return in_turns([against[each].first_losses for each in opponents])[:LOSSES_TO_WATCH]


def _shortened(log: str) -> str:
    if len(log) <= MAX_LOG_LENGTH:
        return log
    start, end = log[: MAX_LOG_LENGTH // 2], log[-MAX_LOG_LENGTH // 2 :]
    return "\n".join(
        [start.rpartition("\n")[0], "(the middle is left out)", end.partition("\n")[2]]
    )
