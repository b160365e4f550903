"""Drive a stock Firefox, which Playwright cannot, through a little of WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.support.commands import PATIENCE, wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
KEYS = {"Space": " ", "End": "\ue010", "Escape": "\ue00c", "PageUp": "\ue00e"}


class Firefox:
    def __init__(self, socket):
        self.errors = []
        self._socket, self._numbers = socket, count(1)
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if reply.get("method") == "log.entryAdded":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, address, size):
        self.call("browsingContext.setViewport", context=self.tab, viewport=size)
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def evaluate(self, expression):
        """The value must be one that JSON can hold."""
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self.tab}
        done = self.call("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def text(self, selector):
        """Once there is such an element, and it shows."""
        element = f"document.querySelector({selector!r})"
        wait_until(lambda: self.evaluate(f"{element}?.checkVisibility()"), selector)
        return self.evaluate(f"{element}.textContent")

    def click(self, selector):
        self.text(selector)
        element = f"document.querySelector({selector!r})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{element}.getBoundingClientRect()")
        x, y = int(box["x"] + min(box["width"] / 2, 12)), int(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def press(self, key):
        self._act("key", [{"type": kind, "value": KEYS[key]} for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])


@contextmanager
def started_firefox(profile):
    flags = ("--headless", "--no-remote", "--remote-debugging-port", "0", "--profile", profile)
    log = profile / "output.txt"
    with (
        log.open("w") as output,
        subprocess.Popen([FIREFOX, *flags], stdout=output, stderr=output) as process,
    ):
        try:
            found = wait_until(lambda: re.search(r"on (ws://\S+)\n", log.read_text()), "Firefox")
            with connect(f"{found[1]}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
