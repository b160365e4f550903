"""Frames as bytes, for both sides. A frame is one msgpack array of envelopes."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import msgpack
import msgspec
from msgspec import Raw

from cardhall.protocol.envelopes import (
    Answer,
    Bye,
    Done,
    End,
    Envelope,
    Failure,
    Hello,
    News,
    Offer,
    Refusal,
    Reply,
    Request,
    Start,
    Stop,
    Welcome,
)
from cardhall.protocol.faults import ProtocolError
from cardhall.protocol.limits import MAX_FRAME_BYTES, MAX_LIST_LENGTH, MAX_TABLES
from cardhall.protocol.message import Message, Move

FromAgent = Hello | Reply[Any] | Failure | Done | Answer

pack: Callable[[Sequence[Envelope]], bytes] = msgspec.msgpack.Encoder().encode

_FromDealer = Welcome | Refusal | Start | Request[Raw] | News[Raw] | End[Raw] | Stop | Offer | Bye
_dealers_frames = msgspec.msgpack.Decoder(list[_FromDealer])
_RawFromAgent = Hello | Reply[Raw] | Failure | Done | Answer
_agents_frames = msgspec.msgpack.Decoder(
    Annotated[list[_RawFromAgent], msgspec.Meta(max_length=MAX_TABLES)]
)
_bytes_of = b"".__add__
"""What `bytes(raw)` gives, in a fraction of its time."""
_REMEMBERED_MESSAGES = 8192
_MAX_REMEMBERED_BYTES = 256


def envelopes_from_dealer(frame: bytes) -> list[Any]:
    """Decode a frame's envelopes, but not the game's messages in them. Unknown ones are dropped."""
    try:
        return _dealers_frames.decode(frame)
    except msgspec.ValidationError:
        envelopes = []
        for raw in msgspec.msgpack.decode(frame, type=list[Raw]):
            with suppress(msgspec.ValidationError):
                envelopes.append(msgspec.msgpack.decode(raw, type=_FromDealer))
        return envelopes


class _Memo(dict[bytes, Any]):
    """Messages by their bytes. Decoding each anew would cost a match nearly half of its speed.

    Unlike `lru_cache`, it writes nothing when it finds one, so a fork has fewer pages to copy.
    """

    def __init__(self, unpack: Callable[[bytes], Any]) -> None:
        self._unpack = unpack

    def __missing__(self, data: bytes) -> Any:
        if len(self) >= _REMEMBERED_MESSAGES:
            self.clear()
        return self.setdefault(data, self._unpack(data))


class Reader:
    """A decoder of frames that carry these kinds of a game's messages. It drops unknown fields."""

    def __init__(self, kinds: Iterable[type[Message]] = ()) -> None:
        self._kinds: dict[str, type[Message]] = {}
        for kind in kinds:
            if self._kinds.setdefault(kind.tag, kind) is not kind:
                raise TypeError(f"two kinds of message have the tag {kind.tag!r}")
        self._recall = _Memo(self._unpack).__getitem__

    def from_dealer(self, frame: bytes) -> list[Any]:
        """Decode a whole frame.

        An event of an unknown kind, from a later release, becomes `None`.
        """
        return self.read_payloads(envelopes_from_dealer(frame))

    def read_payloads(self, envelopes: list[Any]) -> list[Any]:
        """Decode the game's messages within the dealer's envelopes, in place."""
        recall = self._recall
        for envelope in envelopes:
            if type(envelope) is Request:
                envelope.prompt = recall(_bytes_of(envelope.prompt))
                if envelope.legal_moves:
                    envelope.legal_moves = tuple(map(recall, map(_bytes_of, envelope.legal_moves)))
            elif type(envelope) not in (End, News):
                continue
            if envelope.events:
                envelope.events = tuple(map(recall, map(_bytes_of, envelope.events)))
        return envelopes

    def from_agent(self, frame: bytes) -> list[FromAgent]:
        """An agent may send anything. What is no valid frame raises `ProtocolError`."""
        if len(frame) > MAX_FRAME_BYTES:
            raise ProtocolError(f"a frame is over the limit of {MAX_FRAME_BYTES:,} bytes")
        try:
            envelopes: list[FromAgent] = _agents_frames.decode(frame)
            for envelope in envelopes:
                if type(envelope) is Reply:
                    data = _bytes_of(envelope.move)
                    read = self._recall if len(data) <= _MAX_REMEMBERED_BYTES else self._unpack
                    if (move := read(data)) is None:
                        raise ProtocolError(self._describe_unknown(_as_map(data)))
                    envelope.move = move
        except (RecursionError, msgpack.StackError):
            raise ProtocolError("a frame is nested too deeply") from None
        except msgspec.ValidationError as error:
            raise ProtocolError(str(error)) from None
        except (ValueError, TypeError) as error:
            raise ProtocolError(f"a frame is not valid msgpack ({error})") from None
        return envelopes

    def from_map(self, fields: object) -> Any:
        """One of the game's messages from its map, as a record has it; or `ProtocolError`."""
        try:
            message = self._convert(fields)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise ProtocolError(str(error)) from None
        if message is None:
            raise ProtocolError(self._describe_unknown(fields))
        return message

    def _unpack(self, data: bytes) -> Message | None:
        return self._convert(_as_map(data))

    def _convert(self, fields: object) -> Message | None:
        """The message that these fields make, or `None` if it is of no kind that we know."""
        tag = fields.get("type") if isinstance(fields, dict) else None
        if not isinstance(tag, str) or tag not in self._kinds:
            return None
        message = msgspec.convert(fields, self._kinds[tag])
        for name, value in vars(message).items():
            if type(value) is tuple and len(value) > MAX_LIST_LENGTH:
                raise ProtocolError(f"`{name}` must have a length <= {MAX_LIST_LENGTH}")
        # Moves are written into records, where their fields must stand in the usual order.
        return replace(message) if isinstance(message, Move) else message

    def _describe_unknown(self, fields: object) -> str:
        tag = fields.get("type") if isinstance(fields, dict) else None
        found = f"Invalid value {tag!r}" if isinstance(tag, str) else "No text"
        return f"{found} at `move.type`, which must be one of {', '.join(self._kinds)}"


def _as_map(data: bytes) -> object:
    return msgpack.unpackb(data, use_list=False, strict_map_key=False)
