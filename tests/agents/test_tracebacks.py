"""An author sees why their agent failed, however it was started."""

import linecache
from pathlib import Path

import pytest

from cardhall.agents import GoFishAgent
from cardhall.dealer import match, play, tournament
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.commands import started

CELL = """\
from cardhall.agents import GoFishAgent
seed = "for the dealer alone"
class Mine(GoFishAgent):
    def choose(self, view):
        return [view.hand[99] for _ in "x"]
"""


@pytest.fixture
def class_from_a_notebook(monkeypatch):
    """Made as IPython does it: the cell's text is in `linecache`, and in no file."""
    name, namespace = "/nowhere/ipykernel/1.py", {"__name__": "notebook"}
    monkeypatch.setitem(linecache.cache, name, (0, None, CELL.splitlines(keepends=True), name))
    exec(compile(CELL, name, "exec"), namespace)  # noqa: S102
    return namespace["Mine"]


def test_a_match_without_out_shows_each_agents_first_traceback(capsys):
    match(bot(choose="1/0"), "random", games=6, seed=1, in_process=True)
    shown = capsys.readouterr().err
    assert shown.startswith("Why bot first forfeited, in game 1: ZeroDivisionError")
    assert shown.count("    1/0\n") == 1


def test_a_tournament_without_out_also_shows_why_an_entrant_cannot_start(capsys):
    agents = bot("a.py", "1/0"), bot("b.py", top="[][1]"), "random"
    tournament(*agents, games=2, seed=1, in_process=True)
    shown = capsys.readouterr().err
    assert "    1/0\n" in shown
    assert "b cannot start: IndexError" in shown
    assert "    [][1]\n" in shown


def test_a_class_from_a_function_keeps_its_lines(capsys):
    class Mine(GoFishAgent):
        def choose(self, view):
            return view.hand[99]

    assert "(test_tracebacks.py, line " in play(Mine, "random", seed=1).forfeits["Mine"]
    assert "    return view.hand[99]\n" in capsys.readouterr().err


@pytest.mark.slow
def test_a_class_from_a_notebook_keeps_its_lines_through_a_worker(class_from_a_notebook, capsys):
    match(class_from_a_notebook, "random", games=2, seed=1, workers=2)
    assert '    return [view.hand[99] for _ in "x"]\n' in capsys.readouterr().err


def test_the_rest_of_a_cell_is_not_sent_to_the_agent(class_from_a_notebook):
    sent = dumps(parse_entrant(class_from_a_notebook, "gofish").source)
    assert b"view.hand[99]" in sent
    assert b"for the dealer alone" not in sent


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("spec", "reason"),
    [("bot.py", "No module named 'absent'"), ("cmd:./junk.exe", "cannot run its program")],
)
def test_a_remote_agent_that_cannot_load_tells_the_dealer(spec, reason):
    bot(top="import absent")
    Path(write("junk.exe", "no program")).chmod(0o755)
    with started("play", "Ann=remote", "random", "--start-timeout", 30) as dealer:
        with started("agent", spec, "--join", dealer.ticket()) as agent:
            assert reason in agent.finish(1).stderr
        last_line = dealer.finish(1).stderr.splitlines()[-1]
    assert "Ann cannot start" in last_line
    assert reason in last_line
