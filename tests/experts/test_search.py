"""The built-in that looks ahead in any game."""

import re

import pytest

from cardhall.dealer import StartError, match, play
from tests.support.bots import bot, write
from tests.support.commands import ROOT


def lowest_likely_score(agent, **terms):
    result = match(agent, "random", seed="test", in_process=True, workers=1, **terms)
    return result.agents[0].interval[0]


@pytest.mark.slow
def test_it_beats_random_at_go_fish():
    assert lowest_likely_score("search(rollouts=30)", games=40) > 0.5


def test_it_plays_skip_bo_and_repeats_its_games():
    terms = {"game": "skipbo", "stock": 1, "seed": 2}
    apart, here = (
        play("search(rollouts=1)", "greedy", in_process=way, **terms) for way in (False, True)
    )
    assert (apart.forfeits, apart.plays) == ({}, here.plays)


@pytest.mark.parametrize("count", ["0", "2.5", "'many'"])
def test_a_count_that_is_no_count_is_named(count):
    try:
        problem = play(f"search(rollouts={count})", "random", in_process=True).forfeits
    except StartError as error:
        problem = error
    assert "rollouts must be a whole number" in str(problem)


def test_a_folder_of_that_name_goes_first():
    bot("search/agent.py", "raise ValueError('the folder played')")
    assert "the folder played" in play("search", "random").forfeits["search"]


@pytest.mark.slow
def test_the_manuals_search_bot_is_short_and_plays_well():
    guide = (ROOT / "docs" / "guide" / "search.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]
    assert len(example.splitlines()) < 20
    result = match(write("ahead.py", example), "random", games=10, seed=1, in_process=True)
    assert result.agents[0].score > 0.5
