"""How much of the machine a run may use."""

import os
import sys
import threading

from cardhall.dealer import system
from cardhall.dealer.errors import CardhallError

_MAX_DEFAULT_WORKERS = 8
_SHARE_OF_TASKS = 0.5
"""The share of the user's limit on processes that agents may use. The rest is for all else."""
_TASKS_TO_START_AN_AGENT = 8
_TASKS_OF_A_WORKER = 24
"""The processes and threads of a worker that has two agents and one open game."""
_MOST_PROBES = 256


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def default_workers() -> int:
    return max(
        min(usable_cores(), _MAX_DEFAULT_WORKERS, task_allowance(None) // _TASKS_OF_A_WORKER), 1
    )


def task_allowance(cores: int | None) -> int:
    """The processes and threads for the agents of a dealer that has so many of the cores."""
    share = _SHARE_OF_TASKS * (cores or usable_cores()) / usable_cores()
    return int(share * (system.task_limit() or sys.maxsize))


def require_free_tasks(*, workers: int = 0) -> None:
    """Raise if the system has no room for so many workers, or for one agent, so none is blamed."""
    release = threading.Event()
    try:
        for _ in range(min(workers * _TASKS_OF_A_WORKER, _MOST_PROBES) or _TASKS_TO_START_AN_AGENT):
            threading.Thread(target=release.wait, daemon=True).start()
    except RuntimeError:
        raise CardhallError(
            "the system allows no more processes, and no agent is to blame: "
            "raise `ulimit -u`, close other programs, or use fewer --workers"
        ) from None
    finally:
        release.set()
