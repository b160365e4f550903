"""How much of the machine a run may use."""

import os

_MAX_DEFAULT_WORKERS = 8


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def default_workers() -> int:
    return min(usable_cores(), _MAX_DEFAULT_WORKERS)
