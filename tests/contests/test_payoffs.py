"""Contests that go by a game's own scores, and learners, whose games are not independent."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

from cardhall.dealer import InputError, games, match, report, tournament
from cardhall.dealer.contests.schedule import Schedule
from cardhall.dealer.contests.scoring.ranking import differences_by_deal
from cardhall.dealer.contests.scoring.statistics import ERROR_RATE, Payoffs, sequential_test
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import result_of
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.dealer.referee.outcome import Forfeit, Timing, winners
from cardhall.protocol.faults import Cause
from cardhall.protocol.games import GAMES
from tests.pages.test_report_access import data_of
from tests.support.bots import bot, write
from tests.support.results import stored_games
from tests.support.tallies import KINDS, manifest_of

OFTEN_A_LITTLE = [1, 1, 1, -7, 1, 1, 1, 1, -9, 1] * 40
"""Of `a`, who wins most hands and loses the most chips."""


def chips(kind, hands, metric, margin=None):
    """Each hand is what the entrant other than `b` wins, or `None` if it forfeits."""
    names = ("a", "c", "b") if kind == "gauntlet" else ("a", "b")
    hands = hands + [0, 0, 1, -1] * (len(hands) // 4) if kind == "gauntlet" else hands
    terms = KINDS[kind]("gofish", {"rules": "pairs"}, names, "1", 1, margin, metric=metric)
    tally = Tally(Schedule(replace(terms, deals=len(hands) // Schedule(terms).games)))
    outcomes = []
    for number, won in enumerate(hands, start=1):
        seat = 1 - [names[each] for each in tally.schedule.seating(number)].index("b")
        scores = (won or 0, -(won or 0))[:: -1 if seat else 1]
        forfeits = (Forfeit(seat, Cause.EXITED, ""),) if won is None else ()
        outcomes.append(
            PackedOutcome(scores, winners(scores, forfeits), forfeits, b"", (Timing(),) * 2)
        )
    for part in tally.missing():
        tally.add_played(part, outcomes[tally.games :])
    return result_of(tally, manifest_of(tally), None, 0.0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_metric_decides_and_a_verdict_by_wins_owns_up_to_the_payoffs(kind):
    by_wins, by_payoff = (chips(kind, OFTEN_A_LITTLE, metric) for metric in ("wins", "payoff"))
    for result, place in ((by_wins, 1), (by_payoff, 2)):
        [a] = [agent for agent in result.agents if agent.name == "a"]
        assert (a.place, a.score, a.payoff) == (place, 0.8, pytest.approx(-0.8))
        assert a.payoff_interval[0] < -0.8 < a.payoff_interval[1] < 0
    rival = "c" if kind == "gauntlet" else "b"
    assert f"But by payoff {rival} is clearly ahead of a" in by_wins.verdict
    assert by_payoff.verdict.startswith(f"By payoff: {rival} ")
    assert "95 % confidence" in by_payoff.verdict or "clearly ahead" in by_payoff.verdict
    if kind == "gauntlet":
        assert by_payoff.differences["a"]["c"].value == pytest.approx(-0.8)
        assert by_payoff.against["a"]["b"].value == pytest.approx(-0.8)


def test_the_sequential_test_goes_by_the_metric_and_by_the_games_direction(monkeypatch):
    def findings():
        return [chips("match", OFTEN_A_LITTLE * 2, m, 0.3).sprt for m in ("wins", "payoff")]

    assert findings() == ["better", "worse"]
    monkeypatch.setitem(vars(GAMES["gofish"]), "low_score_wins", True)
    assert findings()[1] == "better"
    assert [agent.place for agent in chips("match", OFTEN_A_LITTLE, "payoff").agents] == [1, 2]


def test_a_forfeit_is_no_cheap_way_out_of_a_bad_hand():
    pays, crashes = ([5, -5, 5, bad] * 50 for bad in (-5, None))
    assert [chips("match", hands, "payoff").agents[0].payoff for hands in (pays, crashes)] == [0, 0]


def test_every_standing_has_the_mean_of_the_games_own_scores(cardhall):
    words = ("memory", "random", "--games", 20, "--in-process", "--out", "out")
    assert "payoff" in cardhall("match", *words, "--metric", "PAYOFF").out
    result = report("out")
    assert result.metric == data_of("out/report.html")["metric"] == "payoff"
    for agent in result.agents:
        assert agent.payoff == pytest.approx(
            fmean(row["scores"][agent.name] for row in games("out"))
        )
    with pytest.raises(InputError, match="--metric is wins or payoff, not 'chips'"):
        match("memory", "random", metric="chips")


def poker_hands(rng, shape):
    """Mostly small pots, and now and then a large one, which is lost more often than won."""
    return rng.choice([-13, -5, -1, 1, 3, 13], p=[0.04, 0.1, 0.3, 0.4, 0.14, 0.02], size=shape)


POKER_MEAN = -0.24


def payoffs_of(values):
    found = Payoffs(2)
    for value in values:
        found.add(value)
    return found


@pytest.mark.parametrize(("deals", "highest"), [(10, 0.99), (50, 0.98), (500, 0.97)])
def test_payoff_intervals_and_their_differences_cover_the_truth(deals, highest):
    runs = poker_hands(np.random.default_rng(deals), (1500, 2, deals, 2)).sum(axis=-1).tolist()
    means = [payoffs_of(ours).interval() for ours, _ in runs]
    leads = [differences_by_deal(run, 1, "payoff", 2)[0][1].interval for run in runs]
    assert 0.935 <= np.mean([low <= POKER_MEAN <= high for low, high in means]) <= highest
    assert 0.935 <= np.mean([low <= 0 <= high for low, high in leads]) <= highest


@pytest.mark.slow
@pytest.mark.parametrize(("edge", "right"), [(0, "level"), (0.5, "better"), (-0.5, "worse")])
def test_the_sequential_test_of_payoffs_keeps_its_error_rates(edge, right):
    rng, found = np.random.default_rng(1), Counter()
    for run in poker_hands(rng, (600, 2000, 2)).sum(axis=-1).tolist():
        samples = Payoffs(2)
        for value in run:
            samples.add(value)
            if finding := sequential_test(samples, POKER_MEAN - edge, 0.5):
                break
        found[finding] += 1
    assert 1 - found[right] / 600 <= ERROR_RATE + 0.01


LEARNER = """
    from cardhall.agents import GoFishAgent
    met = []

    class Learner(GoFishAgent, learns=True):
        def __init__(self):
            met.append(1)
            self.note(games_known=len(met))

        def choose(self, view):
            return view.legal_moves[len(met) % len(view.legal_moves)]
"""


@pytest.mark.slow
def test_a_learner_meets_each_series_whole_however_the_contest_is_split_or_grown(capsys):
    learner, options = write("learner.py", LEARNER), {"against": ["random", "memory"], "seed": 1}
    tournament(learner, games=4, workers=1, out="grown", **options)
    grown = tournament(learner, games=12, workers=1, out="grown", **options)
    assert "Each unfinished series of learner starts from its first game" in capsys.readouterr().err
    whole = tournament(learner, games=12, workers=2, out="whole", **options)
    assert (grown.played, stored_games("grown")) == (24, stored_games("whole"))
    assert whole.agents[0].numbers == {"games_known": 4 * sum(range(1, 7))}
    assert "Games are not independent, as learner learns" in report("grown").verdict
    [curve] = data_of("whole/report.html")["curves"]
    assert [point[0] for point in curve["points"]] == [2, 4, 6, 8, 10, 12]
    assert fmean(p[1] for p in curve["points"]) == pytest.approx(whole.agents[0].score, abs=0.001)
    with pytest.raises(InputError, match="--sprt needs independent games, but learner learns"):
        match(learner, "random", sprt=True)


def test_the_result_names_the_flag_for_a_bot_that_mostly_waits(cardhall):
    # On a busy machine, a short sleep may be over before the dealer gets to look at the bot.
    agent = bot(choose="time.sleep(self.pause); self.pause = 0", methods="pause = 1")
    words = ("match", agent, "random", "--games", 2, "--seed", 1, "--out")
    assert "bot mostly waits: --concurrency" in cardhall(*words, "out").out
    assert "concurrency" not in Path("out/standings.json").read_text()
    assert "mostly waits" not in cardhall(*words, "again", "--concurrency", 2).out
