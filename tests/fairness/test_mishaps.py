"""With real processes: what a lost process, much memory or a short machine may cost."""

import json
import os
from pathlib import Path

import psutil
import pytest

from tests.support.bots import bot, raw_bot
from tests.support.commands import needs, needs_bubblewrap, started
from tests.support.programs import c_program, script
from tests.support.real_bots import crasher, hoarder, leaker
from tests.support.results import games_of
from tests.support.system import IS_WINDOWS, needs_fork, not_on_windows, not_under_wine

ONCE = "if not os.path.exists('done'): open('done', 'w'); {}"


def with_cause(cause, games):
    """The same games, with another cause for each forfeit. Some must have one, and some none."""
    assert 0 < sum(bool(game[-1]) for game in games) < len(games) / 2
    return [(*game[:-1], game[-1] and cause) for game in games]


@pytest.mark.slow_after(2)
@pytest.mark.parametrize(
    ("doom", "cause", "shares"),
    [
        ("os._exit(1)", "exited", True),
        ("time.sleep(999)", "timeout", False),
        ("os._exit(1)", "exited", False),
        ("time.sleep(999)", "timeout", True),
        ("os.abort()", "killed", False),
    ],
)
def test_a_crash_or_a_hang_costs_only_its_game(doom, cause, shares):
    expected = games_of(crasher("raises.py", 0.08, "raise OSError"), 40, in_process=True)
    found = games_of(crasher("dies.py", 0.08, doom, shares=shares), 40, timeout=0.5)
    assert found == with_cause(cause, expected)


def test_so_does_the_crash_of_a_program_that_reads_lines():
    twin = bot(choose="assert view.legal_moves[0] != Ask(1, 8); return view.legal_moves[0]")
    expected = games_of(twin, 16, in_process=True)
    found = games_of(script("if move == 'ask 1 8': os.abort()"), 16)
    assert found == with_cause("killed", expected)


@pytest.mark.slow
def test_so_does_the_crash_of_a_cmd_agent_with_many_tables():
    code = """
        import random
        agent.greet(many_tables=True)
        doomed = set()
        for message in agent.messages():
            if message["type"] == "start" and random.Random(message["seed"]).random() < 0.08:
                doomed.add(message["table"])
            elif message["type"] == "request" and message["table"] in doomed:
                {doom}
            elif message["type"] == "request":
                agent.send(reply_to(message))
        sys.exit()
    """
    give_up = "agent.send(reply_to(message, type='failure', summary='doomed'))"
    expected = games_of(raw_bot(code.format(doom=give_up)), 40)
    found = games_of(raw_bot(code.format(doom="os._exit(1)")), 40)
    assert found == with_cause("exited", expected)


@pytest.mark.slow_after(1)
@needs_fork
@pytest.mark.parametrize(
    "victim",
    ["me", "me.parent()", "me.parents()[1]", "me.parents()[2]"],
    ids=["its game", "the parent of its games", "its host", "the fork server"],
)
def test_a_kill_from_outside_costs_nothing(victim):
    kill = f"me = psutil.Process(); {victim}.kill()"
    agent = bot(choose=ONCE.format(kill), top="import psutil")
    assert games_of(agent, 8) == games_of("random", 8, in_process=True)


@not_on_windows("does not tell a kill from an exit")
def test_a_kill_that_recurs_alone_stands():
    expected = games_of(crasher("raises.py", 0.2, "raise OSError"), in_process=True)
    found = games_of(crasher("dies.py", 0.2, "os.kill(os.getpid(), 9)"))
    assert found == with_cause("killed", expected)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("mistake", ["raise OSError", "os._exit(1)", "os.abort()"])
def test_an_agents_own_mistake_gets_no_second_chance(mistake):
    found = games_of(bot(choose=ONCE.format(mistake)), 4)
    assert [bool(game[-1]) for game in found] == [True, False, False, False]


@pytest.mark.slow_after(1)
@needs_bubblewrap
@pytest.mark.parametrize("shares", [False, True])
@pytest.mark.parametrize("make", [hoarder, leaker])
def test_memory_that_would_pass_the_cap_only_in_company_costs_no_game(make, shares):
    found = games_of(make("bot.py", 150, shares=shares), 40, sandbox=True)
    assert found == games_of("random", 40, in_process=True)


@pytest.mark.slow
@not_under_wine("does not count memory that is reserved but unused")
def test_a_shared_process_is_given_few_large_games_and_replaced_before_it_has_leaked_much():
    reserved = "private" if IS_WINDOWS else "data"
    note_size = (
        f"import psutil; print(psutil.Process().memory_info().{reserved}, file=open('sizes', 'a'))"
    )
    for make in (hoarder, leaker):
        games_of(make("bot.py", 40, shares=True, choose=note_size), 60)
    assert max(map(int, Path("sizes").read_text().split())) < 600 * 2**20


@pytest.mark.slow
@needs_fork
@pytest.mark.parametrize(("megabytes", "fewest", "most"), [(0, 8, 32), (20, 2, 7), (150, 1, 1)])
def test_as_many_games_are_in_play_as_fit(megabytes, fewest, most):
    census = f"""
        def __init__(self):
            self.table = b"x" * ({megabytes} << 20)
            print(len(psutil.Process().parent().children()), file=open("open", "a"))
    """
    games_of(bot(top="import psutil", methods=census), 200 if fewest > 2 else 16)
    assert fewest <= max(map(int, Path("open").read_text().split())) <= most


@pytest.mark.slow
@needs("cc", "prlimit", "setpriv")
@pytest.mark.parametrize(("limit", "status"), [(256, 0), (12, 1)])
def test_under_a_limit_on_processes_a_field_finishes_or_nobody_is_blamed(limit, status):
    for number in range(6):
        c_program(f"bots/bot{number}.c")
    if os.geteuid() == 0:  # The limit does not hold for root, so this runs as a user of its own.
        user = 2**30 + os.getpid()
        prefix = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        prefix += ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
        prefix += ["--securebits=+no_setuid_fixup"]
    else:
        own = psutil.process_iter(["uids", "num_threads"])
        limit += sum(p.info["num_threads"] for p in own if p.info["uids"].real == os.getuid())
        prefix = []
    prefix += ["prlimit", f"--nproc={limit}"]
    command = ("tournament", "bots", "--games", 40, "--workers", 2, "--json")
    with started(*command, prefix=prefix, env={"XDG_CACHE_HOME": str(Path("c").absolute())}) as run:
        done = run.finish(status)
    if status:
        assert "no agent is to blame" in done.stderr
    else:
        assert [agent["forfeits"] for agent in json.loads(done.stdout)["agents"]] == [0] * 6
