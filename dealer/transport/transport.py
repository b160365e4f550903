"""Connect the agents' sessions to the socket, to their processes and to the time."""

import secrets
from collections.abc import Hashable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

from cardhall.dealer.common.files import require_outputs
from cardhall.dealer.common.log import SILENCE, Logger, notify
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.processes.output import OutputSink
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.processes.usage import usable_cores
from cardhall.dealer.transport.clock import GLANCE_SECONDS, DealerTime
from cardhall.dealer.transport.server import Packet, Server
from cardhall.dealer.transport.session import AgentSession, Stage
from cardhall.dealer.transport.supervisor import Supervisor
from cardhall.dealer.transport.tickets import TicketIssuer
from cardhall.protocol.codec import FromAgent, Reader, pack
from cardhall.protocol.envelopes import VERSION, Envelope, Hello, Refusal, Welcome
from cardhall.protocol.faults import Cause, Fault, ProtocolError
from cardhall.protocol.game import Game
from cardhall.protocol.limits import MAX_INTEGER
from cardhall.protocol.ticket import Ticket

_SECRET_BYTES = 16
_QUICK_AGENTS_PER_CORE = 8
_EXIT_WAIT_SECONDS = 0.5
"""After a hang-up, how long to wait for the exit status, which says more."""
_DISCONNECTED = "its connection was lost, or it sent a frame far over the limit"


@dataclass(eq=False)
class _Peer:
    """A session, and the peer that has claimed it."""

    session: AgentSession
    name: str
    is_remote: bool
    secret: str
    log: Logger
    may_be_human: bool
    peer: bytes | None = None
    descriptor: int | None = None
    hung_up_at: float | None = None


class AgentTransport:
    """The event loop that carries all sessions' frames, one exchange at a time.

    It lets only as many local agents think at once as it has cores; agents that answer at once may
    share one. A seat belongs to its secret, and from the greeting on to that one connection.
    """

    def __init__(
        self, game: Game, entrants: Sequence[Entrant], run_options: RunOptions, log: Logger
    ) -> None:
        self.time = DealerTime(run_options.timeout)
        self.cores = run_options.cores or usable_cores()
        self._game = game
        self._run_options = run_options
        self._log = log
        self._reader = Reader(game.moves + game.answers)
        self._connections: list[_Peer] = []
        self._by_peer: dict[bytes, _Peer] = {}
        self._spent_tickets: dict[str, str] = {}
        """For each remote secret that is no longer good, the reason."""
        self._next_look = 0.0
        agents = {path: "an agent" for entrant in entrants for path in entrant.paths}
        require_outputs({"tickets file": run_options.tickets_file}, agents)
        with ExitStack() as stack:
            self._tickets = stack.enter_context(closing(TicketIssuer(run_options.tickets)))
            self._sandbox = Sandbox.of(entrants, run_options) if run_options.sandbox else None
            if self._sandbox:
                stack.callback(self._sandbox.close)
            self._server = stack.enter_context(closing(Server()))
            self._loopback = self._server.bind("tcp://127.0.0.1:*")
            self._inside = self._public = self._loopback
            if self._sandbox:
                self._server.bind(self._sandbox.endpoint_outside)
                self._inside = self._loopback._replace(endpoint=self._sandbox.endpoint_inside)
            if run_options.listen:
                self._public = self._server.listen(run_options.listen)
            self.supervisor = Supervisor(
                self._sandbox, self.time, log, side_by_side=bool(run_options.concurrency)
            )
            stack.callback(self.supervisor.close)
            self._resources = stack.pop_all()

    @property
    def local_processes(self) -> int:
        """How many local agents are running, including those that are being ended."""
        return sum(not each.is_remote for each in self._connections)

    @property
    def has_busy_hosts(self) -> bool:
        sessions = [each.session for each in self._connections if each.session.hello.hosts_games]
        return any(each.is_working or each.batcher.outbox for each in sessions)

    def open(self, entrant: Entrant, sandbox_key: Hashable, output: OutputSink) -> AgentSession:
        """Start the entrant's process, or hand out its ticket."""
        run_options, secret = self._run_options, secrets.token_hex(_SECRET_BYTES)
        session = AgentSession(
            self._game.name,
            run_options.timeout,
            run_options.start_seconds(is_remote=entrant.is_remote),
            self.time.now(),
        )
        log = self._log.bind(agent=entrant.name)
        may_be_human = entrant.is_person or (
            entrant.is_remote and not run_options.keeps_clock_for_people
        )
        self._connections.append(
            _Peer(session, entrant.name, entrant.is_remote, secret, log, may_be_human)
        )
        is_inside = self._sandbox and self._sandbox.holds(entrant)
        address = self._inside if is_inside else self._loopback
        if entrant.is_remote:
            address = self._public
        ticket = Ticket(address.endpoint, secret, address.server_key)
        if entrant.is_remote:
            self._tickets.issue(entrant.name, ticket, Ticket(self._loopback.endpoint, secret))
        else:
            self.supervisor.start(session, entrant, sandbox_key, ticket, output)
        return session

    def exchange(self) -> list[AgentSession]:
        """Send what is ready, wait a moment for news, and pass it to the sessions.

        Returns the sessions that have ended.
        """
        self._note_hang_ups()
        self._send_frames()
        unseen = [
            each.session
            for each in self._connections
            if each.session.wants_glance and not each.is_remote
        ]
        seconds = GLANCE_SECONDS if unseen else self.time.tick
        has_news = self._server.wait(self.supervisor.fileno(), seconds)
        # Read the time first: a reply that was there by now is never late.
        now = self.time.now()
        for packet in self._server.receive():
            self._route(packet, now)
        for session in unseen:
            if session.wants_glance and session.clock.reading(now) >= GLANCE_SECONDS:
                self.supervisor.glance_at(session)
        if has_news or now >= self._next_look:
            self.supervisor.poll_processes()
            self._next_look = now + self.time.tick / 2
            for connection in self._connections:
                self._look_at(connection, now)
        gone = [each for each in self._connections if each.session.stage is Stage.GONE]
        return [self._drop(each) for each in gone if self.supervisor.end(each.session, now)]

    def send_to_people(self) -> None:
        """Send them their news now, since a seat in this process may hold up the next exchange."""
        for connection in self._connections:
            if connection.session.is_human:
                self._send(connection)

    def say_goodbye(self) -> None:
        """Dismiss every agent, and give each its moment to end by itself."""
        for connection in self._connections:
            connection.session.dismiss(self.time.now(), is_local=not connection.is_remote)
        while any(each.session.stage is Stage.LEAVING for each in self._connections):
            self.exchange()

    def close(self) -> None:
        """End whatever still runs."""
        self._resources.close()

    def _send_frames(self) -> None:
        """Send frames to as many agents as there are cores for.

        The others' requests gather meanwhile.
        """
        free_cores, waiting = float(self.cores), []
        takes_turns = not self._run_options.concurrency  # With it, the open games are the limit.
        for connection in self._connections:
            session = connection.session
            computes_here = not (connection.is_remote or session.is_human)
            needs_core = takes_turns and session.stage is Stage.PLAYING and computes_here
            if needs_core and session.is_working:
                free_cores -= _share_of_core(session)
            elif needs_core and session.batcher.queued:
                waiting.append(connection)
            elif session.batcher.outbox and not (needs_core and session.seats):
                self._send(connection)
        for connection in waiting:
            free_cores -= _share_of_core(connection.session)
            if free_cores < 0:
                break
            self._send(connection)
            self._connections.remove(connection)
            self._connections.append(connection)

    def _send(self, connection: _Peer) -> None:
        session = connection.session
        if connection.peer is None or connection.hung_up_at or session.stage is Stage.GONE:
            return
        if frame := session.take_frame(self.time.now()):
            _trace(connection.log, "frame_sent", frame)
            self.supervisor.wake(session)
            if not self._server.send(connection.peer, pack(frame)):
                connection.hung_up_at = self.time.now()

    def _route(self, packet: Packet, now: float) -> None:
        connection = self._sender(packet)
        try:
            if packet.data is None:
                raise ProtocolError("a ZeroMQ message must have exactly one part")
            messages = self._reader.from_agent(packet.data)
        except ProtocolError as error:
            fault = Fault(Cause.PROTOCOL, f"it sent an invalid message: {error}")
            if connection:
                connection.session.lose(fault)
            else:
                self._refuse(packet.peer, fault.summary)
            return
        if connection:
            _trace(connection.log, "frame_received", messages)
            connection.session.receive(messages, now)
        else:
            self._admit(packet, messages, now)

    def _sender(self, packet: Packet) -> _Peer | None:
        """The peer that sent the packet.

        `None` for a stranger, even one that reuses a peer's id.
        """
        connection = self._by_peer.get(packet.peer)
        if connection is None or connection.descriptor != packet.connection:
            return None
        if connection.is_remote:
            self._note_hang_ups()
            return None if connection.hung_up_at else connection
        return connection

    def _admit(self, packet: Packet, messages: Sequence[FromAgent], now: float) -> None:
        if len(messages) != 1 or not isinstance(hello := messages[0], Hello):
            self._refuse(packet.peer, "the first frame must hold one hello, and nothing else")
            return
        connection = self._waiting_for(hello.secret)
        if connection is None:
            unknown = "this ticket is not for any seat here"
            self._refuse(packet.peer, self._spent_tickets.get(hello.secret, unknown))
            return
        # An older connection may have had the same descriptor; its end must be noted first.
        self._note_hang_ups()
        connection.peer, connection.descriptor = packet.peer, packet.connection
        self._by_peer[packet.peer] = connection
        name, remote, session = connection.name, connection.is_remote, connection.session
        if remote:
            self._spent_tickets[connection.secret] = "this ticket has been used already"
            self._tickets.take_back(connection.secret)
        session.greet(hello, now, may_be_human=connection.may_be_human)
        if session.stage is Stage.PLAYING:
            timeout_ms = min(round(self._run_options.timeout * 1000), MAX_INTEGER)
            welcome = Welcome(VERSION, self._game.name, name, timeout_ms)
            self._server.send(packet.peer, pack([welcome]))
            connection.log.info("agent_joined")
            if remote:
                notify(f"{name} joined{' as a person, with no clock' * session.is_human}")

    def _waiting_for(self, secret: str) -> _Peer | None:
        for connection in self._connections:
            is_its = secrets.compare_digest(connection.secret.encode(), secret.encode())
            if is_its and connection.session.stage is Stage.JOINING:
                return connection
        return None

    def _refuse(self, peer: bytes, reason: str) -> None:
        self._log.info("peer_refused", reason=reason)
        self._server.send(peer, pack([Refusal(reason)]))

    def _note_hang_ups(self) -> None:
        for descriptor in self._server.closed_connections():
            for connection in self._connections:
                if connection.descriptor == descriptor and not connection.hung_up_at:
                    connection.hung_up_at = self.time.now()
                    self.supervisor.wake(connection.session)  # A paused host could not say why.

    def _look_at(self, connection: _Peer, now: float) -> None:
        session, is_local = connection.session, not connection.is_remote
        self.supervisor.look_at(session, now)
        if connection.hung_up_at and not (is_local and session.stage is Stage.LEAVING):
            if now >= connection.hung_up_at + (_EXIT_WAIT_SECONDS if is_local else 0):
                session.lose(Fault(Cause.DISCONNECTED, _DISCONNECTED))
        elif session.stage is Stage.GONE:
            return
        elif stops := session.check_clocks(now):
            assert connection.peer
            self._server.send(connection.peer, pack(stops))

    def _drop(self, connection: _Peer) -> AgentSession:
        self._connections.remove(connection)
        session, peer = connection.session, connection.peer
        self.supervisor.release(session)
        if peer and self._by_peer.get(peer) is connection:
            del self._by_peer[peer]
        if connection.is_remote:
            self._spent_tickets.setdefault(connection.secret, "this ticket came too late")
            self._tickets.take_back(connection.secret)
            if session.fault and peer and not connection.hung_up_at:
                self._refuse(peer, str(session.fault))
        connection.log.info("agent_gone", reason=str(session.fault or "finished"))
        return session


def _share_of_core(session: AgentSession) -> float:
    """How much of a core the agent counts for.

    Quick agents share one, which saves the dealer time.
    """
    return 1 / _QUICK_AGENTS_PER_CORE if session.is_quick else 1


def _trace(log: Logger, event: str, frame: Sequence[Envelope]) -> None:
    """Log each message's kind and table, and none of its content, which may be hidden cards."""
    if log is not SILENCE:
        kinds = [f"{type(each).__name__.lower()} {getattr(each, 'table', '')}" for each in frame]
        log.debug(event, messages=[kind.rstrip() for kind in kinds])
