"""The base classes of a game's own messages: its events, prompts and moves."""

import inspect
import operator
from dataclasses import dataclass, field
from typing import ClassVar, dataclass_transform

from cardhall.protocol.limits import MAX_INTEGER


@dataclass_transform(frozen_default=True)
class Message:
    """An immutable value that travels as a map, with its `tag` in the field `type`.

    A subclass that names a tag becomes a frozen dataclass. One without is a family of messages.
    No two of a game's events, prompts and moves may have the same tag.
    """

    tag: ClassVar[str]

    def __init_subclass__(cls, tag: str | None = None) -> None:
        if tag is not None:
            cls.tag = tag
            # With the tag as a field, `vars(message)` is the very map that travels.
            cls.__annotations__ = {"type": str, **inspect.get_annotations(cls)}
            cls.type = field(default_factory=lambda: tag, init=False, repr=False, compare=False)  # type: ignore[attr-defined]
            dataclass(frozen=True)(cls)


class Event(Message):
    """Something that happened at the table, as far as one seat may see it.

    >>> class Won(Event, tag="won"):
    ...     seat: int
    >>> Won(2)
    Won(seat=2)
    """


class Prompt(Message):
    """What the dealer wants from a seat."""


class Move(Message):
    """What a seat replies to a prompt.

    >>> class Bid(Move, tag="bid"):
    ...     tricks: int
    >>> vars(Bid(3))
    {'type': 'bid', 'tricks': 3}
    """

    def _make_integers(self, *fields: str) -> None:
        """Turn NumPy integers and the like into plain ones, and refuse anything else."""
        for name in fields:
            value = getattr(self, name)
            if type(value) is not int:
                if not hasattr(value, "__index__"):
                    raise TypeError(f"{name} must be a whole number, not {value!r}")
                value = operator.index(value)
                object.__setattr__(self, name, int(value))
            if abs(value) > MAX_INTEGER:
                raise ValueError(f"{name} is far out of range")
