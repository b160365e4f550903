"""What a finished contest's pages are made from, and the parts that they have in common."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from cardhall.dealer.common.wording import duration, options_in_words
from cardhall.dealer.contests.reporting.redaction import Redactor, without_cards
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import ContestResult, LadderResult, Standing
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.pages.replay_frames import Json, packed_frames
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause
from cardhall.protocol.games import GAMES

_SCORE_DIGITS = 3


class PublishableGames(NamedTuple):
    """The games that pages may show: the contest's own, or the unrated ones of a ladder."""

    archive: Archive
    tally: Tally
    logs: AgentLogs


class ForfeitGroup(NamedTuple):
    """An entrant's forfeits of one cause, with the first that may be shown."""

    games: int
    game: int | None
    """Its number among the games that are shown."""
    forfeit: Forfeit


class Publication:
    """A finished contest, as its pages and its spreadsheet see it."""

    def __init__(
        self,
        result: ContestResult,
        tally: Tally,
        entrants: Sequence[Entrant],
        publishable: PublishableGames,
    ) -> None:
        self.result, self.tally, self.entrants = result, tally, entrants
        self.publishable = publishable
        self.terms = tally.schedule.terms
        self.redactor = Redactor(entrants)
        self.hides_deals = publishable.tally is not tally

    @property
    def title(self) -> str:
        kind = "gauntlet" if self.terms.opponents else self.terms.kind
        return f"{GAMES[self.terms.game].title} {kind}"

    def conditions(self) -> Json:
        return {
            "options": options_in_words(self.terms.options),
            "timeout": self.publishable.archive.manifest.timeout,
            "seats": self.terms.seats,
            "unrated": self.hides_deals,
        }

    def standing(self, agent: Standing) -> Json:
        return {key: value for key, value in vars(agent).items() if key != "spec"} | {
            "score": round(agent.score, _SCORE_DIGITS),  # JavaScript rounds some halves otherwise.
            "mean_decision": duration(agent.mean_decision_seconds),
            "slowest_decision": duration(agent.slowest_decision_seconds),
        }

    def offences(self, entrant: int) -> dict[Cause, ForfeitGroup]:
        rated, shown = self.tally.totals[entrant], self.publishable.tally.totals[entrant]
        return {
            cause: ForfeitGroup(count, *shown.first_forfeits[cause])
            if cause in shown.first_forfeits
            else ForfeitGroup(count, None, without_cards(rated.first_forfeits[cause][1]))
            for cause, count in rated.forfeit_causes.items()
        }

    def versions(self, name: str) -> list[Json]:
        versions = self.result.versions[name] if isinstance(self.result, LadderResult) else []
        return [
            asdict(each) | {"problem": each.problem and self.redactor.public(each.problem)}
            for each in versions
        ]

    def game(self, number: int, title: str, reader: str | None = None) -> Json:
        """A game to watch. With a `reader`, only that entrant's faults are told, but in full."""
        record = self.publishable.archive.record(number)
        forfeits = [
            self._as_told(forfeit, record.names[forfeit.seat], reader)
            for forfeit in record.forfeits
        ]
        offenders = {forfeit.seat for forfeit in forfeits}
        return {
            "number": number,
            "title": title,
            "unrated": self.hides_deals,
            "moves": len(record.moves),
            "seats": [
                {
                    "name": name,
                    "score": record.scores[seat],
                    "won": seat in record.winners,
                    "forfeited": seat in offenders,
                }
                for seat, name in enumerate(record.names)
            ],
            "replay": packed_frames(replace(record, forfeits=tuple(forfeits)), with_seed=False),
        }

    def _as_told(self, forfeit: Forfeit, offender: str, reader: str | None) -> Forfeit:
        """A detail holds a traceback and the agent's own output."""
        if reader not in (None, offender):
            return forfeit._replace(summary="the reason is on its own page", detail="")
        detail = self.redactor.for_author(reader, forfeit.detail) if reader else ""
        return forfeit._replace(summary=self.redactor.public(forfeit.summary), detail=detail)


def rounded(estimate: Estimate) -> list[float]:
    """The value, and then the ends of its interval."""
    return [round(figure, _SCORE_DIGITS) for figure in (estimate.value, *estimate.interval)]
