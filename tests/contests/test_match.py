"""Matches: the same result however they run."""

import json
import re
import shlex
from pathlib import Path

import pytest

from cardhall.dealer import InputError, StartError, match
from tests.support.bots import bot, raw_bot
from tests.support.commands import leftovers
from tests.support.results import untimed
from tests.support.system import needs_terminal
from tests.support.terminal import on_terminal

SOMETIMES = "def __init__(self): self.doomed = self.rng.random() < 0.1"


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("agents", "options"),
    [
        (("memory", "random"), {"games": 36}),
        (("greedy", "random", "greedy"), {"games": 3, "game": "skipbo", "stock": 2}),
    ],
)
def test_results_are_identical_however_it_runs(agents, options):
    ways = [{"in_process": True}, {"workers": 1, "tables": 1}, {"workers": 2, "tables": 7}]
    first, *others = (untimed(match(*agents, seed=9, **options, **way)) for way in ways)
    assert others == [first, first]
    assert first != untimed(match(*agents, seed=10, in_process=True, **options))
    assert not leftovers()


def test_the_counts_add_up_and_games_round_up_to_whole_rotations(cardhall):
    agents = ["memory", *["random"] * 5]
    result = json.loads(cardhall("match", *agents, "--games", 55, "--json", "--in-process").out)
    assert result["games"] == 60
    assert [agent["name"] for agent in result["agents"]][:3] == ["memory", "random", "random-2"]
    assert sum(agent["score"] for agent in result["agents"]) == pytest.approx(1)
    for agent in result["agents"]:
        assert agent["wins"] + agent["ties"] + agent["losses"] == 60
        assert agent["interval"][0] < agent["score"] < agent["interval"][1]
    assert result["trusted"] == [agent["name"] for agent in result["agents"]]


def test_decisions_count_calls_of_choose():
    counter = bot(choose="open('calls', 'a').write('x')")
    result = match(counter, counter, games=4, in_process=True)
    assert result.decisions == len(Path("calls").read_text()) > 0


def test_each_deal_is_played_from_every_seat_by_a_different_shared_process():
    observe = """
        def observe(self, event):
            if type(event).__name__ == "Dealt" and event.cards:
                with open(f"{__file__}.{os.getpid()}", "a") as log:
                    print(os.getpid(), event.seat, event.cards, file=log)
    """
    match(*(bot(f"{name}.py", methods=observe, shares=True) for name in "ab"), games=10, workers=1)

    def logged(name):  # Each process has a file, since on Windows two that append can lose a line.
        text = "".join(log.read_text() for log in Path().glob(f"{name}.py.*"))
        return [line.split(" ", 1) for line in text.splitlines()]

    a, b = logged("a"), logged("b")
    assert sorted(hand for _, hand in a) == sorted(hand for _, hand in b)
    assert len({hand for _, hand in a}) == 10
    assert len({pid for pid, _ in a}) == len({(pid, hand[0]) for pid, hand in a}) == 2


def at_the_end(code):
    return f"def observe(self, event):\n    if hasattr(event, 'winners'): {code}"


@pytest.mark.slow
def test_a_hang_after_every_game_costs_no_game_and_is_soon_not_waited_for():
    hang = "time.sleep(0.4); open('waited', 'a').write('x'); time.sleep(999)"
    result = match(bot(methods=at_the_end(hang)), "random", games=8, workers=1, timeout=0.8)
    assert result.agents[0].forfeits == 0
    assert Path("waited").read_text() == "xxx"


@pytest.mark.slow
def test_the_last_output_reaches_the_log():
    match(bot(methods=at_the_end("print('over')")), "random", games=4, workers=2, out="out")
    lines = Path("out/logs/bot.log").read_text().splitlines(keepends=True)
    assert sorted(lines) == [f"[game {number}] over\n" for number in (1, 2, 3, 4)]


def test_an_agent_that_loops_over_a_set_plays_alike_in_every_process():
    agent = bot(top="open('orders', 'a').write(f'{list(set(\"abcdefghij\"))}\\n')")
    match(agent, agent, games=2)
    assert len(set(Path("orders").read_text().splitlines())) == 1


@pytest.mark.slow
@pytest.mark.parametrize("shares", [False, True])
def test_waiting_behind_other_tables_is_not_thinking(shares):
    slow = bot(methods="def __init__(self): time.sleep(0.1)", shares=shares)
    assert match(slow, "random", games=32, timeout=0.4, workers=1).agents[0].forfeits == 0


@pytest.mark.slow
def test_an_agent_of_one_table_gets_one_at_a_time():
    agent = raw_bot("""
        agent.greet()
        tables = set()
        for message in agent.messages():
            if message["type"] == "request":
                assert tables == {message["table"]}
                agent.send(reply_to(message))
            else:
                tables ^= {message["table"]}
        sys.exit()
    """)
    assert match(agent, "random", games=8).agents[0].forfeits == 0


@pytest.mark.slow
def test_twenty_forfeits_in_a_row_withdraw_an_agent_however_it_runs():
    agent = bot(
        choose="assert self.fine",
        methods="def __init__(self): self.fine = self.rng.random() < 0.12",
    )
    first, second = (
        match(agent, "random", games=300, seed=2, **way)
        for way in ({"in_process": True}, {"workers": 2})
    )
    assert untimed(first) == untimed(second)
    standing = first.agents[0]
    assert standing.withdrawn
    assert 20 < standing.forfeit_causes["exception"] < standing.forfeit_causes["withdrawn"]
    assert f"counts {standing.forfeits} forfeits in 300 games" in first.verdict


def test_the_report_names_the_first_forfeit_and_how_to_see_it(cardhall):
    agent = bot(methods=SOMETIMES, choose="assert not self.doomed or len(view.books) < 4")
    report = cardhall(
        "match", f"[bold]x={agent}", "random", "--games", 100, "--seed", 1, "--in-process"
    ).out
    assert re.search(r"^Forfeits of \[bold\]x: exception \d+$", report, re.MULTILINE)
    command = shlex.split(re.search("see it: cardhall (.*)", report)[1])
    assert "forfeits: exception: AssertionError" in cardhall(*command, "--in-process").out


@pytest.mark.parametrize(
    ("agents", "options", "verdict"),
    [
        (("random", "memory"), {"games": 300}, "memory is better than random"),
        (("random", "random"), {"games": 20}, "No clear difference"),
        (("memory", "random"), {"sprt": True}, "memory is better than random (SPRT"),
        (("random", "memory"), {"sprt": True}, "random is worse than memory (SPRT"),
        (("random", "random"), {"sprt": True, "margin": 0.1}, "random is level with random-2"),
        (("random", "random"), {"sprt": True, "games": 10}, "No answer after 10 games"),
    ],
)
def test_the_verdict(agents, options, verdict):
    result = match(*agents, seed=1, in_process=True, **options)
    assert result.verdict.startswith(verdict)
    assert result.games < 2000
    assert result.sprt == (verdict.split()[2] if " is " in verdict and "sprt" in options else None)


@pytest.mark.slow
def test_the_sequential_test_stops_at_the_same_game_with_workers():
    ways = ({"workers": 1}, {"workers": 2})
    first, second = (
        match("memory", "random", seed=1, sprt=True, in_process=True, **way) for way in ways
    )
    assert untimed(first) == untimed(second)


@needs_terminal
def test_a_terminal_shows_the_running_score():
    screen = on_terminal("match", "memory", "random", "--games", 100, "--in-process")
    assert re.search(r"\d/100.*memory 0\.\d+ \(0\.", screen)


def test_an_agent_that_cannot_start_fails_the_match_in_a_worker_too():
    with pytest.raises(StartError, match="bot cannot start: ZeroDivisionError") as raised:
        match(bot(top="1/0"), "random", workers=2)
    assert "1/0" in raised.value.detail
    assert not leftovers()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 0}, "--games"),
        ({"workers": 0}, "--workers"),
        ({"tables": 5000}, "--tables"),
        ({"margin": 0.1}, "belongs to --sprt"),
        ({"sprt": True, "margin": 2}, "--margin"),
    ],
)
def test_bad_settings(options, cause):
    with pytest.raises(InputError, match=cause):
        match("random", "random", **options)


def test_an_agent_that_always_dies_plays_no_more_than_its_twenty_games():
    agent = bot(choose="os._exit(1)", methods="def __init__(self): open('games', 'a').write('x')")
    result = match(agent, "random", games=400, tables=50, workers=1)
    assert result.agents[0].forfeit_causes == {"exited": 20, "withdrawn": 380}
    assert len(Path("games").read_text()) <= 25
