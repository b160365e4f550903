"""The loop of an agent process: greet the dealer, then answer for any number of tables."""

from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any, cast

from cardhall.agents.kit.connection import Connection, DealerGone
from cardhall.agents.kit.games import KITS
from cardhall.agents.kit.loader import AgentClass
from cardhall.agents.kit.sitting import Sitting
from cardhall.protocol.codec import Reader
from cardhall.protocol.envelopes import (
    VERSION,
    Bye,
    End,
    Failure,
    Hello,
    Refusal,
    Reply,
    Request,
    Start,
    Welcome,
)
from cardhall.protocol.faults import Fault
from cardhall.protocol.limits import MAX_INTEGER
from cardhall.protocol.message import Event
from cardhall.protocol.ticket import Ticket

WELCOME_SECONDS = 10.0
FLUSH_SECONDS = 0.05
"""Replies gather for at most this long. Each frame sent shows the dealer that we are not hung."""


class Listener:
    """Hears how things go, for the sake of whoever started the agent by hand."""

    def welcomed(self, welcome: Welcome) -> None: ...
    def failed(self, fault: Fault) -> None: ...
    def ended(self, last_event: Event | None) -> None: ...


def serve(
    classes: Mapping[str, AgentClass],
    ticket: Ticket,
    *,
    human: bool = False,
    listener: Listener | None = None,
) -> None:
    """Play until the dealer says goodbye. Raises `DealerGone` if it ends any other way."""
    listener = listener or Listener()
    hello = Hello(VERSION, ticket.secret, tuple(classes), many_tables=not human, human=human)
    with Connection(ticket) as connection:
        welcome = _greet(connection, hello)
        listener.welcomed(welcome)
        kit, agent_class = KITS[welcome.game], classes[welcome.game]
        client = _Client(connection, lambda seed: kit.sitting(agent_class, seed, None), listener)
        client.run(Reader(kit.public.messages))


def decline(ticket: Ticket, fault: Fault) -> None:
    """Tell the dealer why this agent cannot start."""
    with Connection(ticket) as connection:
        connection.send([Hello(VERSION, ticket.secret, problem=fault.summary, detail=fault.detail)])
        connection.receive(WELCOME_SECONDS)


def _greet(connection: Connection, hello: Hello) -> Welcome:
    connection.send([hello])
    match Reader().read(connection.receive(WELCOME_SECONDS)):
        case [Welcome() as welcome]:
            return welcome
        case [Refusal(reason)]:
            raise DealerGone(f"the dealer refused: {reason}")
    raise DealerGone("the dealer did not answer the greeting")


class _Client:
    def __init__(
        self, connection: Connection, sit: Callable[[str], Sitting], listener: Listener
    ) -> None:
        self._connection = connection
        self._sit = sit
        self._listener = listener
        self._sittings: dict[int, Sitting] = {}
        self._replies: list[Reply | Failure] = []
        self._flush_at = 0.0

    def run(self, reader: Reader) -> None:
        while True:
            frame = self._connection.receive()
            self._flush_at = perf_counter() + FLUSH_SECONDS
            for message in reader.read(frame):
                if type(message) is Request:
                    self._respond(message)
                elif type(message) is Start:
                    self._sittings[message.table] = self._sit(message.seed)
                elif type(message) is End:
                    self._sittings.pop(message.table).leave(message.events)
                    self._listener.ended(message.events[-1] if message.events else None)
                elif type(message) is Refusal:
                    raise DealerGone(f"the dealer dismissed this agent: {message.reason}")
                elif type(message) is Bye:
                    return
            self._flush()

    def _respond(self, request: Request) -> None:
        table, number = request.table, request.request
        began = perf_counter()
        try:
            move = self._sittings[table].respond(request.events, request.prompt)
        except Fault as fault:
            cause = cast(Any, fault.cause.value)
            self._replies.append(Failure(table, number, fault.summary, fault.detail, cause))
            self._flush()  # Tracebacks are long, and many would overfill a frame.
            self._listener.failed(fault)
            return
        now = perf_counter()
        self._replies.append(Reply(table, number, move, min(int((now - began) * 1e6), MAX_INTEGER)))
        if now > self._flush_at:
            self._flush()

    def _flush(self) -> None:
        if self._replies:
            self._connection.send(self._replies)
            self._replies = []
            self._flush_at = perf_counter() + FLUSH_SECONDS
