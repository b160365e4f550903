"""Connects links to the world: the socket, the agents' processes and the clock."""

import errno
import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from time import monotonic

from cardhall.dealer.decoder import Decoder, Incoming
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import CardhallError, StartError
from cardhall.dealer.hall.conditions import Conditions
from cardhall.dealer.hall.link import Link, State
from cardhall.dealer.hall.server import Packet, Server
from cardhall.dealer.log import Logger, notify
from cardhall.dealer.processes.agent_process import AgentProcess
from cardhall.dealer.processes.output import OutputSink
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.processes.warden import ScratchFolder
from cardhall.protocol.batches import pack
from cardhall.protocol.envelopes import VERSION, Hello, Refusal, Welcome
from cardhall.protocol.faults import Cause, Fault, ProtocolError
from cardhall.protocol.game import PublicGame
from cardhall.protocol.limits import MAX_INTEGER
from cardhall.protocol.ticket import Ticket

_SECRET_BYTES = 16
_PROGRAM_ERRORS = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.ENOTDIR)
_TICK_SECONDS = 0.05
"""The longest wait between looks at the clocks and the processes."""
_BRISK_TICK_SECONDS = 0.002
"""The same while a process is about to end."""
_EXIT_WAIT_SECONDS = 0.5
"""After a hang-up, how long to wait for the exit status, which says more."""


@dataclass(eq=False)
class _Line:
    """A link, and what carries it."""

    entrant: Entrant
    link: Link
    secret: str
    log: Logger
    process: AgentProcess | None = None
    peer: bytes | None = None
    connection: int | None = None
    hung_up_at: float | None = None


class Switchboard:
    """A seat belongs to its secret, and from the greeting on to that one connection."""

    def __init__(
        self,
        game: PublicGame,
        entrants: Sequence[Entrant],
        conditions: Conditions,
        output: OutputSink,
        log: Logger,
    ) -> None:
        self._game = game
        self._conditions = conditions
        self._output = output
        self._log = log
        self._decoder = Decoder(game)
        self._lines: list[_Line] = []
        self._next_round = 0.0
        self._by_peer: dict[bytes, _Line] = {}
        self._spent_tickets: dict[str, str] = {}
        """For each remote secret that is no longer good, the reason."""
        self._sandbox = Sandbox(entrants, conditions.private) if conditions.sandbox else None
        with ExitStack() as resources:
            self._server = Server()
            resources.callback(self._server.close)
            self._local = self._public = self._server.bind("tcp://127.0.0.1:*")
            if self._sandbox:  # It has no network, so it gets a socket file.
                scratch = ScratchFolder()
                resources.callback(scratch.close)
                self._local = self._server.bind(f"ipc://{scratch.path}/dealer")
            if conditions.listen:
                self._public = self._server.listen(conditions.listen)
            self._resources = resources.pop_all()

    def open(self, entrant: Entrant) -> Link:
        """Start the entrant's process, or hand out its ticket."""
        conditions, secret = self._conditions, secrets.token_hex(_SECRET_BYTES)
        link = Link(
            self._game.name, conditions.timeout, conditions.start_seconds(entrant), monotonic()
        )
        line = _Line(entrant, link, secret, self._log.bind(agent=entrant.name))
        self._lines.append(line)
        address = self._public if entrant.is_remote else self._local
        ticket = Ticket(address.endpoint, secret, address.server_key)
        if entrant.is_remote:
            notify(f"Waiting for {entrant.name}: cardhall agent AGENT --join {ticket}")
            return link
        try:
            line.process = AgentProcess(entrant, ticket, self._output, self._sandbox)
        except StartError as error:
            link.lose(Fault(Cause.NO_START, str(error)))
        except OSError as error:
            if error.errno not in _PROGRAM_ERRORS:  # A full disk, say, is no agent's fault.
                raise CardhallError(f"cannot start a process: {error.strerror}") from None
            link.lose(Fault(Cause.NO_START, f"cannot run its program: {error.strerror}"))
        else:
            line.log.info("agent_started", pid=line.process.pid)
        return link

    def exchange(self) -> None:
        """Send what is ready, wait a moment for news, and pass it to the links."""
        self._note_hang_ups()
        # A tournament keeps many agents up between their games, and those can wait for a tick.
        lines = [line for line in self._lines if not line.link.is_idle]
        if not lines or monotonic() > self._next_round:
            lines, self._next_round = list(self._lines), monotonic() + _TICK_SECONDS
        for line in lines:
            self._send(line)
        processes = [line.process for line in lines if line.process]
        ready = self._server.wait(
            [process.output_fd for process in processes if not process.output_ended],
            _BRISK_TICK_SECONDS if any(map(_is_ending, lines)) else _TICK_SECONDS,
        )
        # Read the clock first: a reply that was there by now is never late.
        now = monotonic()
        for packet in self._server.receive():
            self._route(packet, now)
        for process in processes:
            if process.output_fd in ready:
                process.read_output()
        for line in lines:
            self._check(line, now)
            if line.link.state is State.GONE:
                self._drop(line)

    def say_goodbye(self) -> None:
        """Dismiss every agent, and give each its moment to end by itself."""
        for line in self._lines:
            line.link.dismiss(monotonic())
        while any(line.link.state is State.LEAVING for line in self._lines):
            self.exchange()

    def close(self) -> None:
        """End whatever still runs, at once."""
        with self._resources, ExitStack() as stops:
            for line in self._lines:
                if line.process:
                    stops.callback(line.process.stop)

    def _send(self, line: _Line) -> None:
        if line.peer is None or line.hung_up_at or line.link.state is State.GONE:
            return
        if frame := line.link.take_frame(monotonic()):
            line.log.debug("frame_sent", messages=len(frame))
            if not self._server.send(line.peer, pack(frame)):
                line.hung_up_at = monotonic()

    def _route(self, packet: Packet, now: float) -> None:
        line = self._sender(packet)
        try:
            if packet.data is None:
                raise ProtocolError("a ZeroMQ message must have exactly one part")
            messages = self._decoder.frame(packet.data)
        except ProtocolError as error:
            fault = Fault(Cause.PROTOCOL, f"it sent an invalid message: {error}")
            if line:
                line.link.lose(fault)
            else:
                self._refuse(packet.peer, fault.summary)
            return
        if line:
            line.log.debug("frame_received", messages=len(messages))
            line.link.receive(messages, now)
        else:
            self._admit(packet, messages)

    def _sender(self, packet: Packet) -> _Line | None:
        """`None` for a stranger, even one with the id and descriptor of a peer that left."""
        line = self._by_peer.get(packet.peer)
        if line is None or line.connection != packet.connection:
            return None
        if line.entrant.is_remote:
            self._note_hang_ups()
            return None if line.hung_up_at else line
        return line

    def _admit(self, packet: Packet, messages: Sequence[Incoming]) -> None:
        if len(messages) != 1 or not isinstance(hello := messages[0], Hello):
            self._refuse(packet.peer, "the first frame must hold one hello, and nothing else")
            return
        line = self._line_for(hello.secret)
        if line is None:
            unknown = "this ticket is not for any seat here"
            self._refuse(packet.peer, self._spent_tickets.get(hello.secret, unknown))
            return
        # An older connection may have had the same descriptor; its end must be noted first.
        self._note_hang_ups()
        line.peer, line.connection = packet.peer, packet.connection
        self._by_peer[packet.peer] = line
        name, remote = line.entrant.name, line.entrant.is_remote
        if remote:
            self._spent_tickets[line.secret] = "this ticket has been used already"
        line.link.greet(hello, may_be_human=remote and self._conditions.waits_for_people)
        if line.link.state is State.PLAYING:
            timeout_ms = min(round(self._conditions.timeout * 1000), MAX_INTEGER)
            self._server.send(
                packet.peer, pack([Welcome(VERSION, self._game.name, name, timeout_ms)])
            )
            line.log.info("agent_joined")
            if remote:
                notify(f"{name} joined{' as a person, with no clock' * line.link.is_human}")

    def _line_for(self, secret: str) -> _Line | None:
        joining = (line for line in self._lines if line.link.state is State.JOINING)
        claimed = secret.encode()
        return next(
            (n for n in joining if secrets.compare_digest(n.secret.encode(), claimed)), None
        )

    def _refuse(self, peer: bytes, reason: str) -> None:
        self._log.info("peer_refused", reason=reason)
        self._server.send(peer, pack([Refusal(reason)]))

    def _note_hang_ups(self) -> None:
        for connection in self._server.closed_connections():
            for line in self._lines:
                if line.connection == connection and not line.hung_up_at:
                    line.hung_up_at = monotonic()

    def _check(self, line: _Line, now: float) -> None:
        link = line.link
        if line.process and (ending := line.process.ending()):
            link.lose(ending)
        elif line.hung_up_at and not (line.process and link.state is State.LEAVING):
            if now > line.hung_up_at + (_EXIT_WAIT_SECONDS if line.process else 0):
                link.lose(
                    Fault(
                        Cause.DISCONNECTED,
                        "its connection was lost, or it sent a frame far over the limit",
                    )
                )
        elif link.deadline is not None and now > link.deadline:
            link.lose(link.overdue())

    def _drop(self, line: _Line) -> None:
        self._lines.remove(line)
        link, fault = line.link, line.link.fault
        if line.peer and self._by_peer.get(line.peer) is line:
            del self._by_peer[line.peer]
        if line.entrant.is_remote:
            self._spent_tickets.setdefault(line.secret, "this ticket came too late")
        if line.process:
            line.process.stop()
            if fault and not fault.detail:
                link.fault = Fault(fault.cause, fault.summary, line.process.last_output)
        elif fault and line.peer and not line.hung_up_at:
            self._refuse(line.peer, str(fault))
        line.log.info("agent_gone", reason=str(fault or "finished"))


def _is_ending(line: _Line) -> bool:
    closing = line.process is not None and line.process.output_ended
    return (
        bool(line.hung_up_at)
        or line.link.state is State.GONE
        or (closing and line.link.state is not State.PLAYING)
    )
