"""`games.sqlite` among other programs: those that read it, lock it or edit it."""

import errno
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from cardhall.dealer import CardhallError, match
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.contests.storing.database import writing
from tests.support.commands import ROOT
from tests.support.results import stored_games
from tests.support.system import IS_WINDOWS

ARCHIVE = Path("out/games.sqlite")
MATCH = ("match", "random", "memory", "--games", 4, "--seed", 1, "--in-process", "--out", "out")
SWAP_WINNERS = "UPDATE games SET winners = 1 - winners WHERE winners IN ('0', '1');"
SWAP_SCORES = (
    "UPDATE games SET scores = substr(scores, instr(scores, ',') + 1) || ',' || "
    "substr(scores, 1, instr(scores, ',') - 1);"
)


def set_term(key, value):
    return f"UPDATE contest SET terms = json_set(terms, '$.{key}', json('{value}'))"  # noqa: S608


@pytest.mark.slow_after(10)
@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (SWAP_WINNERS, "game 1: its winners"),
        ("UPDATE games SET winners = '7'", "game 1: its winners"),
        ("UPDATE games SET winners = ''", "game 1: its winners"),
        (SWAP_WINNERS + SWAP_SCORES, "game 1: it claims the scores"),
        ("UPDATE games SET scores = scores || ',0'", "game 1: its scores"),
        ("UPDATE games SET scores = 'x'", "game 1: "),
        ("UPDATE games SET seating = '1,0'", "game 1: its seating"),
        ("UPDATE games SET timings = zeroblob(36)", "game 1: its timings"),
        ("UPDATE games SET timings = x'01000000" + "ff" * 20 + "'", "game 1: its timings"),
        ("UPDATE games SET moves = 'text'", "game 1: "),
        ("UPDATE games SET moves = substr(moves, 1, 4)", "game 1: the moves stop"),
        ("UPDATE games SET moves = CAST(moves || x'ff' AS BLOB)", "game 1: its stored moves"),
        ("UPDATE games SET number = 9 WHERE number = 4", "games are missing"),
        ("DELETE FROM games WHERE number = 2", "games are missing"),
        ("DELETE FROM games WHERE number = 4", "games are missing"),
        ("INSERT INTO forfeits VALUES (1, 5, 'timeout', '', '')", "game 1: a forfeit names"),
        ("INSERT INTO forfeits VALUES (1, 0, 'sulked', '', '')", "game 1: "),
        ("INSERT INTO forfeits VALUES (1, 0, 'timeout', x'00', '')", "game 1: "),
        ("INSERT INTO forfeits VALUES (9, 0, 'timeout', '', '')", "a forfeit of no game"),
        ("DELETE FROM entrants WHERE number = 1", "its entrants"),
        ("UPDATE entrants SET name = 'eve' WHERE number = 0", "its entrants"),
        ("UPDATE entrants SET number = 5 WHERE number = 1", "its entrants"),
        ("UPDATE entrants SET spec = x'00'", "Expected `str`"),
        ("UPDATE entrants SET absence = 'ill' WHERE number = 0", "too few"),
        ("UPDATE contest SET timeout = 'long'", "Expected `float`"),
        ("DELETE FROM contest", "exactly one contest"),
        (set_term("options", "{}"), "its options"),
        (set_term("deals", 0), "its number of deals"),
        (set_term("deals", 1), "more games than"),
        (set_term("margin", -1), "its margin"),
        (set_term("seed", '"2"'), "game 1: "),
    ],
)
def test_every_command_refuses_an_edited_archive(cardhall, edit, cause):
    cardhall(*MATCH)
    standings = Path("out/standings.json").read_bytes()
    with closing(sqlite3.connect(ARCHIVE)) as database, database:
        database.executescript(edit)
    unseeded = [word for word in MATCH if word not in ("--seed", 1)]
    for command in (unseeded, ("games", "out"), ("replay", "out", 1)):
        [line] = cardhall(*command, status=2).err.splitlines()
        assert f"{ARCHIVE} was edited or is damaged" in line
        assert cause in line
    assert Path("out/standings.json").read_bytes() == standings


@pytest.mark.parametrize("command", [("tournament", "--against"), ("ladder",)], ids=" ".join)
def test_a_contest_that_grows_replays_only_edited_games_and_refuses_them(
    cardhall, monkeypatch, command
):
    words = (*command, "random", "memory", "--games", 40, "--seed", 1, "--in-process", "--out=out")
    cardhall(*words)
    with closing(Archive(Path("out"))) as archive, monkeypatch.context() as patch:
        patch.delattr(Archive, "verified")
        assert archive.tally().games == 40
    with closing(sqlite3.connect(ARCHIVE)) as database, database:
        # No page shows the last game, and so none replays it.
        last = "number = (SELECT max(number) FROM games)"
        database.execute(f"UPDATE games SET scores = '26,0', winners = '0' WHERE {last}")  # noqa: S608
    before = ARCHIVE.read_bytes()
    assert "it claims the scores (26, 0)" in cardhall(*words, "expert", status=2).err
    assert ARCHIVE.read_bytes() == before


def test_the_run_that_migrates_a_ladder_reads_what_it_adds_to_the_new_tables():
    shutil.copytree(ROOT / "tests/fixtures/version-2/ladder", "out")
    with closing(Archive(Path("out"))) as archive:
        assert archive.tally().learners == set()
        archive.amend(archive.manifest)
        archive.note_learner(0)
        assert archive.tally().learners == {0}


def test_every_command_refuses_an_archive_of_a_game_that_is_not_installed(cardhall):
    cardhall(*MATCH)
    with closing(sqlite3.connect(ARCHIVE)) as database, database:
        database.executescript(set_term("game", '"snap"'))
    for command in (MATCH, ("games", "out"), ("replay", "out", 1)):
        [line] = cardhall(*command, status=2).err.splitlines()
        assert f"{ARCHIVE}: unknown game 'snap'" in line


@pytest.fixture
def reader(monkeypatch):
    """Another program's connection, which ends its transaction once cardhall says that it waits."""

    def hear(text):
        notices.append(text)
        if text.startswith("Waiting for another program"):
            connection.rollback()

    match("random", "memory", games=4, seed=1, in_process=True, out="out")
    monkeypatch.setattr("cardhall.dealer.contests.storing.database.notify", hear)
    monkeypatch.setattr("cardhall.dealer.contests.storing.database._BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(ARCHIVE, isolation_level=None)) as connection:
        notices = []
        yield SimpleNamespace(run=connection.executescript, notices=notices)


def test_a_contest_plays_on_past_a_reader_and_stores_every_game_once_it_lets_go(
    reader, monkeypatch
):
    def append_while_it_reads(archive, number, games, append=Archive.append):
        if not reader.notices:
            reader.run("BEGIN; SELECT count(*) FROM games")
        append(archive, number, games)
        notices_by_append.append(len(reader.notices))

    notices_by_append, options = [], {"games": 40, "seed": 1, "in_process": True}
    match("random", "memory", out="undisturbed", **options)
    monkeypatch.setattr(Archive, "append", append_while_it_reads)
    match("random", "memory", out="out", **options)
    assert len(notices_by_append) > 1
    assert set(notices_by_append) == {1}
    plays_on, waits = reader.notices
    assert "Play goes on" in plays_on
    assert "Waiting for another program" in waits
    assert stored_games("out") == stored_games("undisturbed") != []


def test_a_locked_archive_is_waited_for_and_not_called_damaged(cardhall, reader):
    reader.run("BEGIN EXCLUSIVE")
    assert len(cardhall("games", "out").out.splitlines()) == 4
    assert len(reader.notices) == 1


def test_play_waits_too_once_many_games_are_held_up(reader, monkeypatch):
    with closing(Archive(Path("out"))) as archive:
        games, expected = [played for _, played in archive.games()], stored_games("out")
        reader.run("DELETE FROM games; BEGIN; SELECT count(*) FROM games")
        monkeypatch.setattr("cardhall.dealer.contests.storing.archive._MAX_UNWRITTEN_ROWS", 1)
        archive.append(1, games)
        assert [notice.split()[0] for notice in reader.notices] == ["Another", "Waiting"]
        assert stored_games("out") == expected


def sqlite_error(code):
    error = sqlite3.OperationalError("no")
    error.sqlite_errorcode = code
    return error


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (OSError(errno.ENOSPC, "no"), "Make room"),
        (sqlite_error(sqlite3.SQLITE_FULL), "Make room"),
        (OSError(errno.EACCES, "no"), "Make it writable"),
        (sqlite_error(sqlite3.SQLITE_READONLY_DIRECTORY), "Make it writable"),
        (sqlite_error(sqlite3.SQLITE_IOERR_LOCK), "local disk"),
        (OSError(errno.EIO, "no"), "Once that is mended"),
    ],
)
def test_the_advice_fits_the_cause(error, advice):
    with pytest.raises(CardhallError, match=advice), writing(ARCHIVE):
        raise error


def test_the_folders_lock_is_one_that_nfs_shares_between_machines(cardhall, monkeypatch):
    fcntl = pytest.importorskip("fcntl", reason="Windows has no flock")
    locked, flock = [], fcntl.flock

    def note_kind(file, operation):
        access = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE
        locked.append((stat.S_ISREG(os.fstat(file).st_mode), access != os.O_RDONLY))
        flock(file, operation)

    monkeypatch.setattr(fcntl, "flock", note_kind)
    cardhall(*MATCH)
    assert locked == [(True, True)]


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS])
def test_a_file_system_without_locks_is_refused_with_the_remedy(cardhall, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("msvcrt.locking" if IS_WINDOWS else "fcntl.flock", refuse)
    assert "local disk" in cardhall(*MATCH, status=2).err
