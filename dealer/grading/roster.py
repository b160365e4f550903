"""Put points into a course system's list of students, in the form that it imports."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cardhall.dealer.common.files import read_input
from cardhall.dealer.common.spreadsheets import as_text, table_text
from cardhall.dealer.entrants.names import name_from
from cardhall.dealer.errors import InputError
from cardhall.dealer.grading.marks import StudentGrade, figure

_MAX_BYTES = 32 * 1024**2
_DELIMITERS = ",;\t|"
_CANVAS_PERSON = (
    *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
    *("integration id", "root account", "section"),
)
_POSSIBLE = "Points Possible"
_PARTICIPANT = re.compile(r"\D+?(\d+)")
"""Moodle's identifier, as in `Participant 52001`. The word is in the teacher's language."""
_IN_BRACKETS = re.compile(r"\((.+)\)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_ON_CANVAS_GROUPS = (
    "Canvas gives a group's grade to all of its members, so enter no 0 for those in a group: "
    "it would replace the whole group's grade."
)
_FORMULA = re.compile(r"(?:^|[;|])\s*[-+=@].")

Row = list[str]


class Person(NamedTuple):
    """A student's row."""

    name: str
    ids: set[str]
    """What a submission of theirs may be marked with."""
    cells: Row
    group: set[str] = set()  # noqa: RUF012 - never changed
    """Other cells of the row, one of which may be the name of the student's group."""


class Gradebook(NamedTuple):
    """The file to import."""

    text: str
    notices: list[str]
    """What the instructor must know before importing it."""


@dataclass(frozen=True)
class Roster:
    """A course's students, with only those columns that go back."""

    heading: list[Row]
    people: list[Person]
    grade_column: int
    mismatch: str
    """How the course system's assignment differs from ours, if it does."""
    on_missing: str = ""
    """What to know about the students whom no submission names."""

    def filled(self, grades: Sequence[StudentGrade]) -> Gradebook:
        """A student without a grade is left out, since an empty cell may erase an earlier one."""
        found = [(grade, self._rows_of(grade)) for grade in grades]
        uses = Counter(row for _, rows in found for row in rows)
        points: dict[int, float] = {}
        unmatched = []
        for grade, rows in found:
            if rows and all(uses[row] == 1 for row in rows):
                points |= dict.fromkeys(rows, grade.points)
            else:
                unmatched.append(f"{grade.name} ({grade.student})")
        table = list(self.heading)
        for row, value in sorted(points.items()):
            cells = [as_text(c) if _FORMULA.search(c) else c for c in self.people[row].cells]
            cells[self.grade_column] = figure(value)
            table.append(cells)
        missing = [person.name for row, person in enumerate(self.people) if row not in uses]
        notices = [
            missing and f"Named by no submission: {'; '.join(missing)}. {self.on_missing}".strip(),
            unmatched and f"Match no row of the roster, or share one: {'; '.join(unmatched)}",
            self.mismatch,
        ]
        return Gradebook(table_text(table), [notice for notice in notices if notice])

    def _rows_of(self, grade: StudentGrade) -> list[int]:
        """The rows that get this grade. A group goes by name, as its number may be a student's."""
        people, student = list(enumerate(self.people)), grade.student.casefold()
        members = [row for row, person in people if grade.name in person.group]
        return members or [row for row, person in people if student in person.ids]


def read_roster(file: Path, title: str, max_points: float) -> Roster:
    """Canvas's export of the gradebook or Moodle's worksheet, also as a spreadsheet saves them."""
    text = read_input(file, "roster", _MAX_BYTES)
    for delimiter in _DELIMITERS:
        try:
            table = list(csv.reader(io.StringIO(text, newline=None), delimiter=delimiter))
        except csv.Error:
            continue
        width = max((n for row in table for n, cell in enumerate(row, 1) if cell), default=0)
        rows = [
            [*map(str.strip, row), *[""] * width][:width] for row in table if "".join(row).strip()
        ]
        for number, heading in enumerate(rows):  # A title may stand above the heading.
            body = rows[number + 1 :]
            roster = _canvas(heading, body, title, max_points)
            if roster := roster or _moodle(heading, body, max_points):
                return roster
    raise InputError(
        f"{file} is no roster: export Canvas's gradebook (with the columns Student and ID), "
        "or download the assignment's grading worksheet from Moodle, as CSV"
    )


def _canvas(heading: Row, body: list[Row], title: str, max_points: float) -> Roster | None:
    keys = list(map(_key, heading))
    if "id" not in keys or {"student", "lastname"}.isdisjoint(keys):
        return None
    kept = [keys.index(key) for key in _CANVAS_PERSON if key in keys]
    ours = re.compile(rf"{re.escape(_key(title))}(?: \(\d+\))?")
    columns = [column for column, key in enumerate(keys) if ours.fullmatch(key)]
    if len(columns) > 1:
        raise InputError(f"the roster has several columns for {title}: remove all but one")
    people, possible = [], None
    for row in body:
        cells = dict(zip(keys, row, strict=True))
        name = cells.get("student") or f"{cells.get('lastname')}, {cells.get('firstname')}"
        if _POSSIBLE.casefold() in map(str.casefold, cells.values()):
            possible = _number(row[columns[0]]) if columns else None
        elif cells["id"]:
            # A spreadsheet may have written the id as 41,001 or 41001.0.
            user = row[keys.index("id")] = re.sub(r"[.,]00?$|[.,\s]", "", cells["id"])
            login = cells.get("sis login id", "").casefold()
            ids = {user} if login.isdecimal() else {user, login}  # A number is a user's id alone.
            people.append(Person(name, ids, [*(row[column] for column in kept), ""]))
    top = [*(heading[column] for column in kept), heading[columns[0]] if columns else title]
    second = [f"    {_POSSIBLE}", *[""] * (len(kept) - 1), figure(possible or max_points)]
    mismatch = _on_scale(possible or max_points, max_points)
    if not columns:
        mismatch = (
            f"The roster has no column '{title}', so Canvas would make a new assignment, in which "
            "only one member of a group gets the grade. Make the title that of yours, and grade "
            "again."
        )
    return Roster([top, second], people, len(kept), mismatch, _ON_CANVAS_GROUPS if columns else "")


def _moodle(heading: Row, body: list[Row], max_points: float) -> Roster | None:
    """Read Moodle's worksheet. Its headings are translated, and its columns may have been moved."""
    keys, columns = list(map(_key, heading)), range(len(heading))

    def participants(column: int) -> tuple[int, bool]:
        found = {row[column] for row in body if _PARTICIPANT.fullmatch(row[column])}
        return len(found), keys[column] == "identifier"

    identifier = max(columns, key=participants)
    body = [row for row in body if _PARTICIPANT.fullmatch(row[identifier])]
    numbers = [{_number(row[column]) for row in body} for column in columns]
    # Every language has a heading like `Last modified (grade)`, and nearly all repeat the word.
    quoted = {word for key in keys for word in _IN_BRACKETS.findall(key)}
    named = [column for column in columns if keys[column] in quoted]
    maxima = [n for n in columns if n not in named and len(numbers[n]) == 1 and all(numbers[n])]
    if not maxima or _PARTICIPANT.fullmatch(heading[identifier]):
        return None
    grade = named[0] if named else maxima[-1] - 1  # Moodle puts it just before the maximum.
    if any(row[grade] and _number(row[grade]) is None for row in body):
        return None
    name = keys.index("full name") if "full name" in keys else (identifier + 1) % len(keys)
    people = []
    for row in body:
        # The student's own name is no group's, since another student may have it too.
        group = {name_from(cell.replace(", ", " ")) for cell in row if cell not in ("", row[name])}
        people.append(Person(row[name], {_PARTICIPANT.sub(r"\1", row[identifier])}, row, group))
    [theirs] = numbers[maxima[-1]]
    return Roster([heading], people, grade, _on_scale(theirs or max_points, max_points))


def _on_scale(theirs: float, ours: float) -> str:
    notice = f"The roster gives the assignment {theirs:g} points, not {ours:g}. None are scaled."
    return notice if theirs != ours else ""


def _key(heading: str) -> str:
    return unicodedata.normalize("NFKC", heading).casefold()


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
