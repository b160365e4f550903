"""Long waits that Ctrl-C can end. On Windows it does not end the wait for a lock."""

import math
from collections.abc import Callable
from concurrent.futures import Future, wait
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

_STEP_SECONDS = 0.25


def wait_in_steps(has_come: Callable[[float], object], seconds: float = math.inf) -> bool:
    """Call `has_come` with short timeouts. False if it has not succeeded after so many seconds."""
    deadline = monotonic() + seconds
    while (left := deadline - monotonic()) > 0:
        if has_come(min(left, _STEP_SECONDS)):
            return True
    return False


def result_of(future: Future[T]) -> T:
    wait_in_steps(lambda seconds: wait([future], seconds).done)
    return future.result()
