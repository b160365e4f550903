"""The seat's life and its clock, with scripted messages and no socket."""

import pytest

from cardhall.dealer.hall.link import GRACE_SECONDS, Link, State
from cardhall.dealer.hall.table import Table
from cardhall.protocol.envelopes import End, Hello, Reply
from cardhall.protocol.faults import Cause
from tests.support.engines import engine_for

TIMEOUT = 5


class Absent:
    """A seat that never replies, and keeps what it is told at the end."""

    def respond(self, events, prompt):
        return None

    def leave(self, events):
        self.last = events


def joined(*, may_be_human=False, **fields):
    link = Link("gofish", TIMEOUT, start_seconds=60, now=0)
    link.greet(
        Hello(**{"version": 1, "secret": "s", "legal_moves": True} | fields),
        may_be_human=may_be_human,
    )
    return link


def open_table(link, outcomes):
    table = Table(engine_for("gofish"), lambda _, outcome: outcomes.append(outcome))
    table.seats = [link.sit(table, 0, "seed"), Absent()]
    table.advance()
    return table


def replies(link, now, **fields):
    requests = [message for message in link.take_frame(now) if hasattr(message, "prompt")]
    return [Reply(each.table, each.request, each.legal_moves[0], **fields) for each in requests]


def test_waiting_behind_other_tables_is_not_on_the_clock():
    link, outcomes = joined(many_tables=True), []
    for _ in range(3):
        open_table(link, outcomes)
    now = 100
    for reply in replies(link, now, micros=4_000_000):
        assert link.deadline == now + TIMEOUT + GRACE_SECONDS
        now += 4
        link.receive([reply], now)
    assert (link.deadline, link.fault, outcomes) == (None, None, [])


def test_a_slow_decision_costs_its_own_game_only():
    link, outcomes = joined(many_tables=True), []
    open_table(link, outcomes)
    link.receive(replies(link, 0, micros=TIMEOUT * 1_000_000 + 1), 1)
    assert [forfeit.cause for forfeit in outcomes[0].forfeits] == [Cause.TIMEOUT]
    assert link.state is State.PLAYING


def test_an_agent_that_does_not_declare_many_tables_gets_one():
    link = joined()
    assert link.has_room
    open_table(link, [])
    assert not link.has_room


def test_requests_wait_while_replies_are_owed():
    link = joined(many_tables=True)
    open_table(link, [])
    owed = replies(link, 0)
    open_table(link, [])
    assert link.take_frame(1) == []
    link.receive(owed, 2)
    assert [reply.table for reply in replies(link, 3)] == [1]


def test_a_reply_to_a_closed_table_is_no_fault():
    link = joined()
    table = open_table(link, [])
    late = replies(link, 0)
    table.call_off()
    link.receive(late, 1)
    assert (link.fault, table.moves, link.take_frame(2)) == (None, [], [End(0, ())])


def test_each_ended_game_buys_one_empty_frame():
    link = joined(many_tables=True)
    ended = open_table(link, [])
    link.receive(replies(link, 0), 0)
    ended.call_off()
    open_table(link, [])
    link.take_frame(10)
    for now in (14, 18):
        link.receive([], now)
    assert link.deadline == 14 + TIMEOUT + GRACE_SECONDS


def test_the_culprit_is_known_only_when_one_game_can_be_it():
    link = joined(many_tables=True)
    first = open_table(link, [])
    assert link.culprit_is_known
    link.receive(replies(link, 0), 0)
    first.call_off()
    open_table(link, [])
    assert not link.culprit_is_known  # It may still be busy with the first game's end.
    link.receive(replies(link, 0), 0)
    assert link.culprit_is_known
    open_table(link, [])
    link.receive(replies(link, 0), 0)
    assert not link.culprit_is_known


@pytest.mark.parametrize(("may_be_human", "timed"), [(True, False), (False, True)])
def test_only_a_remote_seat_can_claim_to_have_no_clock(may_be_human, timed):
    link = joined(human=True, may_be_human=may_be_human)
    open_table(link, [])
    link.take_frame(0)
    assert (link.deadline is not None) == timed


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
    link = joined()
    other = open_table(link, []).seats[1]
    link.receive(replies(link, 0, micros=10**8), 0)
    assert other.last[-1].forfeits == ((0, "timeout"),)
    assert link.take_frame(1)[-1].events[-1].forfeits == ((0, "timeout: no move within 5 s"),)


@pytest.mark.parametrize("talk", [True, False])
def test_an_agent_may_be_spared_the_events_that_move_no_card(talk):
    link = joined(talk=talk)
    table = open_table(link, [])
    link.receive(replies(link, 0), 0)
    table.advance(table.engine.legal_moves()[0])
    told = {event.tag for event in table.engine.news[0]}
    told |= {event.tag for request in link.take_frame(0) for event in request.events}
    assert ("asked" in told, bool(told & {"drew", "gave"})) == (talk, True)
    assert "asked" in {event.tag for event in table.engine.history}


def test_ends_behind_the_last_request_still_buy_an_empty_frame_each():
    link = joined(many_tables=True)
    tables = [open_table(link, []) for _ in range(3)]
    for table in tables[1:]:
        table.call_off()
    link.receive(replies(link, 0), 1)
    open_table(link, [])
    link.take_frame(1)
    deadlines = []
    for now in (2, 3, 4):
        link.receive([], now)
        deadlines.append(link.deadline - TIMEOUT - GRACE_SECONDS)
    assert deadlines == [2, 3, 3]
