"""`games.sqlite`: every game of a contest, complete enough to replay."""

import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Self

import msgspec

from cardhall.dealer.contests.manifest import Entry, Manifest
from cardhall.dealer.contests.packing import PackedOutcome, unpack_moves
from cardhall.dealer.contests.schedule import Schedule, Terms
from cardhall.dealer.contests.tally import Tally
from cardhall.dealer.errors import CardhallError, InputError, why
from cardhall.dealer.games.outcome import Forfeit, Timing
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import verify
from cardhall.protocol.faults import Cause, Fault

FILE_NAME = "games.sqlite"
VERSION = 1

_APPLICATION_ID = int.from_bytes(b"CHal")
_TIMING = struct.Struct("<Iff")
_PAGE_GAMES = 5000
"""Reading in pages lets a running contest write in between."""
_BUSY_SECONDS = 30


class Archive:
    def __init__(self, folder: Path) -> None:
        """Open the archive in `folder`, or raise `InputError`."""
        self._path = folder / FILE_NAME
        if not self._path.is_file():
            raise InputError(f"{folder} is not an --out folder: it has no {FILE_NAME}")
        with self._reading():
            self._database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS)
            try:
                self.manifest = self._read_manifest()
            except BaseException:
                self.close()
                raise
        self.schedule = Schedule(self.manifest.terms, list(self.manifest.absent))

    @classmethod
    def create(cls, folder: Path, manifest: Manifest) -> Self:
        """The file appears with its manifest, or not at all."""
        draft = folder / f".{FILE_NAME}.tmp"
        with _writing(folder / FILE_NAME):
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as database, database:
                database.executescript(
                    f"PRAGMA journal_mode = OFF; PRAGMA application_id = {_APPLICATION_ID};"
                    f"PRAGMA user_version = {VERSION}; BEGIN;"
                    + Path(__file__).with_name("schema.sql").read_text("utf-8")
                )
                terms, entries, *conditions = manifest
                row = (msgspec.json.encode(terms).decode(), *conditions)
                database.execute("INSERT INTO contest VALUES (?, ?, ?, ?)", row)
                rows = [(number, *entry) for number, entry in enumerate(entries)]
                database.executemany("INSERT INTO entrants VALUES (?, ?, ?, ?, ?, ?)", rows)
            draft.replace(folder / FILE_NAME)
        return cls(folder)

    def append(self, first_number: int, games: Sequence[PackedOutcome]) -> None:
        """Store whole deals, all of them or none."""
        numbered = list(enumerate(games, first_number))
        rows = [
            (
                number,
                _joined(self.schedule.seating(number)),
                _joined(game.scores),
                _joined(game.winners),
                game.moves,
                b"".join([_TIMING.pack(*timing) for timing in game.timings]),
            )
            for number, game in numbered
        ]
        forfeits = [(number, *forfeit) for number, game in numbered for forfeit in game.forfeits]
        with _writing(self._path), self._database:
            self._database.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)", rows)
            self._database.executemany("INSERT INTO forfeits VALUES (?, ?, ?, ?, ?)", forfeits)

    def games(self) -> Iterator[tuple[int, PackedOutcome]]:
        """Every game with its number, in order."""
        first = 1
        while page := self._read_games(first, first + _PAGE_GAMES - 1):
            yield from page.items()
            first += _PAGE_GAMES

    def tally(self) -> Tally:
        """The totals of all that is stored."""
        tally, games = Tally(self.schedule), self.games()
        with self._reading():
            while deal := dict(islice(games, self.schedule.terms.seats)):
                expected = range(tally.games + 1, tally.games + self.schedule.terms.seats + 1)
                if list(deal) != list(expected):
                    raise ValueError(f"games are missing after game {tally.games}")
                for number, played in deal.items():
                    tally.streaks.note(self.schedule.seating(number), played.forfeits)
                tally.add_deal(list(deal.values()))
        return tally

    def record(self, number: int) -> Record:
        """One game, verified."""
        played = (
            self._read_games(number, number).get(number)
            if 0 < number <= self.schedule.games
            else None
        )
        if played is None:
            [(count,)] = self._database.execute("SELECT count(*) FROM games")
            raise InputError(f"{self._path.parent} has games 1 to {count}, and no game {number}")
        fixture, game = self.schedule.fixture(number), self.manifest.terms.game
        seated = [self.manifest.entries[entrant] for entrant in fixture.lineup]
        names = tuple(entry.name for entry in seated)
        try:
            record = Record(
                game=game,
                options=fixture.options,
                names=names,
                agents=tuple(entry.spec for entry in seated),
                seed=fixture.seed,
                deck=None,
                moves=unpack_moves(game, fixture.setup(names), played.moves),
                forfeits=played.forfeits,
                scores=played.scores,
                winners=played.winners,
                interrupted=False,
            )
            verify(record)
        except InputError as error:
            raise InputError(f"{self._path}, game {number}: {error}") from None
        return record

    def close(self) -> None:
        self._database.close()

    def _read_manifest(self) -> Manifest:
        query = self._database.execute
        [(application,)], [(version,)] = (
            query("PRAGMA application_id"),
            query("PRAGMA user_version"),
        )
        if application != _APPLICATION_ID:
            raise InputError(f"{self._path} was not written by cardhall")
        if version > VERSION:
            raise InputError(
                f"{self._path} is of version {version}, newer than {VERSION}: upgrade cardhall"
            )
        [(terms, timeout, in_process, sandbox)] = query("SELECT * FROM contest")
        entries = tuple(Entry(*row[1:]) for row in query("SELECT * FROM entrants ORDER BY number"))
        decoded = msgspec.json.decode(terms, type=Terms)
        return Manifest(decoded, entries, timeout, bool(in_process), bool(sandbox))

    def _read_games(self, first: int, last: int) -> dict[int, PackedOutcome]:
        with self._reading():
            query, span = self._database.execute, (first, last)
            rows = query(
                "SELECT * FROM games WHERE number BETWEEN ? AND ? ORDER BY number", span
            ).fetchall()
            forfeits: dict[int, tuple[Forfeit, ...]] = {}
            for number, seat, cause, *texts in query(
                "SELECT * FROM forfeits WHERE game BETWEEN ? AND ?", span
            ):
                forfeit = Forfeit.of(seat, Fault(Cause(cause), *texts))
                forfeits[number] = (*forfeits.get(number, ()), forfeit)
            return {
                number: PackedOutcome(
                    _split(scores),
                    _split(winners),
                    forfeits.get(number, ()),
                    moves,
                    tuple(map(Timing._make, _TIMING.iter_unpack(timings))),
                )
                for number, _, scores, winners, moves, timings in rows
            }

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, struct.error, ValueError, TypeError, IndexError) as error:
            raise InputError(f"{self._path} is damaged or unreadable: {error}") from None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise cannot_write(path, error) from None


def cannot_write(path: Path, error: Exception) -> CardhallError:
    return CardhallError(
        f"cannot write {path}: {why(error)}. Make room, and the same command resumes"
    )


def _joined(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


def _split(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(","))) if text else ()
