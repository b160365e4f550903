"""A result claims only what the games show: twins are level, and equals share a place."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from cardhall.dealer import match, tournament
from cardhall.dealer.contests.reporting.tables import standings_csv
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from tests.support.bots import bot
from tests.support.results import untimed
from tests.support.system import needs_terminal
from tests.support.tallies import manifest_of, result, tallied
from tests.support.terminal import on_terminal

QUICKLY = {"seed": 1, "in_process": True}
ON_FORFEITS = "This result rests on forfeits"
STEADY = "return view.legal_moves[view.pack_size % len(view.legal_moves)]"
"""Twins that play so, with no chance of their own, score exactly alike."""


def csv_of(*names):
    tally = tallied("match", names, ["b", "b"])
    found, manifest = result("match", names, ["b", "b"]), manifest_of(tally)
    return standings_csv(found, tally, manifest, {}, AgentLogs(Path("out"), manifest))


def places(found):
    return {agent.name: agent.place for agent in found.agents}


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.parametrize("options", [{"games": 120}, {"sprt": True, "margin": 0.05}])
def test_broken_twins_are_level_and_the_verdict_starts_with_their_forfeits(seats, options):
    found = match(*[bot(choose="1/0")] * seats, **options, **QUICKLY)
    assert len({(a.wins, a.ties, a.forfeits, a.withdrawn, a.place) for a in found.agents}) == 1
    assert found.verdict.startswith(ON_FORFEITS)
    assert " level" in found.verdict
    assert found.sprt == ("level" if "sprt" in options else None)


def test_twins_that_forfeit_by_turns_of_luck_are_withdrawn_together(monkeypatch):
    twins = [bot(choose="assert self.rng.random() < 0.6")] * 2
    for seed in range(4):
        found = match(*twins, games=100, seed=seed, in_process=True)
        assert len({agent.forfeit_causes["withdrawn"] for agent in found.agents}) == 1
    monkeypatch.setattr("cardhall.dealer.contests.running.dispatch._FIRST_UNIT_DEALS", 50)
    assert untimed(match(*twins, games=100, seed=seed, in_process=True)) == untimed(found)


def test_broken_twins_beside_a_sound_agent_are_both_withdrawn_and_share_the_last_place():
    found = match(bot("a.py", "1/0"), bot("b.py", "1/0"), "random", games=150, **QUICKLY)
    assert [agent.withdrawn for agent in found.agents] == [True, True, False]
    assert places(found) == {"a": 2, "b": 2, "random": 1}


@pytest.mark.parametrize("position", [0, 1, 2])
def test_broken_twins_share_a_place_in_a_tournament_whatever_their_order(position):
    agents = [bot("a.py", "1/0"), bot("b.py", "1/0")]
    agents.insert(position, "random")
    found = tournament(*agents, games=60, **QUICKLY)
    assert places(found) == {"random": 1, "a": 2, "b": 2}
    assert found.agents[1].rating >= found.agents[2].rating
    assert found.verdict.startswith(ON_FORFEITS)


@pytest.mark.parametrize(
    ("games", "withdrawn"),
    [
        (["!a"] * 20, {0}),
        (["!a"] * 19 + ["a"] + ["!a"] * 18, set()),
        (["!a"] * 5 + ["!b"] + ["!a"] * 16, {0}),
        (["!a"] * 19 + ["!b"] + ["!a"] * 8, set()),
        (["!a"] * 19 + ["!b"] + ["!a"] * 10, {0}),
    ],
)
def test_withdrawal_takes_twenty_in_a_row_and_waits_for_a_rival_that_fails_too(games, withdrawn):
    assert tallied("match", "ab", games).withdrawn == withdrawn


@pytest.mark.parametrize(
    ("kind", "margin"), [("match", None), ("match", 0.1), ("tournament", None)]
)
@pytest.mark.parametrize(
    ("games", "rests"),
    [
        (["a", "b", "a", "b", "!b", "!b"] * 100, True),
        (["!b", "!b"] + ["a", "a"] * 100, False),
        (["!b", "!b", "!b", "a", "a", "a"] * 100, True),
        (["a", "a", "!a", "!a", "a", "b"] * 100, True),
    ],
    ids=["they make the lead", "they add nothing", "they are most deals", "they hide a lead"],
)
def test_forfeits_come_first_only_if_the_verdict_rests_on_them(kind, margin, games, rests):
    verdict = result(kind, "ab", games, margin).verdict
    assert verdict.startswith(ON_FORFEITS) == rests, verdict


@pytest.mark.parametrize("kind", ["match", "tournament", "gauntlet"])
def test_a_few_forfeits_in_a_close_contest_are_counted_and_make_no_headline(kind):
    close = ["a", "b", "b", "b", "a", "a"] * 149 + ["!b"] * 6
    games = {"gauntlet": ["a", "c"] * 450 + ["b", "c"] * 446 + ["!b"] * 7 + ["c"]}.get(kind, close)
    verdict = result(kind, "abc" if kind == "gauntlet" else "ab", games).verdict
    assert not verdict.startswith(ON_FORFEITS)
    assert re.search(r"That counts [67] forfeits in [\d,]+ games.$", verdict)


def test_a_win_by_forfeits_is_not_called_better_play():
    assert result("match", "ab", ["!a"] * 40).verdict == (
        "This result rests on forfeits: it counts 40 forfeits in 40 games, and a was withdrawn. "
        "Counting them, b is ahead of a."
    )


def test_one_broken_entrant_does_not_cast_doubt_on_a_tournaments_winner():
    found = result("tournament", "abc", ["a"] * 40 + ["!c"] * 80)
    assert found.verdict == "a wins, clearly ahead of b."


@pytest.mark.parametrize(
    ("kind", "names", "games", "verdict", "expected"),
    [
        ("tournament", "ab", ["a", "b"], "a and b share first place.", [1, 1]),
        ("tournament", "abc", list("aaccbb"), "a, b and c share first place.", [1, 1, 1]),
        ("tournament", "abc", list("abaabb"), "a and b share first place.", [1, 1, 3]),
        (
            "tournament",
            "abc",
            list("abcccc"),
            "c comes first, but its rating's interval overlaps those of a and b.",
            [2, 2, 1],
        ),
        (
            "match",
            "abc",
            list("abc"),
            "No clear difference between a, b and c: more games may show one.",
            [1, 1, 1],
        ),
        (
            "match",
            "abc",
            ["c"] * 30,
            "c is the best at this table, ahead of a and b with 95 % confidence.",
            [2, 2, 1],
        ),
    ],
)
def test_equals_share_a_place(kind, names, games, verdict, expected):
    found = result(kind, names, games)
    assert (found.verdict, places(found)) == (verdict, dict(zip(names, expected, strict=True)))


@needs_terminal
def test_a_shared_place_reaches_the_terminal_and_the_files(cardhall):
    twins = bot("a.py", STEADY), bot("b.py", STEADY)
    report = cardhall("tournament", *twins, "--games", 8, "--in-process", "--out", "out").out
    rows = re.findall(r"^ *(\w) +([ab]) ", report, re.MULTILINE)
    assert rows == [("1", "a"), ("1", "b"), ("A", "a"), ("B", "b")]
    assert re.search(r"agent +A +B\n", report)
    stored = json.loads(Path("out/standings.json").read_text())
    assert [agent["place"] for agent in stored["agents"]] == [1, 1]
    rows = csv.DictReader(Path("out/standings.csv").read_text().splitlines())
    assert [(row["number"], row["place"]) for row in rows] == [("1", "1"), ("2", "1")]


@needs_terminal
def test_the_progress_bar_names_no_single_leader_among_equals():
    twins = bot("a.py", STEADY), bot("b.py", STEADY)
    assert "a and b level at 0.500" in on_terminal("match", *twins, "--games", 8, "--in-process")


@pytest.mark.parametrize("separator", ",;| \t")
@pytest.mark.parametrize(
    "name", ["y;@SUM(1+1);", 'y;"+1";', "y; - 1;", "y|-1+1|", "y @SUM(1) z", "-1;-1", "y;;+1"]
)
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(name, separator):
    text = csv_of(name, "b")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert [cell for cell in cells if re.match(r'(?!-\d\.\d+$)[ "]*[-+=@].', cell)] == []


@pytest.mark.parametrize("name", ["Ann - Ben", "bot-2", "a;b", "C++ bot", "me@home"])
def test_a_harmless_name_is_written_as_it_is(name):
    text = csv_of(name, "b")
    assert next(csv.DictReader(io.StringIO(text)))["name"] == name
