"""Each figure of a result, against a value that is worked out here."""

import math
from statistics import pvariance

import pytest

from cardhall.dealer.contests.scoring.ranking import Ranking
from cardhall.dealer.contests.scoring.ratings import ELO_PER_LOGIT, Rating
from cardhall.dealer.contests.scoring.statistics import Samples, sequential_test
from cardhall.dealer.contests.scoring.verdict import verdict
from tests.support.tallies import rate_pairings, result, tallied


def samples(wins=0, ties=0, losses=0):
    return Samples(2, wins + ties + losses, 2 * wins + ties, 4 * wins + ties)


@pytest.mark.parametrize(("lead", "finding"), [(0, "level"), (1, "better"), (-1, "worse")])
def test_the_sequential_test_stops_at_walds_bounds(lead, finding):
    """Of every four deals one is won, one lost and one tied; the last gives the lead."""
    margin, found = 0.08, []
    for blocks in range(1, 2000):
        counts = [blocks * (1 + (lead == outcome)) for outcome in (1, 0, -1)]
        padded = [1] * (counts[0] + 2) + [0.5] * counts[1] + [0] * (counts[2] + 2)
        log_ratio = 4 * blocks * margin * (abs(lead) / 8 - margin / 2) / pvariance(padded)
        is_over = not math.log(0.05 / 0.975) < log_ratio < math.log(0.95 / 0.025)
        found.append(sequential_test(samples(*counts), 0.5, margin))
        if is_over:
            break
    assert found == [None] * (blocks - 1) + [finding]


def test_ratings_settle_where_pairings_are_lopsided_and_of_very_different_lengths():
    long, short = samples(wins=10_000), samples(wins=1)
    pairings = {(0, 1): long, (0, 2): long, (0, 3): long, (1, 3): short, (2, 3): short}
    found = [
        rating.value for rating in rate_pairings(4, pairings | {(1, 2): samples(losses=10_000)})
    ]
    assert found[0] > found[2] > found[1] > found[3] > found[0] - 6000


def test_a_pairing_whose_deals_all_end_alike_is_as_uncertain_as_coin_tosses():
    first, _ = rate_pairings(2, {(0, 1): samples(ties=200)})
    # Over 400 tosses the difference has a variance of 4/400 logits; each rating takes half of it.
    reach = 1.96 * ELO_PER_LOGIT * math.sqrt(4 / 400) / 2
    assert first.high - first.value == pytest.approx(reach, abs=0.1)


def test_decision_times_and_the_first_forfeit():
    games = ["a", "!a", "!a", "b"]
    agent = result("match", "ab", games).agents[0]
    assert agent.slowest_decision_seconds == 1
    assert agent.mean_decision_seconds == pytest.approx((1 + 1 / 2 + 1 / 3 + 1 / 4) / 4)
    assert tallied("match", "ab", games).totals[0].first_forfeit[0] == 2


@pytest.mark.parametrize("winners", range(1, 7))
def test_any_number_of_winners_share_a_whole_win(winners):
    agents = result("match", "abcdef", ["abcdef"[:winners]] * 6).agents
    assert [agent.score for agent in agents] == [1 / winners] * winners + [0] * (6 - winners)


def test_a_rating_is_clearly_ahead_only_of_all_that_share_second_place():
    ratings = {
        0: Rating(1600, 1560, 1640),
        1: Rating(1500, 1450, 1550),
        2: Rating(1500, 1430, 1570),
    }
    for places, is_clear in (({0: 1, 1: 2, 2: 2}, False), ({0: 1, 1: 2, 2: 3}, True)):
        ranking = Ranking(tallied("tournament", "abc", list("aaaabb")))
        ranking.ratings, ranking.places = ratings, places
        assert ("clearly ahead" in verdict(ranking, "abc")) == is_clear


def test_a_score_is_clearly_ahead_only_of_all_that_share_second_place():
    # Both trail by as much: b steadily, and c with so much scatter that its interval reaches a.
    games = (["a", "a", "b"] * 3 + ["c", "c", "c"]) * 7
    found = result("match", "abc", games)
    assert found.verdict.startswith("No clear difference between a, b and c")


def test_a_first_place_that_one_forfeit_decides_is_not_claimed():
    found = result("tournament", "ab", ["a", "b"] * 10 + ["b", "ab", "!b", "!b"]).verdict
    assert found == (
        "a comes first, but its rating's interval overlaps that of b. "
        "That counts 2 forfeits in 24 games."
    )


def test_ratings_that_only_round_alike_do_not_share_a_place():
    agents = result("tournament", "ab", ["a", "b"] * 2000 + ["b", "ab"]).agents
    assert [(agent.name, agent.rating, agent.place) for agent in agents] == [
        ("b", 1500, 1),
        ("a", 1500, 2),
    ]


def test_entrants_that_an_interrupt_left_without_a_game_share_the_last_place():
    found = result("tournament", "abcd", ["a"] * 4, deals=2)
    assert found.verdict == "Unfinished, after 4 of 24 games."
    assert {agent.name: agent.place for agent in found.agents} == {"a": 1, "b": 2, "c": 3, "d": 3}


def test_a_withdrawn_agent_that_finished_games_keeps_the_place_that_it_earned():
    agents = result("match", "ab", ["a"] * 30 + ["!a"] * 20).agents
    assert [(agent.withdrawn, agent.place) for agent in agents] == [(True, 1), (False, 2)]
