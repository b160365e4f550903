"""The submissions in a course's download, each with its files under their own names.

Each course system names the entries in its own way. docs/submissions.md has examples.
"""

import os
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cardhall.dealer.entrants.archives import (
    Member,
    Unpacker,
    archive_stem,
    is_archive,
    is_clutter,
    members_at,
    members_of_zip,
    name_in_zip,
    reading,
    without_wrapper,
)
from cardhall.dealer.entrants.copies import File, Files
from cardhall.dealer.entrants.files import is_code, visible
from cardhall.dealer.errors import CardhallError, InputError

_COPY_MARK = re.compile(
    r"(?<=.)(?:-\d{1,2}|-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}| ?\(\d+\))(?=(?:\.\w+)*$)"
)
"""What Canvas and browsers add to a name that they have had before: bot-1.py, bot (2).py."""
_EDITORS_SUFFIX = re.compile(r"(\.(?:py|c|cpp|h|java|js))\.txt$", re.IGNORECASE)
ROSTER_FILE = "submission_metadata.yml"
"""The file in Gradescope's download that says which student each folder belongs to."""


class Label(NamedTuple):
    """What an entry's name says of it."""

    name: str
    student: str
    own_name: str = ""
    """Empty for a folder."""
    attempt: str = ""
    """Of a student's attempts, the latest sorts last."""
    is_late: bool = False


Labels = dict[str, Label]
"""By the entry's name."""


def _unless_a_series(labels: Labels) -> Labels:
    """Drop the labels if one name has several ids, since those are then dates or versions.

    A researcher's bot_20260105_093000_best.py looks just like one of Canvas's files.
    """
    names = {label.name for label in labels.values()}
    students = {label.student for label in labels.values()}
    return {} if len(names) == 1 and len(students) > 1 else labels


def _with_sortable_times(labels: Labels) -> Labels:
    def sortable(text: str) -> str:
        month, day, year, time, half = text.replace(",", "").split()
        try:
            words = f"{month[:3]} {day} {year} {time:0>4} {half}"
            return datetime.strptime(words, "%b %d %Y %I%M %p").isoformat()
        except ValueError:
            raise CardhallError(f"cannot read the time '{text}' of an attempt") from None

    return {entry: each._replace(attempt=sortable(each.attempt)) for entry, each in labels.items()}


def _without_the_assignment(labels: Labels) -> Labels:
    """Cut the assignment's title off each user name. It is the beginning that they all share."""
    title = os.path.commonprefix([label.student for label in labels.values()])  # noqa: RUF071 - no paths
    users = {entry: label.student[title.rfind("_") + 1 :] for entry, label in labels.items()}
    return {entry: labels[entry]._replace(name=user, student=user) for entry, user in users.items()}


def _named_by_the_roster(labels: Labels, roster: bytes) -> Labels:
    import yaml  # Only Gradescope needs it.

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
    complete: Callable[[Labels], Labels] = dict
    """Works out from all of the names what no single one tells."""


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
    "Canvas, anonymous": _System(
        rf"(?P<late>late_)?(?P<name>anon_(?P<student>[a-z\d]+))_{_CANVAS_FILE}"
    ),
    "Canvas, a quiz": _System(r"(?P<name>.+?)(?P<student>\d{3,})_question_\d+_\d+_(?P<file>.+)"),
    "Canvas": _System(
        rf"(?P<name>.+?)_(?P<late>late_)?(?P<student>\d{{3,}})_{_CANVAS_FILE}", _unless_a_series
    ),
}
"""An entry belongs to the first that fits it."""
_GRADESCOPE = r"(?P<name>submission_(?P<student>\d+))"
"""Such names count only beside a roster."""


def _labels_of(entries: Iterable[str], roster: bytes) -> Labels:
    """The label of each entry of a download that is a student's.

    A name that fits a system but cannot be read stops the run. Otherwise the download would pass
    for an ordinary folder, and its code would run outside the sandbox.
    """
    labels: Labels = {}
    left, systems = list(entries), list(_SYSTEMS.values())
    if roster:
        systems.append(_System(_GRADESCOPE, partial(_named_by_the_roster, roster=roster)))
    for pattern, complete in systems:
        fits = re.compile(pattern, re.IGNORECASE).fullmatch
        found = {entry: _label(match) for entry in left if (match := fits(entry))}
        left = [entry for entry in left if entry not in found]
        labels |= complete(found) if found else {}
    return labels


def _label(match: re.Match[str]) -> Label:
    parts = match.groupdict("")
    name, student = parts.get("name", ""), parts["student"]
    own_name, attempt, late = (parts.get(group, "") for group in ("file", "attempt", "late"))
    return Label(name, student or name, own_name, attempt, bool(late))


class Upload(NamedTuple):
    """A file or a folder at the top of a download."""

    entry: str
    label: Label
    members: Iterable[Member]


class Submission(NamedTuple):
    """All that one student handed in."""

    name: str
    student: str
    uploads: list[Upload]

    @property
    def latest(self) -> list[Upload]:
        """The uploads of the latest attempt, which is the one that counts."""
        attempt = max(upload.label.attempt for upload in self.uploads)
        return [upload for upload in self.uploads if upload.label.attempt == attempt]

    @property
    def return_as(self) -> str:
        """How its entries begin. The course system takes back a file whose name begins so."""
        entry, label, _ = min(self.latest, key=lambda upload: not upload.label.own_name)
        return entry.removesuffix(label.own_name) if label.own_name else f"{entry}/"

    def files(self) -> Files:
        """The student's files, unpacked and under their own names. No file replaces another."""
        unpacker = Unpacker()
        uploads: list[tuple[PurePosixPath, File]] = []
        for _, label, members in self.latest:
            with reading(label.own_name or "its folder"):
                uploads += unpacker.read(_renamed(label, each) for each in members).items()
        named = _restored(uploads)
        packed = [path for path in named if is_archive(path) and len(path.parts) == 1]
        files = {path: file for path, file in named.items() if path not in packed}
        for path in packed:
            inside = unpacker.open(path, named[path].data)
            if any(files.get(name, file) != file for name, file in inside.items()):
                inside = {archive_stem(path) / name: file for name, file in inside.items()}
            files |= inside
        return without_wrapper(files)


class Download(NamedTuple):
    """The contents of a download."""

    submissions: list[Submission]
    """Empty if this is no course's download."""
    others: list[str]
    """The entries that are no student's, by their paths within it."""


@contextmanager
def open_download(path: Path) -> Iterator[Download]:
    """`path` is a folder or an archive. Files can be read until the download is closed."""
    with ExitStack() as stack:
        download = Download([], [])
        with suppress(InputError), reading(path.name):  # Whoever unpacks it says what is wrong.
            if path.is_dir():
                entries = visible(path)
                if len(entries) == 1 and (entries[0] / ROSTER_FILE).is_file():
                    entries = visible(entries[0])
                names = [each.relative_to(path).as_posix() for each in entries]
                download = _sorted_out(dict(zip(names, map(members_at, entries), strict=True)))
            elif path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                download = _sorted_out(_entries_of(archive, depth=0))
                # A download that was unpacked and packed again has gained a folder around it.
                if not download.submissions and len(download.others) == 1:
                    download = _sorted_out(_entries_of(archive, depth=1))
        yield download


def _entries_of(archive: zipfile.ZipFile, depth: int) -> dict[str, list[Member]]:
    def is_entry(parts: Sequence[str]) -> bool:
        return len(parts) > depth and not any(map(is_clutter, parts[: depth + 1]))

    names = [name_in_zip(info).parts for info in archive.infolist()]
    entries: dict[str, list[Member]] = {parts[depth]: [] for parts in names if is_entry(parts)}
    for member in members_of_zip(archive):
        if is_entry(parts := member.path.parts):
            entries[parts[depth]].append(member._replace(path=PurePosixPath(*parts[depth:])))
    return dict(sorted(entries.items()))


def _sorted_out(entries: Mapping[str, Iterable[Member]]) -> Download:
    """Group a download's entries by student."""
    by_name = {entry.rpartition("/")[2]: entry for entry in entries}
    with reading(ROSTER_FILE):
        roster = Unpacker().read(entries.get(by_name.pop(ROSTER_FILE, ""), ()))
    labels = _labels_of(by_name, b"".join(file.data for file in roster.values()))
    uploads: dict[tuple[str, str], list[Upload]] = defaultdict(list)
    for name, entry in by_name.items():
        if label := labels.get(name):
            uploads[label.name, label.student].append(Upload(entry, label, entries[entry]))
    others = [entry for name, entry in by_name.items() if name not in labels]
    return Download([Submission(*who, own) for who, own in uploads.items()], others)


def _renamed(label: Label, member: Member) -> Member:
    """Give a member the student's own name for it. A receipt has none, and so is not read."""
    return member._replace(path=PurePosixPath(label.own_name, *member.path.parts[1:]))


def _restored(uploads: Sequence[tuple[PurePosixPath, File]]) -> Files:
    """Take marks such as `-1` off the names, unless two files would then have the same name."""
    own_names = [_own_name(path, uploads) for path, _ in uploads]
    uses, files = Counter(own_names), {}
    for (path, file), own_name in zip(uploads, own_names, strict=True):
        name = own_name if uses[own_name] == 1 else path
        if not (is_code(name) or is_archive(name)):
            files[path] = file  # The number may belong to the name, as in f"layer-{n}.txt".
        while files.get(name, file) != file:  # Two uploads have the very same name.
            name = name.with_stem(f"{name.stem} again")
        files[name] = file
    return files


def _own_name(path: PurePosixPath, uploads: Iterable[tuple[PurePosixPath, File]]) -> PurePosixPath:
    """The name without its mark. One that another file mentions, such as weights-2.txt, stays."""
    plain = _EDITORS_SUFFIX.sub(r"\1", _COPY_MARK.sub("", path.name, count=1))
    mention = path.name.encode(errors="replace")
    if plain == path.name or any(mention in file.data for other, file in uploads if other != path):
        return path
    return path.with_name(plain)
