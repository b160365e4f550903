"""Run an agent's `async def` methods. All use one event loop, to which a client may bind itself."""

import atexit
from collections.abc import Coroutine
from types import CoroutineType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio

_runners: list["asyncio.Runner"] = []
"""This holds at most one runner. It is made on first use, since forks cannot share its loop."""


def awaited(result: Any) -> Any:
    """The result of an agent's method. If the method is `async`, this runs it to its end."""
    return _run(result) if type(result) is CoroutineType else result


@atexit.register
def close_loop() -> None:
    """Cancel the tasks that are left, so that none of them reaches another game."""
    while _runners:
        _runners.pop().close()


def _run(coroutine: Coroutine[Any, Any, Any]) -> Any:
    import asyncio  # It is slow to import, and most agents never get here.
    from concurrent.futures import ThreadPoolExecutor

    if not _runners:
        _runners.append(asyncio.Runner(loop_factory=asyncio.new_event_loop))
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:  # This one has a loop running, as in a notebook.
            return thread.submit(_runners[0].run, coroutine).result()
    return _runners[0].run(coroutine)
