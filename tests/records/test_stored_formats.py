"""What users stored with any release still opens whole. The fixtures are never rewritten."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.commands import ROOT

FIXTURES = ROOT / "tests" / "fixtures" / "version-1"
CROWD = " ".join(f"{name}=random" for name in "ABCDEFGHIJKL")


@pytest.mark.parametrize("game", ["gofish", "skipbo"])
def test_a_record(cardhall, game):
    cardhall("replay", FIXTURES / f"{game}.json", "--results", "results.txt", "--html", "page.html")
    assert Path("results.txt").read_bytes() == (FIXTURES / f"{game}_results.txt").read_bytes()


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        (
            "tournament",
            f"tournament bots memory {CROWD} --games 2",
        ),
        ("match", "match greedy random greedy --game skipbo --stock 4 --games 6"),
    ],
)
def test_an_out_folder(cardhall, folder, command):
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)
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
