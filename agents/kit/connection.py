"""An agent's socket to its dealer."""

import os
from types import TracebackType
from typing import Any, Self

import zmq

from cardhall.agents import system
from cardhall.protocol.ticket import Ticket

KEEPALIVE = {
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 4,
    zmq.TCP_KEEPALIVE_INTVL: 2,
    zmq.TCP_KEEPALIVE_CNT: 3,
    zmq.TCP_MAXRT: 10_000 if system.LIMITS_RETRANSMISSION else 0,
}
"""Socket options with which either end notices a cut link within about ten seconds.

Keepalive probes only an idle link. `TCP_MAXRT` covers a link with data under way, but libzmq
ignores it on a system without `TCP_USER_TIMEOUT` or `TCP_MAXRT` of its own, such as macOS.
"""

_ID_BYTES = 32
_LINGER_MS = 500
_POLL_MS = 500
"""On Windows, Ctrl-C does not end a poll, so a wait without end is made of short ones."""
_HANDSHAKE_FAILED = zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL | zmq.EVENT_HANDSHAKE_FAILED_AUTH


class DealerGone(Exception):
    """The dealer cannot be reached, has gone, or has refused us."""


def wait_beside(sockets: list[Any], descriptor: int, seconds: float) -> bool:
    """Wait until a ZeroMQ socket or `descriptor` is readable. True if `descriptor` is."""
    watched = [(item, zmq.POLLIN) for item in (*sockets, descriptor)]
    return any(item == descriptor for item, _ in zmq.zmq_poll(watched, int(seconds * 1000)))


class Connection:
    """An agent's socket, which sends frames to the dealer and waits for its frames or its loss."""

    def __init__(self, ticket: Ticket) -> None:
        self._endpoint = ticket.endpoint
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.DEALER)
        self._socket.linger = _LINGER_MS
        # Nobody can guess this, and so pose as us at the moment that we drop out.
        self._socket.routing_id = os.urandom(_ID_BYTES).hex().encode()
        self._socket.ipv6 = "[" in ticket.endpoint
        for option, value in KEEPALIVE.items():
            self._socket.set(option, value)
        if ticket.server_key:
            self._socket.curve_publickey, self._socket.curve_secretkey = zmq.curve_keypair()
            self._socket.curve_serverkey = ticket.server_key.encode()
        self._monitor = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED | _HANDSHAKE_FAILED)
        self._poller = zmq.Poller()
        self._poller.register(self._socket, zmq.POLLIN)
        self._poller.register(self._monitor, zmq.POLLIN)
        self._socket.connect(ticket.endpoint)
        self._answered = False

    def send(self, frame: bytes) -> None:
        self._socket.send(frame)

    def has_news(self, seconds: float = 0) -> bool:
        """Wait up to `seconds` for a frame or the loss of the link, and say whether one came."""
        return bool(self._poller.poll(int(seconds * 1000)))

    def wait_beside(self, descriptor: int, seconds: float) -> bool:
        return wait_beside([self._socket, self._monitor], descriptor, seconds)

    def receive(self, seconds: float | None = None) -> bytes:
        """The next frame. Without `seconds`, the wait ends when the link does."""
        if seconds is not None:
            self._poller.poll(int(seconds * 1000))
        while seconds is None and not self._poller.poll(_POLL_MS):
            pass
        try:
            frame = self._socket.recv(zmq.DONTWAIT)
        except zmq.Again:
            if self._answered:
                raise DealerGone(f"lost the dealer at {self._endpoint}") from None
            raise DealerGone(
                f"no dealer at {self._endpoint} takes this ticket: it is mistyped, "
                "its game is over, or the address cannot be reached from here"
            ) from None
        self._answered = True
        return frame

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._socket.disable_monitor()
        self._context.destroy(linger=0 if error else _LINGER_MS)
