"""How the Go Fish expert plays."""

import re
from pathlib import Path

import pytest

from cardhall.agents.gofish.expert import Expert
from cardhall.dealer import match, play
from tests.support.bots import write

GUIDE = Path(__file__).parents[2] / "docs" / "knowledge.md"
RULES = ("pairs", "classic")


def transcript(*agents, **options):
    result = play(*agents, results="game.txt", in_process=True, **options)
    assert not result.forfeits
    return Path("game.txt").read_text("utf-8")


def standing(agent, *opponents, **options):
    return match(agent, *opponents, seed="test", in_process=True, workers=1, **options).agents[0]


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
        assert "Stalemate" not in transcript(*[Expert] * players, rules=rules, seed=seed)


@pytest.mark.parametrize("rules", RULES)
def test_a_seed_repeats_the_game(rules):
    first, second = (transcript(Expert, Expert, Expert, rules=rules, seed="7") for _ in range(2))
    assert first == second


def test_the_agent_in_the_guide_beats_random():
    [example] = re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    lowest_likely_score, _ = standing(write("counter.py", example), "random", games=40).interval
    assert lowest_likely_score > 0.5
