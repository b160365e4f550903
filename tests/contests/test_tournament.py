import csv
import json
import math
import re
import shlex
import sys
from itertools import combinations
from pathlib import Path

import pytest
import structlog

from cardhall.dealer import CardhallError, InputError, StartError, ladder, match, tournament
from cardhall.dealer.cli.scoreboard import print_report
from cardhall.dealer.contests.schedule import RoundRobin, Schedule
from cardhall.dealer.contests.standings import result_of
from tests.support.bots import bot, raw_bot, write
from tests.support.results import stored_games, untimed
from tests.support.tallies import manifest_of, tallied


def printed(tally, capsys):
    manifest = manifest_of(tally)
    print_report(result_of(tally, manifest, None, 0.0), tally, manifest, None)
    return capsys.readouterr().out


@pytest.mark.slow
def test_a_class_folder_with_broken_entrants(cardhall):
    bot("class/ann.py", top="import shared")
    bot("class/crasher.py", "1/0")
    write("class/late.pdf", "PK")
    bot("class/team one/unpacked/agent.py", top="import parts")
    write("class/team one/unpacked/parts.py", "print('parts loaded')")
    write("class/shared.py", "class Counter(dict): pass")
    write("class/typo.py", "class Mine(GoFishAgent:")
    write("class/empty/notes.txt", "to do")
    raw_bot("agent.greet(); agent.play(); sys.exit()")
    write(
        "class/other/cmd.txt",
        f"# any language\r\ncmd:{shlex.quote(sys.executable)} ../../raw.py\r\n",
    )

    output = cardhall(
        "tournament", "class", "memory", "--games", 10, "--out", "class/out", "--json", "--seed", 1
    )
    result = json.loads(output.out)
    names = [agent["name"] for agent in result["agents"]]
    assert sorted(names) == ["ann", "crasher", "memory", "other", "team one"]
    assert result["games"] == 100
    assert "SyntaxError" in result["absent"].pop("typo")
    assert list(result["absent"]) == ["empty"]
    assert "late.pdf, shared.py" in output.err

    last = result["agents"][-1]
    assert (last["name"], last["wins"], last["forfeit_causes"]) == (
        "crasher",
        0,
        {"exception": 20, "withdrawn": 20},
    )
    assert all(map(math.isfinite, last["rating_interval"]))
    ratings = [agent["rating"] for agent in result["agents"]]
    assert ratings == sorted(ratings, reverse=True)
    for a, b in combinations(names, 2):
        assert result["cross_table"][a][b] + result["cross_table"][b][a] == pytest.approx(1)

    assert "parts loaded" in Path("class/out/logs/team_one.log").read_text()
    assert "holds no Python file" in Path("class/out/logs/empty.log").read_text()
    assert "SyntaxError" in Path("class/out/logs/typo.log").read_text()
    with Path("class/out/standings.csv").open() as file:
        statuses = {row["name"]: row["status"] for row in csv.DictReader(file)}
    assert list(statuses) == [*names, "empty", "typo"]
    assert list(statuses.values())[-4:] == ["played", "withdrawn", "cannot start", "cannot start"]
    log = Path("class/out/logs/crasher.log").read_text()
    assert log.count("Forfeit in game") == log.count("    1/0\n") == 20


def test_two_broken_agents_are_both_withdrawn_and_neither_wins():
    agents = bot("a.py", "1/0"), bot("b.py", "1/0"), "random"
    ways = ({"workers": 1}, {"workers": 2})
    first, second = (tournament(*agents, games=60, seed=1, in_process=True, **way) for way in ways)
    assert untimed(first) == untimed(second)
    assert (first.agents[0].withdrawn, first.agents[0].wins) == (False, 120)
    assert all(
        agent.withdrawn and agent.forfeit_causes["exception"] == 20 for agent in first.agents[1:]
    )


def test_the_size_of_units_changes_no_result_and_no_withdrawal(monkeypatch):
    picky = bot("picky.py", "assert 'memory' not in view.names")
    agents = (
        "random",
        bot("a.py", "1/0"),
        "memory",
        "B=random",
        picky,
        bot("b.py", "1/0"),
        "C=random",
    )

    def played(deals):
        monkeypatch.setattr("cardhall.dealer.contests.running.dispatch._FIRST_UNITS_AT_LEAST", 1)
        for name in ("_FIRST_UNIT_DEALS", "_MAX_UNIT_DEALS"):
            monkeypatch.setattr(f"cardhall.dealer.contests.running.dispatch.{name}", deals)
        return tournament(*agents, games=24, seed=1, in_process=True)

    first, *others = map(played, (1, 5, 30, 1000))
    assert [untimed(other) for other in others] == [untimed(first)] * 3
    assert {agent.name for agent in first.agents if agent.withdrawn} == {"a", "b", "picky"}


@pytest.mark.slow
def test_live_processes_stay_bounded(monkeypatch):
    monkeypatch.setattr("cardhall.dealer.runner.pool.KEPT_PROCESSES", 4)
    census = """
        def __init__(self):
            siblings = psutil.Process(psutil.Process(os.getppid()).ppid()).children()
            print(len(siblings), file=open("counts", "a"))
    """
    for number in range(4):
        bot(f"bots/{number}.py", top="import psutil", methods=census, shares=True)
    result = tournament("bots", games=2, workers=1)
    assert [agent.forfeits for agent in result.agents] == [0] * 4
    assert max(map(int, Path("counts").read_text().split())) == 4


def test_the_text_report_has_ratings_and_a_cross_table(capsys):
    games = ["b"] * 40 + ["a", "c"] * 20 + ["b"] * 40
    report = printed(tallied("tournament", "abc", games), capsys)
    assert "1  b " in report
    assert "Score of each row against each column" in report
    assert "b wins, clearly ahead" in report


def test_it_needs_two_that_start():
    with pytest.raises(StartError, match="fewer than two") as raised:
        tournament(bot(top="1/0"), "random", in_process=True)
    assert "ZeroDivisionError" in raised.value.detail


def test_every_pair_meets_once_on_deals_of_its_own():
    schedule = Schedule(RoundRobin("gofish", {}, tuple(map(str, range(100))), "s", 1), [7])
    assert sorted(schedule.lineups) == list(combinations(set(range(100)) - {7}, 2))
    assert len({schedule.scheduled_game(n).seed for n in range(1, schedule.games + 1)}) == 99 * 98


def test_two_withdrawn_agents_both_score_nothing_against_each_other():
    tally = tallied("tournament", "cab", ["!a"] * 20 + ["!b"] * 20 + ["a"] * 20)
    table = result_of(tally, manifest_of(tally), None, 0.0).cross_table
    assert (table["a"]["b"], table["b"]["a"], table["c"]["a"]) == (0, 0, 1)


def test_the_report_tells_namesakes_apart_and_warns_of_a_file_that_changed(cardhall):
    restless = bot("memory.py", top="open(__file__, 'a').write('# new\\n')")
    output = cardhall("tournament", restless, "memory", "--games", 2, "--out", "o", "--in-process")
    assert "memory is memory.py, and memory-2 is memory." in output.out
    assert output.err == "memory changed during the run, and is not as it was entered.\n"
    assert "memory.py" not in Path("o/report.html").read_text("utf-8")


@pytest.mark.parametrize("place", ["helper.py", "editable/helper/__init__.py"])
def test_games_that_edited_code_may_have_played_are_not_counted(place, monkeypatch):
    monkeypatch.syspath_prepend(Path("editable").resolve())
    write(place, "")
    edit = f"if os.path.exists('editing'): open({place!r}, 'w').write('# new')"
    agent, options = bot(choose=edit, top="import helper"), {"in_process": True, "out": "out"}
    assert match(agent, "random", games=2, seed=1, **options).games == 2
    write("editing", "")
    with pytest.raises(CardhallError, match=f"bot changed during the run .*{Path(place).name}"):
        match(agent, "random", games=4, seed=1, **options)
    assert len(stored_games("out")) == 2
    Path("editing").unlink()
    write(place, "")
    assert match(agent, "random", games=4, seed=1, **options).games == 4


def test_a_kill_during_its_first_start_does_not_keep_an_entrant_out():
    killed_once = "os.path.exists('hit') or (open('hit', 'w'), os.kill(os.getpid(), 9))"
    result = tournament(bot(top=killed_once), "random", "memory", games=2, workers=1)
    assert Path("hit").exists()
    assert (result.games, [each.forfeits for each in result.agents]) == (6, [0, 0, 0])


def test_a_start_that_runs_out_of_time_is_not_waited_for_twice():
    with structlog.testing.capture_logs() as logs, pytest.raises(StartError, match="did not join"):
        match(bot(top="time.sleep(999)"), "random", start_timeout=0.5, workers=1)
    structlog.reset_defaults()
    assert [log["agent"] for log in logs if log["event"] == "agent_started"].count("bot") == 1


def test_a_ladder_takes_no_option_for_remote_seats():
    with pytest.raises(InputError, match="no option 'listen'"):
        ladder("random", "memory", games=2, out="out", in_process=True, listen="tcp://127.0.0.1:0")


@pytest.mark.parametrize("kind", ["match", "tournament", "gauntlet"])
def test_the_standings_fit_the_terminal_and_a_wide_one_shows_more(kind, capsys, monkeypatch):
    tally = tallied(kind, ["alexandra_jones", "b"], ["b", "!b", ["alexandra_jones"], "b"] * 500)
    shown = {}
    for width in (80, 120):
        monkeypatch.setenv("COLUMNS", str(width))
        heading, *rows = printed(tally, capsys).split("\n\n")[1].splitlines()
        assert max(map(len, [heading, *rows])) <= width
        shown[width] = set(heading.split())
    assert {"agent", "score", "interval", "forfeits"} <= shown[80] < shown[120]
    assert {"payoff", "wins", "decision", "slowest"} <= shown[120]
    monkeypatch.delenv("COLUMNS")
    monkeypatch.setattr(sys, "__stdout__", None)  # A file or a pipe has no width.
    assert shown[120] <= set(printed(tally, capsys).split())


def test_a_gauntlets_scores_lose_their_intervals_where_those_do_not_fit(cardhall, monkeypatch):
    opponents = [word for name in "abc" for word in ("--against", f"{name}=random")]
    for width, intervals in ((80, 0), (120, 6)):
        monkeypatch.setenv("COLUMNS", str(width))
        output = cardhall("tournament", "memory", "random", *opponents, "--games=2", "--in-process")
        table = output.out.split("\n\n")[2]
        assert max(map(len, table.splitlines())) <= width
        assert len(re.findall(r"\(0\.\d+-", table)) == intervals
