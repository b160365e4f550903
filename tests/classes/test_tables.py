"""Tournaments at tables of three to six, and simulations of the intervals for shared deals."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from cardhall.dealer import InputError, tournament
from cardhall.dealer.contests.schedule import RoundRobin, neighbours, round_robin
from cardhall.dealer.contests.scoring.ratings import ELO_PER_LOGIT, paired_differences, rate
from cardhall.dealer.contests.scoring.statistics import Samples, TableSamples
from tests.support.bots import bot
from tests.support.results import stored_games, untimed


@pytest.mark.parametrize("seats", range(3, 7))
@pytest.mark.parametrize("count", [6, 7, 8, 9, 12, 20, 39, 40, 100])
def test_all_play_equally_often_and_every_two_meet(count, seats):
    lineups = round_robin(range(count), seats)
    assert len(set(lineups)) == len(lineups) <= count * (count - 1) / 2
    assert {len(set(lineup)) for lineup in lineups} == {seats}
    assert len(set(Counter(entrant for lineup in lineups for entrant in lineup).values())) == 1
    meetings = Counter(pair for lineup in lineups for pair in combinations(lineup, 2))
    assert len(meetings) == count * (count - 1) / 2
    assert max(meetings.values()) - min(meetings.values()) <= 2


def test_the_schedule_is_part_of_the_stored_format():
    assert round_robin(range(7), 3)[:3] == [(0, 1, 3), (0, 2, 6), (1, 2, 4)]
    assert [len(round_robin(range(40), seats)) for seats in range(2, 7)] == [780, 320, 160, 120, 80]
    assert neighbours([3, 5], 2) == [(3, 5)]


def test_each_sits_behind_each_of_the_others_about_equally_often():
    terms = RoundRobin("gofish", {}, tuple("abcd"), "1", 600, table_size=4)
    seatings = [terms.seating((0, 1, 2, 3), deal, 0) for deal in range(600)]
    before_the_first = Counter(seating[seating.index(0) - 1] for seating in seatings)
    assert all(170 < count < 230 for count in before_the_first.values())


@pytest.mark.slow
def test_a_tournament_at_tables_of_four_ranks_resumes_and_splits_alike():
    field = "expert", "memory", *(f"{name}=random" for name in "abcde"), bot(top="1/0")
    options = {"seats": 4, "games": 12, "seed": 1}
    result = tournament(*field, **options, workers=2, out="split")
    assert [agent.name for agent in result.agents[:2]] in (
        ["expert", "memory"],
        ["memory", "expert"],
    )
    assert len({agent.wins + agent.ties + agent.losses for agent in result.agents}) == 1
    assert untimed(tournament(*field, **options, in_process=True, out="here")) == untimed(result)
    assert stored_games("here") == stored_games("split")
    assert untimed(tournament(*field, **options, out="split")) == untimed(result)


@pytest.mark.parametrize(("seats", "problem"), [(3, "needs 3 entrants"), (7, "takes 2 to 6")])
def test_tables_that_cannot_be_filled(seats, problem):
    with pytest.raises(InputError, match=problem):
        tournament("random", "memory", seats=seats)


def winners_by_luce(rng, strengths, deals, luck=0.0):
    """By deal and rotation. In half of the deals, one agent wins every rotation."""
    seats = len(strengths)
    winners = (strengths + luck + rng.gumbel(size=(deals, seats, seats))).argmax(axis=-1)
    winners[::2] = winners[::2, :1]
    return np.stack([(winners == seat).sum(axis=1) for seat in range(seats)], axis=1)


def table_samples(wins):
    products = (wins.T @ wins).ravel().tolist()
    return TableSamples(wins.shape[1], len(wins), wins.sum(axis=0).tolist(), products)


def share_covered(ratings, strengths):
    """Ratings are relative to a mean that is weighted, so the truth is shifted to the same."""
    values = np.array([rating.value for rating in ratings])
    weights = 1 / np.array([rating.high - rating.low for rating in ratings]) ** 2
    truth = ELO_PER_LOGIT * strengths
    truth += np.average(values - truth, weights=weights)
    return np.mean([r.low <= true <= r.high for r, true in zip(ratings, truth, strict=True)])


@pytest.mark.slow
@pytest.mark.parametrize("seats", range(3, 7))
def test_rating_intervals_cover_the_truth_at_larger_tables(seats):
    rng, strengths = np.random.default_rng(seats), np.linspace(-0.7, 0.7, 12)
    lineups, covered = round_robin(range(12), seats), []
    for _ in range(200):
        wins = {each: winners_by_luce(rng, strengths[list(each)], 100 // seats) for each in lineups}
        ratings = rate(12, {each: table_samples(won) for each, won in wins.items()})
        covered.append(share_covered(ratings, strengths))
    assert 0.93 <= np.mean(covered) <= 0.97


def test_rating_intervals_allow_for_luck_that_all_of_an_entrants_pairings_share():
    rng, strengths, deals = np.random.default_rng(1), np.linspace(-0.7, 0.7, 10), 50
    covered = Counter()
    for _ in range(200):
        # Each entrant's form on a deal is the same against everybody.
        form = strengths + rng.gumbel(size=(deals, 2, 10))
        wins = {
            (a, b): np.stack(
                [ahead := (form[..., a] > form[..., b]).sum(axis=1), 2 - ahead], axis=1
            )
            for a, b in combinations(range(10), 2)
        }
        tables = {pairing: table_samples(won) for pairing, won in wins.items()}
        sums = np.zeros((10, deals))
        for pairing, won in wins.items():
            sums[list(pairing)] += won.T / 2
        covered["shared"] += share_covered(rate(10, tables, sums.tolist()), strengths) / 200
        covered["independent"] += share_covered(rate(10, tables), strengths) / 200
    assert covered["independent"] < 0.85 < 0.93 <= covered["shared"] <= 0.97


@pytest.mark.slow
@pytest.mark.parametrize("deals", [10, 50, 500])
def test_a_gauntlets_intervals_cover_the_truth(deals):
    rng, opponents, runs, covered = np.random.default_rng(deals), 3, 1500, Counter()
    for _ in range(runs):
        # The cards decide most of a game, alike for both entrants and against every opponent.
        cards = rng.random((deals, 1, 2))
        luck = np.where(
            rng.random((2, deals, opponents, 2)) < 0.3, rng.random((2, deals, opponents, 2)), cards
        )
        wins = (luck < np.array([0.6, 0.55])[:, None, None, None]).sum(axis=-1)
        sums = wins.sum(axis=-1).tolist()
        samples = Samples(2, wins[0].size, int(wins[0].sum()), int((wins[0] ** 2).sum()))
        low, high = samples.interval(sums[0])
        covered["score"] += (low <= 0.6 <= high) / runs
        low, high = paired_differences(sums, opponents, 2)[0][1].interval
        covered["difference"] += (low <= 0.05 <= high) / runs
    assert 0.935 <= min(covered.values()) <= max(covered.values()) <= (0.97 if deals > 10 else 1)
