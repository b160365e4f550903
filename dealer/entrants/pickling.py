"""Send values that may hold a user's agent class to another process."""

import io
import pickle
import sys
from contextlib import suppress
from typing import Any

from cardhall.agents.hosting import AgentClass, Source
from cardhall.dealer.errors import InputError


def dumps(value: object) -> bytes:
    """Like `pickle.dumps`, also for classes from a script, a notebook or a test function."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Source) and value.agent_class:
            bare = value._replace(agent_class=None)
            return Source.with_pickled_class, (bare, _pickle_class(value.agent_class))
        return NotImplemented


def _pickle_class(agent_class: AgentClass) -> bytes:
    """By value if possible: importing its module anew would miss changes made since."""
    import cloudpickle

    module = sys.modules.get(agent_class.__module__)
    if module and not module.__name__.startswith("cardhall."):
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(pickle.PicklingError, TypeError):
                return bytes(cloudpickle.dumps(agent_class))
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(agent_class))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"cannot send the class {agent_class.__name__} to its own process ({error}): "
            "name it as path.py:Class, or pass in_process=True"
        ) from None
