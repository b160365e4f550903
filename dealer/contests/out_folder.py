"""An `--out` folder: the archive, the standings and the pages, for one run at a time."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from cardhall.dealer.common.files import file_stem, require_writable, write_whole
from cardhall.dealer.contests.reporting.feedback import feedback_pages
from cardhall.dealer.contests.reporting.page import report_page
from cardhall.dealer.contests.reporting.publishing import Publication
from cardhall.dealer.contests.reporting.spreadsheet import standings_csv
from cardhall.dealer.contests.scheduling.manifest import Manifest, differences
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive, cannot_write
from cardhall.dealer.contests.storing.database import with_remedy
from cardhall.dealer.contests.storing.folder_lock import FolderLock
from cardhall.dealer.contests.storing.history import History
from cardhall.dealer.errors import FileInUse, InputError

REPORT = "report.html"
FEEDBACK = "feedback"

_STANDINGS_CSV, _STANDINGS_JSON = "standings.csv", "standings.json"


class OutFolder:
    """An `--out` folder, locked until it is closed or this process ends in any way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.archive: Archive | None = None
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = FolderLock(path)
        except BlockingIOError:
            raise InputError(f"another run is using {path} right now") from None
        except OSError as error:
            why = "it is a file" if isinstance(error, FileExistsError) else with_remedy(error)
            raise InputError(f"cannot use the folder {path}: {why}") from None
        try:
            self._claim()
        except BaseException:
            self.close()
            raise

    def require_same(self, stored: Manifest, wanted: Manifest) -> None:
        """Refuse to mix games of two different contests."""
        if change := next(differences(stored, wanted), None):
            raise InputError(
                f"{self.path} holds a different run: {change}. "
                "Undo that to resume it, or choose another --out"
            )

    def begin(self, manifest: Manifest, history: History | None = None) -> None:
        self.archive = Archive.create(self.path, manifest, history)

    def publish(self, publication: Publication) -> None:
        """The data has no timings, so the same games give the same bytes."""
        assert self.archive
        self.archive.flush()
        fields = _of_the_games(asdict(publication.result))
        fields["agents"] = list(map(_of_the_games, fields["agents"]))
        names = self.archive.history.names or publication.terms.names
        pages = {name: f"{FEEDBACK}/{file_stem(name, names)}.html" for name in names}
        reasons = {
            publication.terms.names[number]: totals.first_forfeit[1].reason
            for number, totals in publication.tally.totals.items()
            if totals.first_forfeit and not totals.wins + totals.ties + totals.decisions
        }
        files = {
            _STANDINGS_JSON: json.dumps(fields, indent=2, ensure_ascii=False) + "\n",
            _STANDINGS_CSV: standings_csv(publication.result, publication.entrants, pages, reasons),
            REPORT: report_page(publication),
        }
        in_use = []
        for name, text in chain(files.items(), self._feedback(publication, pages)):
            try:
                write_whole(self.path / name, text)
            except FileInUse:
                in_use.append(self.path / name)
        if in_use:
            raise FileInUse(
                f"{in_use[0]} is out of date, as it is open in another program, such "
                "as Excel. Every game is stored: close it, and run the same command to write it",
                in_use[0],
            )

    def close(self) -> None:
        if self.archive:
            self.archive.close()
        self._lock.close()

    def _feedback(
        self, publication: Publication, pages: dict[str, str]
    ) -> Iterator[tuple[str, str]]:
        """Make the folder ready, and then give each page with its place."""
        if publication.terms.kind == "match":
            return
        try:
            (self.path / FEEDBACK).mkdir(exist_ok=True)
            for name in pages.keys() - publication.terms.names:  # It has left the ladder.
                (self.path / pages[name]).unlink(missing_ok=True)
        except OSError as error:
            raise cannot_write(self.path / FEEDBACK, error) from None
        for name, page in feedback_pages(publication):
            yield pages[name], page

    def _claim(self) -> None:
        require_writable(self.path / FILE_NAME, "archive")
        if (self.path / FILE_NAME).exists():
            self.archive = Archive(self.path)
            return
        pages = [f"{FEEDBACK}/{page.name}" for page in self.path.glob(f"{FEEDBACK}/*.html")]
        for name in (_STANDINGS_CSV, _STANDINGS_JSON, REPORT, *pages):
            if (self.path / name).exists():
                raise InputError(f"{self.path} has a {name} of its own: choose another --out")


def _of_the_games(fields: dict[str, Any]) -> dict[str, Any]:
    """Without what depends on how and when they were played."""
    return {
        name: value
        for name, value in fields.items()
        if not name.endswith("seconds") and name != "played"
    }
