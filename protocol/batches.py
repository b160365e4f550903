"""Frames of many tables, read and written several times faster than by `codec`.

A match makes a request and a reply for every move, and a frozen dataclass takes six times as
long to make as a struct. So these two have quick doubles, with the same fields and the same bytes.
An agent imports this module, and msgspec with it, only when a match sends it a large frame.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec

from cardhall.protocol.envelopes import FromDealer, Reply, Request
from cardhall.protocol.message import Message

_REMEMBERED = 8192

if TYPE_CHECKING:
    QuickRequest, QuickReply = Request, Reply
else:

    class QuickRequest(msgspec.Struct, tag=Request.tag, frozen=True, gc=False):
        table: int
        request: int
        events: Any
        prompt: Any
        legal_moves: Any = None

    class QuickReply(msgspec.Struct, tag=Reply.tag, frozen=True, gc=False):
        table: int
        request: int
        move: Any
        micros: int | None = None


class _Outline(msgspec.Struct, gc=False):
    """Any message, with the parts of a request located but left as bytes."""

    type: str
    table: Any = None
    request: Any = None
    events: tuple[msgspec.Raw, ...] = ()
    prompt: msgspec.Raw = msgspec.Raw()
    legal_moves: Any = None


_split = msgspec.msgpack.Decoder(tuple[msgspec.Raw, ...]).decode
_outline = msgspec.msgpack.Decoder(tuple[_Outline, ...]).decode

pack: Callable[[Sequence[Message]], bytes] = msgspec.msgpack.Encoder().encode


class BatchReader:
    """Decodes each distinct event once."""

    def __init__(self, read_one: Callable[[bytes], Any]) -> None:
        self._read_one = read_one
        self._recall = lru_cache(_REMEMBERED)(read_one)

    def read(self, frame: bytes) -> list[FromDealer | None]:
        recall = self._recall
        return [
            QuickRequest(
                found.table,
                found.request,
                tuple(map(recall, map(bytes, found.events))),
                recall(bytes(found.prompt)),
            )
            if found.type == "request" and found.legal_moves is None
            else self._read_one(bytes(raw))
            for found, raw in zip(_outline(frame), _split(frame), strict=True)
        ]
