"""Write the standings and the pages of an `--out` folder, from its archive."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from time import perf_counter

import msgspec

from cardhall.dealer.common.files import file_stem, read_input, write_whole
from cardhall.dealer.contests.reporting.feedback import Marks, feedback_pages
from cardhall.dealer.contests.reporting.publication import Publication, ShownGames
from cardhall.dealer.contests.reporting.report import report_page
from cardhall.dealer.contests.reporting.tables import standings_csv, standings_json, with_students
from cardhall.dealer.contests.schedule import UNRATED
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import ContestResult, result_of
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive, folder_of_archive
from cardhall.dealer.contests.storing.database import writing
from cardhall.dealer.contests.storing.out_folder import (
    FEEDBACK,
    MARKS,
    REPORT,
    STANDINGS_CSV,
    STANDINGS_JSON,
    OutFolder,
)
from cardhall.dealer.errors import CardhallError, FileInUse, InputError

_MAX_TABLE_BYTES = 256 * 1024**2
_PROGRESS_SECONDS = 2.0
_PROGRESS_SHARE = 0.05
"""The most of a run's time that goes into reports of the standings so far."""


def publish(
    archive: Archive, result: ContestResult, tally: Tally, marks: Marks, *, reloads: bool = False
) -> None:
    """Write all files. If one is open in another program, the others are still written."""
    archive.flush()
    manifest, names = archive.manifest, archive.manifest.lasting_names
    pages = {name: f"{FEEDBACK}/{file_stem(name, names)}.html" for name in names}
    logs = AgentLogs(archive.folder, manifest)
    with _shown_games(archive, tally) as shown:
        publication = Publication(result, tally, archive, shown)
        files = {
            STANDINGS_JSON: standings_json(result),
            STANDINGS_CSV: standings_csv(result, tally, manifest, pages, logs),
            REPORT: report_page(publication, reloads=reloads),
        } | ({MARKS: msgspec.json.encode(marks).decode()} if marks else {})
        in_use = []
        for name, text in chain(files.items(), _feedback(publication, marks, pages)):
            try:
                write_whole(archive.folder / name, text)
            except FileInUse:
                in_use.append(archive.folder / name)
        publication.memo.save()
    if in_use:
        raise FileInUse(
            f"{in_use[0]} is out of date, as it is open in another program, such "
            "as Excel. Every game is stored: close it, and run the same command to write it",
            in_use[0],
        )


def publish_again(path: Path, *, aliases: bool | None) -> tuple[ContestResult, Tally, Archive]:
    """Replay a folder's games, and write its files. The archive is returned closed."""
    with closing(OutFolder(folder_of_archive(path))) as out:
        assert out.archive
        began, manifest = perf_counter(), out.archive.manifest
        if out.archive.is_of_earlier_release:
            manifest = with_students(manifest, _text_of(out.path / STANDINGS_CSV))
            aliases = any(each.student for each in manifest.entries) if aliases is None else aliases
        if aliases is not None:
            manifest = replace(manifest, terms=replace(manifest.terms, aliases=aliases))
        archive = out.archive.as_of(manifest)
        if not ((tally := archive.tally(replays=True)).games or tally.is_complete):
            raise InputError(f"{out.path} holds no game yet")
        result = result_of(tally, manifest, archive, perf_counter() - began)
        publish(archive, result, tally, _stored_marks(out.path / MARKS))
    return result, tally, archive


class InterimReport:
    """The report while games are being played. It has the standings so far, and reloads itself."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._due = perf_counter() + _PROGRESS_SECONDS

    def update(self, tally: Tally) -> None:
        """Write it, if it is due."""
        began, archive = perf_counter(), self._archive
        if began < self._due or not tally.games or tally.is_complete:
            return
        result = result_of(tally, archive.manifest, archive, seconds=0.0)
        publication = Publication(result, tally, archive, ShownGames.of(archive, deals=0))
        with suppress(CardhallError):  # The games matter more, and the last report will say why.
            write_whole(archive.folder / REPORT, report_page(publication, reloads=True))
        self._due = began + max(_PROGRESS_SECONDS, (perf_counter() - began) / _PROGRESS_SHARE)


@contextmanager
def _shown_games(archive: Archive, tally: Tally) -> Iterator[ShownGames]:
    terms, folder = archive.manifest.terms, archive.folder / UNRATED
    if terms.unrated and (folder / FILE_NAME).exists():
        with closing(Archive(folder)) as unrated:
            # Who met whom in these games depends on whether they were played under aliases.
            as_played = replace(terms.unrated, aliases=unrated.manifest.terms.aliases)
            manifest = replace(archive.manifest, terms=as_played)
            yield ShownGames.of(unrated.as_of(manifest), as_played.deals)
    elif terms.shown_deals == terms.deals:
        yield ShownGames(archive, terms.deals, tally)
    else:
        yield ShownGames.of(archive, terms.shown_deals)


def _feedback(
    publication: Publication, marks: Marks, pages: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Remove the files that are out of date, and then give each feedback page with its path."""
    if publication.terms.has_one_table:
        return
    folder = publication.archive.folder
    gone = [pages[name] for name in pages.keys() - publication.terms.names]
    with writing(folder / FEEDBACK):
        (folder / FEEDBACK).mkdir(exist_ok=True)
        for name in gone if marks else [*gone, MARKS]:
            (folder / name).unlink(missing_ok=True)
    for name, page in feedback_pages(publication, marks):
        yield pages[name], page


def _stored_marks(file: Path) -> Marks:
    try:
        marks: Marks = msgspec.json.decode(_text_of(file), type=Marks) if file.exists() else {}
    except msgspec.DecodeError as error:
        raise InputError(f"{file} was edited or is damaged: {error}") from None
    return marks


def _text_of(file: Path) -> str:
    return read_input(file, "file", _MAX_TABLE_BYTES) if file.exists() else ""
