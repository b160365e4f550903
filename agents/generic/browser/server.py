"""The web server of one seat: it hands out the page, and talks to it over a WebSocket."""

import json
import logging
import queue
import re
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from time import monotonic

import msgspec
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from cardhall.protocol.viewer.frames import Json

_LOOPBACK = "127.0.0.1"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
"""Any port will do, since a tunnel may bring the page to another one."""
_SECRET_BYTES = 16
_MAX_WISH_BYTES = 1024
_CLOSE_SECONDS = 0.5
_RELOAD_SECONDS = 3.0
"""A page that has left, and stays away for so long, was closed and not only reloaded."""
_ABSENCE_SECONDS = 15.0
"""A page that has not said goodbye gets longer, since it may be cut off or still loading."""
_GOODBYES = (CloseCode.NORMAL_CLOSURE, CloseCode.GOING_AWAY)
_PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "DENY",
}

# Browsers open spare connections and drop them, which the library would report as errors.
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())
_LOG.propagate = False


class Wish(msgspec.Struct, rename="camel"):
    """All that a page may say. It names the turn or the game, since it may be out of date."""

    turn: int = 0
    move: int = -1
    """Which of the moves of that turn it takes."""
    give_up: int = 0
    """The game that it gives up."""
    again: int = 0
    """The game after which it wants another."""


class SeatServer:
    """A server on loopback that keeps every open copy of the page up to date.

    A copy that opens later is first sent all messages of the present game, so it comes to the same
    position. A batch of messages travels as one JSON list.
    """

    def __init__(self, page: str) -> None:
        self.wishes: queue.SimpleQueue[Wish] = queue.SimpleQueue()
        self._page = page
        self._path = f"/{secrets.token_hex(_SECRET_BYTES)}"
        self._lock = threading.Lock()
        self._copies: set[ServerConnection] = set()
        self._history: list[Json] = []
        self._offer: list[Json] = []
        self._seen_at = monotonic()
        self._patience = _ABSENCE_SECONDS
        self._server = serve(
            self._converse,
            _LOOPBACK,
            0,
            process_request=self._route,
            ping_interval=None,  # A laptop that has slept would miss a ping, and lose its game.
            close_timeout=_CLOSE_SECONDS,
            max_size=_MAX_WISH_BYTES,
            compression=None,
            server_header=None,
            logger=_LOG,
        )
        self.address = f"http://{_LOOPBACK}:{self._server.socket.getsockname()[1]}{self._path}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    @property
    def is_deserted(self) -> bool:
        return not self._copies and monotonic() > self._seen_at + self._patience

    def begin_game(self) -> None:
        with self._lock:
            self._history = []

    def publish(self, *messages: Json, offer: Json | None = None) -> None:
        """Send these to every open copy. An `offer` goes last, and stands until the next call."""
        with self._lock:
            self._history += messages
            self._offer = [offer] if offer else []
            self._seen_at = monotonic()
            for copy in self._copies:
                _send(copy, [*messages, *self._offer])

    def close(self) -> None:
        """Returns once the open copies have had all messages."""
        with self._lock:
            copies = list(self._copies)
        for copy in copies:
            copy.close()
        # Shutting down waits for the browser's idle connections, for longer than the dealer allows.
        threading.Thread(target=self._server.shutdown, daemon=True).start()

    def _route(self, connection: ServerConnection, request: Request) -> Response | None:
        """The answer to a request, or `None` to let it become a WebSocket."""
        host = ",".join(request.headers.get_all("Host"))
        origins = request.headers.get_all("Origin")
        # Another site's page has a foreign origin, or, after DNS rebinding, a foreign host name.
        if not _OWN_HOST.fullmatch(host) or origins not in ([], [f"http://{host}"]):
            return connection.respond(HTTPStatus.FORBIDDEN, "This seat serves only its own page.\n")
        path = request.path.partition("?")[0].removesuffix("/")
        if not secrets.compare_digest(path.encode(errors="replace"), self._path.encode()):
            return connection.respond(
                HTTPStatus.NOT_FOUND, "Open the whole address that cardhall printed.\n"
            )
        if "Upgrade" in request.headers:
            return None
        response = connection.respond(HTTPStatus.OK, self._page)
        del response.headers["Content-Type"]
        response.headers.update(_PAGE_HEADERS)
        return response

    def _converse(self, copy: ServerConnection) -> None:
        with self._lock:
            self._copies.add(copy)
            _send(copy, [*self._history, *self._offer])
        try:
            with suppress(ConnectionClosed):
                for message in copy:
                    with suppress(msgspec.DecodeError):
                        self.wishes.put(msgspec.json.decode(message, type=Wish))
        finally:
            with self._lock:
                self._seen_at = monotonic()
                has_left = copy.close_code in _GOODBYES
                self._patience = _RELOAD_SECONDS if has_left else _ABSENCE_SECONDS
                self._copies.remove(copy)


def _send(copy: ServerConnection, messages: Sequence[Json]) -> None:
    with suppress(ConnectionClosed):
        copy.send(json.dumps(messages, separators=(",", ":")))
