"""The dealer's side of one agent's connection: a state machine without socket or clock."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import takewhile

from cardhall.agents.hosting import wrong_game
from cardhall.dealer.decoder import Incoming
from cardhall.dealer.hall.table import Table
from cardhall.protocol.batches import QuickReply, QuickRequest
from cardhall.protocol.envelopes import (
    VERSION,
    Bye,
    End,
    Failure,
    FromDealer,
    Hello,
    Start,
)
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.limits import MAX_TABLES
from cardhall.protocol.message import Event, Prompt

GRACE_SECONDS = 0.25
"""Added to the timeout for transit, and for the moment in which an agent gathers replies."""
FAREWELL_SECONDS = 2.0
"""How long an agent has to end by itself after the goodbye."""

Outgoing = FromDealer | QuickRequest


class State(Enum):
    JOINING = auto()
    PLAYING = auto()
    LEAVING = auto()
    GONE = auto()


class Link:
    """Carries any number of tables, with one frame of requests under way at a time.

    What gathers meanwhile goes out together, so batches stay large. The clock starts when a
    frame is sent and anew with each reply, so waiting behind other tables costs nothing.
    """

    def __init__(self, game: str, timeout: float, start_seconds: float, now: float) -> None:
        self.state = State.JOINING
        self.fault: Fault | None = None
        """Why the link was lost."""
        self.deadline: float | None = now + start_seconds
        self.seats: dict[int, LinkSeat] = {}
        self.plays_many_tables = False
        self.wants_legal_moves = False
        self.is_human = False
        self.culprit_is_known = True
        """Whether only the one open table can be the cause of whatever befalls the agent."""
        self._game = game
        self._timeout = timeout
        self._start_seconds = start_seconds
        self._wants_talk = True
        self._tables_opened = 0
        self._table_is_alone = True
        self._outbox: list[Outgoing] = []
        self._queued: dict[int, int] = {}
        self._owed: dict[int, int] = {}
        """By table, the number of the request that awaits its reply."""
        self._clock_started = now
        self._ends_under_way = 0
        self._ends_after_last_request = 0

    @property
    def has_played(self) -> bool:
        return self._tables_opened > 0

    @property
    def is_idle(self) -> bool:
        return self.state is State.PLAYING and not (self.seats or self._outbox or self._owed)

    @property
    def has_room(self) -> bool:
        capacity = MAX_TABLES if self.plays_many_tables else 1
        return self.state is State.PLAYING and len(self.seats) < capacity

    def greet(self, hello: Hello, *, may_be_human: bool) -> None:
        """Seat the agent, or lose the link if it cannot play."""
        if hello.version != VERSION:
            summary = f"it speaks protocol version {hello.version}, and this dealer {VERSION}"
            self.lose(Fault(Cause.NO_START, summary))
        elif hello.problem:
            self.lose(Fault(Cause.NO_START, hello.problem, hello.detail))
        elif hello.games is not None and self._game not in hello.games:
            self.lose(wrong_game(hello.games, self._game))
        else:
            self.state, self.deadline = State.PLAYING, None
            self.plays_many_tables = hello.many_tables
            self.wants_legal_moves, self._wants_talk = hello.legal_moves, hello.talk
            self.is_human = hello.human and may_be_human

    def sit(self, table: Table, seat: int, seed: str) -> "LinkSeat":
        if not self._wants_talk:
            table.engine.mute_talk(seat)
        number = self._tables_opened
        self._table_is_alone = not self.seats
        # Until it replies here, the agent may still be busy with the end of its last game.
        self.culprit_is_known = number == 0
        self._tables_opened += 1
        self.seats[number] = LinkSeat(self, number, table, seat)
        self._outbox.append(Start(number, seed))
        return self.seats[number]

    def request(self, request: QuickRequest) -> None:
        self._outbox.append(request)
        self._queued[request.table] = request.request

    def end(self, end: End) -> None:
        del self.seats[end.table]
        self._ends_under_way += 1
        self._outbox.append(end)

    def dismiss(self, now: float) -> None:
        """Say goodbye, and allow a moment for the agent to end."""
        if self.state is State.PLAYING:
            self._outbox.append(Bye())
            self.state, self.deadline = State.LEAVING, now + FAREWELL_SECONDS
        elif self.state is State.JOINING:
            self.state, self.deadline = State.GONE, None

    def lose(self, fault: Fault) -> None:
        if self.state is State.JOINING:
            self.fault = Fault(Cause.NO_START, fault.summary, fault.detail)
        elif self.state is State.PLAYING:
            self.fault = fault
        self.state, self.deadline = State.GONE, None

    def overdue(self) -> Fault:
        """What it means that the deadline has passed."""
        if self.state is State.JOINING:
            return Fault(Cause.NO_START, f"it did not join within {self._start_seconds:g} s")
        return Fault(Cause.TIMEOUT, f"no move within {self._timeout:g} s")

    def take_frame(self, now: float) -> list[Outgoing]:
        """The messages to send now, if any."""
        if self._owed and self.state is State.PLAYING:
            return []
        frame, self._outbox = self._outbox, []
        if self._queued and self.state is State.PLAYING:
            self._owed, self._queued = self._queued, {}
            tail = takewhile(lambda message: type(message) is not QuickRequest, reversed(frame))
            self._ends_after_last_request = _count_ends(tail)
            self._restart_clock(now)
        return frame

    def receive(self, messages: Sequence[Incoming], now: float) -> None:
        """Pass a frame's replies to their tables."""
        if self.state is not State.PLAYING:
            return
        if not messages:
            self._take_sign_of_life(now)
            return
        share = (now - self._clock_started) / len(messages)
        for message in messages:
            if type(message) is Hello:
                self.lose(Fault(Cause.PROTOCOL, "it sent a second hello"))
                return
            if self._owed.pop(message.table, None) != message.request:
                self.lose(Fault(Cause.PROTOCOL, self._describe_stray(message)))
                return
            if (seat := self.seats.get(message.table)) is None:
                continue  # The table has closed since.
            self.culprit_is_known = self._table_is_alone
            seat.answered = message.request
            if type(message) is Failure:
                fault = Fault(Cause(message.cause), message.summary, message.detail)
                seat.table.forfeit(seat.seat, fault)
            elif (micros := message.micros) is None or micros < 0:
                seat.table.advance(message.move, share)
            elif micros > self._timeout * 1e6 and not self.is_human:
                seat.table.forfeit(seat.seat, self.overdue())
            else:
                seat.table.advance(message.move, micros / 1e6)
        if self._ends_under_way and not self._owed:  # All before the last request is dealt with.
            self._ends_under_way = self._ends_after_last_request + _count_ends(self._outbox)
        self._restart_clock(now)

    def _take_sign_of_life(self, now: float) -> None:
        """The end of a game takes time but gets no reply, so each buys one empty frame."""
        if self._ends_under_way:
            self._ends_under_way -= 1
            self._restart_clock(now)

    def _describe_stray(self, message: QuickReply | Failure) -> str:
        seat = self.seats.get(message.table)
        if seat and 0 < message.request <= seat.answered:
            return "it answered a request twice"
        return "it answered out of turn: no request with that table and number is open"

    def _restart_clock(self, now: float) -> None:
        self._clock_started = now
        timed = self._owed and not self.is_human
        self.deadline = now + self._timeout + GRACE_SECONDS if timed else None


class LinkSeat:
    """A seat whose moves come over a link. Tables and requests are numbered for it alone."""

    __slots__ = ("_link", "_number", "answered", "seat", "table")

    def __init__(self, link: Link, number: int, table: Table, seat: int) -> None:
        self.table = table
        self.seat = seat
        self.answered = 0
        self._link = link
        self._number = number

    def respond(self, events: Sequence[Event], prompt: Prompt) -> None:
        link = self._link
        legal = tuple(self.table.engine.legal_moves()) if link.wants_legal_moves else None
        link.request(QuickRequest(self._number, self.answered + 1, tuple(events), prompt, legal))

    def leave(self, events: Sequence[Event]) -> None:
        self._link.end(End(self._number, tuple(events)))


def _count_ends(messages: Iterable[Outgoing]) -> int:
    return list(map(type, messages)).count(End)
