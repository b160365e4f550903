"""An agent is charged for its own thinking and sleeping, and for nobody else's."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from cardhall.dealer import play, tournament
from tests.support.bots import bot
from tests.support.commands import started, wait_until
from tests.support.real_bots import SPIN, ponderer, thinker
from tests.support.system import (
    kill,
    name_of,
    needs_signals,
    not_on_windows,
    not_under_wine,
    press_ctrl_c,
)

pytestmark = pytest.mark.skipif(
    sys.platform == "darwin", reason="macOS does not tell who has a core"
)


@contextmanager
def crowded_core(programs):
    """Yields the code with which a bot moves to a core that these busy programs share."""
    core = min(psutil.Process().cpu_affinity())
    move_there = f"import psutil; psutil.Process().cpu_affinity([{core}])"
    with ExitStack() as stack:
        for _ in range(programs):
            busy = subprocess.Popen([sys.executable, "-c", f"{move_there}\nwhile 1: 0"])
            stack.callback(busy.wait)
            stack.callback(busy.kill)
        yield move_there


@pytest.mark.slow
@pytest.mark.parametrize(("seconds", "forfeits"), [(0.2, []), (0.45, ["bot"])])
def test_waiting_for_a_core_is_free_and_thinking_is_not(seconds, forfeits):
    with crowded_core(programs=3) as move_there:
        result = play(thinker("bot.py", seconds, top=move_there), "random", timeout=0.3)
    assert list(result.forfeits) == forfeits


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "delay",
    [
        "time.sleep(0.4)",
        "[(time.sleep(0.004), spin(0.004)) for _ in range(60)]",
        "subprocess.run([sys.executable, '-c', 'import os\\nwhile sum(os.times()[:2]) < 0.6: 0'])",
    ],
)
def test_a_move_that_comes_a_little_too_late_forfeits(delay):
    result = play(bot(choose=delay, top=SPIN), "random", timeout=0.25)
    assert result.forfeits == {"bot": "timeout: no move within 0.25 s"}


@pytest.mark.slow
@pytest.mark.parametrize("work", ["spin(0.2)", "time.sleep(0.2)"])
def test_a_pause_of_the_whole_run_is_free(work):
    first_move = f"if not os.path.exists('thinking'): open('thinking', 'w'); {work}"
    with started("play", bot(choose=first_move, top=SPIN), "random", "--timeout", 0.5) as game:
        while not Path("thinking").exists():
            everybody = [psutil.Process(game.process.pid), *game.family()]
        for process in everybody:
            process.suspend()
        time.sleep(1)  # This is the pause itself.
        for process in everybody:
            process.resume()
        assert "forfeits" not in game.finish().stdout


@pytest.mark.slow
def test_a_blocked_stderr_of_the_dealer_is_free():
    chatty = "if not os.path.exists('said'): open('said', 'w'); print('word ' * 20 * 9000 + '\\n')"
    with started("play", bot(choose=chatty), "random", "--timeout", 0.5) as game:
        wait_until(Path("said").exists, "the agent to print")
        time.sleep(1)  # For this long, nobody reads the dealer's stderr.
        assert "forfeits" not in game.finish().stdout


@pytest.mark.slow
def test_no_more_agents_think_than_there_are_cores(monkeypatch):
    monkeypatch.setattr("cardhall.dealer.processes.worker.usable_cores", lambda: 1)
    choose = """
        began = time.perf_counter(); time.sleep(0.001)
        print(began, time.perf_counter(), file=open("spans", "a"))
    """
    tournament(*(bot(f"{name}.py", choose) for name in "abcd"), games=4, workers=1)
    spans = sorted(
        tuple(map(float, line.split())) for line in Path("spans").read_text().splitlines()
    )
    assert len(spans) > 500
    assert all(end < next_start for (_, end), (next_start, _) in pairwise(spans))


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("how", "shares"), [("thread", False), ("child", False), ("child", True)])
@not_on_windows("gives processes no names of ours; tests/systems has the twin of this test")
def test_an_agent_that_computes_out_of_turn_is_paused(how, shares):
    wait_for_the_pause = """
        host = next(p for p in psutil.Process(DEALER).children(True) if p.name() == "ponder")
        burners = host.children(recursive=True)
        while not all(burner.status() == "stopped" for burner in burners):
            time.sleep(0.01)
        open("burners", "w").write(str(len(burners)))
    """
    patient = bot("patient.py", wait_for_the_pause, top=f"import psutil; DEALER = {os.getpid()}")
    assert play(patient, ponderer("ponder.py", how, shares), timeout=60).forfeits == {}
    assert int(Path("burners").read_text()) >= 1


@needs_signals
def test_an_agent_gets_sigterm_before_the_kill():
    top = "signal.signal(signal.SIGTERM, lambda *_: open('terminated', 'w'))"
    result = play(bot(choose="while True: time.sleep(9)", top=top), "random", timeout=0.1)
    assert result.forfeits["bot"].startswith("timeout")
    assert Path("terminated").exists()


@pytest.mark.slow
@pytest.mark.parametrize("stop", [press_ctrl_c, kill], ids=name_of)
@needs_signals
def test_it_gets_sigterm_when_the_dealer_ends_too(stop):
    top = "signal.signal(signal.SIGTERM, lambda *_: (open('terminated', 'w'), os._exit(0)))"
    agent = bot(choose="open('thinking', 'w'); time.sleep(999)", top=top)
    with started("match", agent, "random", "--workers", 2, "--timeout", 999) as run:
        wait_until(Path("thinking").exists, "the agent to think")
        run.finish(stop(run.process))
    assert Path("terminated").exists()


@pytest.mark.slow
@not_under_wine("does not tell that a process is suspended")
def test_a_stopped_worker_is_replaced(cardhall):
    stop_it_once = """
        if not os.path.exists("stopped"):
            open("stopped", "w")
            [p for p in psutil.Process().parents() if "worker" in str(p.cmdline())][0].suspend()
    """
    command = ("--games", 8, "--seed", 1, "--json")
    agent = bot(choose=stop_it_once, top="import psutil")
    with started("match", agent, "random", *command, "--workers", 2) as run:
        found = json.loads(run.finish().stdout)
    calm = json.loads(cardhall("match", agent, "random", *command, "--in-process").out)
    assert [each["score"] for each in found["agents"]] == [each["score"] for each in calm["agents"]]
    assert found["agents"][0]["forfeits"] == 0
