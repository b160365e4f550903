"""What runs on a Dask worker: one unit, with the agents' files that came along."""

import pickle
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cardhall.dealer.contests.running.work import Unit, UnitResult, UnitRunner, WorkerConfig
from cardhall.dealer.entrants.copies import AgentBundle
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.processes.sandbox import ScratchFolder
from cardhall.dealer.processes.worker import Worker

_LOOK_SECONDS = 0.25


class ClusterTask(NamedTuple):
    """A unit, with all that a Dask worker needs to play it."""

    config: WorkerConfig
    bundles: Mapping[int, AgentBundle]
    """By the number of the entrant."""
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
    """Dask cannot stop a running task. When its client has gone, it only marks it as cancelled."""
    from distributed import Status, get_worker

    host = get_worker()
    task = host.state.tasks.get(host.get_current_task())
    if task is None or task.state == "cancelled" or host.status in (Status.closing, Status.closed):
        raise CardhallError("the unit was called off")
