"""Run units on a Dask cluster. Each takes its agents' files along, and leaves nothing behind."""

import hashlib
import logging
import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.running.work import Unit, UnitResult, UnitRunner, WorkerConfig
from cardhall.dealer.entrants.copies import AgentBundle
from cardhall.dealer.entrants.hiding import hidden_in_run
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.sandbox import ScratchFolder
from cardhall.dealer.processes.worker import Worker
from cardhall.dealer.system.interface import HASH_SEED, SAME_HASHES, users_environment

_CONNECT_SECONDS = 15
_WORKER_WAIT_SECONDS = 300
"""How long the cluster may be without any worker."""
_CLIENT_LOG = logging.getLogger("distributed.client")

_LOOK_SECONDS = 0.25


class Cluster:
    """An executor whose units run on the workers of a Dask cluster."""

    task_seconds = 6.0
    """Each unit starts its agents anew, so it should be longer than a local one."""

    def __init__(self, config: WorkerConfig, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CardhallError(
                "--scheduler needs Dask: install cardhall's extra 'cluster'"
            ) from None
        self._config = config
        self._lost = CardhallError(f"lost the Dask scheduler at {address}")
        self._task = _checked_task()
        # Dask's nanny sets a hash seed of its own, which would change the order of agents' sets.
        self._environment = {HASH_SEED: (SAME_HASHES | users_environment())[HASH_SEED]}
        hidden = hidden_in_run(config.entrants, config.run_options)
        self._bundles = [AgentBundle.of(entrant, hidden) for entrant in config.entrants]
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CardhallError(f"no Dask scheduler answers at {address}: {error}") from None
        _CLIENT_LOG.addFilter(self._is_worth_logging)
        self._executor = self._client.get_executor(pure=False)
        self._last_had_workers = monotonic()
        self._told = False

    @property
    def size(self) -> int:
        """How many units can run at once. Workers come and go, so this asks the scheduler."""
        with self._asking_scheduler():
            threads: int = sum(self._client.nthreads().values())
        if threads:
            self._last_had_workers = monotonic()
        elif monotonic() - self._last_had_workers > _WORKER_WAIT_SECONDS:
            raise CardhallError(f"the cluster has had no worker for {_WORKER_WAIT_SECONDS} s")
        elif not self._told:
            notify("Waiting for a Dask worker to join the cluster.")
        self._told = not threads
        return threads

    def submit(self, unit: Unit) -> Future[UnitResult]:
        bundles = {number: self._bundles[number] for part in unit.parts for number in part.lineup}
        # Entrants that this unit does not seat keep their place in the list, and no more.
        entrants = [
            entrant if number in bundles else entrant.absent(None)
            for number, entrant in enumerate(self._config.entrants)
        ]
        config = replace(self._config, entrants=entrants).shared_by(self.size)
        job = ClusterTask(config, bundles, unit, self._environment)
        with self._asking_scheduler():
            task = self._executor.submit(self._task, dumps(job))
        future: Future[UnitResult] = Future()
        task.add_done_callback(partial(self._pass_on, future))
        return future

    def close(self, *, politely: bool) -> list[Output]:
        try:
            self._client.close()
        finally:
            _CLIENT_LOG.removeFilter(self._is_worth_logging)
        return []

    def _pass_on(self, future: Future[UnitResult], task: Future[UnitResult]) -> None:
        """Hand a task's result to our future. If Dask has cancelled it, the scheduler is lost."""
        try:
            future.set_result(task.result())
        except CancelledError:
            future.set_exception(self._lost)
        except Exception as error:
            future.set_exception(error)

    def _is_worth_logging(self, _: logging.LogRecord) -> bool:
        """Dask logs a traceback for a lost scheduler, which we report in one line."""
        return bool(self._client.status == "running")

    @contextmanager
    def _asking_scheduler(self) -> Iterator[None]:
        """Give up if the scheduler is lost. Reconnecting is no use: it has dropped our units."""
        if self._client.status != "running":
            raise self._lost
        try:
            yield
        except (OSError, RuntimeError, AttributeError, CancelledError):
            raise self._lost from None


def _checked_task() -> Callable[[bytes], UnitResult]:
    """The task for a Dask worker, which first makes sure that the worker has our cardhall.

    Dask sends nested functions by value, so the check runs even on an older cardhall.
    """

    def code_digest() -> bytes:
        """Two checkouts with one version number may differ, so this looks at the code."""
        digest = hashlib.sha256()
        for layer in ("agents", "dealer", "protocol"):
            folder = Path(import_module(f"cardhall.{layer}").__path__[0])
            for file in sorted(folder.rglob("*.py")):
                if "node_modules" not in file.relative_to(folder).parts:
                    digest.update(file.read_text("utf-8").encode())
        return digest.digest()

    ours = code_digest()

    def play_unit(job: bytes) -> UnitResult:
        from distributed import get_worker

        if code_digest() != ours:
            raise CardhallError(
                f"the Dask worker {get_worker().address} has another version of cardhall: "
                "install the same one on every machine"
            )
        from cardhall.dealer.contests.running.cluster import run_job

        return run_job(job)

    return play_unit


class ClusterTask(NamedTuple):
    """A unit, with all that a Dask worker needs to play it."""

    config: WorkerConfig
    bundles: Mapping[int, AgentBundle]
    """The files of each entrant that it seats."""
    unit: Unit
    environment: Mapping[str, str]
    """Variables that agents get as they would on the user's machine, whatever Dask has set."""


def run_job(pickled: bytes) -> UnitResult:
    job: ClusterTask = pickle.loads(pickled)  # noqa: S301 - Dask's workers trust their clients
    with closing(ScratchFolder()) as scratch:
        entrants = list(job.config.entrants)
        for number, bundle in job.bundles.items():
            entrants[number] = bundle.unpack(entrants[number], scratch.path / str(number))
        start = partial(UnitRunner, replace(job.config, entrants=entrants))
        worker = Worker(start, job.config.run_options.log_style, job.environment)
        with ThreadPoolExecutor(1) as thread:
            playing = thread.submit(worker.run, job.unit)
            try:
                while not wait([playing], _LOOK_SECONDS).done:
                    _require_wanted()
                done = playing.result()
            finally:
                final_output = worker.close(politely=playing.done())
    for name, data in final_output.items():
        done.output[name] = done.output.get(name, b"") + data
    return done


def _require_wanted() -> None:
    """Raise an error if the task is cancelled. Dask only marks it so, and cannot stop it."""
    from distributed import Status, get_worker

    host = get_worker()
    task = host.state.tasks.get(host.get_current_task())
    if task is None or task.state == "cancelled" or host.status in (Status.closing, Status.closed):
        raise CardhallError("the unit was called off")
