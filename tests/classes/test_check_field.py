import csv
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cardhall.agents import GoFishAgent
from cardhall.dealer import InputError, check
from cardhall.dealer.checking.cases import cases_for
from cardhall.dealer.entrants.field import is_one_agent
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.protocol.games import GAMES
from tests.support.bots import bot
from tests.support.commands import PATIENCE, needs_bubblewrap
from tests.support.downloads import source, write_folder, write_zip

PAIRS_OF_TWO = ("--rules", "pairs", "--seats", 2)


@needs_bubblewrap
def test_a_download_gives_a_table_json_and_csv(cardhall):
    uploads = {
        "ann_41001_9000001_bot.py": source(),
        "bob_41002_9000002_bot.py": source("assert len(view.names) == 2"),
        "cid_41003_9000003_bot.py": source("raise ValueError('x; =1+1')"),
        "dee_41004_9000004_bot.py": source(top="1/0"),
    }
    words = ("check", write_zip("class.zip", uploads), *PAIRS_OF_TWO, "--workers", 2)
    result = json.loads(cardhall(*words, "--json", "--csv", "checked.csv", status=1).out)
    passed = {agent["name"]: agent["passed"] for agent in result["agents"]}
    assert (result["passed"], passed) == (
        False,
        {"ann": True, "bob": True, "cid": False, "dee": False},
    )
    assert "ZeroDivisionError" in result["agents"][3]["detail"]
    with Path("checked.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["student"], row["status"]) for row in rows] == [
        ("41001", "pass"),
        ("41002", "pass"),
        ("41003", "fail"),
        ("41004", "cannot start"),
    ]
    assert "x;' '=1+1" in rows[2]["problem"]
    table = cardhall(*words, "--in-process", "--no-sandbox", status=1).out.splitlines()
    assert table[3].split()[:4] == ["cid", "fail", "0/4", "exception:"]
    assert "2 of 4 agents pass." in table


def test_from_python_a_bot_fails_only_at_the_tables_that_are_set():
    picky = bot("picky.py", "assert len(view.names) == 2")
    assert check(picky, "random", seats=2, in_process=True).passed
    result = check(picky, "random", seats=[2, 5], in_process=True)
    assert [agent.passed for agent in result.agents] == [False, True]
    assert [case.case for case in result.agents[0].cases if case.failure] == ["5 players"]


def test_cases_are_limited_to_the_rules_that_were_set():
    found = cases_for(GAMES["gofish"], (), {"rules": "Classic", "stock": None})
    assert {(case.players, case.options["rules"]) for case in found} == {
        (players, "classic") for players in (2, 4, 6)
    }
    [case] = cases_for(GAMES["skipbo"], (3,), {"stock": 7})
    assert (case.players, case.options) == (3, {"stock": 7})
    assert cases_for(GAMES["gofish"], (), {}) == list(GAMES["gofish"].cases)
    with pytest.raises(InputError, match="takes 2 to 6 players, not 7"):
        check("random", seats=7)


@pytest.mark.parametrize(
    ("files", "is_one"),
    [
        (["mine.py"], True),
        (["agent.py", "sparring.py"], True),
        (["mine.py", "old/bot.py"], True),
        (["unpacked/mine.py"], True),
        (["ann.py", "bob.py"], False),
        (["ann/bot.py", "bob/bot.py"], False),
        (["a_41001_9000001_bot.py", "b_41002_9000002_bot.txt"], False),
    ],
)
def test_a_folder_that_the_first_release_checked_as_one_agent_stays_one(files, is_one):
    assert is_one_agent(write_folder("folder", dict.fromkeys(files, source())), "gofish") == is_one


def test_one_agent_keeps_its_json(cardhall):
    bot("ann/mine.py")
    result = json.loads(cardhall("check", "ann", "--json", "--in-process", *PAIRS_OF_TWO).out)
    assert list(result) == ["passed", "cases", "warnings"]


@pytest.mark.slow
@needs_bubblewrap
def test_the_sandbox_hides_the_rest_of_the_field():
    for name in ("ann", "bob"):
        bot(f"class/{name}.py", f"assert os.listdir() == ['{name}.py']")
    assert check("class", seats=2, rules="pairs", sandbox=True).passed


@pytest.mark.slow
def test_classes_that_no_module_has_are_checked_in_workers():
    class First(GoFishAgent):
        def choose(self, view):
            return view.legal_moves[0]

    class Silent(GoFishAgent):
        def choose(self, view):
            pass

    result = check(First, Silent, rules="pairs", seats=2, workers=2)
    assert [agent.passed for agent in result.agents] == [True, False]


def test_two_threads_can_send_classes_of_one_module_at_once():
    entered, may_go_on = threading.Semaphore(0), threading.Event()

    class Slow:
        def __reduce__(self):
            entered.release()
            assert may_go_on.wait(PATIENCE)
            return int, ()

    class Mine(GoFishAgent):
        part = Slow()

        def choose(self, view): ...

    entrant = parse_entrant(Mine, "gofish")
    with ThreadPoolExecutor(2) as threads:
        sendings = [threads.submit(dumps, entrant) for _ in range(2)]
        assert entered.acquire(timeout=PATIENCE)
        entered.acquire(timeout=0.2)  # The other thread gets here only if nothing keeps it out.
        may_go_on.set()
        assert all(sending.result() for sending in sendings)
