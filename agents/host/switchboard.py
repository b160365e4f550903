"""A host's games side by side, for `--concurrency`: each open game has a lane in a thread."""

import os
import socket
import threading
import traceback
from collections import deque
from queue import SimpleQueue
from time import perf_counter
from typing import Any

from cardhall.agents import system
from cardhall.agents.host.children import LAST_EXIT_SECONDS, Children
from cardhall.agents.host.lane import IDLE_LOOK_SECONDS, Games, Lane
from cardhall.agents.kit.connection import Connection
from cardhall.agents.system.interface import READ_BYTES, TERM_SECONDS
from cardhall.protocol.codec import envelopes_from_dealer, pack
from cardhall.protocol.envelopes import Bye, Start, Stop


class Switchboard:
    """The owner of the connection, which only one thread may use. It passes frames both ways."""

    def __init__(self, connection: Connection, children: Children, games: Games) -> None:
        self._connection = connection
        self._children = children
        self._games = games
        self._lines: list[_Line] = []
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._woken, self._wake = socket.socketpair()
        self._is_leaving = False

    def run(self) -> None:
        self._children.pause_all_but(None)  # The first child has only shown that the agent starts.
        try:
            while not (self._is_leaving and all(line.is_closed for line in self._lines)):
                self._exchange()
            self._send_frames()
        finally:
            self._hang_up()

    def send(self, frame: bytes) -> None:
        """Queue a frame for the dealer, from any thread.

        An empty one only wakes the switchboard.
        """
        self._outbox.put(frame)
        self._wake.send(b"+")

    def _exchange(self) -> None:
        if self._connection.wait_beside(self._woken.fileno(), IDLE_LOOK_SECONDS):
            self._woken.recv(READ_BYTES)
        self._send_frames()
        while self._connection.has_news():
            for message in envelopes_from_dealer(self._connection.receive()):
                self._route(message)
        # While a game is open, we cannot tell whether a process that we have adopted is its own.
        if not self._is_leaving and all(line.is_free for line in self._lines):
            self._games.look_after()
            everyone = [self._children, *(line.children for line in self._lines)]
            system.clear_orphans(set().union(*(each.pids for each in everyone)), living_too=True)

    def _send_frames(self) -> None:
        while not self._outbox.empty():
            if frame := self._outbox.get():
                self._connection.send(frame)

    def _route(self, message: Any) -> None:
        if type(message) is Bye:
            self._is_leaving = True
            for line in self._lines:
                line.put(message)
            return
        if type(message) is Start:
            self._free_line().table = message.table
        for line in self._lines:
            if line.table == message.table:
                line.put(message)

    def _free_line(self) -> "_Line":
        if not (line := next((each for each in self._lines if each.is_free), None)):
            self._lines.append(line := _Line(self, self._children.fresh_twin(), self._games))
        return line

    def _hang_up(self) -> None:
        """Stop every lane, and wait a moment, so that the children's last output is passed on."""
        deadline = perf_counter() + TERM_SECONDS
        for line in self._lines:
            line.put(Stop(line.table, "its host is ending"))
            line.put(Bye())
        for line in self._lines:
            line.thread.join(max(deadline - perf_counter(), 0))


class _Line:
    """A lane's thread, and what stands in for the connection there."""

    def __init__(self, switchboard: Switchboard, children: Children, games: Games) -> None:
        self.send = switchboard.send
        self.children = children
        self.table = 0
        self.is_closed = False
        self._games_begun = 0
        self._frames: deque[bytes] = deque()
        self._arrival = threading.Condition()
        self._lane = Lane(self, children, games.for_lane(children), is_alone=False)
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    @property
    def is_free(self) -> bool:
        return self._games_begun == self._lane.games_ended

    def put(self, message: Any) -> None:
        if type(message) is Start:
            self._games_begun += 1
        with self._arrival:
            self._frames.append(pack([message]))
            self._arrival.notify()

    def has_news(self, seconds: float = 0) -> bool:
        with self._arrival:
            return bool(self._arrival.wait_for(lambda: self._frames, seconds))

    def receive(self) -> bytes:
        return self._frames.popleft()

    def _run(self) -> None:
        try:
            self._lane.run()
            self.children.close(LAST_EXIT_SECONDS)
            self.is_closed = True
            self.send(b"")
        except Exception:  # The dealer plays the games of a lost host again.
            traceback.print_exc()
            os._exit(1)
