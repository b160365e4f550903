"""The runner, the rooms and the units of work, with fake seats and no process."""

from collections import Counter
from concurrent.futures import Future
from itertools import count, pairwise

import pytest

from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.contests.running import work
from cardhall.dealer.contests.running.dispatch import Dispatcher
from cardhall.dealer.contests.schedule import Part, RoundRobin
from cardhall.dealer.entrants.specs import parse_entrants
from cardhall.dealer.processes.worker import TASK_SECONDS
from cardhall.dealer.runner.room import MEMORY_BUDGET_BYTES, Room
from cardhall.dealer.runner.runner import GameRunner, ScheduledGame
from cardhall.dealer.system.interface import Footprint
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.games import GAMES

ENTRANTS = parse_entrants(["random", "memory"], "gofish")
OPTIONS = {"rules": "pairs"}
KILL = Fault(Cause.KILLED, "its process died of signal SIGKILL", is_from_outside=True)


class FakeSeat:
    def __init__(self, host, table, seat):
        self.host, self.table, self.seat, self.is_asked = host, table, seat, False

    def respond(self, events, prompt):
        self.is_asked = True

    def leave(self, events):
        self.is_asked = False
        del self.host.seats[self]


class FakeHost:
    def __init__(self):
        self.fault, self.games_begun, self.seats = None, 0, {}

    def sit(self, table, number, seed):
        self.games_begun += 1
        seat = FakeSeat(self, table, number)
        self.seats[seat] = seat
        return seat


class FakePool:
    """At each exchange, a seat that is asked makes its first legal move, or `misbehaves`."""

    def __init__(self, misbehaves):
        self.is_process, self.rooms, self.lost = [True, True], [Room(), Room()], []
        self.hosts = {0: FakeHost(), 1: FakeHost()}
        self.learners = set()
        self.company = []
        """For each game that opened: its number, and how many were open already."""
        self._misbehaves = misbehaves

    def acquire(self, lineup, rotation, *, alone):
        if alone or self.hosts[0].fault:
            self.hosts[0] = FakeHost()
        return dict(self.hosts)

    def end_series(self, entrants, rotation=None):
        assert not entrants

    def note_seated(self, hosts, is_in_series):
        *others, newest = hosts[1].seats
        self.company.append((newest.table.game_number, len(others)))

    def note_game(self, entrant, host, thinking_seconds):
        self.rooms[entrant].note_game(thinking_seconds)

    def exchange(self):
        for seat in [seat for host in self.hosts.values() for seat in host.seats]:
            if seat.is_asked and not seat.host.fault:
                seat.is_asked = False
                if not (seat.seat == 0 and self._misbehaves(self, seat)):
                    seat.table.advance(seat.table.referee.state.legal_moves[0])


def run(misbehaves=lambda pool, seat: False, games=40, tables=8):
    pool = FakePool(misbehaves)
    runner = GameRunner(GAMES["gofish"], ENTRANTS, RunOptions(), make_pool=lambda *_: pool)
    scheduled = [ScheduledGame((0, 1), OPTIONS, str(n), number=n) for n in range(games)]
    return pool, runner.play(scheduled, tables)


def results(outcomes):
    return [(each.moves, [forfeit.cause for forfeit in each.forfeits]) for each in outcomes]


def fails_in_game(number, fault, *, times=999, loses_host=False):
    failures = count()

    def misbehaves(pool, seat):
        if seat.table.game_number != number or next(failures) >= times:
            return False
        if loses_host:
            seat.host.fault = fault
            pool.lost.append(seat.host)
        else:
            seat.table.forfeit(seat.seat, fault)
        return True

    return misbehaves


def test_outcomes_come_in_order_however_many_games_are_open():
    pool, outcomes = run(tables=8)
    assert results(outcomes) == results(run(tables=1)[1])
    assert [others for _, others in pool.company][:2] == [0, 0]
    assert max(others for _, others in pool.company) == 7


@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        (Fault(Cause.EXCEPTION, "MemoryError"), 1),
        (Fault(Cause.EXITED, "its process ended with status 1"), 1),
        (Fault(Cause.TIMEOUT, "no move within 5 s"), 1),
        (Fault(Cause.KILLED, "its process died of signal SIGSEGV"), 1),
        (KILL, 4),
        (Fault(Cause.NO_START, "cannot start a process"), 2),
        (Fault(Cause.DISCONNECTED, "its connection was lost"), 2),
    ],
)
def test_only_a_fault_that_may_come_from_outside_gets_a_second_try(fault, tries):
    pool, outcomes = run(fails_in_game(20, fault))
    assert [causes for _, causes in results(outcomes)] == [[]] * 20 + [[fault.cause]] + [[]] * 19
    assert [number for number, _ in pool.company].count(20) == tries


def test_a_lost_process_has_each_of_its_open_games_played_again_alone():
    fault = Fault(Cause.EXITED, "its process ended with status 1")
    pool, outcomes = run(fails_in_game(20, fault, loses_host=True))
    found, calm = results(outcomes), results(run()[1])
    assert found[20][1] == [Cause.EXITED]
    assert found[:20] + found[21:] == calm[:20] + calm[21:]
    replayed = {n for n, tries in Counter(n for n, _ in pool.company).items() if tries == 2}
    assert len(replayed) > 1
    assert {dict(pool.company)[number] for number in replayed} == {0}


def test_one_mishap_costs_nothing():
    assert results(run(fails_in_game(0, KILL, times=1, loses_host=True))[1]) == results(run()[1])


@pytest.mark.parametrize(("kills", "causes"), [(3, []), (4, [Cause.KILLED])])
def test_a_game_survives_a_few_kills_even_at_the_same_move(kills, causes):
    assert results(run(fails_in_game(20, KILL, times=kills))[1])[20][1] == causes


def test_the_games_that_nobody_wants_any_more_are_called_off():
    pool, outcomes = run()
    for _ in range(20):
        next(outcomes)
    assert pool.hosts[0].seats
    outcomes.close()
    assert not pool.hosts[0].seats


@pytest.mark.parametrize(
    ("growth", "thinking", "limit"),
    [
        pytest.param(Footprint(3 << 20, 1), 0.001, 32, id="a small fork"),
        pytest.param(Footprint(24 << 20, 1), 0.001, 6, id="20 MB"),
        pytest.param(Footprint(500 << 20, 1), 0.001, 1, id="500 MB"),
        pytest.param(Footprint(40 << 20, 18), 0.001, 1, id="a JVM"),
        pytest.param(Footprint(3 << 20, 1), 10, 2, id="it thinks"),
        pytest.param(Footprint(MEMORY_BUDGET_BYTES // 1000, 0), 0.001, 301, id="a shared process"),
    ],
)
def test_the_room_for_an_entrants_games(growth, thinking, limit):
    room = Room()
    room.note_growth(1, growth)
    for _ in range(100):
        room.note_game(thinking)
    assert room.limit == limit
    room.note_mishap()
    assert room.limit == 1


def test_a_unit_that_turns_out_slow_is_cut_short_and_its_rest_is_played_later(monkeypatch):
    """So a kill loses only a few seconds, even where a slow pairing follows quick ones."""
    now = [1.0]
    monkeypatch.setattr(work, "perf_counter", lambda: now[0])
    terms = RoundRobin("gofish", OPTIONS, ("a", "b", "c"), "1", deals=200)
    entrants = parse_entrants(["a=random", "b=random", "c=random"], "gofish")
    runner = work.UnitRunner(
        work.WorkerConfig(terms, entrants, RunOptions(in_process=True), 1, False)
    )
    scheduled_game = RoundRobin.scheduled_game

    def slow_for_c(self, lineup, *others):
        now[0] += 0.5 if 2 in lineup else 0.001
        return scheduled_game(self, lineup, *others)

    monkeypatch.setattr(RoundRobin, "scheduled_game", slow_for_c)

    class Pool:
        task_seconds, size = TASK_SECONDS, 1

        def submit(self, unit):
            future = Future()
            future.set_result(runner.run(unit))
            return future

    dispatcher, deals, stored_at = Dispatcher(Pool()), [], [now[0]]
    for part, done in dispatcher.run(dispatcher.cut([Part((0, n), range(200)) for n in (1, 2)])):
        assert len(done.games[part]) == 2 * len(part.deals)
        deals += [(part.lineup, deal) for deal in part.deals]
        stored_at.append(now[0])
    runner.close(politely=True)
    assert deals == [((0, rival), deal) for rival in (1, 2) for deal in range(200)]
    assert max(later - earlier for earlier, later in pairwise(stored_at)) <= 6
