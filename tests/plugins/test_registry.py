"""Variants of a game, and plug-ins that are broken."""

import inspect
import re
from pathlib import Path

import click
import pytest

from cardhall import dealer
from cardhall.dealer import cli, testing
from cardhall.protocol.game import RESERVED_OPTIONS
from cardhall.protocol.gofish import GoFish
from tests.support.bots import bot
from tests.support.commands import ROOT, run, run_json
from tests.support.plugins import install

GUIDE = (ROOT / "docs" / "adding-a-game.md").read_text("utf-8")
VARIANT = re.search(r"```python\n(# oneask.py\n.*?)```", GUIDE, re.DOTALL)[1]
SUBCLASS = """
from dataclasses import replace
from cardhall.protocol import Game, Option
from cardhall.protocol.gofish import PAIRS, GoFish
from cardhall.protocol.skipbo.game import SkipBo
class Mine({}):
    name = "{}"
    {}
"""
BROKEN = {
    "syntax": ("def oops(:", "SyntaxError"),
    "exits": ("print('hello'); raise SystemExit(3)", "SystemExit: 3"),
    "empty": ("", "has no attribute 'Mine'"),
    "number": ("Mine = 7", "no subclass of Game"),
    "unfinished": (SUBCLASS.format("Game", "unfinished", ""), "abstract methods"),
    "misnamed": (SUBCLASS.format("GoFish", "other", ""), "its name must be 'misnamed'"),
    "crowded": (SUBCLASS.format("GoFish", "crowded", "seats = range(2, 9)"), "2 to 6 players"),
    "greedy": (
        SUBCLASS.format("SkipBo", "greedy", "options = (Option('seed', int, '', ''),)"),
        "'seed' is taken",
    ),
    "open": (
        SUBCLASS.format("SkipBo", "open", "complete_options = Game.complete_options"),
        "'stock' has no choices",
    ),
    "commaless": (
        SUBCLASS.format("GoFish", "commaless", "rule_sets = (PAIRS)"),
        "`rule_sets` must be a tuple",
    ),
    "usurper": (
        SUBCLASS.format("GoFish", "usurper", "rule_sets = (replace(PAIRS, hand_size=1),)"),
        "other rules are called 'pairs'",
    ),
}


@pytest.mark.slow
def test_a_variant_of_go_fish_takes_a_dozen_lines_and_has_its_agents():
    assert len(list(filter(None, VARIANT.splitlines()))) <= 12
    env = install("oneask", VARIANT, oneask="oneask:OneAsk")
    seats = ("A=expert", "B=search(rollouts=4)", "C=memory", "D=" + bot())
    assert run_json("play", *seats, "--game", "oneask", "--seed", 1, env=env)["forfeits"] == {}
    results = Path("oneask_results.txt").read_text()
    assert re.search(r"A is dealt (\w+ ){8}\w+\n", results)
    asker, *rest = re.search(r"gives (\w) .*\n(?:.* books .*\n)?(\w) asks", results).groups()
    assert [asker] != rest
    assert run_json("check", bot(), "--game", "oneask", env=env)["passed"]
    crowd = run("play", *["random"] * 6, "--game", "oneask", env=env, status=2)
    assert "too small for 6 hands of 9" in crowd.stderr
    assert "unknown rules 'oneask'" in run("play", "--rules", "oneask", env=env, status=2).stderr


@pytest.mark.slow
def test_a_broken_plug_in_says_why_and_breaks_no_other_game():
    for name, (text, _) in BROKEN.items():
        install(f"game_{name}", text, **{name: f"game_{name}:Mine"})
    install("game_thief", "raise OSError", gofish="game_thief:Mine")
    env = install("oneask", VARIANT, oneask="oneask:OneAsk")
    for game in ("gofish", "oneask"):
        assert run_json("play", "--game", game, "--seed", "text", env=env)["forfeits"] == {}
    for name, (_, cause) in BROKEN.items():
        last_line = run("play", "--game", name, env=env, status=2).stderr.splitlines()[-1]
        assert f"the game '{name}' is installed, but game_{name}:Mine fails" in last_line
        assert cause in last_line


@pytest.mark.slow
def test_a_game_without_cases_is_checked_at_its_smallest_and_largest_table():
    env = install("plain", SUBCLASS.format("SkipBo", "plain", "cases = ()"), plain="plain:Mine")
    shown = run("check", "greedy", "--game", "plain", "--stock", 2, env=env).stdout
    assert re.findall(r"(\d) players", shown) == ["2", "6"]


@pytest.mark.slow
def test_an_option_of_two_words_is_written_as_its_flag():
    options = """options = (*SkipBo.options, Option("free_cards", int, "N", "", (1, 0)))
    def complete_options(self, players, chosen):
        free_cards = chosen.pop("free_cards", 1)
        return super().complete_options(players, chosen) | {"free_cards": free_cards}"""
    env = install("free", SUBCLASS.format("SkipBo", "free", options), free="free:Mine")
    game = ("--game", "free", "--stock", 2, "--free-cards")
    broken = bot(choose="1/0", base="SkipBoAgent")
    assert "--free-cards 0" in run("check", broken, *game, 0, env=env, status=1).stdout
    contest = ("match", "greedy", "greedy", "--games", 2, "--in-process", "--out", "out", *game)
    run(*contest, 0, env=env)
    assert "it has --free-cards 0, not 1" in run(*contest, 1, env=env, status=2).stderr


def test_a_game_is_named_by_text():
    with pytest.raises(dealer.InputError, match="named by its `name`"):
        dealer.play("random", "random", game=GoFish)


def test_no_option_of_a_game_can_take_the_place_of_one_of_ours():
    context = click.Context(cli.cardhall)
    commands = [
        cli.cardhall.get_command(context, name)
        for name in "play check match tournament ladder".split()
    ]
    ours = {each.name for command in commands for each in command.params}
    ours |= {
        flag[2:].replace("-", "_")
        for c in commands
        for each in c.params
        for flag in each.opts
        if flag[:2] == "--"
    }
    functions = (
        dealer.play,
        dealer.check,
        dealer.match,
        dealer.tournament,
        dealer.ladder,
        testing.decide,
        testing.play,
    )
    ours |= {name for function in functions for name in inspect.signature(function).parameters}
    assert ours - RESERVED_OPTIONS == {"rules", "stock", "options"}
