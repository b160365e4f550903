"""However the dealer ends, the agents and their children end too."""

from pathlib import Path

import psutil
import pytest

from tests.support.bots import bot
from tests.support.commands import is_alive, run, started, wait_until
from tests.support.system import kill, name_of, needs_signals, press_ctrl_c, send_sigterm

STUBBORN = """
for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
    signal.signal(number, signal.SIG_IGN)
sleep = [sys.executable, "-c", "import time; time.sleep(999)"]
apart = {"start_new_session": True, "creationflags": getattr(subprocess, "DETACHED_PROCESS", 0)}
children = [subprocess.Popen(sleep), subprocess.Popen(sleep, **apart)]
"""
REPORT_AND_HANG = """
if len(view.books) >= 3:
    with open(f"{os.getpid()}.tmp", "w") as file:
        print(os.getpid(), *(child.pid for child in children), file=file)
    os.replace(f"{os.getpid()}.tmp", "pids")
    time.sleep(999)
"""


def hanging_family():
    wait_until(Path("pids").exists, "the agent to hang")
    return [psutil.Process(int(pid)) for pid in Path("pids").read_text().split()]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "stop", [press_ctrl_c, pytest.param(send_sigterm, marks=needs_signals), kill], ids=name_of
)
def test_a_signal_to_the_dealer_ends_everything(cardhall, stop):
    agent = bot(top=STUBBORN, choose=REPORT_AND_HANG)
    with started(
        "play", agent, "random", "--seed", 1, "--timeout", 9999, "--record", "r.json"
    ) as game:
        family = hanging_family()
        game.family()
        game.finish(stop(game.process))
        assert not any(map(is_alive, family))
    if stop is not kill:
        results = Path("gofish_results.txt").read_text()
        assert results.count("bot books") >= 3
        assert results.endswith("\nInterrupted\n")
        cardhall("replay", "r.json", "--results", "again.txt")
        assert Path("again.txt").read_text() == results


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("stop", [press_ctrl_c, kill], ids=name_of)
def test_workers_and_their_agents_end_too(stop):
    agent = bot(top=STUBBORN, choose=REPORT_AND_HANG)
    with started("match", agent, "random", "--workers", 2, "--timeout", 9999) as match:
        family = hanging_family()
        match.family()
        match.finish(stop(match.process))
        assert not any(map(is_alive, family))


@pytest.mark.slow
def test_a_finished_game_leaves_nothing_even_of_an_agent_that_will_not_exit():
    lingering = (
        STUBBORN + "import threading; threading.Thread(target=time.sleep, args=[999]).start()"
    )
    assert "forfeits" not in run("play", bot(top=lingering), "random").stdout


@pytest.mark.slow_after(2)
@pytest.mark.parametrize(
    ("top", "init"),
    [
        ("log = open('farewell', 'w'); log.write('bye')", "pass"),
        ("log = open('farewell', 'a')", "log.write('bye')"),
        ("", "global log; log = open('farewell', 'w'); log.write('bye')"),
        ("", "self.log = open('farewell', 'w'); self.log.write('bye')"),
        ("atexit.register(Path('farewell').write_text, 'bye')", "pass"),
        (
            "words = []; atexit.register(lambda: Path('farewell').write_text(*words))",
            "words.append('bye')",
        ),
        ("", "atexit.register(Path('farewell').write_text, 'bye')"),
        ("", "threading.Timer(0.2, Path('farewell').write_text, ['bye']).start()"),
    ],
)
def test_an_agent_ends_as_a_script_does(cardhall, top, init):
    top = f"import atexit, threading; from pathlib import Path\n{top}"
    cardhall("play", bot(top=top, methods=f"def __init__(self): {init}"), "random")
    assert Path("farewell").read_text() == "bye"
