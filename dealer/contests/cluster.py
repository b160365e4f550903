"""Run units on a Dask cluster. Each takes its agents' files along, and leaves nothing behind."""

import pickle
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from time import monotonic

from cardhall.dealer.contests.work import Output, Plan, Unit, UnitResult
from cardhall.dealer.contests.worker import Worker
from cardhall.dealer.entrants.parcel import Parcel
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.log import notify
from cardhall.dealer.processes.warden import ScratchFolder

_CONNECT_SECONDS = 15
_WORKER_WAIT_SECONDS = 300
"""How long the cluster may be without any worker."""


class Cluster:
    unit_seconds = 15.0
    """Each unit starts its agents anew, so it should be longer than a local one."""

    def __init__(self, plan: Plan, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CardhallError(
                "--scheduler needs Dask: install cardhall's extra 'cluster'"
            ) from None
        self._plan = plan
        self._parcels = [Parcel.of(entrant) for entrant in plan.entrants]
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CardhallError(f"no Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._last_had_workers = monotonic()
        self._told = False

    @property
    def size(self) -> int:
        """Asked anew each time, since workers come and go."""
        try:
            threads: int = sum(self._client.nthreads().values())
        except (OSError, RuntimeError, AttributeError):
            raise CardhallError("lost the Dask scheduler") from None
        if threads:
            self._last_had_workers = monotonic()
        elif monotonic() - self._last_had_workers > _WORKER_WAIT_SECONDS:
            raise CardhallError(f"the cluster has had no worker for {_WORKER_WAIT_SECONDS} s")
        elif not self._told:
            notify("Waiting for a Dask worker to join the cluster.")
        self._told = not threads
        return threads

    def submit(self, unit: Unit) -> Future[UnitResult]:
        parcels = {number: self._parcels[number] for part in unit for number in part.lineup}
        # Entrants that this unit does not seat keep their place in the list, and no more.
        entrants = [
            entrant if number in parcels else entrant._replace(program=None, home=None)
            for number, entrant in enumerate(self._plan.entrants)
        ]
        job = dumps((replace(self._plan, entrants=entrants), parcels, unit))
        future: Future[UnitResult] = self._executor.submit(run_far_away, job)
        return future

    def close(self, *, politely: bool) -> list[Output]:
        self._client.close()
        return []


def run_far_away(job: bytes) -> UnitResult:
    """The task that a Dask worker runs."""
    plan, parcels, unit = pickle.loads(job)  # noqa: S301 - Dask's workers trust their clients
    with closing(ScratchFolder()) as scratch:
        entrants = list(plan.entrants)
        for number, parcel in parcels.items():
            entrants[number] = parcel.unpack(entrants[number], scratch.path / str(number))
        worker = Worker(replace(plan, entrants=entrants))
        try:
            done = worker.run(unit)
        finally:
            last_words = worker.close(politely=True)
    for name, data in last_words.items():
        done.output[name] = done.output.get(name, b"") + data
    return done
