"""`games.sqlite`: every game of a contest, complete enough to replay."""

import math
import sqlite3
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from cardhall.dealer.common.files import move_into_place
from cardhall.dealer.contests.manifest import Manifest
from cardhall.dealer.contests.schedule import Lineup, Terms
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.storing.database import (
    Database,
    Row,
    is_inaccessible,
    with_remedy,
    writing,
)
from cardhall.dealer.contests.storing.description import (
    VERSION,
    add_later_tables,
    check_format,
    describing_rows,
    drop_later_tables,
    read_description,
)
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.packing import PackedOutcome, pack_notes, unpack_moves, unpack_notes
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import other_cause
from cardhall.dealer.referee.games import MissingGame
from cardhall.dealer.referee.outcome import Forfeit, Timing, winners
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.limits import MAX_REASON_LENGTH
from cardhall.protocol.text import one_line

FILE_NAME = "games.sqlite"
MAX_PAIRING_GAMES = 10**8
"""The limit in a contest that grows, where a row's number holds two versions and a game."""

_MAX_VERSIONS = 10**5
_TIMING = struct.Struct("<Iff")
_PAGE_GAMES = 6000
"""Reading in pages lets a running contest write in between. Every number of seats divides this."""
_DAMAGE = (
    InputError,
    sqlite3.Error,
    struct.error,
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
)
"""What reading a damaged file may raise. An edit can put a value of any type in any column."""
_CACHED_TEXTS = 4096
_MAX_UNWRITTEN_ROWS = 200_000
"""So many may wait in memory while another program locks the file. With more, play waits too."""

_Page = dict[int, PackedOutcome]
"""Some games in a row of one lineup, by their numbers."""


def is_out_folder(path: Path) -> bool:
    """Whether a user means a folder's games by this path, and not a record."""
    return path.is_dir() or path.name == FILE_NAME


def folder_of_archive(path: Path) -> Path:
    """The `--out` folder that a user means, who may name the folder or the file itself."""
    folder = path.parent if path.name == FILE_NAME else path
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} is not an --out folder: it has no {FILE_NAME}")
    return folder


def open_archive(path: Path) -> "closing[Archive]":
    return closing(Archive(folder_of_archive(path)))


class Archive:
    """An open `games.sqlite`, with the manifest and the schedule of its contest.

    The rows of a match or a round robin are numbered as its games are. In a contest that grows they
    belong to two versions, whoever else is in the field.
    """

    def __init__(self, folder: Path) -> None:
        """Open the archive in `folder`, or raise `InputError`."""
        self.folder, self._path = folder, folder / FILE_NAME
        with self._reading():
            self._database = Database(self._path)
        try:
            with self._reading():
                [(application,)] = self._database.read("PRAGMA application_id")
                [(version,)] = self._database.read("PRAGMA user_version")
            check_format(self._path, application, version)
            self.is_of_earlier_release: bool = version < VERSION
            with self._reading():
                if self.is_of_earlier_release:
                    add_later_tables(self._database)
                self._describe(read_description(self._database))
                self._check_numbers()
        except BaseException:
            self.close()
            raise

    @classmethod
    def create(cls, folder: Path, manifest: Manifest) -> Self:
        """Make a new archive. The file appears with its manifest, or not at all."""
        draft = folder / f".{FILE_NAME}.tmp"
        with writing(folder / FILE_NAME):
            folder.mkdir(exist_ok=True)
            draft.unlink(missing_ok=True)
            with closing(Database(draft)) as database:
                database.read("PRAGMA journal_mode = OFF")
                database.write(describing_rows(manifest))
            move_into_place(draft, folder / FILE_NAME)
        return cls(folder)

    def as_of(self, manifest: Manifest) -> Self:
        """The same file as it would read after `amend`. Nothing is written."""
        view = copy(self)
        view._describe(manifest)
        return view

    def amend(self, manifest: Manifest) -> None:
        """Store another description, in the newest format, all at once. Every game is kept."""
        if manifest != self.manifest or self.is_of_earlier_release:
            self._describe(manifest)
            self._write(describing_rows(manifest))
            self.flush()
        if self.is_of_earlier_release:
            drop_later_tables(self._database)
            self.is_of_earlier_release = False

    def append(self, first_number: int, games: Sequence[PackedOutcome]) -> None:
        """Store whole deals, all or none. If another program locks the file, that happens later."""
        offset = self._offset(first_number)
        by_row = dict(enumerate(games, first_number + offset))
        rows = [
            (
                row,
                _joined(self._seating(row - offset)),
                _joined(game.scores),
                _joined(game.winners),
                game.moves,
                b"".join([_TIMING.pack(*timing) for timing in game.timings]),
            )
            for row, game in by_row.items()
        ]
        forfeits = [(row, *forfeit) for row, game in by_row.items() for forfeit in game.forfeits]
        notes = [(row, pack_notes(game.notes)) for row, game in by_row.items() if game.notes]
        checksums = [(row, self._checksum(row, game)) for row, game in by_row.items()]
        self._write(
            {
                "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)": rows,
                "INSERT INTO forfeits VALUES (?, ?, ?, ?, ?)": forfeits,
                "INSERT INTO notes VALUES (?, ?)": notes,
                "REPLACE INTO checksums VALUES (?, ?)": checksums,
            }
        )
        if self._database.unwritten_rows > _MAX_UNWRITTEN_ROWS:
            self.flush()

    def note_written(self, entrant: int, file: str) -> None:
        """Remember that this version of the entrant has changed a file of its own in play."""
        row = (*self.manifest.entries[entrant].key, file)
        self._write({"INSERT INTO written VALUES (?, ?, ?)": [row]})

    def note_learner(self, entrant: int) -> None:
        self._write({"INSERT INTO learners VALUES (?, ?)": [self.manifest.entries[entrant].key]})

    def drop(self, lineups: Sequence[Lineup]) -> None:
        """Remove the games of these lineups, which are about to be played again."""
        terms, firsts = self.manifest.terms, map(self.schedule.first_game, lineups)
        starts = [first + self._offset(first) for first in firsts]
        spans = [(start, start + terms.deals * terms.seats - 1) for start in starts]
        self._write(
            {
                "DELETE FROM notes WHERE game BETWEEN ? AND ?": spans,
                "DELETE FROM forfeits WHERE game BETWEEN ? AND ?": spans,
                "DELETE FROM games WHERE number BETWEEN ? AND ?": spans,
            }
        )
        self.flush()

    def flush(self) -> None:
        """Wait until every game is stored."""
        with writing(self._path):
            self._database.flush()

    def games(
        self, deals: int | None = None, lineups: Sequence[Lineup] | None = None
    ) -> Iterator[tuple[int, PackedOutcome]]:
        """Every game with its number, in order; or only the first `deals` of some `lineups`."""
        for page in self._pages(deals, lineups):
            yield from page.items()

    def tally(self, deals: int | None = None, *, replays: bool = False) -> Tally:
        """The totals of every lineup's first `deals`. Raises `InputError` if a game was edited.

        A game is replayed unless it has its checksum. With `replays` all are, which also shows
        whether the game's rules have changed.
        """
        tally, seats = Tally(self.schedule), self.schedule.terms.seats
        for page in self._pages(deals):
            for number in page if replays else self._without_checksum(page):
                self.verified(number, page[number])
            (lineup, _, _), games = self.schedule.locate(min(page)), list(page.values())
            for first in range(0, len(games), seats):
                tally.add_deal(lineup, games[first : first + seats])
        with self._reading():
            written = self._rows_by_entrant("written")
            tally.written = {n: one_line(file, MAX_REASON_LENGTH) for n, (file,) in written.items()}
            tally.learners = set(self._rows_by_entrant("learners"))
        return tally

    def results_between(self, first: int, second: int) -> list[list[tuple[int, ...]]]:
        """For each game of two versions, its seating, scores, winners and forfeiting seats."""
        offset, terms = _pairing_offset(first, second), self.manifest.terms
        query = (
            "SELECT seating, scores, winners, group_concat(seat) FROM games "
            "LEFT JOIN forfeits ON game = number WHERE number BETWEEN ? AND ? "
            "GROUP BY number ORDER BY number"
        )
        with self._reading():
            rows = self._database.read(query, offset + 1, offset + terms.deals * terms.seats)
            return [[_split(field) for field in row] for row in rows]

    def record(self, number: int) -> Record:
        """One game, verified."""
        played = None
        if 0 < number <= self.schedule.games:
            played = self._read_page(number, number).get(number)
        if played is None:
            with self._reading():
                [(count,)] = self._database.read("SELECT count(*) FROM games")
            count = min(count, self.schedule.games)
            raise InputError(f"{self._path.parent} has games 1 to {count}, and no game {number}")
        return self.verified(number, played)

    def verified(self, number: int, played: PackedOutcome) -> Record:
        """A game from `games` as a record, once its moves have proved its result."""
        scheduled_game, game = self.schedule.scheduled_game(number), self.manifest.terms.game
        seated = [self.manifest.entries[entrant] for entrant in scheduled_game.lineup]
        names = tuple(entry.name for entry in seated)
        with self._reading(number):
            moves = unpack_moves(game, scheduled_game.setup(names), played)
        return Record(
            game=game,
            options=scheduled_game.options,
            names=names,
            agents=tuple(entry.spec for entry in seated),
            seed=scheduled_game.seed,
            deck=None,
            moves=moves,
            forfeits=played.forfeits,
            scores=played.scores,
            winners=played.winners,
            interrupted=False,
            notes=played.notes,
        )

    def close(self) -> None:
        """Close the file. Games that cannot be stored now are left for the next run to play."""
        with suppress(sqlite3.Error):
            self._database.try_flush(0)
        self._database.close()

    def _write(self, rows: Mapping[str, Sequence[Row]]) -> None:
        with writing(self._path):
            self._database.write(rows)

    def _describe(self, manifest: Manifest) -> None:
        self.manifest, self.schedule = manifest, manifest.schedule
        self._versions = []
        """For each entrant, the number of its version; or nothing, if there are no versions."""
        if numbers := manifest.history.numbers():
            for entrant in range(len(manifest.entries)):
                entry = manifest.entries[manifest.terms.first_copy(entrant)]
                self._versions.append(numbers[entry.key])

    def _offset(self, number: int) -> int:
        """What to add to a game's number, and to any other of its lineup, to get its row."""
        if not self._versions:
            return 0
        lineup, _, _ = self.schedule.locate(number)
        rows_before = _pairing_offset(self._versions[lineup[0]], self._versions[lineup[1]])
        return rows_before + 1 - self.schedule.first_game(lineup)

    def _checksum(self, row: int, played: PackedOutcome) -> int:
        """It covers all that a replay would check, and is far quicker."""
        terms, offenders = self.manifest.terms, [forfeit.seat for forfeit in played.forfeits]
        deal = terms.game, terms.options, terms.seed, terms.repeats_deals, row
        return zlib.crc32(ascii((deal, played.moves, played.scores, offenders)).encode())

    def _without_checksum(self, page: _Page) -> list[int]:
        """The numbers of those games whose stored checksum is wrong or missing."""
        query = "SELECT * FROM checksums WHERE game BETWEEN ? AND ?"
        offset = self._offset(min(page))
        with self._reading():
            rows = self._database.read(query, min(page) + offset, max(page) + offset)
        stored = {row - offset: checksum for row, checksum in rows}
        return [n for n in page if stored.get(n) != self._checksum(n + offset, page[n])]

    def _seating(self, number: int) -> Lineup:
        """Who sits where, as the game's row says it: by version, if there are versions."""
        seating = self.schedule.seating(number)
        return tuple([self._versions[each] for each in seating]) if self._versions else seating

    def _check_numbers(self) -> None:
        """Check that the games are numbered in a row from 1, and that each forfeit has its game."""
        [(count, first, last, strays)] = self._database.read(
            "SELECT count(*), min(number), max(number), "
            "(SELECT count(*) FROM forfeits WHERE game NOT IN (SELECT number FROM games)) "
            "FROM games"
        )
        if strays:
            raise InputError("it has a forfeit of no game")
        if self._versions:  # Each pairing is checked as it is read.
            return
        if count and ((first, last) != (1, count) or count % self.schedule.terms.seats):
            raise InputError("games are missing")
        if count > self.schedule.games:
            raise InputError("it has more games than its terms allow")

    def _rows_by_entrant(self, table: str) -> dict[int, Row]:
        """The rest of each row of a table whose rows begin with a name and a fingerprint."""
        query = f"SELECT * FROM {table}"  # noqa: S608 - our own names
        rows = {row[:2]: row[2:] for row in self._database.read(query)}
        keys = [entry.key for entry in self.manifest.entries]
        return {number: rows[key] for number, key in enumerate(keys) if key in rows}

    def _pages(self, deals: int | None, lineups: Sequence[Lineup] | None = None) -> Iterator[_Page]:
        terms = self.manifest.terms
        count = (terms.deals if deals is None else deals) * terms.seats
        for lineup in self.schedule.lineups if lineups is None else lineups:
            start = self.schedule.first_game(lineup)
            for first in range(start, start + count, _PAGE_GAMES):
                last = min(first + _PAGE_GAMES, start + count) - 1
                if not (page := self._read_page(first, last)):
                    break
                yield page

    def _read_page(self, first: int, last: int) -> _Page:
        read, offset = self._database.read, self._offset(first)
        span = (first + offset, last + offset)
        forfeits: dict[int, list[Row]] = {}
        with self._reading():
            rows = read("SELECT * FROM games WHERE number BETWEEN ? AND ? ORDER BY number", *span)
            for row in read("SELECT * FROM forfeits WHERE game BETWEEN ? AND ?", *span):
                forfeits.setdefault(row[0], []).append(row[1:])
            notes = read("SELECT * FROM notes WHERE game BETWEEN ? AND ?", *span)
            is_whole = first == last or len(rows) % self.schedule.terms.seats == 0
            if rows and not (is_whole and rows[-1][0] == span[0] + len(rows) - 1):
                raise InputError("games are missing")
        games, notes_of = {}, {row[0]: row[1] for row in notes}
        for row, *columns in rows:
            try:
                played = self._outcome(row - offset, columns, forfeits.get(row, ()))
                if row in notes_of:
                    played = played._replace(notes=unpack_notes(notes_of[row]))
                games[row - offset] = played
            except _DAMAGE as error:
                raise self._damaged(error, row - offset) from None
        return games

    def _outcome(self, number: int, row: Sequence[Any], forfeits: Sequence[Row]) -> PackedOutcome:
        seating, scores, winning_seats, moves, timings = row
        if _split(seating) != self._seating(number):
            raise InputError("its seating is not that of the schedule")
        played = PackedOutcome(
            _split(scores),
            _split(winning_seats),
            tuple(
                [Forfeit.of(seat, Fault(Cause(cause), *texts)) for seat, cause, *texts in forfeits]
            ),
            moves,
            tuple(map(Timing._make, _TIMING.iter_unpack(timings))),
        )
        _check_outcome(played, self.schedule.terms)
        return played

    @contextmanager
    def _reading(self, game_number: int | None = None) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise self._damaged(error, game_number) from None

    def _damaged(self, error: Exception, game_number: int | None) -> InputError:
        if isinstance(error, MissingGame):
            return InputError(f"{self._path}: {error}")
        if is_inaccessible(error):
            return InputError(f"cannot read {self._path}: {with_remedy(error)}")
        cause = one_line(str(error), MAX_REASON_LENGTH)
        if game_number is not None:
            cause = f"game {game_number}: {cause}{other_cause(self.manifest.terms.game)}"
        return InputError(f"{self._path} was edited or is damaged: {cause}")


def _check_outcome(played: PackedOutcome, terms: Terms) -> None:
    """Check all that can be checked without replaying the game."""
    seats = terms.seats
    if len(played.scores) != seats:
        raise InputError("its scores are not one for each seat")
    if not all(forfeit.seat in range(seats) for forfeit in played.forfeits):
        raise InputError("a forfeit names no seat")
    if played.winners != winners(played.scores, played.forfeits, GAMES[terms.game].low_score_wins):
        raise InputError("its winners do not follow from its scores")
    if len(played.timings) != seats or not all(
        0 <= each.seconds < math.inf and 0 <= each.slowest < math.inf for each in played.timings
    ):
        raise InputError("its timings are not one valid time for each seat")
    if type(played.moves) is not bytes:
        raise InputError("its moves are not a blob")


def _pairing_offset(first: int, second: int) -> int:
    """The row number just before the games of two versions."""
    return (first * _MAX_VERSIONS + second) * MAX_PAIRING_GAMES


def _joined(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


@lru_cache(maxsize=_CACHED_TEXTS)
def _split(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(","))) if text else ()
