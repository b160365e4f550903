"""Where units run on this machine."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Protocol

from cardhall.dealer.contests.running.work import (
    UNIT_SECONDS,
    Unit,
    UnitResult,
    UnitRunner,
    WorkerConfig,
)
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.usage import usable_cores
from cardhall.dealer.processes.worker import Workers

_SECONDS_BEFORE_WORKERS = 0.7
"""About what it takes to start workers and their agents."""


class Pool(Protocol):
    """A place where units of work run."""

    unit_seconds: float
    """How long a unit should take."""

    @property
    def size(self) -> int:
        """How many units can run at once."""

    def submit(self, unit: Unit, /) -> Future[UnitResult]: ...
    def close(self, *, politely: bool) -> list[Output]:
        """Returns what agents printed after their last unit."""


class ThisProcess:
    """A pool that plays each unit right here, before `submit` returns."""

    unit_seconds = UNIT_SECONDS
    size = 1

    def __init__(self, config: WorkerConfig) -> None:
        self._runner = UnitRunner(replace(config, cores=usable_cores()))

    def submit(self, unit: Unit) -> Future[UnitResult]:
        future: Future[UnitResult] = Future()
        future.set_result(self._runner.run(unit))
        return future

    def close(self, *, politely: bool) -> list[Output]:
        return [self._runner.close(politely=politely)]


class LocalWorkers(Workers[Unit, UnitResult]):
    """A pool of worker processes, which share this machine's cores."""

    unit_seconds = UNIT_SECONDS

    def __init__(self, config: WorkerConfig, size: int) -> None:
        config = replace(config, cores=max(usable_cores() // size, 1))
        super().__init__(partial(UnitRunner, config), config.run_options.log_style, size)


class WorkersIfSlow:
    """A pool that begins in this process, and moves to workers if the games turn out slow."""

    unit_seconds = UNIT_SECONDS

    def __init__(self, config: WorkerConfig, size: int) -> None:
        self._config = config
        self._wanted_size = size
        self._pool: Pool = ThisProcess(replace(config, unit_seconds=_SECONDS_BEFORE_WORKERS / 2))
        self._seconds = 0.0
        self._last_words: list[Output] = []

    @property
    def size(self) -> int:
        return self._wanted_size if self._seconds > _SECONDS_BEFORE_WORKERS else 1

    def submit(self, unit: Unit) -> Future[UnitResult]:
        if self._pool.size < self.size:
            self._last_words = self._pool.close(politely=True)
            self._pool = LocalWorkers(self._config, self.size)
        future = self._pool.submit(unit)
        if future.done() and not future.exception():
            self._seconds += future.result().seconds
        return future

    def close(self, *, politely: bool) -> list[Output]:
        return self._last_words + self._pool.close(politely=politely)
