"""The dealer's ZeroMQ socket: addresses, encryption, frames and lost connections."""

import ipaddress
import re
import shlex
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

import zmq

from cardhall.agents.hosting import KEEPALIVE, wait_beside
from cardhall.dealer.errors import InputError, why
from cardhall.protocol.limits import MAX_FRAME_BYTES

_SOCKET_FRAME_LIMIT = 4 * MAX_FRAME_BYTES
"""ZeroMQ cuts off a larger frame without a word; below this we can name the cause."""
_QUEUED_FRAMES_PER_PEER = 16
_FRAMES_AT_A_TIME = 256
"""A flood must not keep the dealer from its clocks."""
_LINGER_MS = 300
_MORE_WITHOUT_WAITING = zmq.SNDMORE | zmq.DONTWAIT
_READABLE = (zmq.POLLIN, zmq.POLLIN | zmq.POLLOUT)
_MONITOR_EVENT = struct.Struct("=HI")
"""pyzmq can read these too, but its module for that imports all of asyncio."""
_ENDPOINT = re.compile(
    r"""(?:tcp://)? (?:
          (?P<host> \[[0-9a-fA-F:.]+\] | [^:/\s]+ )? : (?P<port> \d{1,5} | \* )
        | (?P<only_port> \d{1,5} )
        | (?P<only_host> [^:/\s]+ )
    )""",
    re.VERBOSE,
)
_EVERY_ADDRESS = ("*", "0.0.0.0", "[::]")
_MAX_PORT = 65535


class Address(NamedTuple):
    """The part of a ticket that leads to this dealer."""

    endpoint: str
    server_key: str | None = None


class Packet(NamedTuple):
    """One ZeroMQ message, and where it came from."""

    peer: bytes
    connection: int
    """The descriptor, by which `closed_connections` will name the connection."""
    data: bytes | None
    """`None` if the peer sent several frames as one ZeroMQ message."""


class Server:
    """The dealer's ROUTER socket, with the monitor that reports closed connections."""

    def __init__(self) -> None:
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.linger = _LINGER_MS
        self._socket.router_mandatory = True
        self._socket.maxmsgsize = _SOCKET_FRAME_LIMIT
        self._socket.rcvhwm = _QUEUED_FRAMES_PER_PEER
        for option, value in KEEPALIVE.items():
            self._socket.set(option, value)
        self._monitor = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)

    def bind(self, endpoint: str) -> Address:
        self._socket.bind(endpoint)
        return Address(self._socket.get_string(zmq.LAST_ENDPOINT))

    def listen(self, wanted: str) -> Address:
        """Bind where the user asked; off loopback, with CURVE. This must be the last bind."""
        found = _ENDPOINT.fullmatch(wanted.strip())
        if found is None:
            raise InputError(f"cannot listen on '{wanted}': write it like tcp://0.0.0.0:5555")
        host = found["host"] or found["only_host"] or ("127.0.0.1" if found["only_port"] else "*")
        port = found["port"] or found["only_port"] or "*"
        if port != "*" and int(port) > _MAX_PORT:
            raise InputError(f"cannot listen on {wanted}: a port is at most {_MAX_PORT}")
        try:
            ip = host if host == "*" or "[" in host else socket.gethostbyname(host)
            is_loopback = ip != "*" and ipaddress.ip_address(ip.strip("[]")).is_loopback
            key = None if is_loopback else self._encrypt()
            self._socket.ipv6 = "[" in host
            bound = self.bind(f"tcp://{ip}:{port}").endpoint
        except (OSError, ValueError, zmq.ZMQError) as error:
            raise InputError(f"cannot listen on {wanted}: {why(error)}") from None
        shown = socket.gethostname() if ip in _EVERY_ADDRESS else ip
        return Address(f"tcp://{shown}:{bound.rpartition(':')[2]}", key)

    def wait(self, descriptor: int, seconds: float) -> bool:
        return wait_beside([self._socket, self._monitor], descriptor, seconds)

    def receive(self) -> Iterator[Packet]:
        for _ in range(_FRAMES_AT_A_TIME):
            try:
                peer = self._socket.recv(zmq.DONTWAIT)
            except zmq.Again:
                return
            first = last = self._socket.recv(copy=False)
            while last.more:
                last = self._socket.recv(copy=False)
            yield Packet(peer, int(first.get(zmq.SRCFD)), first.bytes if last is first else None)

    def closed_connections(self) -> Iterator[int]:
        while self._monitor.getsockopt(zmq.EVENTS) in _READABLE:
            _, descriptor = _MONITOR_EVENT.unpack(self._monitor.recv_multipart()[0])
            yield descriptor

    def send(self, peer: bytes, data: bytes) -> bool:
        """False if the peer has gone, or takes no more."""
        try:
            self._socket.send(peer, _MORE_WITHOUT_WAITING)
            self._socket.send(data, zmq.DONTWAIT)
        except zmq.ZMQError as error:
            if error.errno not in (zmq.EHOSTUNREACH, zmq.EAGAIN):
                raise
            return False
        return True

    def close(self) -> None:
        self._socket.disable_monitor()
        self._context.destroy(linger=_LINGER_MS)

    def _encrypt(self) -> str:
        public, secret = zmq.curve_keypair()
        # People paste the key into a shell, so we take one without $, * and the like.
        while shlex.quote(public.decode()) != public.decode():
            public, secret = zmq.curve_keypair()
        self._socket.curve_secretkey, self._socket.curve_server = secret, True
        return public.decode()
