"""Agents with parameters, in a spec and as a `functools.partial`."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

from cardhall.agents import GoFishAgent
from cardhall.dealer import InputError, StartError, match, play, tournament
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot
from tests.support.commands import run, started

INIT = "def __init__(self, place=0, *, note=None): self.place, self.note = place, note"


class Picky(GoFishAgent):
    def __init__(self, place=0, *, note=None):
        self.place = place

    def choose(self, view):
        return view.legal_moves[self.place]


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    bot("picky.py", "return view.legal_moves[self.place]", methods=INIT)
    bot("last.py", "return view.legal_moves[-1]")


def plays_of(agent, **options):
    result = play(agent, "random", seed=1, **options)
    name = next(iter(result.scores))
    return [line.replace(name, "it") for line in result.plays]


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("in_process", [False, True])
@pytest.mark.parametrize(
    "agent",
    [
        "picky.py(place=-1)",
        "Ann=picky.py:Bot( place = -1, note='a=b, (c):d' )",
        "picky:Bot(place=-1)",
        partial(Picky, place=-1, note=lambda: 0),
        partial(partial(Picky, -1), note=1),
    ],
    ids=["file", "named", "module", "partial", "positional"],
)
def test_parameters_reach_init(agent, in_process):
    right = plays_of("last.py", in_process=True)
    assert plays_of(agent, in_process=in_process) == right != plays_of(Picky, in_process=True)


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("picky.py()", "picky"),
        ("picky.py(place=-1, note='very bold')", "picky-place_-1-note_very_bold"),
        ("picky.py:Bot(note=[0.5, None])", "Bot-note_0.5_None"),
        ("Ann(1)=picky.py(place=0)", "Ann(1)"),
        (partial(Picky, note=np.float64(0.5)), "Picky-note_0.5"),
        (partial(Picky, note=max), "Picky-note_max"),
    ],
)
def test_names_tell_variants_apart(agent, name):
    assert parse_entrant(agent, "gofish").name == name


def test_long_names_stay_apart():
    one, two = (parse_entrant(f"picky.py(note='{'x' * 80}{n}')", "gofish").name for n in (1, 2))
    assert one != two
    assert len(one) == 64


def test_a_file_with_brackets_in_its_name_is_that_file():
    assert parse_entrant(bot("bot (1).py", methods=INIT) + "(place=0)", "gofish").parameters
    bot("old(a=1)/bot.py")
    assert parse_entrant("old(a=1)", "gofish").parameters == ()


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("picky.py(place=open('ran', 'w'))", "place must be a number, a text in quotes"),
        ("picky.py(note=bold)", "note must be a number, a text in quotes"),
        ("picky.py(note={[]: 1})", "note must be"),
        ("picky.py(place=)", "write them as in picky.py"),
        ("picky.py(place=1", "write them as in picky.py"),
        ("picky.py(3)", "write them as in picky.py"),
        ("picky.py(place=1, place=2)", "once"),
        ("picky.py(place=1)(note=2)", "write them as in"),
        ("remote(place=1)", "parameters are for Python agents"),
        (partial(max, 1), "needs an agent class"),
        (partial(Picky, 1, 2), "by its keyword"),
    ],
)
def test_what_is_no_parameter_is_refused(agent, message):
    with pytest.raises(InputError, match=message):
        play(agent, "random")
    assert not Path("ran").exists()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("contest", [play, match, tournament])
def test_a_wrong_keyword_is_refused_before_any_game(contest):
    listed = r"Bot has no parameter plaec \(its parameters: place=0, note=None\)"
    with pytest.raises(StartError, match=listed):
        contest("picky.py(plaec=1)", "random", "memory")


def test_an_agent_without_parameters_says_so():
    with pytest.raises(StartError, match=r"no parameter depth \(its parameters: none\)"):
        play("random(depth=1)", "random", in_process=True)


@pytest.mark.parametrize(
    "variant",
    ["it=picky.py(place={})".format, lambda value: partial(Picky, note=np.array([value]))],
    ids=["spec", "partial"],
)
def test_other_values_under_the_same_name_make_another_agent(variant):
    def hold(value):
        return match(variant(value), "random", games=2, seed=1, in_process=True, out="out")

    assert hold(0).games == hold(0).games
    with pytest.raises(InputError, match="has changed"):
        hold(-1)


@pytest.mark.slow
def test_a_parameter_that_is_changed_mixes_up_no_games():
    choose = "self.note.append(0); return view.legal_moves[len(self.note) % len(view.legal_moves)]"
    bot("shared.py", choose, methods=INIT)
    bot("apart.py", choose, methods="def __init__(self): self.note = []")
    found, right = (
        match(spec, "memory", games=20, seed=1).agents[0]
        for spec in ("shared.py(note=[])", "apart.py")
    )
    assert (found.wins, found.ties) == (right.wins, right.ties)


def test_they_work_for_a_remote_seat_and_in_debug(cardhall):
    with started("play", "it=remote", "random", "--seed", 1, "--record", "game.json") as dealer:
        run("agent", "picky.py(place=-1)", "--join", dealer.ticket())
        dealer.finish()
    debug = ("debug", "game.json", "--agent")
    assert "recorded" not in cardhall(*debug, "it=picky.py(place=-1)").out
    assert "recorded" in cardhall(*debug, "it=picky.py").out
