import json
import re
import shlex

import pytest

from cardhall.protocol.games import GAMES
from tests.support.bots import bot, raw_bot


@pytest.mark.parametrize("game", GAMES)
def test_the_starter_passes_every_case_and_really_meets_each(cardhall, game):
    cardhall("new", "my bot", "--game", game)
    report = json.loads(
        cardhall("check", "my bot.py", "--game", game, "--json", "--in-process").out
    )
    assert len(report["cases"]) == len(GAMES[game].cases) + 2
    assert all(case["reached"] and case["slowest_decision_seconds"] > 0 for case in report["cases"])


def test_a_failure_comes_with_a_command_that_repeats_it(cardhall):
    agent = bot(choose="assert len(view.names) < 6 or view.rules == 'pairs'")
    output = cardhall("check", agent, "--in-process", status=1)
    assert "FAIL  six players, classic" in output.out
    assert re.search(r"pass  six players, pairs +seed check\d+ +slowest decision \d", output.out)
    assert "Traceback" in output.err
    command = re.search("repeat it: cardhall (.*)", output.out)[1]
    assert "bot forfeits: exception" in cardhall(*shlex.split(command), "--in-process").out


@pytest.mark.slow
def test_it_finds_a_cmd_agent_that_cannot_play_many_tables_as_it_claims(cardhall, monkeypatch):
    monkeypatch.setattr(type(GAMES["gofish"]), "cases", GAMES["gofish"].cases[:1])
    agent = raw_bot("""
        agent.greet(many_tables=True)
        for message in agent.messages():
            if message["type"] == "start":
                table = message["table"]
            elif message["type"] == "request":
                assert message["table"] == table
                agent.send(reply_to(message))
        sys.exit()
    """)
    report = json.loads(cardhall("check", agent, "--json", status=1).out)
    failed = [case["case"] for case in report["cases"] if case["failure"]]
    assert failed == ["several tables at once"]


@pytest.mark.parametrize("seat", range(1, 6))
def test_it_tries_every_seat(cardhall, seat):
    agent = bot(choose=f"assert view.seat != {seat}")
    report = json.loads(cardhall("check", agent, "--in-process", "--json", status=1).out)
    assert {"six players, pairs", "six players, classic"} <= {
        case["case"] for case in report["cases"] if case["failure"]
    }


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("pick", "shares", "fails"),
    [
        ("len(turns)", True, True),
        ("len(turns)", False, False),
        ("view.pack_size", True, False),
        ("os.urandom(1)[0]", True, False),
    ],
    ids=["a broken promise", "no promise", "a kept promise", "it never repeats"],
)
def test_it_fails_an_agent_that_declares_sharing_and_plays_otherwise_in_company(
    cardhall, monkeypatch, pick, shares, fails
):
    monkeypatch.setattr(type(GAMES["gofish"]), "cases", GAMES["gofish"].cases[:1])
    choose = f"turns.append(1); return view.legal_moves[{pick} % len(view.legal_moves)]"
    shown = cardhall("check", bot(choose=choose, top="turns = []", shares=shares), status=fails).out
    assert ("FAIL  several tables at once" in shown) == fails
    assert ("drop shares_process=True" in shown) == fails
    assert "repeat it" not in shown
