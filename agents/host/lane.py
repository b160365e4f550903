"""A host's loop: pass each message of the dealer to its game's process, one at a time."""

import sys
from collections import deque
from contextlib import suppress
from time import perf_counter
from typing import Any, Protocol

from cardhall.agents import system
from cardhall.agents.host.children import FIRST_LOOK_SECONDS, Child, Children
from cardhall.agents.kit.driver import failure
from cardhall.agents.kit.labels import table_mark
from cardhall.agents.system.interface import PAUSE_AFTER_SECONDS
from cardhall.protocol.codec import FromAgent, envelopes_from_dealer, pack
from cardhall.protocol.envelopes import (
    Bye,
    Done,
    End,
    Failure,
    Hello,
    Reply,
    Request,
    Start,
    Stop,
    Welcome,
)
from cardhall.protocol.faults import Fault

_FLUSH_SECONDS = 0.02
IDLE_LOOK_SECONDS = 0.25
_HANGS_AT_THE_END = 3
_SHORT_END_SECONDS = 0.1
"""An agent that has hung at the end of its first few games gets only this long, until it ends one.

Many programs overlook the end of their input, and would cost a whole timeout in every game.
"""
_HAS_HUNG = "The game is over, but the agent did not end in time, and was stopped.\n"


class HostedGame(Protocol):
    """One game's process. The game's messages within an envelope are still bytes."""

    def answer(self, request: Request[Any]) -> Reply[Any] | Failure: ...
    def end(self, end: End[Any]) -> None:
        """Close the game. Whether this returns or raises, nothing of the game is left running."""


class Games(Protocol):
    """The source of one agent's games. Each method may raise a `Fault`."""

    hello: Hello

    def welcome(self, welcome: Welcome) -> None: ...
    def start(self, start: Start) -> HostedGame: ...
    def look_after(self) -> None:
        """Called while there is nothing else to do."""

    def for_lane(self, children: Children) -> "Games":
        """A further source, whose games are among these children. Call `welcome` first."""


class Line(Protocol):
    """As much of a `Connection` as a lane needs."""

    def send(self, frame: bytes) -> None: ...
    def has_news(self, seconds: float = 0) -> bool: ...
    def receive(self) -> bytes: ...


class Lane:
    """The loop that passes the dealer's messages to their games. It runs none of an author's code.

    It answers every start, request and end, in their order. So the dealer, which alone keeps the
    clock, always knows which game is taking its time.
    """

    def __init__(self, line: Line, children: Children, games: Games, *, is_alone: bool) -> None:
        """`is_alone` says that the host has no other lane, so this one also clears up orphans."""
        self.games_ended = 0
        self._connection = line
        self._is_alone = is_alone
        self._children = children
        self._games = games
        self._tables: dict[int, HostedGame | Fault] = {}
        """A fault waits for the table's next request, so that it falls on the same move always."""
        self._inbox: deque[Any] = deque()
        self._outbox: list[FromAgent] = []
        self._table = 0
        self._hangs_at_the_end = 0
        self._is_ending = self._has_ended_in_time = False
        self._began = self._flush_at = 0.0

    def run(self) -> None:
        self._children.on_wait = self._while_waiting
        while type(message := self._next_message()) is not Bye:
            if type(message) is not Stop:  # A `Stop` that gets here came after the reply.
                self._take(message)
        self._flush()
        self._children.label = ""

    def _take(self, message: Start | Request[Any] | End[Any]) -> None:
        table = self._table = message.table
        self._children.label, self._began = table_mark(table), perf_counter()
        answer: FromAgent
        if isinstance(message, Request):
            answer = self._answer(message)
        else:
            self._start(message) if isinstance(message, Start) else self._end(message)
            answer = Done(table, 0 if self._is_alone else min(self._children.pids, default=0))
        self._outbox.append(answer)
        # Tracebacks and notes are long, and many would overfill a frame.
        is_long = type(answer) is Failure or (type(answer) is Reply and answer.numbers is not None)
        if is_long or perf_counter() > self._flush_at:
            self._flush()

    def _start(self, start: Start) -> None:
        try:
            self._tables[start.table] = self._games.start(start)
        except Fault as fault:
            self._tables[start.table] = fault.at_start()

    def _answer(self, request: Request[Any]) -> Reply[Any] | Failure:
        game = self._tables[request.table]
        try:
            return failure(request, game) if isinstance(game, Fault) else game.answer(request)
        except Fault as fault:
            self._tables[request.table] = fault
            return failure(request, fault)

    def _end(self, end: End[Any]) -> None:
        if not isinstance(game := self._tables.pop(end.table), Fault):
            hangs, self._is_ending = self._hangs_at_the_end, True
            with suppress(Fault):  # The game is decided, so a fault no longer counts.
                game.end(end)
            self._is_ending = False
            self._has_ended_in_time |= self._hangs_at_the_end == hangs
        # While a game is open, we cannot tell whether a process that we have adopted is its own.
        if self._is_alone:
            system.clear_orphans(self._children.pids, living_too=not self._tables)
        self.games_ended += 1

    def _next_message(self) -> Any:
        while not self._inbox:
            self._flush()
            if not self._connection.has_news(PAUSE_AFTER_SECONDS):
                self._children.pause_all_but(None)
                while not self._connection.has_news(IDLE_LOOK_SECONDS):
                    if self._is_alone:
                        self._games.look_after()
            self._inbox += envelopes_from_dealer(self._connection.receive())
            self._flush_at = perf_counter() + _FLUSH_SECONDS
        return self._inbox.popleft()

    def _while_waiting(self, child: Child) -> str | None:
        """Called while a child works. Returns the reason if its time is up."""
        waited = perf_counter() - self._began
        if waited < FIRST_LOOK_SECONDS:
            return None
        self._flush()
        if waited > PAUSE_AFTER_SECONDS:
            self._children.pause_all_but(child)
        reason = self._told_to_stop()
        if self._is_ending:
            never_ends = self._hangs_at_the_end >= _HANGS_AT_THE_END and not self._has_ended_in_time
            if never_ends and waited > _SHORT_END_SECONDS:
                reason = "it never ends"
            if reason:
                self._hangs_at_the_end += 1
                sys.stderr.write(self._children.label + _HAS_HUNG)
        return reason

    def _told_to_stop(self) -> str | None:
        while self._connection.has_news():
            for message in envelopes_from_dealer(self._connection.receive()):
                if type(message) is Stop and message.table == self._table:
                    return message.reason
                self._inbox.append(message)
        return None

    def _flush(self) -> None:
        if self._outbox:
            self._connection.send(pack(self._outbox))
            self._outbox = []
            self._flush_at = perf_counter() + _FLUSH_SECONDS
