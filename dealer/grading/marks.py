"""Turn a bot's check and its scores into points, each with what to do next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from cardhall.dealer.checking.field import AgentCheck
from cardhall.dealer.contests.reporting.feedback import Mark
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.grading.assignment import POINT_DIGITS, Assignment, Criterion

LATE = "Late"


class Findings(NamedTuple):
    """What is known of one bot."""

    absence: str | None
    """Why it cannot start."""
    check: AgentCheck | None
    scores: Mapping[str, Estimate]
    """By the opponent's spec."""
    forfeits: Mapping[str, int]
    """By their cause."""


@dataclass(frozen=True)
class StudentGrade:
    """One submission's points."""

    name: str
    student: str
    points: float
    max_points: float
    criteria: list[Mark]
    problem: str | None
    """Why it cannot start, or else how it fails the check."""
    note: str = ""
    """Which of its files plays, if there was a choice, and what else is worth a look."""
    same_play_as: list[str] = field(default_factory=list)


def grade_of(entrant: Entrant, findings: Findings, assignment: Assignment) -> StudentGrade:
    marks = [_mark(criterion, findings, assignment) for criterion in assignment.criteria]
    if entrant.is_late and (share := assignment.late_penalty):
        penalty = round(share * sum(mark.points for mark in marks), POINT_DIGITS)
        marks.append(Mark(LATE, 0 - penalty, 0, f"Late work loses {share:.0%} of its points."))
    points = round(sum(mark.points for mark in marks), POINT_DIGITS)
    problem = findings.absence or (findings.check.problem if findings.check else None)
    student = entrant.student
    return StudentGrade(entrant.name, student, points, assignment.max_points, marks, problem)


def figure(points: float) -> str:
    """`71.5`, `40`."""
    return f"{points:.{POINT_DIGITS}f}".rstrip("0").removesuffix(".")


def _mark(criterion: Criterion, findings: Findings, assignment: Assignment) -> Mark:
    if findings.absence:
        score, text = 0.0, f"It cannot start: {findings.absence}"
    elif criterion.against is None:
        assert findings.check
        score, text = float(findings.check.passed), _on_check(findings.check, assignment)
    elif estimate := findings.scores.get(criterion.against):
        score, text = estimate.value, _on_score(criterion, estimate, findings.forfeits)
    else:
        score, text = 0.0, f"Not tried: only the graders have {criterion.against}."
    return Mark(criterion.name, criterion.points_for(score), criterion.points, text)


def _on_check(check: AgentCheck, assignment: Assignment) -> str:
    lines = [f"It passes {check.cases_passed} of {len(check.cases)} cases."]
    if check.problem:
        command = f"cardhall check YOUR_BOT --seats {assignment.seats} {assignment.flags}"
        lines += [f"Mend this first: {check.problem}", check.detail.rstrip()]
        lines.append(f"For a command that shows the whole game, run: {command}")
    return "\n".join(filter(None, [*lines, *check.warnings]))


def _on_score(criterion: Criterion, score: Estimate, forfeits: Mapping[str, int]) -> str:
    low, high = score.interval
    text = (
        f"It scores {score.value:.3f} against {criterion.against} ({low:.3f} to {high:.3f}, "
        f"allowing for luck). Points rise from {criterion.zero_at:g} to {criterion.full_at:g}."
    )
    if forfeits:
        causes = ", ".join(f"{cause} {count:,}" for cause, count in forfeits.items())
        return f"{text}\nMend the mistakes first by which it lost games: {causes}."
    if score.value < criterion.full_at:
        return f"{text}\nTo do better, watch games that it loses, and see what it could have known."
    return text
