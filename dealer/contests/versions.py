"""Which version each entrant is; and a ladder's own copy of each, from which it plays."""

import hashlib
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cardhall.dealer.common.files import file_stem
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.manifest import Entry, History, Manifest, StoredVersion, VersionKey
from cardhall.dealer.contests.storing.database import writing
from cardhall.dealer.entrants.copies import AgentBundle, File, Files, digest_of, keep_copy
from cardhall.dealer.entrants.entrant import Entrant, PythonFile
from cardhall.dealer.entrants.hiding import HiddenPaths, hidden_in_run
from cardhall.dealer.entrants.identity import (
    changed_files,
    fingerprint_with_files,
    is_unchanged,
    package_lines,
    revisions,
)
from cardhall.dealer.entrants.languages import COMMAND_FILE
from cardhall.dealer.entrants.names import name_from, with_distinct_names
from cardhall.dealer.entrants.programs import (
    LINES_PREFIX,
    PREFIXES,
    ZEROMQ_PREFIX,
    Command,
    Program,
)
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.system.interface import is_portable
from cardhall.protocol.faults import Fault
from cardhall.protocol.text import printable

COPIES = "versions"

_MARK_LENGTH = 16


class Candidate(NamedTuple):
    """A version, and the entrant that starts it."""

    entrant: Entrant
    version: StoredVersion

    @property
    def key(self) -> VersionKey:
        return self.version.name, self.version.fingerprint

    def entry(self, *, in_process: bool) -> Entry:
        entrant, version = self
        return Entry(
            *(version.name, version.spec, version.fingerprint, entrant.is_remote or in_process),
            absence=version.absence,
            detail=version.detail,
            student=entrant.student,
            late=entrant.is_late,
            remark=entrant.remark,
            built_in=entrant.is_built_in,
            paths=tuple(printable(str(path)) for path in entrant.paths),
        )

    def refused(self, fault: Fault) -> "Candidate":
        return Candidate(
            self.entrant.absent(fault.summary),
            self.version._replace(absence=fault.summary, detail=fault.detail),
        )


def as_they_are(
    entrants: Sequence[Entrant], stored: Manifest | None, dealers_own: Collection[Path] | None
) -> list[Candidate]:
    """The candidates of a contest whose entrants play from their own files, and not from copies.

    `dealers_own` is `None` if nothing is stored. Then no fingerprint is needed.
    """
    history = stored.history if stored else History([])
    settled = (
        {each.name: each for each in stored.entries} if stored and not history.versions else {}
    )
    candidates = []
    for entrant in _with_lasting_names(entrants, history):
        now = "" if dealers_own is None else fingerprint_with_files(entrant, dealers_own)
        version, entry = _new_version(entrant), settled.get(entrant.name)
        known = [each.fingerprint for each in ([entry] if entry else history.of(entrant.name))]
        now = next((each for each in known if is_unchanged(entrant, each, now)), now)
        if entry:  # Where the field cannot change, whoever could not start at first stays out.
            version = version._replace(absence=entry.absence, detail=entry.detail)
        candidates.append(Candidate(entrant, version._replace(fingerprint=now)))
    return candidates


class Copies:
    """The folder with a copy of every version that a ladder was given."""

    def __init__(self, out: Path, game: str, run_options: RunOptions) -> None:
        self._folder = out.resolve() / COPIES
        self._game = game
        self._run_options = run_options.hiding(out)

    def submitted(
        self, field: Sequence[Entrant], skipped: Mapping[Path, str], history: History
    ) -> list[Candidate]:
        """The field as it is now, in the order of the names."""
        entrants = [*field, *_no_longer_agents(field, skipped, history)]
        entrants = _with_lasting_names(entrants, history)
        hidden = hidden_in_run(entrants, self._run_options)
        entrants.sort(key=lambda each: each.name)
        return [self._keep(each, history.of(each.name), hidden) for each in entrants]

    def stored(self, version: StoredVersion) -> Candidate | None:
        """The version, if it has a copy and its packages are still those that it played with."""
        now = self._fingerprint_of_copy(version)
        is_intact = now and package_lines(now) == package_lines(version.fingerprint)
        return Candidate(self._entrant(version), version) if is_intact else None

    def changed_files(self, old: StoredVersion, new: StoredVersion) -> list[str]:
        """The names of those that differ between two versions' copies."""
        return changed_files(self._fingerprint_of_copy(old), self._fingerprint_of_copy(new))

    def _fingerprint_of_copy(self, version: StoredVersion) -> str:
        try:
            return fingerprint_with_files(self._entrant(version)) if version.copy else ""
        except InputError:
            return ""

    def _keep(
        self, entrant: Entrant, earlier: Sequence[StoredVersion], hidden: HiddenPaths | None
    ) -> Candidate:
        version = _new_version(entrant)
        copies = {each.copy: each.fingerprint for each in earlier if each.copy}
        try:
            if copy := self._copy(entrant, hidden, last_copy=next(reversed(copies), "")):
                version = version._replace(copy=copy)
                entrant = replace(
                    self._entrant(version),
                    chosen=entrant.chosen,
                    remark=entrant.remark,
                    is_late=entrant.is_late,
                )
        except InputError as error:
            entrant = entrant.absent(printable(str(error)))
        content = f"{version.copy.partition('/')[0]} {entrant.absence or ''}"
        mark = hashlib.sha256(content.encode()).hexdigest()[:_MARK_LENGTH]
        with_files = fingerprint_with_files(entrant)
        digest, packages = with_files.partition("\n")[0], package_lines(with_files)
        identity = "\n".join([f"{digest}+{mark}", *packages])
        # A copy is named by its files, so it is the same version whichever release stored it.
        is_whole = all(self._folder in file.parents for file in entrant.files())
        if is_whole and not (entrant.absence or packages or revisions(entrant)):
            known = copies.get(version.copy, identity)
            identity = identity if package_lines(known) else known
        return Candidate(entrant, version._replace(fingerprint=identity, absence=entrant.absence))

    def _copy(self, entrant: Entrant, hidden: HiddenPaths | None, last_copy: str) -> str:
        """The spec of its copy. Built-ins, modules, classes and installed programs get none."""
        if not isinstance(entrant, PythonFile | Program):
            return ""
        folder, files = AgentBundle.of(entrant, hidden)
        if folder is None or not files:
            return ""
        main = ""
        if entrant.home:
            # The folder's name may tell which file is the main one, so it is kept if it can be.
            name = folder.name if is_portable(folder.name) else file_stem(folder.name)
        elif isinstance(entrant, Program) and entrant.spec.startswith(PREFIXES):
            name = file_stem(entrant.name)
            files = _with_command_file(entrant.command, folder, files)
        else:
            name, main = file_stem(entrant.name), f"/{entrant.paths[0].name}"
        place = f"{digest_of(files)}/{name}"
        earlier = self._folder / last_copy.partition("/")[0] / name if last_copy else None
        with writing(self._folder / place):
            keep_copy(files, self._folder / place, earlier)
        return place + main + _class_and_parameters(entrant)

    def _entrant(self, version: StoredVersion) -> Entrant:
        return replace(
            parse_entrant(f"copy={self._folder / version.copy}", self._game),
            name=version.name,
            spec=version.spec,
            student=version.student,
            origins=(self._folder,),
        )


def changes(before: Manifest, now: Manifest, copies: Copies | None) -> Iterator[str]:
    """Sentences on who has left and who has changed.

    They name the changed files, since a bot may have written one without its author's knowledge.
    """
    if gone := [name for name in before.terms.names if name not in now.terms.names]:
        yield f"No longer in the field: {', '.join(gone)}."
    for entry in now.entries:
        if not (earlier := before.history.of(entry.name)):
            continue
        old, new = earlier[-1], now.history.of(entry.name)[-1]
        if old.fingerprint != new.fingerprint:
            files = changed_files(old.fingerprint, new.fingerprint)
            named = listed(sorted({*files, *(copies.changed_files(old, new) if copies else ())}))
            yield f"{entry.name} has a new version{named and f', with changes in {named}'}."
        if new.absence and not entry.absence:
            kept = f"{entry.name} keeps its last good version."
            yield f"{kept} The new one cannot start: {new.absence}"


def _new_version(entrant: Entrant) -> StoredVersion:
    arrived = datetime.now().astimezone().isoformat(timespec="seconds")
    spec = printable(entrant.spec)
    return StoredVersion(entrant.name, "", entrant.student, spec, "", arrived, entrant.absence)


def _class_and_parameters(entrant: Entrant) -> str:
    class_name = entrant.code.class_name if isinstance(entrant, PythonFile) else ""
    parameters = ", ".join(f"{name}={value!r}" for name, value in entrant.parameters)
    return (class_name and f":{class_name}") + (parameters and f"({parameters})")


def _with_command_file(command: Command, folder: Path, files: Files) -> Files:
    """Add a cmd.txt that runs the command on the copies of the files, on any system."""
    moved = {folder / path: f"./{path}" for path in files}
    words = [moved.get(Path(command.folder, word).resolve(), word) for word in command.words]
    line = (LINES_PREFIX if command.speaks_lines else ZEROMQ_PREFIX) + shlex.join(words)
    return files | {PurePosixPath(COMMAND_FILE): File(line.encode())}


def _no_longer_agents(
    field: Sequence[Entrant], skipped: Mapping[Path, str], history: History
) -> Iterator[Entrant]:
    """The entrants whose file holds no agent any more. They have failed, and not left."""
    missing = set(history.names) - {entrant.name for entrant in field}
    for path, reason in skipped.items():
        name = name_from(path.stem)
        if name in missing and any(Path(each.spec).name == path.name for each in history.of(name)):
            yield Entrant(name, path.as_posix(), absence=f"{path.name}: {reason}")


def _with_lasting_names(entrants: Sequence[Entrant], history: History) -> list[Entrant]:
    """Give each student the name that they first had, even if a namesake has come or gone."""
    known = {version.student: version.name for version in history.versions if version.student}
    reserved = [Entrant(name, "") for name in known.values()]
    others = [each for each in entrants if each.student not in known]
    named = iter(with_distinct_names(reserved + others)[len(reserved) :])
    return [
        replace(e, name=known[e.student]) if e.student in known else next(named) for e in entrants
    ]
