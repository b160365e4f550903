"""The dealer's side of one agent's connection: a state machine without socket or timer."""

from array import array
from collections.abc import Sequence
from enum import Enum, auto

from cardhall.agents.hosting import wrong_game
from cardhall.dealer.referee.table import Table
from cardhall.dealer.system.interface import Footprint
from cardhall.dealer.transport.batcher import Batcher
from cardhall.dealer.transport.clock import Clock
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
"""Even an agent that thinks gives a few quick replies, to the prompts that are no turns."""
_NO_REPLIES = (Hello, Done, Answer)


class Stage(Enum):
    """The stages of a session, in their order."""

    JOINING = auto()
    PLAYING = auto()
    LEAVING = auto()
    GONE = auto()


class AgentSession:
    """One agent's connection from its greeting to its end, with its seats at any number of tables.

    The clock starts when a frame of requests is sent, and again with each frame of replies, so
    waiting behind the agent's other tables costs a game nothing. When it runs out, a host is told
    to stop the one game that it is working on, and any other agent is lost.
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
        """That it has had at once."""
        self.footprints: list[Footprint] = []
        """Of a local agent before its first game, and at the end of that."""
        self._game = game
        self._timeout = timeout
        self._start_seconds = start_seconds
        self._has_been_told_to_stop = False
        self._waits_for_person = False
        self._replies = 0
        self._seconds_charged = 0.0

    @property
    def is_quick(self) -> bool:
        """Whether its replies so far took next to no time."""
        allowed = _QUICK_REPLY_SECONDS * (self._replies - _REPLIES_TO_PROVE_QUICK)
        return self._seconds_charged < allowed

    @property
    def is_working(self) -> bool:
        """Whether it owes any answer."""
        return bool(self.batcher.owed or self.batcher.steps)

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
            self._restart_clock(now)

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
            self._restart_clock(now)
        elif self.stage is Stage.JOINING:
            self.stage = Stage.GONE

    def lose(self, fault: Fault) -> None:
        if self.stage is Stage.JOINING:
            self.fault = Fault(Cause.NO_START, fault.summary, fault.detail)
        elif self.stage is Stage.PLAYING:
            self.fault = fault
        self.stage = Stage.GONE

    def run_out_of_time(self) -> Stop | None:
        """The clock has run out. Returns what to tell a host; or else the session is lost."""
        step = self.batcher.steps[0] if self.batcher.steps else None
        if self._has_been_told_to_stop or not isinstance(step, Start | Request | End):
            self.lose(self._overdue())
            return None
        assert self.clock.limit
        self._has_been_told_to_stop = True
        self.clock.limit += STOP_SECONDS
        if isinstance(step, Start):
            return Stop(step.table, f"it did not start within {self._start_seconds:g} s")
        return Stop(step.table, self._overdue().summary)

    def take_frame(self, now: float) -> list[Envelope]:
        """The messages to send now, if any."""
        was_working = self.is_working
        # A person who is thinking must still learn that the game has ended.
        if was_working and self.stage is Stage.PLAYING and not self.is_human:
            return []
        frame = self.batcher.take_frame(for_host=self.hello.hosts_games)
        if not was_working:
            self._restart_clock(now)
        return frame

    def receive(self, messages: Sequence[FromAgent], now: float) -> None:
        """Pass a frame's replies to their tables."""
        if self.stage not in (Stage.PLAYING, Stage.LEAVING):
            return
        if self.hello.live:
            messages = [message for message in messages if not self._take_wish(message)]
        if messages:
            self._take_replies(messages, self.clock.reading(now))
            self._has_been_told_to_stop = False
        if messages or self.batcher.spend_end():
            self._restart_clock(now)

    def _overdue(self) -> Fault:
        if self.stage is Stage.JOINING:
            return Fault(Cause.NO_START, f"it did not join within {self._start_seconds:g} s")
        return Fault(Cause.TIMEOUT, f"no move within {self._timeout:g} s")

    def _take_replies(self, messages: Sequence[FromAgent], charged: float) -> None:
        owed, steps = self.batcher.owed, self.batcher.steps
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
            elif (micros := message.micros) is None or micros < 0:
                seat.table.advance(message.move, charged / len(messages))
            elif micros < _SHORTEST_SAMPLED_MICROS and micros < self._timeout * 1e6:
                seat.table.advance(message.move, micros / 1e6)
            else:
                # The agent reads a wall clock, which also runs while it waits for a core.
                self._take_slow_move(seat, message, min(micros / 1e6, charged))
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

    def _take_slow_move(self, seat: "SessionSeat", reply: Reply[Move], seconds: float) -> None:
        if seconds > self._timeout and not self.is_human:
            seat.table.forfeit(seat.seat, self._overdue())
        else:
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

    def _restart_clock(self, now: float) -> None:
        self.clock.restart(self._allowance(), now)

    def _allowance(self) -> float | None:
        """The seconds for what the agent has to do next."""
        batcher, for_a_step = self.batcher, self._timeout + GRACE_SECONDS
        step = type(batcher.steps[0]) if batcher.steps else Request if batcher.owed else None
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

    __slots__ = ("_held_back", "_session", "_table_number", "answered", "seat", "table")

    def __init__(self, session: AgentSession, table_number: int, table: Table, seat: int) -> None:
        self.table = table
        self.seat = seat
        self.answered = 0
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
