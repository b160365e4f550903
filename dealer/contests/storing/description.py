"""The tables of `games.sqlite` that describe its contest, as opposed to those of the games."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from cardhall.dealer.contests.manifest import Entry, History, Manifest, StoredVersion
from cardhall.dealer.contests.schedule import (
    PAIR,
    Gauntlet,
    Ladder,
    Match,
    RoundRobin,
    Terms,
)
from cardhall.dealer.contests.storing.database import Database, Row
from cardhall.dealer.entrants.names import name_problem
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.games import MissingGame, settle_options
from cardhall.protocol.game import METRICS
from cardhall.protocol.games import GAMES

VERSION = 3
"""The version of the format that we write. Every earlier one is read as it is."""

_APPLICATION_ID = int.from_bytes(b"CHal")
_KINDS = {kind.command: kind for kind in (Match, RoundRobin, Ladder)}
_LATER_TABLES = ("versions", "notes", "checksums", "learners", "written")
_ENTRY_COLUMNS = 5
"""So many fields of an `Entry` have a column. The others are in `about`, as JSON."""


def check_format(path: Path, application: int, version: int) -> None:
    if application != _APPLICATION_ID:
        raise InputError(f"{path} was not written by cardhall")
    if version > VERSION:
        raise InputError(f"{path} is of version {version}, newer than {VERSION}: upgrade cardhall")


def add_later_tables(database: Database) -> None:
    """Let a file of an earlier format read as if it had the later tables, and these were empty.

    They stand in memory, where SQLite looks only for a table that the file lacks.
    """
    database.read("ATTACH ':memory:' AS later")
    for statement in _schema():
        if any(f"EXISTS {table} " in statement for table in _LATER_TABLES):
            database.read(statement.replace("IF NOT EXISTS ", "later."))


def drop_later_tables(database: Database) -> None:
    """Call this once the file has its own tables. Cached queries would go on reading these."""
    database.read("DETACH later")


def describing_rows(manifest: Manifest) -> dict[str, Sequence[Row]]:
    """The statements that give any file this description and the newest format, with their rows.

    They work on an empty file too, and leave the games alone.
    """
    terms = _json({"kind": manifest.terms.command, **vars(manifest.terms)})
    entrants = [
        (*entry[:_ENTRY_COLUMNS], _json(dict(list(entry._asdict().items())[_ENTRY_COLUMNS:])))
        for entry in manifest.entries
    ]
    preparation = [
        f"PRAGMA application_id = {_APPLICATION_ID}",
        f"PRAGMA user_version = {VERSION}",
        "DROP TABLE IF EXISTS entrants",
        *_schema(),
        "DELETE FROM contest",
    ]
    return {statement: [()] for statement in preparation} | {
        "INSERT INTO contest VALUES (?, ?, ?, ?)": [
            (terms, manifest.timeout, manifest.in_process, manifest.sandbox)
        ],
        "INSERT INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?)": _numbered(entrants),
        "REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)": _numbered(
            manifest.history.versions
        ),
    }


def read_description(database: Database) -> Manifest:
    """The file's manifest. Raises `InputError` or `ValueError` if that was edited."""
    contests = database.read("SELECT * FROM contest")
    if len(contests) != 1:
        raise InputError("it does not hold exactly one contest")
    [(terms, *run_options)] = contests
    # SQLite takes any type in any column, and has only numbers for truth values.
    timeout, in_process, sandbox = msgspec.convert(
        run_options, tuple[float, bool, bool], strict=False
    )
    manifest = Manifest(
        _terms_from(msgspec.json.decode(terms, type=dict[str, Any])),
        tuple(_entry_from(*row) for row in _unnumbered(database, "entrants")),
        timeout,
        in_process,
        sandbox,
        History(msgspec.convert(_unnumbered(database, "versions"), list[StoredVersion])),
    )
    _check(manifest)
    return manifest


def _schema() -> list[str]:
    return Path(__file__).with_name("schema.sql").read_text("utf-8").split(";")[:-1]


def _entry_from(*row: Any) -> Entry:
    [about] = row[_ENTRY_COLUMNS:] or ["{}"]  # Formats 1 and 2 lack that column.
    fields = Entry(*row[:_ENTRY_COLUMNS], **msgspec.json.decode(about))
    return msgspec.convert(list(fields), Entry, strict=False)


def _terms_from(fields: dict[str, Any]) -> Terms:
    kind = Gauntlet if fields.get("opponents") else _KINDS.get(fields.get("kind", ""))
    if kind is None or kind.command != fields.get("kind"):
        raise InputError("it is of no kind of contest")
    return msgspec.convert(fields, kind)


def _check(manifest: Manifest) -> None:
    """Check what is true of every contest that cardhall has stored."""
    terms = manifest.terms
    names = tuple(entry.name for entry in manifest.entries)
    if names != terms.names or len(set(names)) != len(names) or any(map(name_problem, names)):
        raise InputError("its entrants are not those that its terms name")
    if terms.game not in GAMES:
        raise MissingGame(GAMES.why_missing(terms.game))
    if settle_options(GAMES[terms.game], terms.seats, terms.options) != terms.options:
        raise InputError("its options are incomplete")
    if terms.is_standing and (terms.seats != PAIR or not manifest.history.versions):
        raise InputError("its ladder is no round robin of versions")
    if min(terms.opponents, terms.reach) < 0 or not manifest.can_be_stored:
        raise InputError("too few of its entrants could start")
    if terms.deals < 1:
        raise InputError("its number of deals is less than 1")
    if terms.metric not in METRICS:
        raise InputError("its metric is none that --metric takes")
    if terms.margin is not None and not (terms.has_one_table and terms.margin > 0):
        raise InputError("its margin is not one that --sprt takes")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _numbered(rows: Sequence[Row]) -> list[Row]:
    return [(number, *row) for number, row in enumerate(rows)]


def _unnumbered(database: Database, table: str) -> list[Row]:
    rows = database.read(f"SELECT * FROM {table} ORDER BY number")  # noqa: S608 - our own names
    if [row[0] for row in rows] != list(range(len(rows))):
        raise InputError(f"its {table} are not numbered in a row from 0")
    return [row[1:] for row in rows]
