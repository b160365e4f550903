"""Read a frame of many requests several times faster, by decoding each distinct event once.

An agent imports this, and msgspec with it, only when a match sends it such a frame.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec

from cardhall.protocol.envelopes import FromDealer, Request

_REMEMBERED = 8192


class _Outline(msgspec.Struct):
    """A message with the parts of a request located, but left as bytes."""

    type: str
    table: Any = None
    request: Any = None
    events: tuple[msgspec.Raw, ...] = ()
    prompt: msgspec.Raw = msgspec.Raw()
    legal_moves: Any = None


_split = msgspec.msgpack.Decoder(tuple[msgspec.Raw, ...]).decode
_outline = msgspec.msgpack.Decoder(_Outline).decode


class BatchReader:
    def __init__(self, read_one: Callable[[bytes], Any]) -> None:
        self._read_one = read_one
        self._recall = lru_cache(_REMEMBERED)(read_one)

    def read(self, frame: bytes) -> list[FromDealer | None]:
        messages: list[FromDealer | None] = []
        recall = self._recall
        for raw in _split(frame):
            found = _outline(raw)
            if found.type == Request.tag and found.legal_moves is None:
                events = tuple(map(recall, map(bytes, found.events)))
                prompt = recall(bytes(found.prompt))
                messages.append(Request(found.table, found.request, events, prompt))
            else:
                messages.append(self._read_one(bytes(raw)))
        return messages
