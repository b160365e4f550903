"""What works in a script works in an agent: pickles that name `__main__`, and process pools."""

import json
import shutil
import subprocess
import sys

import pytest

from cardhall.dealer import play
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE, run_json, started

# The class has the name of one that the main module of an agent process imports too.
TRAINED = """
import pathlib, pickle
class Ticket:
    worth = 7
FILE = pathlib.Path(__file__).with_name("weights.pkl")
if __name__ == "__main__":
    FILE.write_bytes(pickle.dumps(Ticket()))
WEIGHTS = pickle.loads(FILE.read_bytes())
"""
POOLED = """
import functools, multiprocessing
from . import helper
def weigh(number):
    return Ticket(), number * WEIGHTS.worth * helper.FACTOR
@functools.cache
def think():
    for method in set(multiprocessing.get_all_start_methods()) - {"fork"}:
        with multiprocessing.get_context(method).Pool(1) as pool:
            [(ticket, weight)] = pool.map(weigh, [2])
        assert (type(ticket), weight) == (Ticket, 42)
"""


def trained_bot(name, choose):
    bot(name, choose, top=TRAINED)
    subprocess.run([sys.executable, name], check=True, timeout=PATIENCE)
    return name


def pooled_bot():
    trained_bot("team/my bot.py", "")
    write("team/helper.py", "FACTOR = 3")
    bot("team/queue.py")  # A classmate's, which must not replace the module that a pool needs.
    return bot("team/my bot.py", "think()", top=TRAINED + POOLED)


@pytest.mark.parametrize("spec", ["trained.py", "trained:Bot"])
def test_a_pickle_that_names_main_loads_at_the_start_and_later(spec):
    trained_bot("trained.py", "assert type(pickle.loads(FILE.read_bytes())) is Ticket")
    assert play(spec, "random").forfeits == {}


def test_in_process_each_agent_finds_its_own_classes_and_main_is_restored():
    main = sys.modules["__main__"]
    agents = [trained_bot(f"{n}/bot.py", "assert type(WEIGHTS) is Ticket") for n in "ab"]
    assert play(*agents, in_process=True).forfeits == {}
    assert sys.modules["__main__"] is main


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("way", [[], ["--in-process"], ["--sandbox"]], ids=str)
def test_pools_that_start_afresh_find_the_agents_functions(way):
    if way == ["--sandbox"] and not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    result = run_json("play", pooled_bot(), "random", "--seed", 1, "--timeout", 60, *way)
    assert result["forfeits"] == {}


@pytest.mark.slow
def test_pools_and_pickles_work_in_a_remote_seat():
    with started("play", "remote", "random", "--seed", 1, "--timeout", 60, "--json") as dealer:
        with started("agent", pooled_bot(), "--join", dealer.ticket()) as agent:
            agent.finish()
        assert json.loads(dealer.finish().stdout)["forfeits"] == {}
