"""Take a `browser` seat in a test: through a page, or through a bare WebSocket in place of one."""

import json
import re
import shlex
import sys
from contextlib import contextmanager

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

    def __init__(self, socket):
        self.socket = socket
        self.messages = []

    def wait(self):
        """Read up to the next turn or result, and return that."""
        while True:
            batch = json.loads(self.socket.recv(PATIENCE))
            self.messages += batch
            if batch and batch[-1]["type"] in ("turn", "result"):
                return batch[-1]

    def choose(self, turn, move=0):
        self.socket.send(json.dumps({"turn": turn["number"], "move": move}))

    def play_out(self):
        """Take one legal move after another, and return the result."""
        while (message := self.wait())["type"] == "turn":
            self.choose(message, message["number"] % len(message["moves"]))
        return message


@contextmanager
def bare_page(address, **options):
    with connect(address.replace("http", "ws", 1), proxy=None, max_size=None, **options) as socket:
        yield BarePage(socket)
