"""How each course system names the entries of its download. docs/classes.md has examples."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from cardhall.dealer.errors import CardhallError

ROSTER_FILE = "submission_metadata.yml"
"""Gradescope's, which says whose each folder is."""


class Label(NamedTuple):
    """What an entry's name says of it."""

    name: str
    student: str
    own_name: str = ""
    """Empty for a folder."""
    attempt: str = ""
    """Of a student's attempts, the latest sorts last."""
    is_late: bool = False


def _as_it_is(labels: dict[str, Label], roster: bytes) -> dict[str, Label]:
    return labels


def _unless_a_series(labels: dict[str, Label], roster: bytes) -> dict[str, Label]:
    """One name with many numbers is a series of versions, as in bot_20260105_093000_best.py."""
    names, students = ({label[field] for label in labels.values()} for field in (0, 1))
    return {} if len(students) > 1 == len(names) else labels


def _with_sortable_times(labels: dict[str, Label], roster: bytes) -> dict[str, Label]:
    def sortable(text: str) -> str:
        month, day, year, time, half = text.replace(",", "").split()
        try:
            words = f"{month[:3]} {day} {year} {time:0>4} {half}"
            return datetime.strptime(words, "%b %d %Y %I%M %p").isoformat()
        except ValueError:
            raise CardhallError(f"cannot read the time '{text}' of an attempt") from None

    return {entry: each._replace(attempt=sortable(each.attempt)) for entry, each in labels.items()}


def _without_the_assignment(labels: dict[str, Label], roster: bytes) -> dict[str, Label]:
    """Both its title and a user name may hold underscores, so the title is what all have."""
    title = os.path.commonprefix([label.student for label in labels.values()])  # noqa: RUF071 - no paths
    users = {entry: label.student[title.rfind("_") + 1 :] for entry, label in labels.items()}
    return {entry: labels[entry]._replace(name=user, student=user) for entry, user in users.items()}


def _named_by_the_roster(labels: dict[str, Label], roster: bytes) -> dict[str, Label]:
    import yaml  # Only this system needs it.

    if not roster:
        return {}
    try:
        # This loader makes only texts, lists and maps, whatever the tags of Ruby say.
        folders: Any = yaml.load(roster, yaml.CBaseLoader)
        groups = {entry: folders.get(entry, {}).get(":submitters") for entry in labels}
        return {
            entry: Label(
                " & ".join(person[":name"] for person in group),
                " ".join(person.get(":sid") or person[":email"] for person in group),
            )
            if group
            else labels[entry]
            for entry, group in groups.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise CardhallError(f"cannot read the students' names in {ROSTER_FILE}") from None


class _System(NamedTuple):
    """One way of naming. Its groups may be `name`, `student`, `file`, `attempt` and `late`."""

    pattern: str
    complete: Callable[[dict[str, Label], bytes], dict[str, Label]] = _as_it_is
    """Works out what no single name tells, from all of them and the roster."""


# Canvas's numbers are long. Shorter ones are more likely a researcher's, as in net_64_128_relu.py.
_CANVAS_FILE = r"(?:\d{5,}_|(?=(?:text|link)\.html$))(?P<file>.+)"
_SYSTEMS = {
    "Moodle": _System(
        r"(?P<name>.+?)(?:_(?P<student>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
    ),
    "Blackboard": _System(
        r"(?P<student>.+?_.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
        _without_the_assignment,
    ),
    "Brightspace": _System(
        r"(?P<student>\d+)-\d+ - (?P<name>.+?) - "
        r"(?P<attempt>[a-z]{3,9}\.? \d\d?, \d{4} \d{3,4} [ap]m)(?: - (?P<file>.+))?",
        _with_sortable_times,
    ),
    "Gradescope": _System(r"(?P<name>submission_(?P<student>\d+))", _named_by_the_roster),
    "Canvas, anonymous": _System(
        rf"(?P<late>late_)?(?P<name>anon_(?P<student>[a-z\d]+))_{_CANVAS_FILE}"
    ),
    "Canvas, a quiz": _System(r"(?P<name>.+?)(?P<student>\d{3,})_question_\d+_\d+_(?P<file>.+)"),
    "Canvas": _System(
        rf"(?P<name>.+?)_(?P<late>late_)?(?P<student>\d{{3,}})_{_CANVAS_FILE}", _unless_a_series
    ),
}
"""An entry belongs to the first that fits it."""


def labels_of(entries: Iterable[str], roster: bytes) -> Mapping[str, Label]:
    """For those of a download's entries that are a student's.

    Names that cannot be read stop the run, or the download would pass for an ordinary folder.
    """
    labels: dict[str, Label] = {}
    left = list(entries)
    for pattern, complete in _SYSTEMS.values():
        fits = re.compile(pattern, re.IGNORECASE).fullmatch
        found = {entry: _label(match) for entry in left if (match := fits(entry))}
        left = [entry for entry in left if entry not in found]
        labels |= complete(found, roster) if found else {}
    return labels


def _label(match: re.Match[str]) -> Label:
    parts = match.groupdict("")
    name, student = parts.get("name", ""), parts["student"]
    own_name, attempt, late = (parts.get(group, "") for group in ("file", "attempt", "late"))
    return Label(name, student or name, own_name, attempt, bool(late))
