"""The files in which grades leave cardhall."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cardhall.dealer.common.files import file_stem, write_whole
from cardhall.dealer.common.spreadsheets import as_text, table_text
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.contests.storing.out_folder import FEEDBACK
from cardhall.dealer.entrants.archives import zipped
from cardhall.dealer.entrants.copies import File
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.grading.assignment import Assignment
from cardhall.dealer.grading.likeness import borrowing, same_play
from cardhall.dealer.grading.marks import StudentGrade, figure

GRADES, GRADEBOOK, PAGES = "grades.csv", "gradebook.csv", "feedback.zip"


def write_class_files(
    out: Path, assignment: Assignment, entrants: Sequence[Entrant], grades: Sequence[StudentGrade]
) -> list[StudentGrade]:
    """Write the table and the zip of pages. Returns the grades, with their notes and likenesses."""
    with closing(Archive(out)) as archive:
        alike, names = same_play(archive, entrants), archive.manifest.lasting_names
        logs = AgentLogs(out, archive.manifest)
        notes = {entry.name: logs.note_on(entry) for entry in archive.manifest.entries}
    grades = [
        replace(grade, note=_note(entrant, notes[grade.name]), same_play_as=alike[grade.name])
        for entrant, grade in zip(entrants, grades, strict=True)
    ]
    criteria = [as_text(criterion.name) for criterion in assignment.criteria]
    table = [["student", "name", "points", *criteria, "late", "same_play_as", "note", "feedback"]]
    pages = {}
    for entrant, grade in zip(entrants, grades, strict=True):
        page = PurePosixPath(FEEDBACK, f"{file_stem(grade.name, names)}.html")
        place = f"{entrant.return_as}feedback.html" if entrant.return_as else page.name
        pages[PurePosixPath(place)] = File((out / page).read_bytes())
        student = grade.student if grade.student.isalnum() else as_text(grade.student)
        points = [grade.points, *(mark.points for mark in grade.criteria[: len(criteria)])]
        texts = ["late" * entrant.is_late, ", ".join(grade.same_play_as)]
        texts.append(". It ".join(filter(None, [(grade.problem or "").rstrip("."), grade.note])))
        cells = [as_text(grade.name), *map(figure, points), *map(as_text, texts)]
        table.append([student, *cells, str(page)])
    write_whole(out / PAGES, zipped(pages))
    write_whole(out / GRADES, table_text(table))
    return grades


def _note(entrant: Entrant, remarks: str) -> str:
    return " It ".join(filter(None, [borrowing(entrant), remarks]))


def gradescope_results(grade: StudentGrade, entrant: Entrant, scores: Mapping[str, float]) -> str:
    """The text of `results.json`. `scores` are by opponent, for the leaderboard."""
    tests = [
        {
            "name": mark.name,
            "score": mark.points,
            "max_score": mark.max_points,
            "status": "passed" if mark.points == mark.max_points else "failed",
            "output": mark.text,
            "visibility": "visible",
        }
        for mark in grade.criteria
    ]
    ranks = {"Points": grade.points}
    ranks |= {f"Score against {name}": round(score, 3) for name, score in scores.items()}
    leaderboard = [{"name": name, "value": value} for name, value in ranks.items()]
    output = " It ".join(filter(None, [entrant.choice, borrowing(entrant)]))
    results = {"score": grade.points, "output": output, "tests": tests}
    return json.dumps(results | {"leaderboard": leaderboard}, indent=2) + "\n"
