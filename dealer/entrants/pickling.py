"""Send values that may hold a user's agent class to another process."""

import io
import linecache
import marshal
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any

from cardhall.agents.hosting import AgentSource
from cardhall.dealer.errors import InputError

_Lines = dict[str, dict[int, str]]
"""Source lines, by file and line number."""

_REGISTRY_LOCK = threading.Lock()
"""cloudpickle has one list of the modules to send by value, and each worker has its own thread."""


def dumps(value: object) -> bytes:
    """Like `pickle.dumps`, also for classes from a script, a notebook or a test function."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    """A pickler that sends a user's agent class by value."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, AgentSource) and value.agent_class:
            bare = value._replace(agent_class=None, parameters=())
            with _REGISTRY_LOCK:
                return AgentSource.with_pickled_class, (bare, *_pickle_class(value))
        return NotImplemented


def _pickle_class(source: AgentSource) -> tuple[bytes, _Lines]:
    """Pickle the class by value if possible. Importing it anew would miss changes made since."""
    import cloudpickle

    agent_class = source.agent_class
    assert agent_class
    module = sys.modules.get(agent_class.__module__)
    if module and not module.__name__.startswith("cardhall."):
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(pickle.PicklingError, TypeError):
                return _pickle_with_lines(source)
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return _pickle_with_lines(source)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"cannot send the class {agent_class.__name__} to its own process ({error}): "
            "name it as path.py:Class, or pass in_process=True"
        ) from None


def _pickle_with_lines(source: AgentSource) -> tuple[bytes, _Lines]:
    """Only the lines of the pickled code go along: the rest of a script may hold the seed."""
    import cloudpickle

    lines: _Lines = {}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            if not isinstance(value, CodeType):
                return super().reducer_override(value)
            lines.setdefault(value.co_filename, {}).update(_lines_of(value))
            # Cloudpickle would drop the file's name, by which a traceback finds the lines.
            return marshal.loads, (marshal.dumps(value),)

    buffer = io.BytesIO()
    Pickler(buffer).dump((source.agent_class, source.parameters))
    return buffer.getvalue(), lines


def _lines_of(code: CodeType) -> Iterator[tuple[int, str]]:
    last = max((end or 0 for _, end, _, _ in code.co_positions()), default=0)
    for number in range(code.co_firstlineno, last + 1):
        yield number, linecache.getline(code.co_filename, number)
