"""The loop of an agent process: greet the dealer, then answer for any number of tables."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple, cast

from cardhall.agents.kit.connection import Connection, DealerGone
from cardhall.agents.kit.games import KITS
from cardhall.agents.kit.loader import AgentClass
from cardhall.agents.kit.sitting import Sitting
from cardhall.protocol.codec import Reader, pack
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
from cardhall.protocol.message import Event, Message
from cardhall.protocol.ticket import Ticket

WELCOME_SECONDS = 10.0
FLUSH_SECONDS = 0.05
"""Replies gather for at most this long. Each frame sent shows the dealer that we are not hung."""
_BATCH_BYTES = 2048
"""A frame of this size is almost surely one of a match."""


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
        reader = Reader(kit.public.messages)
        _Client(
            connection, reader, lambda seed: kit.sitting(agent_class, seed, None), listener
        ).run()


def decline(ticket: Ticket, fault: Fault) -> None:
    """Tell the dealer why this agent cannot start."""
    with Connection(ticket) as connection:
        hello = Hello(VERSION, ticket.secret, problem=fault.summary, detail=fault.detail)
        connection.send(pack([hello]))
        connection.receive(WELCOME_SECONDS)


def _greet(connection: Connection, hello: Hello) -> Welcome:
    connection.send(pack([hello]))
    match Reader().read(connection.receive(WELCOME_SECONDS)):
        case [Welcome() as welcome]:
            return welcome
        case [Refusal(reason)]:
            raise DealerGone(f"the dealer refused: {reason}")
    raise DealerGone("the dealer did not answer the greeting")


class _Codec(NamedTuple):
    read: Callable[[bytes], Sequence[Any]]
    pack: Callable[[Sequence[Message]], bytes]
    request: type[Request]
    reply: type[Reply]

    def for_batches(self) -> "_Codec":
        from cardhall.protocol import batches

        read = batches.BatchReader(self.read).read
        return _Codec(read, batches.pack, batches.QuickRequest, batches.QuickReply)


class _Client:
    def __init__(
        self,
        connection: Connection,
        reader: Reader,
        sit: Callable[[str], Sitting],
        listener: Listener,
    ) -> None:
        self._connection = connection
        self._codec = _Codec(reader.read, pack, Request, Reply)
        self._sit = sit
        self._listener = listener
        self._sittings: dict[int, Sitting] = {}
        self._replies: list[Reply | Failure] = []
        self._flush_at = 0.0

    def run(self) -> None:
        while True:
            frame = self._connection.receive()
            if len(frame) > _BATCH_BYTES and self._codec.request is Request:
                self._codec = self._codec.for_batches()
            self._flush_at = perf_counter() + FLUSH_SECONDS
            requests = (self._codec.request, Request)
            for message in self._codec.read(frame):
                if type(message) in requests:
                    self._respond(message)
                elif type(message) is Start:
                    self._sittings[message.table] = self._sit(message.seed)
                elif type(message) is End:
                    self._end(message)
                elif type(message) is Refusal:
                    raise DealerGone(f"the dealer dismissed this agent: {message.reason}")
                elif type(message) is Bye:
                    return
            if self._replies:
                self._flush()

    def _end(self, end: End) -> None:
        self._sittings.pop(end.table).leave(end.events)
        self._listener.ended(end.events[-1] if end.events else None)
        if perf_counter() > self._flush_at:
            self._flush()  # Even an empty frame shows that we are only busy.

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
        self._replies.append(self._codec.reply(table, number, move, int((now - began) * 1e6)))
        if now > self._flush_at:
            self._flush()

    def _flush(self) -> None:
        self._connection.send(self._codec.pack(self._replies))
        self._replies = []
        self._flush_at = perf_counter() + FLUSH_SECONDS
