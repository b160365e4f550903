"""The agents' codec. A frame is one msgpack array of messages."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import msgpack

from cardhall.protocol.envelopes import FROM_DEALER, FromDealer
from cardhall.protocol.message import Message

if TYPE_CHECKING:
    from cardhall.protocol.batches import BatchReader

_REMEMBERED_PER_TYPE = 4096
_BATCH_BYTES = 2048
"""A frame of this size is almost surely one of a match."""


def pack(messages: Sequence[Message]) -> bytes:
    """One frame that holds all of `messages`."""
    frame: bytes = msgpack.packb(messages, default=vars)
    return frame


class Reader:
    """Reads the dealer's frames. An agent trusts its dealer, so nothing is validated.

    Unknown fields are dropped, and a message of an unknown type is read as `None`.
    """

    def __init__(self, game_messages: Iterable[type[Message]] = ()) -> None:
        kinds: list[type[Message]] = [*FROM_DEALER, *game_messages]
        self._recipes = {kind.tag: _recipe(kind) for kind in kinds}

    def read(self, frame: bytes) -> Sequence[FromDealer | None]:
        read: Callable[[bytes], Sequence[FromDealer | None]]
        read = self._unpack if len(frame) < _BATCH_BYTES else self._batch_reader.read
        return read(frame)

    @cached_property
    def _batch_reader(self) -> "BatchReader":
        from cardhall.protocol.batches import BatchReader

        return BatchReader(self._unpack)

    def _unpack(self, data: bytes) -> Any:
        return msgpack.unpackb(data, use_list=False, object_hook=self._build)

    def _build(self, fields: dict[str, Any]) -> Message | None:
        try:
            pick, make = self._recipes[fields["type"]]
        except KeyError:
            return None
        return make(*pick(fields))


def _recipe(kind: Any) -> tuple[Callable[[dict[str, Any]], Any], Callable[..., Message]]:
    """How to pick the values of `kind` from a map, and how to make the message from them."""
    names = [field.name for field in dataclasses.fields(kind) if field.init]
    # itemgetter is much the faster, but gives a tuple only for two names or more.
    pick = itemgetter(*names) if len(names) > 1 else lambda fields: [fields[n] for n in names]
    # The same few events and prompts recur in every game, and they are immutable.
    is_envelope = issubclass(kind, FromDealer)
    return pick, kind if is_envelope else lru_cache(_REMEMBERED_PER_TYPE)(kind)
