"""The dealer's side of one agent's connection: a state machine without socket or timer."""

from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import takewhile

from cardhall.agents.hosting import wrong_game
from cardhall.dealer.referee.table import Table
from cardhall.dealer.system.interface import Footprint
from cardhall.dealer.transport.clock import GLANCE_SECONDS, Clock
from cardhall.protocol.codec import FromAgent
from cardhall.protocol.common import TURN
from cardhall.protocol.envelopes import (
    NO_REQUEST,
    VERSION,
    Answer,
    Bye,
    Done,
    End,
    Envelope,
    Failure,
    Hello,
    News,
    Offer,
    Reply,
    Request,
    Start,
    Stop,
)
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event, Move, Prompt

GRACE_SECONDS = 0.25
"""Added to the timeout for transit, and for the moment in which an agent gathers replies."""
FAREWELL_SECONDS = 2.0
"""After the goodbye, an agent has at least so long to end by itself."""
STOP_SECONDS = 3.0
"""How long a host may take to end a game whose time is up. If it does not, it is stuck itself."""

_SHORTEST_SAMPLED_MICROS = 50_000
"""A decision that is quicker than this keeps the time that the agent reports for it."""
_QUICK_REPLY_SECONDS = 0.00025
_REPLIES_TO_PROVE_QUICK = 100
"""An agent counts as quick only after so many replies, since a slow one has a few quick ones."""
_STEPS = (Start, Request, End)
_NO_REPLIES = (Hello, Done, Answer)


class Stage(Enum):
    """The stages of a session, in their order."""

    JOINING = auto()
    PLAYING = auto()
    LEAVING = auto()
    GONE = auto()


@dataclass
class _Lane:
    """Work that an agent does one piece after another, and the clock of the piece in hand."""

    clock: Clock
    steps: deque[Envelope] = field(default_factory=deque)
    """All that a host has been sent and has not answered. It is working on the first."""
    has_been_told_to_stop: bool = False
    game_clock: Clock | None = None
    """A game that runs beside others has this second clock, which follows only the game's process
    and times its moves. `clock` follows the whole host, and only says when to stop the game."""


class Batcher:
    """One agent's outbox. What gathers there while a frame is under way goes out together."""

    def __init__(self) -> None:
        self.outbox: list[Envelope] = []
        self.queued: dict[int, int] = {}
        """By table, the number of its request in the outbox."""
        self.owed: dict[int, int] = {}
        """By table, the number of the request that was sent and awaits its reply."""
        self._ends_under_way = 0
        self._ends_after_last_request = 0

    def add_end(self, end: End[Event]) -> None:
        self.outbox.append(end)
        self._ends_under_way += 1

    def take_frame(self) -> list[Envelope]:
        frame, self.outbox = self.outbox, []
        if self.queued:
            self.owed, self.queued = self.owed | self.queued, {}
            tail = takewhile(lambda message: type(message) is not Request, reversed(frame))
            self._ends_after_last_request = _count_ends(tail)
        return frame

    def note_all_answered(self) -> None:
        """Note that the agent has dealt with every end that was sent before its last request."""
        if self._ends_under_way:
            self._ends_under_way = self._ends_after_last_request + _count_ends(self.outbox)

    def spend_end(self) -> bool:
        """Whether an empty frame may restart the agent's clock. Each finished game allows one."""
        if not self._ends_under_way:
            return False
        self._ends_under_way -= 1
        return True


def _count_ends(messages: Iterable[Envelope]) -> int:
    return list(map(type, messages)).count(End)


class AgentSession:
    """One agent's connection from its greeting to its end, with its seats at any number of tables.

    The clock starts when a frame of requests is sent, and again with each frame of replies, so
    waiting behind the agent's other tables costs a game nothing. When it runs out, a host is told
    to stop the one game that it is working on, and any other agent is lost. A host whose games
    go on side by side has a clock for each table.
    """

    def __init__(self, game: str, timeout: float, start_seconds: float, now: float) -> None:
        self.stage = Stage.JOINING
        self.fault: Fault | None = None
        """Why the session was lost."""
        self.hello = Hello(VERSION, "")
        self.is_human = False
        self.plays_again: bool | None = None
        """A person's answer to the last offer, once it has come."""
        self.clock = Clock(start_seconds, now)
        self.batcher = Batcher()
        self.seats: dict[int, SessionSeat] = {}
        self.games_begun = 0
        self.game_numbers = array("q")
        """By table: its game's number in a contest."""
        self.most_seats = 0
        """The most seats that it has had at once."""
        self.footprints: list[Footprint] = []
        """What a local agent held before its first game, and at the end of that game."""
        self._game = game
        self._timeout = timeout
        self._start_seconds = start_seconds
        self._main = _Lane(self.clock)
        self._side_lanes: dict[int, _Lane] = {}
        """By table, while a host whose games go on side by side owes it an answer."""
        self._waits_for_person = False
        self._replies = 0
        self._seconds_charged = 0.0

    @property
    def is_quick(self) -> bool:
        """Whether its replies so far took next to no time."""
        allowed = _QUICK_REPLY_SECONDS * (self._replies - _REPLIES_TO_PROVE_QUICK)
        return self._seconds_charged < allowed

    @property
    def wants_glance(self) -> bool:
        """Whether this slow agent is at work, and we do not know yet whether it thinks or waits."""
        is_slow = self._seconds_charged > GLANCE_SECONDS * self._replies
        return is_slow and not self.clock.glances and bool(self.clock.limit)

    @property
    def is_working(self) -> bool:
        """Whether it owes any answer."""
        return bool(self.batcher.owed or self._main.steps or self._side_lanes)

    @property
    def running_clocks(self) -> list[Clock]:
        return [lane.clock for lane in self._lanes if lane.clock.limit is not None]

    @property
    def game_clocks(self) -> list[tuple[int, Clock]]:
        """The clocks of the games that run side by side, each with the id of its game's process."""
        lanes = [(self.seats.get(table), lane) for table, lane in self._side_lanes.items()]
        return [(seat.pid, lane.game_clock) for seat, lane in lanes if seat and lane.game_clock]

    @property
    def ending_tables(self) -> int:
        """How many tables have closed while their processes, which run side by side, have not."""
        return 0 if self.fault else len(self._side_lanes.keys() - self.seats.keys())

    @property
    def _lanes(self) -> list[_Lane]:
        return [self._main, *self._side_lanes.values()]

    def greet(self, hello: Hello, now: float, *, may_be_human: bool) -> None:
        """Seat the agent, or lose the session if it cannot play."""
        if hello.version != VERSION:
            summary = f"it speaks protocol version {hello.version}, and this dealer {VERSION}"
            self.lose(Fault(Cause.NO_START, summary))
        elif hello.problem:
            self.lose(Fault(Cause.NO_START, hello.problem, hello.detail))
        elif hello.games is not None and set(hello.games).isdisjoint(GAMES[self._game].lineage):
            self.lose(wrong_game(hello.games, self._game))
        else:
            self.stage, self.hello = Stage.PLAYING, hello
            self.is_human = hello.human and may_be_human
            self._restart_clock(self._main, now)

    def sit(self, table: Table, seat: int, seed: str) -> "SessionSeat":
        if not self.hello.talk:
            table.referee.mute(seat, only_talk=True)
        number = self.games_begun
        self.games_begun += 1
        self.game_numbers.append(table.game_number)
        self.seats[number] = SessionSeat(self, number, table, seat)
        self.most_seats = max(self.most_seats, len(self.seats))
        self.batcher.outbox.append(Start(number, seed))
        if self.hello.live and not self.hello.hosts_games:
            table.keep_posted(seat, self.seats[number].follow)
        return self.seats[number]

    def offer_game(self) -> None:
        """Ask a person whether they would like another game. Only a live seat can answer."""
        self.plays_again = None if self.hello.live else False
        if self.hello.live:
            self.batcher.outbox.append(Offer())

    def dismiss(self, now: float, *, is_local: bool = False) -> None:
        """Say goodbye, and allow a moment for the agent to end. A local person has no limit."""
        if self.stage is Stage.PLAYING:
            self._waits_for_person = self.is_human and is_local
            self.batcher.outbox.append(Bye())
            self.stage = Stage.LEAVING
            for lane in self._lanes:
                self._restart_clock(lane, now)
        elif self.stage is Stage.JOINING:
            self.stage = Stage.GONE

    def lose(self, fault: Fault) -> None:
        if self.stage is Stage.JOINING:
            self.fault = fault.at_start()
        elif self.stage is Stage.PLAYING:
            self.fault = fault
        self.stage = Stage.GONE

    def check_clocks(self, now: float) -> list[Stop]:
        """The `Stop`s for a host's games whose time is up. Any other agent that is late is lost."""
        overdue = [lane for lane in self._lanes if lane.clock.has_run_out(now)]
        return list(filter(None, map(self._run_out_of_time, overdue)))

    def take_frame(self, now: float) -> list[Envelope]:
        """The messages to send now, if any."""
        was_working, hello = self.is_working, self.hello
        # A person who is thinking must still learn that the game has ended.
        if (
            was_working
            and self.stage is Stage.PLAYING
            and not (self.is_human or hello.side_by_side)
        ):
            return []
        frame = self.batcher.take_frame()
        if hello.side_by_side:
            self._add_side_steps(frame, now)
        elif hello.hosts_games:
            self._main.steps += frame
        if not was_working:
            self._restart_clock(self._main, now)
        return frame

    def receive(self, messages: Sequence[FromAgent], now: float) -> None:
        """Pass a frame's replies to their tables."""
        if self.stage not in (Stage.PLAYING, Stage.LEAVING):
            return
        if self.hello.live:
            messages = [message for message in messages if not self._take_wish(message)]
        if messages and self._side_lanes:
            self._take_side_replies(messages, now)
        elif messages:
            self._take_replies(messages, self._main, now)
        if messages or self.batcher.spend_end():
            self._restart_clock(self._main, now)

    def _run_out_of_time(self, lane: _Lane) -> Stop | None:
        step = lane.steps[0] if lane.steps else None
        if lane.has_been_told_to_stop or not isinstance(step, _STEPS):
            self.lose(self._overdue())
            return None
        assert lane.clock.limit
        lane.has_been_told_to_stop = True
        lane.clock.limit += STOP_SECONDS
        if isinstance(step, Start):
            return Stop(step.table, f"it did not start within {self._start_seconds:g} s")
        return Stop(step.table, self._overdue().summary)

    def _add_side_steps(self, frame: Sequence[Envelope], now: float) -> None:
        for step in frame:
            if isinstance(step, _STEPS):
                new = _Lane(Clock(None, now), game_clock=Clock(None, now))
                lane = self._side_lanes.setdefault(step.table, new)
                lane.steps.append(step)
                if len(lane.steps) == 1:
                    self._restart_clock(lane, now)

    def _take_side_replies(self, messages: Sequence[FromAgent], now: float) -> None:
        for message in messages:
            table = getattr(message, "table", -1)
            lane = self._side_lanes.get(table, self._main)
            if type(message) is Done and table in self.seats:
                self.seats[table].pid = message.pid
            self._take_replies([message], lane, now)
            self._restart_clock(lane, now)
            if not lane.steps:
                self._side_lanes.pop(table, None)

    def _overdue(self) -> Fault:
        if self.stage is Stage.JOINING:
            return Fault(Cause.NO_START, f"it did not join within {self._start_seconds:g} s")
        return Fault(Cause.TIMEOUT, f"no move within {self._timeout:g} s")

    def _take_replies(self, messages: Sequence[FromAgent], lane: _Lane, now: float) -> None:
        clock = lane.game_clock or lane.clock
        owed, steps, charged = self.batcher.owed, lane.steps, clock.reading(now)
        lane.has_been_told_to_stop = False
        self._replies += len(messages)
        self._seconds_charged += charged
        for message in messages:
            step = steps.popleft() if steps else None
            if type(message) is Done and type(step) in (Start, End):
                continue
            if isinstance(message, _NO_REPLIES) or owed.get(message.table) != message.request:
                self.lose(Fault(Cause.PROTOCOL, self._describe_stray(message)))
                return
            del owed[message.table]
            if (seat := self.seats.get(message.table)) is None:
                continue  # The table has closed since.
            seat.answered = message.request
            if message.note or message.numbers:
                seat.table.take_note(message.note, message.numbers)
            if type(message) is Failure:
                fault = Fault(Cause(message.cause), message.summary, message.detail)
                fault.is_from_outside = message.from_outside and self.hello.hosts_games
                seat.table.forfeit(seat.seat, fault)
            else:
                self._take_move(seat, message, clock, charged, len(messages))
        if not owed:
            self.batcher.note_all_answered()

    def _take_wish(self, message: FromAgent) -> bool:
        """Act on what a live seat may say without a request. False for any other message."""
        if type(message) is Answer:
            self.plays_again = message.again
        elif type(message) is not Failure or message.request != NO_REQUEST:
            return False
        elif seat := self.seats.get(message.table):
            seat.table.forfeit(seat.seat, Fault(Cause(message.cause), message.summary))
        return True

    def _take_move(
        self, seat: "SessionSeat", reply: Reply[Move], clock: Clock, charged: float, replies: int
    ) -> None:
        """Time a reply and play its move. `charged` is the time of the whole frame of `replies`."""
        if (micros := reply.micros) is None or micros < 0:
            seconds = charged / replies
        elif micros < _SHORTEST_SAMPLED_MICROS and micros < self._timeout * 1e6:
            seconds = micros / 1e6
        else:
            # The agent reads a wall clock, which also runs while it waits for a core.
            seconds = min(micros / 1e6, charged)
            if seconds > self._timeout and not self.is_human:
                seat.table.forfeit(seat.seat, self._overdue())
                return
        if clock.share_asleep:
            seat.table.note_waiting(seconds * clock.share_asleep)
        seat.table.advance(reply.move, seconds)

    def _describe_stray(self, message: FromAgent) -> str:
        if isinstance(message, Hello):
            return "it sent a second hello"
        if isinstance(message, Answer):
            return "it answered an offer that was not made"
        seat = self.seats.get(message.table)
        if seat and not isinstance(message, Done) and 0 < message.request <= seat.answered:
            return "it answered a request twice"
        return "it answered out of turn: no request with that table and number is open"

    def _restart_clock(self, lane: _Lane, now: float) -> None:
        is_idle = lane is self._main and self._side_lanes
        lane.clock.restart(None if is_idle else self._allowance(lane), now)
        if lane.game_clock:
            lane.game_clock.restart(None, now)

    def _allowance(self, lane: _Lane) -> float | None:
        """The seconds for what the agent has to do next."""
        for_a_step = self._timeout + GRACE_SECONDS
        step = type(lane.steps[0]) if lane.steps else Request if self.batcher.owed else None
        if step is Start:
            return self._start_seconds
        if self.stage is not Stage.LEAVING:
            return for_a_step if step and not self.is_human else None
        if self._waits_for_person:
            return None  # Their page shows the result for as long as they keep it open.
        # Nobody needs its move any more, but it has a full timeout for the end of a game.
        return FAREWELL_SECONDS if step in (Request, Bye) else max(for_a_step, FAREWELL_SECONDS)


class SessionSeat:
    """A seat whose moves come over a connection. Tables and requests are numbered for it alone."""

    __slots__ = ("_held_back", "_session", "_table_number", "answered", "pid", "seat", "table")

    def __init__(self, session: AgentSession, table_number: int, table: Table, seat: int) -> None:
        self.table = table
        self.seat = seat
        self.answered = 0
        self.pid = 0
        """See `Done.pid`."""
        self._session = session
        self._table_number = table_number
        self._held_back: list[Event] = []

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move | None:
        """Queues a request, which the transport's next `exchange` sends.

        The reply comes back through `AgentSession.receive`, which calls `Table.advance` with it.
        """
        session, request = self._session, self.answered + 1
        # The first request makes the agent, and a failure of that must fall on the same move.
        if prompt is not TURN and request > 1 and session.hello.only_turns:
            self._held_back += events
            return self.table.referee.state.answer
        told, self._held_back = (*self._held_back, *events), []
        legal = tuple(self.table.referee.state.legal_moves) if session.hello.legal_moves else None
        batcher = session.batcher
        batcher.outbox.append(Request(self._table_number, request, told, prompt, legal))
        batcher.queued[self._table_number] = request
        return None

    def follow(self, events: Sequence[Event], seat: int) -> None:
        self._session.batcher.outbox.append(News(self._table_number, tuple(events), seat))

    def leave(self, events: Sequence[Event]) -> None:
        del self._session.seats[self._table_number]
        self._session.batcher.add_end(End(self._table_number, (*self._held_back, *events)))
