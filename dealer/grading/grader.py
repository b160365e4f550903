"""Grade bots by an assignment: one gauntlet against its opponents, and a check of each.

Every bot that is graded counts as handed in, wherever it comes from.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from cardhall.agents.hosting import RANDOM
from cardhall.dealer.checking.cases import DEFAULT_SEED
from cardhall.dealer.checking.field import AgentCheck, Checker
from cardhall.dealer.common.files import write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.api import arrange_tournament
from cardhall.dealer.contests.reporting.feedback import Marks
from cardhall.dealer.contests.running.dispatch import OnProgress
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.standings import ContestResult, GauntletResult
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.field import Field, absent_at, is_one_agent
from cardhall.dealer.entrants.folders import files_under
from cardhall.dealer.entrants.hiding import HiddenPaths
from cardhall.dealer.entrants.identity import fingerprint
from cardhall.dealer.entrants.specs import UnusablePath, parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.grading.assignment import Assignment
from cardhall.dealer.grading.marks import Findings, StudentGrade, grade_of
from cardhall.protocol.text import printable

_CHECKS_FILE = "checks.json"
_GAMES_TO_WATCH = 10
"""An assignment without an opponent still has some games on its feedback pages."""


def whole_class(specs: Sequence[str], assignment: Assignment, out: Path) -> list[Entrant]:
    field = Field(specs, assignment.game.name, out, assignment.entry)
    remarks = {entrant.choice for entrant in field.entrants}  # The gauntlet prints these.
    for note in field.notes:
        if note not in remarks:
            notify(note)
    if assignment.late_penalty and not any(entrant.is_late for entrant in field.entrants):
        notify("late_penalty applies to nobody: no work is marked as late, as only Canvas does.")
    return [_handed_in(entrant) for entrant in field.entrants]


def one_bot(spec: str, assignment: Assignment, *, is_one: bool) -> Entrant:
    """The entrant for one submission. Unless `is_one`, what looks like a class is refused."""
    try:
        return _handed_in(parse_entrant(spec, assignment.game.name, assignment.entry))
    except UnusablePath as error:
        if not (is_one or is_one_agent(spec, assignment.game.name)):
            raise InputError(f"{error}. To grade a whole class, add --out DIR") from None
        return _handed_in(absent_at(Path(spec), error))


def _handed_in(entrant: Entrant) -> Entrant:
    """Mark an entrant as handed in, and as absent if one of its files links out of its folder.

    Such a link could lead to any file of the grader's, which an error message would then quote.
    """
    home = entrant.home
    for file in files_under(home) if home and home.is_dir() and os.access(home, os.R_OK) else ():
        if home not in Path(os.path.realpath(file)).parents:
            reason = f"its file {file.name} is a link that leads out of its folder"
            entrant = entrant.absent(printable(reason))
    return replace(entrant, student=entrant.student or entrant.name)


class Grader:
    """The grading of some entrants. With an `out` folder, it does only what that lacks."""

    def __init__(
        self,
        assignment: Assignment,
        entrants: Sequence[Entrant],
        opponents: Mapping[str, Entrant],
        settings: Settings,
    ) -> None:
        self.result: GauntletResult
        self.grades: list[StudentGrade] = []
        self._assignment, self._settings = assignment, settings
        self._checks: list[AgentCheck | None] = []
        rivals = list(opponents.values()) or [parse_entrant(RANDOM, assignment.game.name)]
        games = assignment.games if opponents else _GAMES_TO_WATCH
        # No deal comes twice, so a bot gains nothing from cards that it keeps in a file.
        settings = replace(settings, games=games, repeats_deals=False)
        self.contest = arrange_tournament(entrants, settings, rivals, assignment.seats)
        self.entrants, self._rivals, self._specs = list(entrants), rivals, list(opponents)

    def run(self, on_progress: OnProgress) -> None:
        """Check and play what is missing, and set `result` and `grades`."""
        # A check quotes the bot to its author, so it comes before the bot has seen a graded deal.
        self._checks = self._check_all()
        self.contest.run(on_progress, self._grade)
        if not self._settings.out:  # Then the contest has no pages, and asks for no marks.
            self._grade(self.contest.result())

    def scores_of(self, name: str) -> dict[str, Estimate]:
        """An entrant's score against each opponent's spec. It has none if it cannot start."""
        against = self.result.against.get(name, {})
        rivals = zip(
            self._specs, self.contest.manifest.terms.names[len(self.entrants) :], strict=False
        )
        return {spec: against[rival] for spec, rival in rivals if rival in against}

    def close(self) -> None:
        self.contest.close()

    def _grade(self, result: ContestResult) -> Marks:
        assert isinstance(result, GauntletResult)
        self.result, self.grades = result, []
        # The gauntlet settles the names: a student keeps the one under which they first came.
        named = zip(self.entrants, self.contest.manifest.terms.names, strict=False)
        self.entrants = [replace(entrant, name=name) for entrant, name in named]
        forfeits = {agent.name: agent.forfeit_causes for agent in result.agents}
        for entrant, check in zip(self.entrants, self._checks, strict=True):
            name = entrant.name
            found = check, self.scores_of(name), forfeits.get(name, {})
            findings = Findings(result.absent.get(name), *found)
            self.grades.append(grade_of(entrant, findings, self._assignment))
        return {grade.name: grade.criteria for grade in self.grades}

    def _check_all(self) -> list[AgentCheck | None]:
        """Each entrant's check. The folder keeps them, so that only changed bots get another."""
        if all(criterion.against for criterion in self._assignment.criteria):
            return [None] * len(self.entrants)
        options, out = self._settings.options_for([]), self._settings.out
        keys = {
            each.name: f"{each.name} {fingerprint(each, options.private)}" for each in self.entrants
        }
        known = _stored_checks(out / _CHECKS_FILE) if out else {}
        due = [each for each in self.entrants if not (each.absence or keys[each.name] in known)]
        hidden = HiddenPaths([*self.entrants, *self._rivals])
        game, seats = self._assignment.game.name, [self._assignment.seats]
        checker = Checker(game, seats, self._assignment.options, DEFAULT_SEED, options, hidden)
        workers = self._settings.contest_options.workers
        try:
            for check in checker.run_all(due, workers) if due else ():
                known[keys[check.name]] = check
        finally:
            if out and due:
                write_whole(out / _CHECKS_FILE, msgspec.json.encode(known).decode())
        return [known.get(key) for key in keys.values()]


def _stored_checks(file: Path) -> dict[str, AgentCheck]:
    """The stored checks, less those of bots that could not start, which are tried again."""
    with suppress(OSError, msgspec.DecodeError):
        stored = msgspec.json.decode(file.read_bytes(), type=dict[str, AgentCheck])
        return {key: check for key, check in stored.items() if check.cases}
    return {}
