"""An `--out` folder: the archive, the standings and the pages, for one run at a time."""

import csv
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec

from cardhall.agents.hosting import builtins_of
from cardhall.dealer import system
from cardhall.dealer.common.files import file_stem, read_input, require_writable, write_whole
from cardhall.dealer.contests.manifest import Manifest
from cardhall.dealer.contests.reporting.feedback import Marks, feedback_pages
from cardhall.dealer.contests.reporting.publication import Publication, ShownGames
from cardhall.dealer.contests.reporting.report import report_page
from cardhall.dealer.contests.reporting.spreadsheet import standings_csv
from cardhall.dealer.contests.schedule import UNRATED
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import ContestResult, GauntletResult, result_of
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive
from cardhall.dealer.contests.storing.database import cannot_write, with_remedy
from cardhall.dealer.errors import CardhallError, FileInUse, InputError

REPORT = "report.html"
FEEDBACK = "feedback"
COMPARED_WITH_ALL = 10
"""`standings.json` compares everybody with so many of the best, and with their two neighbours."""

_STANDINGS_CSV, _STANDINGS_JSON, _MARKS = "standings.csv", "standings.json", "criteria.json"
_LOCK = ".cardhall.lock"
_READ_AND_WRITE_FOR_ALL = 0o666
_MAX_TABLE_BYTES = 256 * 1024**2
_PROGRESS_SECONDS = 2.0
_PROGRESS_SHARE = 0.05
"""The most of a run's time that goes into reports of the standings so far."""


class OutFolder:
    """An `--out` folder, locked until it is closed or this process ends in any way."""

    def __init__(self, path: Path, *, must_exist: bool = False) -> None:
        self.path = path.parent if must_exist and path.name == FILE_NAME else path
        self.archive: Archive | None = None
        self._progress_due = perf_counter() + _PROGRESS_SECONDS
        if must_exist and not (self.path / FILE_NAME).is_file():
            raise InputError(f"{path} is not an --out folder: it has no {FILE_NAME}")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = _locked(self.path / _LOCK)
        except BlockingIOError:
            raise InputError(f"another run is using {path} right now") from None
        except OSError as error:
            why = "it is a file" if isinstance(error, FileExistsError) else with_remedy(error)
            raise InputError(f"cannot use the folder {path}: {why}") from None
        try:
            if not must_exist:
                require_writable(self.path / FILE_NAME, "archive")
            self._claim()
        except BaseException:
            self.close()
            raise

    def report(self, *, aliases: bool | None) -> tuple[ContestResult, Tally, Manifest]:
        """Publish the stored games again, once each has been replayed."""
        assert self.archive
        began, manifest = perf_counter(), self.archive.manifest
        if self.archive.is_of_earlier_release:
            manifest = self._with_students(manifest)
            aliases = any(each.student for each in manifest.entries) if aliases is None else aliases
        if aliases is not None:
            manifest = replace(manifest, terms=replace(manifest.terms, aliases=aliases))
        self.archive = self.archive.as_of(manifest)
        if not ((tally := self.archive.tally(replays=True)).games or tally.is_complete):
            raise InputError(f"{self.path} holds no game yet")
        result = result_of(tally, manifest, self.archive, perf_counter() - began)
        self.publish(result, tally, self._stored_marks())
        return result, tally, manifest

    def publish(
        self, result: ContestResult, tally: Tally, marks: Marks, *, reloads: bool = False
    ) -> None:
        """The standings have no timings, so the same games give the same bytes."""
        assert self.archive
        self.archive.flush()
        manifest = self.archive.manifest
        names, logs = manifest.lasting_names, AgentLogs(self.path, manifest)
        pages = {name: f"{FEEDBACK}/{file_stem(name, names)}.html" for name in names}
        with ExitStack() as stack:
            publication = Publication(result, tally, self.archive, self._shown_games(tally, stack))
            files = {
                _STANDINGS_JSON: _standings_json(result),
                _STANDINGS_CSV: standings_csv(result, tally, manifest, pages, logs),
                REPORT: report_page(publication, reloads=reloads),
            } | ({_MARKS: msgspec.json.encode(marks).decode()} if marks else {})
            feedback = self._feedback(publication, marks, pages)
            in_use = []
            for name, text in chain(files.items(), feedback):
                try:
                    write_whole(self.path / name, text)
                except FileInUse:
                    in_use.append(self.path / name)
            if manifest.terms.grows:
                publication.memo.save()
        if in_use:
            raise FileInUse(
                f"{in_use[0]} is out of date, as it is open in another program, such "
                "as Excel. Every game is stored: close it, and run the same command to write it",
                in_use[0],
            )

    def show_progress(self, tally: Tally) -> None:
        """Now and then, write a report of the standings so far, which reloads itself."""
        began = perf_counter()
        if began < self._progress_due or not tally.games or tally.is_complete:
            return
        assert self.archive
        result = result_of(tally, self.archive.manifest, self.archive, seconds=0.0)
        publication = Publication(result, tally, self.archive, ShownGames.of(self.archive))
        with suppress(CardhallError):  # The games matter more, and the last report will say why.
            write_whole(self.path / REPORT, report_page(publication, reloads=True))
        self._progress_due = began + max(
            _PROGRESS_SECONDS, (perf_counter() - began) / _PROGRESS_SHARE
        )

    def close(self) -> None:
        if self.archive:
            self.archive.close()
        system.remove_locked_file(self.path / _LOCK, self._lock)  # One left behind locks nothing.

    def _shown_games(self, tally: Tally, stack: ExitStack) -> ShownGames:
        assert self.archive
        manifest, folder = self.archive.manifest, self.path / UNRATED
        if (terms := manifest.terms.unrated) and (folder / FILE_NAME).exists():
            unrated = stack.enter_context(closing(Archive(folder)))
            terms = replace(terms, aliases=unrated.manifest.terms.aliases)  # As they were paired.
            return ShownGames.of(unrated.as_of(replace(manifest, terms=terms)), terms.deals)
        if manifest.terms.shown_deals == manifest.terms.deals:
            return ShownGames(self.archive, manifest.terms.deals, tally)
        return ShownGames.of(self.archive, manifest.terms.shown_deals)

    def _feedback(
        self, publication: Publication, marks: Marks, pages: dict[str, str]
    ) -> Iterator[tuple[str, str]]:
        """Make the folder ready, and then give each page with its place."""
        if publication.terms.has_one_table:
            return
        gone = [pages[name] for name in pages.keys() - publication.terms.names]
        try:
            (self.path / FEEDBACK).mkdir(exist_ok=True)
            for name in gone if marks else [*gone, _MARKS]:
                (self.path / name).unlink(missing_ok=True)
        except OSError as error:
            raise cannot_write(self.path / FEEDBACK, error) from None
        for name, page in feedback_pages(publication, marks):
            yield pages[name], page

    def _stored_marks(self) -> Marks:
        if not (file := self.path / _MARKS).exists():
            return {}
        try:
            marks: Marks = msgspec.json.decode(
                read_input(file, "file", _MAX_TABLE_BYTES), type=Marks
            )
        except msgspec.DecodeError as error:
            raise InputError(f"{file} was edited or is damaged: {error}") from None
        return marks

    def _with_students(self, manifest: Manifest) -> Manifest:
        """Earlier releases kept these facts only in the file that is about to be replaced."""
        file = self.path / _STANDINGS_CSV
        text = read_input(file, "standings", _MAX_TABLE_BYTES) if file.exists() else ""
        rows = {row.get("name"): row for row in csv.DictReader(text.splitlines(), restval="")}
        students = {each.name: each.student for each in manifest.history.versions}
        entries = [
            entry._replace(
                student=row.get("student") or students.get(entry.name, ""),
                late=bool(row.get("late")),
                remark=row.get("note", ""),
                built_in=entry.spec.partition("(")[0] in builtins_of(manifest.terms.game),
            )
            for entry in manifest.entries
            for row in [rows.get(entry.name) or rows.get(f"'{entry.name}") or {}]
        ]
        return replace(manifest, entries=tuple(entries))

    def _claim(self) -> None:
        if (self.path / FILE_NAME).exists():
            self.archive = Archive(self.path)
            return
        pages = [f"{FEEDBACK}/{page.name}" for page in self.path.glob(f"{FEEDBACK}/*.html")]
        for name in (_STANDINGS_CSV, _STANDINGS_JSON, _MARKS, REPORT, *pages):
            if (self.path / name).exists():
                raise InputError(f"{self.path} has a {name} of its own: choose another --out")


def _locked(file: Path) -> int:
    """The descriptor of a lock file. Raises `BlockingIOError` if another run holds it.

    NFS passes a lock on to its server only for a regular file, which must be open for writing. A
    lock on the folder itself would hold on one machine alone.
    """
    while True:
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, _READ_AND_WRITE_FOR_ALL)
        with ExitStack() as on_failure:
            on_failure.callback(os.close, descriptor)
            system.lock_file(descriptor)
            # A run that was just ending may have removed the file after we opened it.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), file.stat()):
                    on_failure.pop_all()
                    return descriptor


def _standings_json(result: ContestResult) -> str:
    """The result, less the timings and `played`, which differ from run to run."""
    if isinstance(result, GauntletResult):
        places = {name: place for place, name in enumerate(result.differences)}
        differences = {
            name: {
                other: lead
                for other, lead in leads.items()
                if places[other] < COMPARED_WITH_ALL or abs(places[other] - places[name]) == 1
            }
            for name, leads in result.differences.items()
        }
        result = replace(result, differences=differences)

    def lasting(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            key: each for key, each in fields if key != "played" and not key.endswith("seconds")
        }

    return json.dumps(asdict(result, dict_factory=lasting), indent=2, ensure_ascii=False) + "\n"
