"""Show the author where an agent is stuck, in the moment before its dealer ends it."""

import sys
import threading
from time import perf_counter

from cardhall.agents.kit.tracebacks import own_stack


class Watchdog:
    """Watches the function that makes it. It only prints: the dealer alone keeps the clock."""

    def __init__(self, seconds: float) -> None:
        self.busy_since: float | None = None
        """`None` while the agent waits for its dealer."""
        self._seconds = seconds
        self._thread, self._caller = threading.get_ident(), sys._getframe(1)
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        pause, reported = self._seconds, None
        while not self._closed.wait(pause):
            since, pause = self.busy_since, self._seconds
            if since is None or since == reported:
                continue
            if (left := since + self._seconds - perf_counter()) > 0:
                pause = left
            elif stack := own_stack(sys._current_frames()[self._thread], self._caller):
                sys.stderr.write(f"\nOut of time, and still at:\n{stack}")
                reported = since
