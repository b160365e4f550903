"""The clocks' arithmetic, with made-up samples."""

import pytest

from cardhall.dealer.system.interface import Activity
from cardhall.dealer.transport import clock
from cardhall.dealer.transport.clock import BACKSTOP_FACTOR, Clock, DealerTime


def reading_after_ten_seconds(cpu_share, busy_threads, games=1):
    running = Clock(1, now=50)
    for second in range(11):
        running.add_sample(Activity(7 + second * cpu_share, busy_threads), 50 + second, games)
    return running.reading(60)


@pytest.mark.parametrize(
    ("cpu_share", "busy_threads", "charged"),
    [
        pytest.param(1, 1, 10, id="it computes"),
        pytest.param(0, 0, 10, id="it sleeps"),
        pytest.param(0.25, 1, 2.5, id="it waits for a core"),
        pytest.param(2, 2, 10, id="it computes on both cores"),
        pytest.param(1, 2, 5, id="its two threads get one core"),
        pytest.param(2, 50, 10, id="its own threads crowd it"),
        pytest.param(0.5, 0, 10, id="it is never charged more than has passed"),
    ],
)
def test_what_an_agent_is_charged(monkeypatch, cpu_share, busy_threads, charged):
    monkeypatch.setattr(clock, "usable_cores", lambda: 2)
    assert reading_after_ten_seconds(cpu_share, busy_threads) == pytest.approx(charged, abs=0.02)


def test_games_side_by_side_are_not_charged_for_each_other(monkeypatch):
    monkeypatch.setattr(clock, "usable_cores", lambda: 2)
    assert reading_after_ten_seconds(2, 40, games=40) == pytest.approx(0.5, abs=0.02)
    assert reading_after_ten_seconds(1, 1, games=40) == pytest.approx(10, abs=0.02)


def test_a_reply_just_after_the_first_sample_takes_no_less_than_no_time():
    running = Clock(1, now=0)
    running.add_sample(Activity(0, 1), 0.02)
    assert running.reading(0.021) == 0


def test_a_restart_forgets_what_was_excused():
    running = Clock(1, now=0)
    for now in (0, 5):
        running.add_sample(Activity(0, 1), now)
    assert not running.has_run_out(5.9)
    running.restart(1, now=6)
    assert (running.has_run_out(6.9), running.has_run_out(7.1)) == (False, True)


def test_an_agent_that_never_gets_a_core_runs_out_at_the_backstop():
    running, ran_out = Clock(2, now=0), []
    for now in (0, 2 * BACKSTOP_FACTOR - 1, 2 * BACKSTOP_FACTOR + 1):
        running.add_sample(Activity(0, 1), now)
        ran_out.append(running.has_run_out(now))
    assert ran_out == [False, False, True]


def test_the_dealers_time_leaves_out_pauses_and_its_own_writing(monkeypatch):
    wall = [100.0]
    monkeypatch.setattr(clock, "perf_counter", lambda: wall[0])
    time = DealerTime(timeout=5)
    wall[0] += time.tick
    assert time.now() == pytest.approx(time.tick)
    with time.standing_still():
        wall[0] += time.tick
    assert time.now() == pytest.approx(time.tick)
    wall[0] += 3600
    assert 2 * time.tick <= time.now() < 3 * time.tick
