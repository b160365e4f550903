"""Turn untrusted data, from a socket or a file, into typed messages."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from cardhall.protocol.codec import unpack_untrusted
from cardhall.protocol.envelopes import FROM_AGENT, FromAgent
from cardhall.protocol.faults import ProtocolError
from cardhall.protocol.game import PublicGame
from cardhall.protocol.message import Message, Move

T = TypeVar("T")


class Decoder:
    """Reads what agents of one game send. Bad input raises `ProtocolError` and nothing else."""

    def __init__(self, game: PublicGame) -> None:
        self._families = {FromAgent: _by_tag(FROM_AGENT), Move: _by_tag(game.moves)}

    def frame(self, data: bytes) -> tuple[FromAgent, ...]:
        return self.convert(unpack_untrusted(data), tuple[FromAgent, ...])

    def convert(self, data: object, kind: type[T]) -> T:
        try:
            return msgspec.convert(data, kind, dec_hook=self._member)
        except msgspec.ValidationError as error:
            raise ProtocolError(str(error)) from None

    def _member(self, family: Any, fields: Any) -> Message:
        """msgspec calls this wherever a field's type is a family of messages."""
        members = self._families[family]
        try:
            kind = members[fields["type"]]
        except (KeyError, TypeError):
            raise ValueError(f"Expected a map whose `type` is {' or '.join(members)}") from None
        return msgspec.convert(fields, kind, dec_hook=self._member)


def _by_tag(kinds: Iterable[type[Message]]) -> dict[str, type[Message]]:
    return {kind.tag: kind for kind in kinds}
