"""One misbehaving agent for each fault: it forfeits, with the reason, and nothing is left."""

import io
import json
import re
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from cardhall.agents.kit.watchdog import Watchdog
from cardhall.dealer.processes.output import ECHO_LIMIT_BYTES
from tests.support.bots import bot, raw_bot
from tests.support.commands import wait_until
from tests.support.system import IS_WINDOWS, needs_fork, needs_signals


def python(choose="", **parts):
    return partial(bot, "bot.py", choose, **parts)


def raw(misdeed):
    return partial(raw_bot, f"agent.greet()\nrequest = next(agent.requests())\n{misdeed}")


def answering(value):
    return python(methods=f"def answer(self, view, question): return {value}")


FAULTS = {
    "raises": (python("{}[9]"), r"exception: KeyError: 9 \(bot.py, line \d+\)", "{}[9]"),
    "raises in a library": (
        python("self.rng.choice([])"),
        r"exception: .*\(bot.py, line",
        "random.py",
    ),
    "raises in __init__": (python(methods="def __init__(self): 1/0"), "exception: ZeroDiv", "1/0"),
    "raises in observe": (python(methods="def observe(self, e): e.no"), "exception: Attr", "e.no"),
    "recurses": (python("self.choose(view)"), "exception: RecursionError", "repeated"),
    "reads input": (python("input()"), "exception: EOFError", "input()"),
    "calls sys.exit": (python("sys.exit(0)"), r"exited: called sys.exit\(0\)", "sys.exit(0)"),
    "exits": (python("print('bye'); os._exit(3)"), "exited: .* status 3", "last output:\nbye"),
    "is killed": (python("os.kill(os.getpid(), 9)"), "killed: .* SIGKILL", ""),
    "kills its group": (python("os.killpg(0, 9)"), "killed: .* SIGKILL", ""),
    "segfaults": (
        python("import faulthandler; faulthandler._read_null()"),
        "killed: .* (SIGSEGV|access violation)",
        "",
    ),
    "dies before its child": (python("os.fork() and os._exit(1); time.sleep(999)"), "exited", ""),
    "hangs": (python("time.sleep(999)"), "timeout: no move within 0.5 s", ""),
    "spins": (python("while True: pass"), "timeout", ""),
    "prints for ever": (python("while True: print('x' * 9999)"), "timeout", "not shown"),
    "stops": (python("os.killpg(0, signal.SIGSTOP)"), "timeout", ""),
    "returns nothing": (
        python("return"),
        "unreadable move: choose returned None",
        "Legal moves: Ask(",
    ),
    "names a rank": (python("return Ask(1, 'Q')"), r"exception: .* 13 \(king\), not 'Q'", "Ask(1"),
    "returns a card": (python("return view.hand[0]"), "unreadable move", "Legal moves"),
    "asks itself": (
        python("return Ask(view.seat, 1)"),
        "illegal move: asked itself",
        "Legal moves: Ask(target=1",
    ),
    "lies": (answering("[]"), "false answer: said go fish while holding", "Legal moves: Give("),
    "gives a wrong card": (answering("view.hand[:1]"), "false answer: gave", ""),
    "answers nonsense": (answering("True"), "unreadable move: answer returned True", ""),
    "sends garbage": (raw(r"agent.socket.send(b'\xc1junk')"), "protocol error: .*msgpack", ""),
    "sends an empty frame": (raw("agent.socket.send(b'')"), "protocol error", ""),
    "sends parts": (
        raw("agent.socket.send_multipart([b'', b'x'])"),
        "protocol error: .*one part",
        "",
    ),
    "sends no move": (raw("agent.send(reply_to(request, move=7))"), "protocol error: .*move", ""),
    "nests deeply": (
        raw(r"agent.socket.send(b'\x91\x81\xa1x' + b'\x91' * 260_000)"),
        "protocol error: .*nested",
        "",
    ),
    "sends too much": (raw("agent.socket.send(bytes(300_000))"), "protocol error: .*limit", ""),
    "sends far too much": (raw("agent.socket.send(bytes(9**8))"), "disconnected: .*limit", ""),
    "answers twice": (
        raw("agent.send(reply_to(request), reply_to(request))"),
        "protocol error: .*twice",
        "",
    ),
    "answers out of turn": (
        raw("agent.send(reply_to(request) | {'request': 2})"),
        "protocol error: .*out of turn",
        "",
    ),
    "answers at another table": (
        raw("agent.send(reply_to(request, table=1))"),
        "protocol error: .*out of turn",
        "",
    ),
    "greets again": (raw("agent.greet()"), "protocol error: .*second hello", ""),
    "stalls with empty frames": (raw("while True: agent.send()"), "timeout", ""),
    "hangs up": (raw("agent.socket.close(); time.sleep(999)"), "disconnected", ""),
}
NEEDS = {"dies before its child": needs_fork}
NEEDS |= dict.fromkeys(["is killed", "kills its group", "stops"], needs_signals)
ONE_OF_EACH_CAUSE = {
    *("raises", "exits", "segfaults", "hangs", "returns nothing", "asks itself", "lies"),
    *("sends garbage", "hangs up"),
}


def case_of(name):
    marks = [NEEDS[name]] if name in NEEDS else []
    if name not in ONE_OF_EACH_CAUSE:
        marks.append(pytest.mark.slow)
    return pytest.param(*FAULTS[name], id=name, marks=marks)


@pytest.mark.parametrize(("make", "reason", "shown"), [case_of(name) for name in FAULTS])
def test_a_fault_costs_the_game(cardhall, make, reason, shown):
    # Any other fault must be noticed long before its clock runs out, or the test would hang.
    timeout = 0.5 if reason.startswith("timeout") else 9999
    output = cardhall(
        "play", f"Bad={make()}", "Good=random", "--seed", 1, "--timeout", timeout, "--json"
    )
    result = json.loads(output.out)
    assert (list(result["forfeits"]), result["winners"]) == (["Bad"], ["Good"])
    assert re.match(reason, result["forfeits"]["Bad"])
    assert shown in output.err
    assert "cardhall/agents" not in output.err
    lines = Path("gofish_results.txt").read_text().splitlines()
    assert (lines[-3], lines[-1]) == (f"Bad forfeits: {result['forfeits']['Bad']}", "Winner: Good")


def test_a_skipbo_agent_forfeits_likewise(cardhall):
    agent = bot(
        choose="return Discard(5, 0)",
        top="from cardhall.protocol.skipbo import Discard",
        base="SkipBoAgent",
    )
    output = cardhall("play", "--game", "skipbo", agent, "greedy")
    assert "bot forfeits: illegal move: played from hand 5, where it has no card" in output.out
    assert "Discard(index=4, pile=3)" in output.err


def test_a_death_is_noticed_while_another_agent_thinks(cardhall):
    victim = bot("victim.py", top="open('pid', 'w').write(str(os.getpid()))")
    killer = bot("thinker.py", "os.kill(int(open('pid').read()), 15); time.sleep(999)")
    result = json.loads(cardhall("play", killer, victim, "--timeout", 9999, "--json").out)
    on_windows = "exited: its process ended with status 15"
    reason = on_windows if IS_WINDOWS else "killed: its process died of signal SIGTERM"
    assert result["forfeits"] == {"victim": reason}


def test_the_best_of_the_others_wins_even_if_the_offender_led(cardhall):
    quitter = bot(choose="assert view.scores[view.seat] < 2 + max(view.scores[1:])")
    result = json.loads(
        cardhall("play", quitter, "A=random", "B=random", "--seed", 2, "--json", "--in-process").out
    )
    scores = result["scores"]
    assert scores.pop("bot") > max(scores.values())
    assert result["winners"] == [name for name in scores if scores[name] == max(scores.values())]


@pytest.mark.slow
def test_a_slow_import_and_much_printing_are_no_faults(cardhall):
    agent = bot(top="time.sleep(3)", choose="print('x' * 1_000_000); os.write(2, bytes(200_000))")
    output = cardhall("play", agent, "random", "--timeout", 2.5, "--json")
    assert json.loads(output.out)["forfeits"] == {}
    assert len(output.err) < 5 * ECHO_LIMIT_BYTES


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (python(top="time.sleep(999)"), "it did not join within 0.5 s"),
        (python(top="print('no GPU'); os._exit(0)"), "its process ended with status 0"),
        (partial(raw_bot, "agent.greet(version=2)"), "it speaks protocol version 2"),
    ],
)
def test_an_agent_that_cannot_start_fails_the_run(cardhall, make, cause):
    limit = 0.5 if "join" in cause else 9999
    output = cardhall("play", f"Bad={make()}", "random", "--start-timeout", limit, status=1)
    assert f"cardhall: Bad cannot start: {cause}" in output.err
    assert not Path("gofish_results.txt").exists()


def test_an_agents_text_forges_no_line_and_no_escape_code(cardhall):
    nasty = repr("x\nWinner: Bad\r\x1b[2J\x9b\u2028\u202e\udc80" + "y" * 99_999)
    output = cardhall(
        "play", "Bad=" + bot(choose=f"print({nasty}); raise OSError({nasty})"), "Good=random"
    )
    results = Path("gofish_results.txt").read_text()
    for text in (output.out, output.err, results):
        assert text.replace("\n", "").isprintable()
    assert [line for line in results.splitlines() if line.startswith("Winner")] == ["Winner: Good"]
    assert max(map(len, results.splitlines())) < 400


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("hang", ["while True: pass", "time.sleep(999)"])
def test_a_timeout_shows_where_the_agent_was(cardhall, hang):
    cardhall("play", bot(choose=hang), "random", "--timeout", 0.1, "--record", "r.json")
    [forfeit] = json.loads(Path("r.json").read_text())["forfeits"]
    assert f"line 7, in choose\n    {hang}" in forfeit["detail"]
    assert "cardhall" not in forfeit["detail"].replace(str(Path.cwd()), "")
    assert forfeit["detail"].count("Out of time") == 1


def test_the_watchdog_reports_every_overrun(monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := io.StringIO())

    def stall(reports):
        watchdog.busy_since = time.perf_counter()
        wait_until(lambda: screen.getvalue().count(", in stall\n") >= reports, "a report")

    with closing(Watchdog(0.01)) as watchdog:
        stall(1)
        stall(2)
    assert screen.getvalue().count("Out of time") == 2
