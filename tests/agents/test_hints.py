"""A beginner's slips, each of which gets a message that says what to mend."""

import subprocess
import sys
from pathlib import Path

import pytest

from cardhall.dealer import StartError, check, play
from cardhall.protocol.games import BUILT_IN
from tests.support.bots import bot, write
from tests.support.commands import ROOT, needs


@pytest.mark.slow_after(2)
@pytest.mark.parametrize(
    ("choose", "hint"),
    [
        ("view.legal_move", "Did you mean: 'legal_moves'?"),
        ("Gave", "Import it from cardhall.protocol.gofish"),
        ("from cardhall.agents import Asked", "Import it from cardhall.protocol.gofish"),
        ("GameOver", "Import it from cardhall.protocol "),
        ("input()", "An agent has no keyboard"),
    ],
)
def test_an_exception(choose, hint):
    assert play(bot(choose=choose), "random", seed=1).forfeits["bot"].count(hint) == 1


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("class Mine(GoFishAgent):\n  def chose(self, view): ...", "only chose"),
        ("class Mine(GoFishAgent): ...\ndef choose(self, view): ...", "indent it"),
        ("class Mine:\n  def choose(self, view): ...", r"as in class Mine\(GoFishAgent\)"),
    ],
)
def test_a_class_that_is_no_agent(text, hint):
    with pytest.raises(StartError, match=hint):
        play(write("bot.py", f"from cardhall.agents import GoFishAgent\n{text}"), "random")


def test_check_warns_of_a_misspelt_method():
    methods = """
    def obsrve(self, event): ...
    def _init_(self): ...
    def answers(self): ...
    def unused(self): self.answers()
    """
    [checked] = check(bot(methods=methods), rules="pairs", seats=2).agents
    assert checked.warnings == [
        "bot has a method obsrve that is never called: did you mean observe?",
        "bot has a method _init_ that is never called: did you mean __init__?",
    ]


def test_play_warns_of_a_misspelt_method(cardhall):
    shown = cardhall("play", bot(methods="def observ(self, event): ..."), "random").err
    assert shown == "bot has a method observ that is never called: did you mean observe?\n"


@pytest.mark.parametrize("words", [["--game", 100], [100]])
def test_a_number_of_games_without_its_flag(words, cardhall):
    assert "--games 100" in cardhall("match", "random", "memory", *words, status=2).err


@pytest.mark.parametrize("name", ["mine.py", "mine.CPP"])
def test_a_forgotten_file_name_costs_no_source(name, cardhall):
    write(name, "my work")
    assert "source file" in cardhall("play", "--record", name, "random", "memory", status=2).err
    assert Path(name).read_text() == "my work"


@pytest.mark.parametrize("game", BUILT_IN)
def test_a_starter_that_is_run_with_python_says_how_to_play_it(cardhall, game):
    cardhall("new", "mybot.py", "--game", game)
    assert "cardhall play " in subprocess.check_output([sys.executable, "mybot.py"], text=True)


@pytest.mark.slow
@needs("c++")
def test_a_missing_return_in_cpp_is_no_endless_loop():
    starter = (ROOT / "agents/gofish/starter.cpp").read_text()
    write("bot.cpp", starter.replace("return legal[rng() % legal.size()];", ""))
    assert "lacks its return" in play("bot.cpp", "random", seed=1).forfeits["bot"]
