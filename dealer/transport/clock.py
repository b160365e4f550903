"""Time as it is charged to agents: their own thinking and sleeping, and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from cardhall.dealer.processes.usage import usable_cores
from cardhall.dealer.system import CPU_TIME_RESOLUTION
from cardhall.dealer.system.interface import Activity

BACKSTOP_FACTOR = 20
"""After this many times its limit an agent is out of time, however little of a core it got."""

GLANCE_SECONDS = 0.005
"""After so long we look whether a slow agent is asleep, since it may move before any sample."""

_TICKS_PER_TIMEOUT = 30
_SHORTEST_TICK_SECONDS, _LONGEST_TICK_SECONDS = 0.01, 0.05
_LATE_TICK_SECONDS = 0.02


class DealerTime:
    """Seconds in which the dealer was able to serve its agents.

    The dealer reads this at least once a tick. A longer gap means that it was stopped or starved,
    or that the whole machine was, and then the gap counts as little more than a tick.
    """

    def __init__(self, timeout: float) -> None:
        self.tick = min(
            max(timeout / _TICKS_PER_TIMEOUT, _SHORTEST_TICK_SECONDS), _LONGEST_TICK_SECONDS
        )
        self._now = 0.0
        self._last_read = perf_counter()

    def now(self) -> float:
        before, self._last_read = self._last_read, perf_counter()
        self._now += min(self._last_read - before, self.tick + _LATE_TICK_SECONDS)
        return self._now

    @contextmanager
    def standing_still(self) -> Iterator[None]:
        """Stop the time while we do work that agents may wait for, such as writing their output."""
        self.now()
        try:
            yield
        finally:
            self._last_read = perf_counter()


class Clock:
    """One agent's clock. It runs with the dealer's time, less the agent's waits for a core.

    Those are found by sampling. Between two samples the agent is charged its processor time, and
    the whole interval as well if none of its threads wants to run, since then it is asleep.
    """

    def __init__(self, limit: float | None, now: float) -> None:
        self.restart(limit, now)

    def restart(self, limit: float | None, now: float) -> None:
        """Without a limit, the clock only measures."""
        self.limit = limit
        self.sampled_at = self._started = now
        self.glances = 0
        self.share_asleep = 0.0
        """The share of those glances at which the agent was asleep."""
        self._excused = 0.0
        self._cpu_seconds: float | None = None

    def reading(self, now: float) -> float:
        return max(now - self._started - max(self._excused, 0.0), 0.0)

    def has_run_out(self, now: float) -> bool:
        if self.limit is None:
            return False
        return self.reading(now) > self.limit or now - self._started > BACKSTOP_FACTOR * self.limit

    def add_glance(self, activity: Activity) -> None:
        """Note whether the agent is asleep or thinking. This charges it nothing."""
        self.glances += 1
        is_asleep = activity.is_known and not activity.busy_threads
        self.share_asleep += (is_asleep - self.share_asleep) / self.glances

    def add_sample(self, activity: Activity, now: float, games: int = 1) -> None:
        """Charge the time since the last sample.

        If `activity` covers the threads of several `games`, each is charged what one thread got.
        """
        self.add_glance(activity)
        if self._cpu_seconds is not None:
            # On a quiet machine, threads that are busy together would have a core each.
            side_by_side = min(max(activity.busy_threads, 1), games * usable_cores())
            self._excused -= max(activity.cpu_seconds - self._cpu_seconds, 0.0) / side_by_side
            if activity.busy_threads:
                self._excused += now - self.sampled_at
        elif activity.busy_threads:
            # We cannot tell how it spent the time until now, and it gets the benefit of the doubt.
            self._excused += now - self.sampled_at + CPU_TIME_RESOLUTION
        self.sampled_at, self._cpu_seconds = now, activity.cpu_seconds
