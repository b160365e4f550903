"""`games.sqlite`: every game of a contest, complete enough to replay."""

import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Self

from cardhall.dealer.common.files import move_into_place
from cardhall.dealer.contests.scheduling.manifest import Manifest
from cardhall.dealer.contests.scheduling.schedule import Schedule
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.storing.consistency import check_outcome
from cardhall.dealer.contests.storing.database import (
    Database,
    Row,
    is_inaccessible,
    remedy,
    with_remedy,
)
from cardhall.dealer.contests.storing.description import (
    check_format,
    describing_rows,
    read_description,
    schema_for,
)
from cardhall.dealer.contests.storing.history import History
from cardhall.dealer.contests.storing.rows import LadderRows, Rows, pairing_offset
from cardhall.dealer.errors import CardhallError, InputError, why
from cardhall.dealer.records.packing import PackedOutcome, unpack_moves
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import other_cause
from cardhall.dealer.referee.games import MissingGame
from cardhall.dealer.referee.outcome import Forfeit, Timing
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.limits import MAX_REASON_LENGTH
from cardhall.protocol.text import one_line

FILE_NAME = "games.sqlite"

_TIMING = struct.Struct("<Iff")
_PAGE_GAMES = 6000
"""Reading in pages lets a running contest write in between. A page is whole deals at any table."""
_DAMAGE = (
    InputError,
    sqlite3.Error,
    struct.error,
    ValueError,
    TypeError,
    AttributeError,
    IndexError,
)
"""An edit can put a value of any type in any column."""
_CACHED_TEXTS = 4096
_MAX_UNWRITTEN_ROWS = 200_000
"""So many may wait in memory while another program locks the file. Then play waits too."""


class Archive:
    """An open `games.sqlite`, with the manifest and the schedule of its contest."""

    def __init__(self, folder: Path) -> None:
        """Open the archive in `folder`, or raise `InputError`."""
        self._path = folder / FILE_NAME
        if not self._path.is_file():
            raise InputError(f"{folder} is not an --out folder: it has no {FILE_NAME}")
        with self._reading():
            self._database = Database(self._path)
        try:
            with self._reading():
                [(application,)] = self._database.read("PRAGMA application_id")
                [(version,)] = self._database.read("PRAGMA user_version")
            check_format(self._path, application, version)
            with self._reading():
                self._describe(*read_description(self._database))
                self._check_numbers()
        except BaseException:
            self.close()
            raise

    @classmethod
    def create(cls, folder: Path, manifest: Manifest, history: History | None = None) -> Self:
        """The file appears with its manifest, or not at all."""
        draft = folder / f".{FILE_NAME}.tmp"
        with _writing(folder / FILE_NAME):
            folder.mkdir(exist_ok=True)
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as database, database:
                database.executescript(schema_for(manifest.terms))
                for statement, rows in describing_rows(manifest, history or History()).items():
                    database.executemany(statement, rows)
            move_into_place(draft, folder / FILE_NAME)
        return cls(folder)

    def amend(self, manifest: Manifest, history: History | None = None) -> None:
        """Give a match more deals, or a ladder other versions. All stored games are kept."""
        self._describe(manifest, history or self.history)
        with _writing(self._path):
            self._database.write(describing_rows(manifest, self.history))
        self.flush()

    def append(self, first_number: int, games: Sequence[PackedOutcome]) -> None:
        """Store whole deals, all of them or none. A lock on the file puts that off."""
        first_row = self._rows.row(first_number)
        rows = [
            (
                first_row + place,
                _joined(self._rows.seating(first_number + place)),
                _joined(game.scores),
                _joined(game.winners),
                game.moves,
                b"".join([_TIMING.pack(*timing) for timing in game.timings]),
            )
            for place, game in enumerate(games)
        ]
        forfeits = [
            (row, *forfeit)
            for row, game in enumerate(games, first_row)
            for forfeit in game.forfeits
        ]
        with _writing(self._path):
            self._database.write(
                {
                    "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)": rows,
                    "INSERT INTO forfeits VALUES (?, ?, ?, ?, ?)": forfeits,
                }
            )
        if self._database.unwritten_rows > _MAX_UNWRITTEN_ROWS:
            self.flush()

    def note_written(self, entrant: int, file: str) -> None:
        """Remember that this version of the entrant has changed a file of its own in play."""
        name, _, fingerprint, *_ = self.manifest.entries[entrant]
        with _writing(self._path):
            self._database.write(
                {
                    "CREATE TABLE IF NOT EXISTS written (name, fingerprint, file)": [()],
                    "INSERT INTO written VALUES (?, ?, ?)": [(name, fingerprint, file)],
                }
            )

    def flush(self) -> None:
        """Wait until every game is stored."""
        with _writing(self._path):
            self._database.flush()

    def games(self) -> Iterator[tuple[int, PackedOutcome]]:
        """Every game with its number, in order."""
        for span in self._rows.spans():
            for first in span[::_PAGE_GAMES]:
                if not (page := self._read_games(first, min(first + _PAGE_GAMES, span.stop) - 1)):
                    break
                yield from page.items()

    def tally(self, *, replays: bool = True) -> Tally:
        """The totals of all that is stored. With `replays`, no edit to a game goes unnoticed."""
        tally, games = Tally(self.schedule), self.games()
        while deal := dict(islice(games, self.schedule.terms.seats)):
            for number, played in deal.items() if replays else ():
                self.verified(number, played)
            tally.add_stored(min(deal), list(deal.values()))
        tally.written = self._written()
        return tally

    def has_met(self, first: int, second: int) -> bool:
        """Whether two versions of a ladder have played. They go in the order of their names."""
        with self._reading():
            row = pairing_offset(first, second) + 1
            return bool(self._database.read("SELECT 1 FROM games WHERE number = ?", row))

    def winners_between(self, first: int, second: int) -> list[tuple[int, ...]]:
        """For each game between two versions of a ladder, the versions that won it."""
        offset = pairing_offset(first, second)
        query = "SELECT seating, winners FROM games WHERE number BETWEEN ? AND ? ORDER BY number"
        games = self.schedule.terms.deals * self.schedule.terms.seats
        with self._reading():
            rows = self._database.read(query, offset + 1, offset + games)
            winners = {
                row: tuple(_split(row[0])[seat] for seat in _split(row[1])) for row in set(rows)
            }
        return [winners[row] for row in rows]

    def record(self, number: int) -> Record:
        """One game, verified."""
        played = (
            self._read_games(number, number).get(number)
            if 0 < number <= self.schedule.games
            else None
        )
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
        )

    def close(self) -> None:
        """Games that still cannot be stored are dropped: the same command plays them again."""
        with suppress(sqlite3.Error):
            self._database.try_flush(0)
        self._database.close()

    def _describe(self, manifest: Manifest, history: History) -> None:
        self.manifest, self.history = manifest, history
        self.schedule = Schedule(manifest.terms, list(manifest.absent))
        self._rows = Rows(self.schedule)
        if manifest.terms.kind == "ladder":
            versions = [history.number_of(each.name, each.fingerprint) for each in manifest.entries]
            self._rows = LadderRows(self.schedule, versions)

    def _check_numbers(self) -> None:
        """The games are numbered in a row from 1, and each forfeit has its game."""
        [(count, first, last, strays)] = self._database.read(
            "SELECT count(*), min(number), max(number), "
            "(SELECT count(*) FROM forfeits WHERE game NOT IN (SELECT number FROM games)) "
            "FROM games"
        )
        if strays:
            raise InputError("it has a forfeit of no game")
        if self.manifest.terms.kind == "ladder":  # Each of its pairings is checked as it is read.
            return
        if count and ((first, last) != (1, count) or count % self.schedule.terms.seats):
            raise InputError("games are missing")
        if count > self.schedule.games:
            raise InputError("it has more games than its terms allow")

    def _written(self) -> dict[int, str]:
        with self._reading():
            has_table = self._database.read("SELECT 1 FROM sqlite_master WHERE name = 'written'")
            rows = self._database.read("SELECT * FROM written") if has_table else []
            files = {
                (name, version): one_line(file, MAX_REASON_LENGTH) for name, version, file in rows
            }
        versions = [(entry.name, entry.fingerprint) for entry in self.manifest.entries]
        return {number: files[each] for number, each in enumerate(versions) if each in files}

    def _read_games(self, first: int, last: int) -> dict[int, PackedOutcome]:
        """By their numbers. `first` and `last` lie in one of the spans of the rows."""
        read, offset = self._database.read, self._rows.row(first) - first
        span = (first + offset, last + offset)
        forfeits: dict[int, list[Row]] = {}
        with self._reading():
            rows = read("SELECT * FROM games WHERE number BETWEEN ? AND ? ORDER BY number", *span)
            for row in read("SELECT * FROM forfeits WHERE game BETWEEN ? AND ?", *span):
                forfeits.setdefault(row[0], []).append(row[1:])
            is_whole = first == last or len(rows) % self.schedule.terms.seats == 0
            if rows and not (is_whole and rows[-1][0] == span[0] + len(rows) - 1):
                raise InputError("games are missing")
        games = {}
        for row, *columns in rows:
            try:
                games[row - offset] = self._outcome(row - offset, columns, forfeits.get(row, ()))
            except _DAMAGE as error:
                raise self._damaged(error, row - offset) from None
        return games

    def _outcome(self, number: int, row: Sequence[Any], forfeits: Sequence[Row]) -> PackedOutcome:
        seating, scores, winners, moves, timings = row
        if _split(seating) != self._rows.seating(number):
            raise InputError("its seating is not that of the schedule")
        played = PackedOutcome(
            _split(scores),
            _split(winners),
            tuple(
                [Forfeit.of(seat, Fault(Cause(cause), *texts)) for seat, cause, *texts in forfeits]
            ),
            moves,
            tuple(map(Timing._make, _TIMING.iter_unpack(timings))),
        )
        check_outcome(played, self.schedule.terms)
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


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise cannot_write(path, error) from None


def cannot_write(path: Path, error: Exception) -> CardhallError:
    advice = remedy(error)
    mended = f"{advice}, and" if advice else "Once that is mended,"
    return CardhallError(f"cannot write {path}: {why(error)}. {mended} the same command resumes")


def _joined(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


@lru_cache(maxsize=_CACHED_TEXTS)
def _split(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(","))) if text else ()
