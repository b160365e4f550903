"""How the Go Fish expert plays."""

import re
from pathlib import Path

import pytest

from cardhall.agents.gofish.expert import Expert
from cardhall.dealer import match
from cardhall.dealer.testing import decide, play, position
from cardhall.protocol.gofish import Ask
from tests.support.bots import write

GUIDE = Path(__file__).parents[2] / "docs" / "agents.md"
RULES = ("pairs", "classic")


def standing(agent, *opponents, **options):
    return match(agent, *opponents, seed="test", in_process=True, workers=1, **options).agents[0]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("rules", "opponents", "games"),
    [
        ("pairs", ["random"], 40),
        ("pairs", ["memory"], 100),
        ("classic", ["random"], 60),
        ("pairs", ["memory"] * 3, 60),
        ("classic", ["memory"] * 3, 40),
    ],
)
def test_it_beats_the_baselines(rules, opponents, games):
    lowest_likely_score, _ = standing(Expert, *opponents, rules=rules, games=games).interval
    assert lowest_likely_score > 1 / (1 + len(opponents))


@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("rules", RULES)
def test_a_table_of_experts_plays_to_the_last_book(rules, players):
    for seed in range(2):
        assert play(*[Expert] * players, rules=rules, seed=seed).ending == "played out"


@pytest.mark.parametrize("rules", RULES)
def test_a_seed_repeats_the_game(rules):
    first, second = (play(Expert, Expert, Expert, rules=rules, seed="7").plays for _ in range(2))
    assert first == second


def test_it_asks_the_one_who_must_hold_its_card():
    endgame = position("9S", "", "9D", pack="")
    assert {decide(Expert, at=endgame, seed=seed) for seed in range(10)} == {Ask(2, 9)}


def test_the_agent_in_the_guide_beats_random():
    [example] = re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    lowest_likely_score, _ = standing(write("counter.py", example), "random", games=40).interval
    assert lowest_likely_score > 0.5
