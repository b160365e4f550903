"""Show the author where an agent is stuck, in the moment before its dealer ends it."""

import sys
import threading
from time import perf_counter
from types import FrameType

from cardhall.agents import system
from cardhall.agents.kit.labels import OVERRUN_HEADING
from cardhall.agents.kit.tracebacks import own_stack


class Watchdog:
    """A reporter that prints where the agent is when its time has run out.

    The dealer alone keeps the clock. If it started this process, it terminates it when the time is
    up, and that prompts the report. A remote dealer cannot, so there a thread watches the time.
    """

    def __init__(self, seconds: float, *, on_sigterm: bool = False) -> None:
        self.busy_since: float | None = None
        """`None` while the agent waits for its dealer."""
        self._seconds = seconds
        self._thread = threading.get_ident()
        self._caller: FrameType | None = sys._getframe(1)
        self._closed = threading.Event()
        if on_sigterm:
            system.call_before_termination(self._report_if_late)
        else:
            threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        # A thread that still waits would keep the agent alive, and so its open files unflushed.
        self._caller = None

    def _report_if_late(self, frame: FrameType) -> None:
        if self.busy_since and perf_counter() > self.busy_since + self._seconds:
            self._report(frame)

    def _watch(self) -> None:
        pause, reported = self._seconds, None
        while not self._closed.wait(pause):
            since, pause = self.busy_since, self._seconds
            if since is None or since == reported:
                continue
            if (left := since + self._seconds - perf_counter()) > 0:
                pause = left
            elif self._report(sys._current_frames()[self._thread]):
                reported = since

    def _report(self, frame: FrameType) -> bool:
        caller = self._caller
        if stack := caller and own_stack(frame, caller):
            sys.stderr.write(f"\n{OVERRUN_HEADING}\n{stack}")
        return bool(stack)
