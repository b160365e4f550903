"""The dealer's side of one agent's connection: a state machine without socket or timer."""

from array import array
from collections.abc import Callable, Sequence
from enum import Enum, auto

from cardhall.agents.hosting import wrong_game
from cardhall.dealer.referee.table import Table
from cardhall.dealer.transport.batcher import Batcher
from cardhall.dealer.transport.clock import Clock
from cardhall.protocol.codec import FromAgent
from cardhall.protocol.envelopes import (
    VERSION,
    Bye,
    End,
    Envelope,
    Failure,
    Hello,
    Reply,
    Request,
    Start,
)
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event, Move, Prompt

GRACE_SECONDS = 0.25
"""Added to the timeout for transit, and for the moment in which an agent gathers replies."""
FAREWELL_SECONDS = 2.0
"""How long an agent has to end by itself after the goodbye."""

_SHORTEST_SAMPLED_MICROS = 50_000
"""A decision that is quicker than this keeps the time that the agent reports for it."""
_QUICK_REPLY_SECONDS = 0.00025
_REPLIES_TO_PROVE_QUICK = 100
"""Even an agent that thinks gives a few quick replies, to the prompts that are no turns."""


class Stage(Enum):
    """The stages of a session, in their order."""

    JOINING = auto()
    PLAYING = auto()
    LEAVING = auto()
    GONE = auto()


class AgentSession:
    """One agent's connection from its greeting to its end, with its seats at any number of tables.

    The clock starts when a frame of requests is sent, and again with each frame of replies, so
    waiting behind the agent's other tables costs a game nothing.
    """

    def __init__(self, game: str, timeout: float, start_seconds: float, now: float) -> None:
        self.stage = Stage.JOINING
        self.fault: Fault | None = None
        """Why the session was lost."""
        self.hello = Hello(VERSION, "")
        self.is_human = False
        self.clock = Clock(start_seconds, now)
        self.seconds_to_join = 0.0
        self.batcher = Batcher()
        self.seats: dict[int, SessionSeat] = {}
        self.games_begun = 0
        self.game_numbers = array("q")
        """By table: its game's number in a contest."""
        self.on_shared_state: Callable[[tuple[str, ...]], None] = lambda names: None
        """Called before the moves that came with the report are played."""
        self._game = game
        self._timeout = timeout
        self._replies = 0
        self._seconds_charged = 0.0

    @property
    def is_quick(self) -> bool:
        """Whether its replies so far took next to no time."""
        allowed = _QUICK_REPLY_SECONDS * (self._replies - _REPLIES_TO_PROVE_QUICK)
        return self._seconds_charged < allowed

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
            self.seconds_to_join = self.clock.reading(now)
            self._restart_clock(now)

    def sit(self, table: Table, seat: int, seed: str) -> "SessionSeat":
        if not self.hello.talk:
            table.referee.mute(seat, only_talk=True)
        number = self.games_begun
        self.games_begun += 1
        self.game_numbers.append(table.game_number)
        self.seats[number] = SessionSeat(self, number, table, seat)
        self.batcher.outbox.append(Start(number, seed))
        return self.seats[number]

    def dismiss(self, now: float) -> None:
        """Say goodbye, and allow a moment for the agent to end."""
        if self.stage is Stage.PLAYING:
            self.batcher.outbox.append(Bye())
            self.stage = Stage.LEAVING
            self.clock.restart(FAREWELL_SECONDS, now)
        elif self.stage is Stage.JOINING:
            self.stage = Stage.GONE

    def lose(self, fault: Fault) -> None:
        if self.stage is Stage.JOINING:
            self.fault = Fault(Cause.NO_START, fault.summary, fault.detail)
        elif self.stage is Stage.PLAYING:
            self.fault = fault
        self.stage = Stage.GONE

    def overdue(self) -> Fault:
        """What it means that the clock has run out."""
        if self.stage is Stage.JOINING:
            return Fault(Cause.NO_START, f"it did not join within {self.clock.limit:g} s")
        return Fault(Cause.TIMEOUT, f"no move within {self._timeout:g} s")

    def take_frame(self, now: float) -> list[Envelope]:
        """The messages to send now, if any."""
        if self.stage is not Stage.PLAYING:
            return self.batcher.take_frame()
        if self.batcher.owed:
            return []
        frame = self.batcher.take_frame()
        self._restart_clock(now)
        return frame

    def receive(self, messages: Sequence[FromAgent], now: float) -> None:
        """Pass a frame's replies to their tables."""
        if self.stage is not Stage.PLAYING:
            return
        if messages:
            self._take_replies(messages, self.clock.reading(now))
        if messages or self.batcher.spend_end():
            self._restart_clock(now)

    def _take_replies(self, messages: Sequence[FromAgent], charged: float) -> None:
        if type(first := messages[0]) is Reply and first.keeps:
            self.on_shared_state(first.keeps)
        owed = self.batcher.owed
        self._replies += len(messages)
        self._seconds_charged += charged
        for message in messages:
            if isinstance(message, Hello):
                self.lose(Fault(Cause.PROTOCOL, "it sent a second hello"))
                return
            if owed.get(message.table) != message.request:
                self.lose(Fault(Cause.PROTOCOL, self._describe_stray(message)))
                return
            del owed[message.table]
            if (seat := self.seats.get(message.table)) is None:
                continue  # The table has closed since.
            seat.answered = message.request
            if type(message) is Failure:
                fault = Fault(Cause(message.cause), message.summary, message.detail)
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

    def _take_slow_move(self, seat: "SessionSeat", reply: Reply[Move], seconds: float) -> None:
        if seconds > self._timeout and not self.is_human:
            seat.table.forfeit(seat.seat, self.overdue())
        else:
            seat.table.advance(reply.move, seconds)

    def _describe_stray(self, message: Reply[Move] | Failure) -> str:
        seat = self.seats.get(message.table)
        if seat and 0 < message.request <= seat.answered:
            return "it answered a request twice"
        return "it answered out of turn: no request with that table and number is open"

    def _restart_clock(self, now: float) -> None:
        timed = self.batcher.owed and not self.is_human
        self.clock.restart(self._timeout + GRACE_SECONDS if timed else None, now)


class SessionSeat:
    """A seat whose moves come over a connection. Tables and requests are numbered for it alone."""

    __slots__ = ("_session", "_table_number", "answered", "seat", "table")

    def __init__(self, session: AgentSession, table_number: int, table: Table, seat: int) -> None:
        self.table = table
        self.seat = seat
        self.answered = 0
        self._session = session
        self._table_number = table_number

    def respond(self, events: Sequence[Event], prompt: Prompt) -> None:
        """Only queues a request, which the transport's next `exchange` sends.

        The reply comes back through `AgentSession.receive`, which calls `Table.advance` with it.
        """
        session, request = self._session, self.answered + 1
        legal = tuple(self.table.referee.state.legal_moves) if session.hello.legal_moves else None
        batcher = session.batcher
        batcher.outbox.append(Request(self._table_number, request, tuple(events), prompt, legal))
        batcher.queued[self._table_number] = request

    def leave(self, events: Sequence[Event]) -> None:
        del self._session.seats[self._table_number]
        self._session.batcher.add_end(End(self._table_number, tuple(events)))
