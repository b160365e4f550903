"""Take a `browser` seat in a test: through a page, or through a bare WebSocket in place of one."""

import json
import re
import shlex
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from websockets.sync.client import connect

from tests.support.commands import PATIENCE, started

NO_SCREEN = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"), "")
"""No test should open the browser of whoever runs it."""
if sys.platform != "linux":  # These always have a screen, so they get a browser that does nothing.
    NO_SCREEN["BROWSER"] = f"{shlex.quote(sys.executable)} -c pass %s"


def command(*arguments, env=None):
    return started(*arguments, env=NO_SCREEN | (env or {}))


def next_address(running):
    """The name and the address of the next seat that a command announces."""
    while line := running.process.stderr.readline():
        if found := re.search(r"To play as (.*), open (http://127\.0\.0\.1:\d+/\w+)$", line):
            return found[1], found[2]
    raise AssertionError("no address was printed")


class BarePage:
    """The page's end of the WebSocket, which keeps every message that it gets."""

    def __init__(self, line):
        self.socket = line
        self.messages = []

    def wait(self, types=("turn", "result")):
        """Read up to the next message of one of these types, and return that."""
        while True:
            batch = json.loads(self.socket.recv(PATIENCE))
            self.messages += batch
            for message in batch:
                if message["type"] in types:
                    return message

    def choose(self, turn, move=0):
        self.socket.send(json.dumps({"turn": turn["number"], "move": move}))

    def give_up(self, game=1):
        self.socket.send(json.dumps({"giveUp": game}))
        return self.wait(["result"])

    def play_out(self):
        """Take one legal move after another, and return the result."""
        while (message := self.wait())["type"] == "turn":
            self.choose(message, message["number"] % len(message["moves"]))
        return message


@contextmanager
def bare_page(address, **options):
    with connect(address.replace("http", "ws", 1), proxy=None, max_size=None, **options) as line:
        yield BarePage(line)


class Tunnel:
    """Brings a seat's page to another port of loopback, as `ssh -L` does, and can be cut."""

    def __init__(self, address):
        self._far_port = urlsplit(address).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends, self._is_cut = [], False
        near_port = self._listener.getsockname()[1]
        self.address = address.replace(f":{self._far_port}/", f":{near_port}/")
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_cut = True
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self._is_cut = False

    def close(self):
        self.cut()
        for each in (self._listener, *self._ends):
            each.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._far_port))
                self._ends += near, far
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_pass_on, args=ends, daemon=True).start()


def _pass_on(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
