"""The seat's life and its clock, with scripted messages and no socket."""

import pytest

from cardhall.dealer.referee.table import Table
from cardhall.dealer.system.interface import Activity
from cardhall.dealer.transport.session import FAREWELL_SECONDS, GRACE_SECONDS, AgentSession, Stage
from cardhall.protocol.envelopes import (
    NO_REQUEST,
    Answer,
    Done,
    End,
    Failure,
    Hello,
    News,
    Reply,
    Stop,
)
from cardhall.protocol.faults import Cause
from tests.support.referees import referee_for

TIMEOUT = 5


class Absent:
    """A seat that never replies, and keeps what it is told at the end."""

    def respond(self, events, prompt):
        return None

    def leave(self, events):
        self.last = events


def joined(*, may_be_human=False, **fields):
    session = AgentSession("gofish", TIMEOUT, start_seconds=60, now=0)
    session.greet(
        Hello(**{"version": 1, "secret": "s", "legal_moves": True} | fields),
        now=0,
        may_be_human=may_be_human,
    )
    return session


def open_table(session, outcomes):
    table = Table(referee_for("gofish"), lambda _, outcome: outcomes.append(outcome))
    table.seats = [session.sit(table, 0, "seed"), Absent()]
    table.advance()
    return table


LATER = 1000


def deadline(session):
    """The dealer's time at which the clock runs out, if it is given no more samples."""
    limit = session.clock.limit
    return None if limit is None else LATER + limit - session.clock.reading(LATER)


def replies(session, now, **fields):
    requests = [message for message in session.take_frame(now) if hasattr(message, "prompt")]
    return [Reply(each.table, each.request, each.legal_moves[0], **fields) for each in requests]


def test_waiting_behind_other_tables_is_not_on_the_clock():
    session, outcomes = joined(many_tables=True), []
    for _ in range(3):
        open_table(session, outcomes)
    now = 100
    for reply in replies(session, now, micros=4_000_000):
        assert deadline(session) == now + TIMEOUT + GRACE_SECONDS
        now += 4
        session.receive([reply], now)
    assert (deadline(session), session.fault, outcomes) == (None, None, [])


def test_a_slow_decision_costs_its_own_game_only():
    session, outcomes = joined(many_tables=True), []
    open_table(session, outcomes)
    session.receive(replies(session, 0, micros=TIMEOUT * 1_000_000 + 1), TIMEOUT + 0.01)
    assert [forfeit.cause for forfeit in outcomes[0].forfeits] == [Cause.TIMEOUT]
    assert session.stage is Stage.PLAYING


@pytest.mark.parametrize(("cpu_seconds", "forfeits"), [(TIMEOUT - 1, 0), (TIMEOUT + 1, 1)])
def test_a_reported_time_counts_only_as_far_as_the_agent_had_a_core(cpu_seconds, forfeits):
    session, outcomes = joined(), []
    table = open_table(session, outcomes)
    late = replies(session, 0, micros=20_000_000)
    session.clock.add_sample(Activity(100, busy_threads=1), 0)
    session.clock.add_sample(Activity(100 + cpu_seconds, busy_threads=1), 20)
    session.receive(late, 20)
    assert (len(outcomes), len(table.moves)) == (forfeits, 1 - forfeits)


def test_requests_wait_while_replies_are_owed():
    session = joined(many_tables=True)
    open_table(session, [])
    owed = replies(session, 0)
    open_table(session, [])
    assert session.take_frame(1) == []
    session.receive(owed, 2)
    assert [reply.table for reply in replies(session, 3)] == [1]


def test_a_reply_to_a_closed_table_is_no_fault():
    session = joined()
    table = open_table(session, [])
    late = replies(session, 0)
    table.call_off()
    session.receive(late, 1)
    assert (session.fault, table.moves, session.take_frame(2)) == (None, [], [End(0, ())])


def test_each_ended_game_buys_one_empty_frame():
    session = joined(many_tables=True)
    ended = open_table(session, [])
    session.receive(replies(session, 0), 0)
    ended.call_off()
    open_table(session, [])
    session.take_frame(10)
    for now in (14, 18):
        session.receive([], now)
    assert deadline(session) == 14 + TIMEOUT + GRACE_SECONDS


@pytest.mark.parametrize(("may_be_human", "timed"), [(True, False), (False, True)])
def test_only_a_remote_seat_can_claim_to_have_no_clock(may_be_human, timed):
    session = joined(human=True, may_be_human=may_be_human)
    open_table(session, [])
    session.take_frame(0)
    assert (deadline(session) is not None) == timed


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"games": ("skipbo",)}, "plays skipbo"),
        ({"problem": "no"}, "no"),
    ],
)
def test_an_agent_that_cannot_play_does_not_start(fields, cause):
    fault = joined(**fields).fault
    assert fault.cause is Cause.NO_START
    assert cause in fault.summary


def test_the_others_learn_only_the_kind_of_a_fault():
    session = joined()
    other = open_table(session, []).seats[1]
    session.receive(replies(session, 0, micros=10**8), 100)
    assert other.last[-1].forfeits == ((0, "timeout"),)
    assert session.take_frame(1)[-1].events[-1].forfeits == ((0, "timeout: no move within 5 s"),)


@pytest.mark.parametrize("talk", [True, False])
def test_an_agent_may_be_spared_the_events_that_move_no_card(talk):
    session = joined(talk=talk)
    table = open_table(session, [])
    session.receive(replies(session, 0), 0)
    table.advance(table.referee.state.legal_moves[0])
    told = {event.tag for event in table.referee.pending_events[0]}
    told |= {event.tag for request in session.take_frame(0) for event in request.events}
    assert ("asked" in told, bool(told & {"drew", "gave"})) == (talk, True)
    assert "asked" in {event.tag for event in table.referee.history}


def test_ends_behind_the_last_request_still_buy_an_empty_frame_each():
    session = joined(many_tables=True)
    tables = [open_table(session, []) for _ in range(3)]
    for table in tables[1:]:
        table.call_off()
    session.receive(replies(session, 0), 1)
    open_table(session, [])
    session.take_frame(1)
    deadlines = []
    for now in (2, 3, 4):
        session.receive([], now)
        deadlines.append(deadline(session) - TIMEOUT - GRACE_SECONDS)
    assert deadlines == [2, 3, 3]


def hosted(tables, **fields):
    session, outcomes = joined(many_tables=True, hosts_games=True, **fields), []
    for _ in range(tables):
        open_table(session, outcomes)
    return session, replies(session, 0), outcomes


def test_a_host_has_the_start_timeout_for_a_start_and_then_the_time_for_a_move():
    session, _, _ = hosted(1)
    assert deadline(session) == 60
    session.receive([Done(0)], 50)
    assert deadline(session) == 50 + TIMEOUT + GRACE_SECONDS


def test_a_host_is_told_to_stop_only_the_game_whose_time_is_up():
    session, (first, _), outcomes = hosted(2)
    session.receive([Done(0), first, Done(1)], 0)
    assert session.check_clocks(5.3) == [Stop(1, "no move within 5 s")]
    session.receive([Failure(1, 1, "no move within 5 s", cause="timeout")], 6)
    assert [outcome.forfeits[0].cause for outcome in outcomes] == [Cause.TIMEOUT]
    assert (session.fault, list(session.seats)) == (None, [0])


def test_games_side_by_side_have_a_clock_each_and_may_answer_in_any_order():
    session, (_, second), outcomes = hosted(2, side_by_side=True)
    session.receive([Done(0)], 0)
    session.receive([Done(1)], 2)
    open_table(session, outcomes)
    assert [reply.table for reply in replies(session, 3)] == [2]
    assert session.check_clocks(5.2) == []
    assert session.check_clocks(5.3) == [Stop(0, "no move within 5 s")]
    session.receive([second], 7)
    session.receive([Failure(0, 1, "no move within 5 s", cause="timeout")], 7)
    assert [outcome.forfeits[0].cause for outcome in outcomes] == [Cause.TIMEOUT]
    assert (session.fault, list(session.seats), session.check_clocks(60)) == (None, [1, 2], [])
    session.take_frame(60)
    assert session.ending_tables == 1


def test_side_by_side_a_move_is_timed_by_its_own_process_however_busy_the_others_are():
    session, (first, _), outcomes = hosted(2, side_by_side=True)
    session.receive([Done(0, pid=100), Done(1, pid=101)], 0)
    assert [pid for pid, _ in session.game_clocks] == [100, 101]
    for now in (0, 6):
        for clock in session.running_clocks:
            clock.add_sample(Activity(0, busy_threads=1), now, games=2)
        session.game_clocks[0][1].add_sample(Activity(0, busy_threads=0), now)
    assert session.check_clocks(6) == []
    first.micros = 6_000_000
    session.receive([first], 6)
    assert [outcome.forfeits[0].cause for outcome in outcomes] == [Cause.TIMEOUT]


def test_the_dealer_gives_the_later_forced_replies_of_an_agent_that_wants_only_turns():
    told = {}
    for only_turns in (False, True):
        session, outcomes, frames = joined(only_turns=only_turns), [], []
        table = open_table(session, outcomes)
        while not outcomes:
            frames += (frame := session.take_frame(0))
            if requests := [each for each in frame if hasattr(each, "prompt")]:
                session.receive([Reply(0, r.request, r.legal_moves[0]) for r in requests], 0)
            else:
                table.advance(table.referee.state.legal_moves[0])
        frames += session.take_frame(0)
        prompts = {each.prompt.tag for each in frames if hasattr(each, "prompt")}
        assert prompts == {"turn"} if only_turns else prompts == {"turn", "question"}
        told[only_turns] = [event for each in frames[1:] for event in each.events], table.moves
    assert told[True] == told[False]


def test_a_host_that_does_not_stop_the_game_is_lost():
    session, _, _ = hosted(1)
    assert session.check_clocks(61) == [Stop(0, "it did not start within 60 s")]
    assert (session.check_clocks(64), session.stage) == ([], Stage.GONE)


@pytest.mark.parametrize("is_host", [False, True])
def test_done_is_no_answer_to_a_request(is_host):
    session = joined(many_tables=True, hosts_games=is_host)
    open_table(session, [])
    session.take_frame(0)
    session.receive([Done(0), Done(0)], 0)
    assert session.fault.cause is Cause.PROTOCOL


def test_after_the_goodbye_a_host_has_a_full_timeout_for_each_end():
    session, owed, _ = hosted(2)
    session.receive([Done(0), owed[0], Done(1), owed[1]], 0)
    for seat in list(session.seats.values()):
        seat.table.call_off()
    session.dismiss(10)
    frame, deadlines = session.take_frame(10), []
    for now, message in enumerate(frame[:-1], start=10):
        if isinstance(message, End):
            deadlines.append(session.clock.limit)
            session.receive([Done(message.table)], now)
        else:
            session.receive([Reply(message.table, message.request, message.legal_moves[0])], now)
    assert deadlines == [TIMEOUT + GRACE_SECONDS] * 2
    assert session.clock.limit == FAREWELL_SECONDS


def test_only_a_live_seat_gets_news_and_may_give_up_unasked():
    for live in (True, False):
        session, outcomes = joined(live=live), []
        open_table(session, outcomes)
        session.receive(replies(session, 0), 0)
        news = [each for each in session.take_frame(0) if isinstance(each, News)]
        assert [(each.events[0].tag, each.seat) for each in news] == [("asked", 1)] * live
        session.receive([Failure(0, NO_REQUEST, "enough", cause="resigned")], 0)
        assert [each.forfeits[0].cause for each in outcomes] == [Cause.RESIGNED] * live
        assert session.stage is (Stage.PLAYING if live else Stage.GONE)


def test_what_a_live_seat_says_unasked_wins_it_no_time():
    session = joined(live=True)
    open_table(session, [])
    session.take_frame(0)
    session.receive([Answer(again=True), Failure(7, NO_REQUEST, "no such table")], 4)
    assert deadline(session) == TIMEOUT + GRACE_SECONDS
