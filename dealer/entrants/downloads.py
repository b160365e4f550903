"""The submissions of a course, as Canvas and Moodle name them in their download.

Canvas:  doejan_41001_9000001_bot.py, with LATE_ before the numbers if it is late
Moodle:  Jan Doe_52001_assignsubmission_file_/bot.py, or the same without the slash
"""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cardhall.dealer.entrants.archives import (
    Member,
    Unpacker,
    is_archive,
    is_clutter,
    is_code,
    members_at,
    members_of_zip,
    name_in_archive,
    reading,
    without_wrapper,
)
from cardhall.dealer.entrants.copies import File, Files
from cardhall.dealer.entrants.folders import visible
from cardhall.dealer.entrants.languages import BUILD_FILES

# Canvas's numbers are long. Shorter ones are more likely a researcher's, as in net_64_128_relu.py.
_CANVAS = re.compile(
    r"(?P<name>.+?)_(?P<late>late_)?(?P<student>\d{3,})_"
    r"(?:(?P<upload>\d{5,})_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.IGNORECASE,
)
_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<student>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
)
_COPY_MARK = re.compile(r"(?<=.)(?:-\d{1,2}| ?\(\d+\))+(?=(?:\.\w+)*$)")
"""What Canvas and browsers add to a name that they have had before: bot-1.py, bot (2).py."""
_EDITORS_SUFFIX = re.compile(r"(\.(?:py|c|cpp|h|java|js))\.txt$", re.IGNORECASE)


class Upload(NamedTuple):
    """A file or a folder at the top of a download."""

    number: int
    """Later uploads have higher ones, or all have 0."""
    entry: str
    own_name: str
    """Empty for a folder."""
    members: Iterable[Member]
    is_late: bool


class Contents(NamedTuple):
    """One student's files under their own names, unpacked, with later uploads on top."""

    files: Files
    order: list[str]
    """The names of the uploads in their order, if that is known."""
    replaced: list[str]
    """The names of the files that a later upload has changed."""


class Submission(NamedTuple):
    """All that one student handed in."""

    name: str
    student: str
    uploads: list[Upload]

    def contents(self) -> Contents:
        unpacker = Unpacker()
        uploads: list[tuple[PurePosixPath, File]] = []
        for upload in sorted(self.uploads, key=lambda upload: upload.number):
            with reading(upload.own_name or "its folder"):
                uploads += unpacker.read(_renamed(upload, each) for each in upload.members).items()
        is_ordered = all(upload.number for upload in self.uploads)
        replaced: set[str] = set()
        restored = _stacked(_restored(uploads, is_ordered=is_ordered), replaced)
        unpacked: list[tuple[PurePosixPath, File]] = []
        for path, file in restored.items():
            is_packed = is_archive(path) and len(path.parts) == 1
            unpacked += unpacker.open(path, file.data).items() if is_packed else [(path, file)]
        files = without_wrapper(_stacked(unpacked, replaced))
        return Contents(files, [path.name for path in restored if is_ordered], sorted(replaced))


class Download(NamedTuple):
    """The contents of a download."""

    submissions: list[Submission]
    """None at all, if this is no download."""
    others: list[str]
    """The names of the entries that are no student's."""


@contextmanager
def open_download(path: Path) -> Iterator[Download]:
    """`path` is a folder or an archive. Files can be read until the download is closed."""
    if path.is_dir():
        yield _sorted_out({entry.name: members_at(entry) for entry in visible(path)})
    elif path.suffix.lower() != ".zip":
        yield Download([], [])
    else:
        with reading(path.name):
            archive = zipfile.ZipFile(path)
        with archive:
            yield _sorted_out(_entries_of(archive))


def _entries_of(archive: zipfile.ZipFile) -> dict[str, list[Member]]:
    """A download that was unpacked and packed again has gained a folder around it."""
    names = [name_in_archive(name).parts for name in archive.namelist()]
    names = [parts for parts in names if parts and not is_clutter(parts[0])]
    tops = {parts[0] for parts in names}
    depth = 1 if len(tops) == 1 and not _parse(min(tops)) else 0
    entries: dict[str, list[Member]] = {parts[depth]: [] for parts in names if parts[depth:]}
    for member in members_of_zip(archive):
        parts = member.path.parts
        if parts[depth:] and parts[0] in tops:
            entries[parts[depth]].append(member._replace(path=PurePosixPath(*parts[depth:])))
    return {name: entries[name] for name in sorted(entries) if not is_clutter(name)}


def _sorted_out(entries: Mapping[str, Iterable[Member]]) -> Download:
    names: dict[str, str] = {}
    uploads: dict[str, list[Upload]] = defaultdict(list)
    others = []
    for entry, members in entries.items():
        if found := _parse(entry):
            names.setdefault(found["student"], found["name"])
            number = int(found.groupdict().get("upload") or 0)
            is_late = bool(found.groupdict().get("late"))
            uploads[found["student"]].append(Upload(number, entry, found["file"], members, is_late))
        else:
            others.append(entry)
    # One name with many numbers is a series of versions, as in bot_20260105_093000_best.py.
    is_series = len(names) > 1 == len(set(names.values())) and not any(map(_MOODLE.match, entries))
    if is_series:
        return Download([], [])
    return Download([Submission(names[each], each, uploads[each]) for each in names], others)


def _parse(entry: str) -> re.Match[str] | None:
    return _MOODLE.fullmatch(entry) or _CANVAS.fullmatch(entry)


def _renamed(upload: Upload, member: Member) -> Member:
    return member._replace(path=PurePosixPath(upload.own_name, *member.path.parts[1:]))


def _restored(
    uploads: Sequence[tuple[PurePosixPath, File]], *, is_ordered: bool
) -> Iterator[tuple[PurePosixPath, File]]:
    """Without the marks of copies. Two files get one name only if their order is known."""
    own_names = [_own_name(path, uploads) for path, _ in uploads]
    uses = Counter(own_names)
    for (path, file), own_name in zip(uploads, own_names, strict=True):
        name = own_name if is_ordered or uses[own_name] == 1 else path
        if not (is_code(name) or is_archive(name) or name.name.lower() in BUILD_FILES):
            yield path, file  # The number may belong to the name, as in f"layer-{n}.txt".
        yield name, file


def _stacked(files: Iterable[tuple[PurePosixPath, File]], replaced: set[str]) -> Files:
    """The last file of each name, in the place of that last one. Adds to `replaced`."""
    latest: Files = {}
    for path, file in files:
        if latest.pop(path, file).data != file.data:
            replaced.add(path.name)
        latest[path] = file
    return latest


def _own_name(path: PurePosixPath, uploads: Iterable[tuple[PurePosixPath, File]]) -> PurePosixPath:
    """A name that another of the files mentions is meant as it is, such as weights-2.txt."""
    plain = _EDITORS_SUFFIX.sub(r"\1", _COPY_MARK.sub("", path.name))
    mention = path.name.encode(errors="replace")
    if plain == path.name or any(mention in file.data for other, file in uploads if other != path):
        return path
    return path.with_name(plain)
