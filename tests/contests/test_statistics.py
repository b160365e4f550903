"""Seeded simulations of the intervals, the sequential test and the ratings."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from cardhall.dealer.contests.scoring import ratings
from cardhall.dealer.contests.scoring.statistics import ERROR_RATE, Samples, sequential_test
from tests.support.tallies import rate_pairings


def deal_scores(rng, mean, size, *, luck=0.3):
    """Quarters of a deal's two games, with ties. With `luck`, the cards decide both games."""
    skill = (mean - luck / 2) / (1 - luck)
    games = rng.choice(3, size=(*size, 2), p=[0.9 - skill, 0.2, skill - 0.1]).sum(axis=-1)
    return np.where(rng.random(size) < luck, 2, games)


def samples_of(scores):
    return Samples(4, len(scores), int(scores.sum()), int((scores**2).sum()))


@pytest.mark.slow
@pytest.mark.parametrize("mean", [0.5, 0.62, 0.75])
@pytest.mark.parametrize(("deals", "highest"), [(10, 1.0), (50, 0.98), (500, 0.965)])
def test_intervals_cover_the_truth_95_times_in_100(mean, deals, highest):
    runs = deal_scores(np.random.default_rng(deals), mean, (3000, deals))
    intervals = [samples_of(run).interval() for run in runs]
    assert 0.938 <= np.mean([low <= mean <= high for low, high in intervals]) <= highest


@pytest.mark.parametrize("value", [0, 2, 4])
def test_equal_results_do_not_give_an_interval_of_no_width(value):
    low, high = samples_of(np.full(5, value)).interval()
    assert 0 <= low <= value / 4 <= high <= 1
    assert high - low > 0.3


def findings(mean, margin, runs):
    rng, found = np.random.default_rng(1), Counter()
    for _ in range(runs):
        samples = Samples(4)
        for score in itertools.chain.from_iterable(
            deal_scores(rng, mean, (256,)).tolist() for _ in itertools.count()
        ):
            samples.add(score)
            if finding := sequential_test(samples, 0.5, margin):
                found[finding] += 1 / runs
                break
    return found


@pytest.mark.slow
@pytest.mark.parametrize(("mean", "right"), [(0.5, "level"), (0.55, "better"), (0.45, "worse")])
def test_the_sequential_test_keeps_its_error_rates(mean, right):
    assert 0.01 < 1 - findings(mean, margin=0.05, runs=1000)[right] <= ERROR_RATE + 0.01


def simulated_pairings(rng, strengths, deals):
    """Half of the deals give the same winner twice, so a deal's games are far from independent."""
    pairings = {}
    for a, b in itertools.combinations(range(len(strengths)), 2):
        wins = rng.random((deals, 2)) < 1 / (1 + math.exp(strengths[b] - strengths[a]))
        wins[::2, 1] = wins[::2, 0]
        pairings[a, b] = samples_of(2 * wins.sum(axis=1))
    return pairings


def test_ratings_agree_with_choix():
    import choix  # It takes a second, which each of pytest's processes would pay.

    pairings = simulated_pairings(np.random.default_rng(1), [0, 0.3, 1, -9], deals=30)
    games = [
        game
        for (a, b), samples in pairings.items()
        for game in [(a, b)] * (samples.total // 2)
        + [(b, a)] * (2 * samples.count - samples.total // 2)
    ]
    theirs = choix.opt_pairwise(
        4, games, alpha=(ratings.ELO_PER_LOGIT / ratings.PRIOR_ELO) ** 2 / 2, tol=1e-9
    )
    expected = ratings.ELO_PER_LOGIT * (theirs - theirs[0])
    found = rate_pairings(4, pairings)
    assert [rating.value - found[0].value for rating in found] == pytest.approx(expected, abs=0.2)
    assert pairings[0, 3].mean == 1
    assert found[3].high - found[3].low < 2000


def test_an_agent_that_never_wins_does_not_move_or_blur_the_others():
    pairings = simulated_pairings(np.random.default_rng(1), [0, 0.3, 1, -9], deals=30)
    without = rate_pairings(3, {pair: each for pair, each in pairings.items() if 3 not in pair})
    for ours, alone in zip(rate_pairings(4, pairings), without, strict=False):
        assert ours == pytest.approx(alone, abs=5)


@pytest.mark.slow
def test_rating_intervals_cover_the_truth_95_times_in_100():
    rng, strengths = np.random.default_rng(2), np.linspace(-1, 1, 6)
    truth = ratings.MEAN_RATING + ratings.ELO_PER_LOGIT * strengths
    covered = [
        rating.low <= true <= rating.high
        for _ in range(400)
        for rating, true in zip(
            rate_pairings(6, simulated_pairings(rng, strengths, 50)), truth, strict=True
        )
    ]
    assert 0.935 <= np.mean(covered) <= 0.965
