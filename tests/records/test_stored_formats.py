"""What users stored with any release still opens whole. The fixtures are never rewritten."""

import csv
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cardhall.dealer import decisions, games
from tests.support import capture
from tests.support.bots import write
from tests.support.commands import ROOT
from tests.support.results import assert_same_standings, stored_games

FIXTURES = ROOT / "tests" / "fixtures" / "version-1"
VERSION_2 = FIXTURES.with_name("version-2")


@pytest.mark.parametrize("game", ["gofish", "skipbo"])
def test_a_record(cardhall, game):
    cardhall("replay", FIXTURES / f"{game}.json", "--results", "results.txt", "--html", "page.html")
    assert Path("results.txt").read_bytes() == (FIXTURES / f"{game}_results.txt").read_bytes()


FOLDERS = [
    *(FIXTURES / name for name in ("match", "tournament")),
    *(VERSION_2 / name for name in ("gauntlet", "tables", "ladder")),
]


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize("stored", FOLDERS, ids=lambda folder: folder.name)
def test_an_out_folder_opens_whole_and_reading_it_changes_nothing(cardhall, stored):
    folder = shutil.copytree(stored, stored.name)
    before, count = contents(folder), json.loads((stored / "standings.json").read_text())["games"]
    assert len(cardhall("games", folder).out.splitlines()) == len(list(games(folder))) == count
    assert next(decisions(folder))["note"] is None
    for number in range(1, count + 1):
        cardhall("replay", folder, number, "--json")
    assert contents(folder) == before
    cardhall("report", folder)
    assert_same_standings(stored, folder)
    assert Path(folder, "report.html").exists()
    assert Path(folder, "games.sqlite").read_bytes() == (stored / "games.sqlite").read_bytes()


def test_report_keeps_the_students_that_only_the_old_standings_name(cardhall):
    folder = shutil.copytree(VERSION_2 / "gauntlet", "gauntlet")
    write(
        "gauntlet/standings.csv", "name,student,late,note\nann,41001,late,plays a.py\nben,41002,,\n"
    )
    for _ in range(2):
        cardhall("report", folder)
    rows = csv.DictReader(Path(folder, "standings.csv").read_text().splitlines())
    assert sorted((row["name"], row["student"], row["late"], row["note"]) for row in rows) == [
        ("ann", "41001", "late", "plays a.py"),
        ("ben", "41002", "", ""),
    ]


def test_an_earlier_releases_contest_is_not_continued(cardhall):
    shutil.copytree(VERSION_2, ".", dirs_exist_ok=True)
    before = contents("gauntlet")
    command = "tournament bots --against memory --against random --games 4 --in-process"
    refusal = cardhall(*command.split(), "--out", "gauntlet", status=2).err
    assert "may have been played wrongly. 'cardhall report gauntlet'" in refusal
    assert contents("gauntlet") == before


def test_a_ladder_goes_on_and_a_migration_that_is_cut_off_leaves_it_whole(cardhall):
    shutil.copytree(VERSION_2, ".", dirs_exist_ok=True)
    command = ("ladder", "bots", "memory", "random", "--out", "ladder", "--in-process", "--json")
    dies_within_it = f"""
        import os, sqlite3
        from cardhall.dealer.cli import main
        def connect(*arguments, connect=sqlite3.connect, **options):
            database = connect(*arguments, **options)
            database.execute("PRAGMA cache_size = 1")  # The half-made change must reach the file.
            database.set_trace_callback(lambda sql: sql.startswith("REPLACE") and os._exit(9))
            return database
        sqlite3.connect = connect
        main({command})
    """
    assert (
        subprocess.run([sys.executable, write("dies.py", dies_within_it)], check=False).returncode
        == 9
    )
    assert Path("ladder/games.sqlite-journal").exists()
    assert stored_games("ladder") == stored_games(VERSION_2 / "ladder")
    assert (
        Path("ladder/games.sqlite").read_bytes() == (VERSION_2 / "ladder/games.sqlite").read_bytes()
    )
    assert json.loads(cardhall(*command).out)["played"] == 0
    assert_same_standings(VERSION_2 / "ladder", "ladder")
    assert stored_games("ladder") == stored_games(VERSION_2 / "ladder")


@pytest.mark.parametrize("kind", capture.KINDS, ids=lambda kind: kind.__name__)
def test_seeded_games_show_what_they_showed_in_the_release(kind):
    expected = json.loads((FIXTURES / "seen.json").read_text())
    # Frames take processes, so every fourth table has to do. That still meets each rule set.
    for table in capture.TABLES[:: 4 if kind is capture.frames else 1]:
        title = capture.title(kind, table)
        assert capture.digest(kind, table, capture.games_for(kind, 3)) == expected[title], title


def test_pickled_events_moves_views_and_results():
    *values, game, match, tournament = pickle.loads((FIXTURES / "values.pickle").read_bytes())  # noqa: S301
    assert list(map(repr, values)) == (FIXTURES / "values.txt").read_text().splitlines()
    for view in (value for value in values if type(value).__name__ == "View"):
        assert view.hand
    assert (game.seed, match.games, len(repr(tournament.agents).split("Rated"))) == ("1", 2, 3)


def test_pickled_states_and_encoders():
    stored = pickle.loads((VERSION_2 / "states.pickle").read_bytes())  # noqa: S301
    assert len(stored) == 2
    for state, encoder, observation in stored:
        assert encoder.observation() == observation
        state.apply(encoder.move(encoder.action_mask().index(1)))
