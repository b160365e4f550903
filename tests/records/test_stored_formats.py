"""What users stored with any release still opens whole. The fixtures are never rewritten."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

from tests.support import capture
from tests.support.commands import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "version-1"
VERSION_2 = FIXTURES.with_name("version-2")


@pytest.mark.parametrize("game", ["gofish", "skipbo"])
def test_a_record(cardhall, game):
    cardhall("replay", FIXTURES / f"{game}.json", "--results", "results.txt", "--html", "page.html")
    assert Path("results.txt").read_bytes() == (FIXTURES / f"{game}_results.txt").read_bytes()


@pytest.mark.parametrize(
    ("stored", "command"),
    [
        (FIXTURES / "match", "match greedy random greedy --game skipbo --stock 4 --games 6"),
        (VERSION_2 / "gauntlet", "tournament bots --against memory --against random --games 4"),
        (VERSION_2 / "tables", "tournament bots memory random --seats 3 --games 3"),
        (VERSION_2 / "ladder", "ladder bots memory random"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_an_out_folder(cardhall, stored, command):
    shutil.copytree(stored.parent, ".", dirs_exist_ok=True)
    folder = stored.name
    expected = json.loads(Path(folder, "standings.json").read_text())
    cardhall(*command.split(), "--out", folder, "--in-process")
    found = json.loads(Path(folder, "standings.json").read_text())
    # A later release may add keys, but change none.
    for before, now in zip(expected.pop("agents"), found["agents"], strict=True):
        assert {key: now[key] for key in before} == before
    assert {key: found[key] for key in expected} == expected
    assert len(cardhall("games", folder).out.splitlines()) == expected["games"]
    for number in range(1, expected["games"] + 1):
        cardhall("replay", folder, number, "--json")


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
