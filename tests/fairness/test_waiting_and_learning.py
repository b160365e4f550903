"""With real processes: games side by side, and agents that keep what they have learnt."""

from pathlib import Path

import pytest

from cardhall.dealer import InputError, match
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.specs import parse_entrants
from cardhall.dealer.runner.runner import GameRunner, ScheduledGame
from cardhall.protocol.faults import Cause
from cardhall.protocol.games import GAMES
from tests.support.bots import bot, write
from tests.support.commands import needs_bubblewrap
from tests.support.programs import script
from tests.support.system import needs_fork

MEET = """
def meet(games):
    'Return only when so many games are deciding at once.'
    os.makedirs({folder!r}, exist_ok=True)
    open(os.path.join({folder!r}, str(os.getpid())), "w").close()
    while len(os.listdir({folder!r})) < games:
        time.sleep(0.01)
"""
LEARNER = """
import os, signal, time
from cardhall.agents import GoFishAgent

games = 0

class Bot(GoFishAgent, learns=True):
    def __init__(self):
        global games
        games += 1
        self.note(earlier=games - 1)

    def choose(self, view):
        {}
        return view.legal_moves[games % len(view.legal_moves)]
"""


def outcomes_of(specs, lineups, deals, **options):
    games = [
        ScheduledGame(
            lineup[rotation:] + lineup[:rotation], {"rules": "pairs"}, str(deal), None, rotation
        )
        for lineup in lineups
        for deal in range(deals)
        for rotation in (0, 1)
    ]
    entrants = parse_entrants(specs, "gofish")
    with GameRunner(GAMES["gofish"], entrants, RunOptions(**options)) as runner:
        return list(runner.play(games, 64))


def earlier_games(outcomes):
    return [each.notes[0].numbers["earlier"] if each.notes else None for each in outcomes]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("kind", ["forks", "shares", "has a thread", "program"])
def test_so_many_decide_at_once_and_play_as_they_do_by_turns(kind):
    top = MEET.format(folder=str(Path("met").absolute()))
    if kind == "has a thread":
        top += (
            "import threading; threading.Thread(target=time.sleep, args=[99], daemon=True).start()"
        )
    agent = bot(choose="meet(4); return view.legal_moves[0]", top=top, shares=kind == "shares")
    agent = script("meet(4)", top=top) if kind == "program" else agent
    found = outcomes_of([agent, "random"], [(0, 1)], 3, concurrency=4, timeout=30)
    first = bot("first.py", "return view.legal_moves[0]")
    expected = outcomes_of([first, "random"], [(0, 1)], 3, in_process=True)
    assert [each.moves for each in found] == [each.moves for each in expected]


@pytest.mark.slow
@needs_fork
def test_side_by_side_a_hang_a_spin_or_a_crash_costs_only_its_own_game():
    fate = "self.fate = self.rng.randrange(5)"
    choose = (
        "if self.fate < 3: exec(['time.sleep(999)', 'while 1: pass', 'os._exit(1)'][self.fate])"
    )
    methods = f"def __init__(self): {fate}"
    found = outcomes_of(
        [bot(choose=choose, methods=methods), "random"], [(0, 1)], 6, concurrency=12, timeout=0.5
    )
    raises = bot("raises.py", "assert self.fate >= 3", methods=methods)
    expected = outcomes_of([raises, "random"], [(0, 1)], 6, in_process=True)
    assert [(each.moves, each.winners) for each in found] == [
        (e.moves, e.winners) for e in expected
    ]
    assert {f.cause for each in found for f in each.forfeits} == {Cause.TIMEOUT, Cause.EXITED}
    assert not all(each.forfeits for each in found)


@pytest.mark.slow
@needs_fork
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs_bubblewrap)])
def test_a_game_that_sleeps_is_told_from_its_neighbour_that_thinks(sandbox):
    choose = """
        pause, self.pause = self.pause, 0
        time.sleep(pause * self.sleeps)
        until = time.process_time() + pause * (not self.sleeps)
        while time.process_time() < until:
            pass
        self.note(sleeps=self.sleeps)
    """
    methods = "def __init__(self): self.sleeps, self.pause = self.rng.random() < 0.7, 0.6"
    specs = [bot(choose=choose, methods=methods), "random"]
    found = outcomes_of(specs, [(0, 1)], 3, concurrency=6, sandbox=sandbox)
    sleeps = [bool(each.notes[0].numbers["sleeps"]) for each in found]
    assert [sum(each.waiting) > 0.15 for each in found] == sleeps
    assert set(sleeps) == {True, False}


def test_a_learner_has_a_process_for_each_lineup_and_rotation():
    specs = [write("learner.py", LEARNER.format("")), "random", "memory"]
    by_turns = outcomes_of(specs, [(0, 1), (0, 2)], 3)
    assert earlier_games(by_turns) == [0, 0, 1, 1, 2, 2] * 2
    side_by_side = outcomes_of(specs, [(0, 1), (0, 2)], 3, concurrency=8)
    assert [each.moves for each in side_by_side] == [each.moves for each in by_turns]
    with pytest.raises(InputError, match=r"learner learns.*--in-process"):
        match(specs[0], "random", games=4, in_process=True)


@pytest.mark.slow
@needs_fork
def test_a_learner_forgets_after_its_own_crash_but_catches_up_after_a_kill():
    def played(doom):
        return outcomes_of([write("learner.py", LEARNER.format(doom)), "random"], [(0, 1)], 4)

    crashed = played("if games == 3 and view.seat == 0: os._exit(1)")
    assert earlier_games(crashed) == [0, 0, 1, 1, None, 2, 0, 3]
    kill = "open('done', 'w'); os.kill(os.getpid(), signal.SIGKILL)"
    killed = played(f"if games == 3 and not os.path.exists('done'): {kill}")
    assert Path("done").exists()
    assert [each.moves for each in killed] == [each.moves for each in played("")]
