"""The frames between a host and a child that runs a Python agent.

They are those of the dealer's protocol, each behind its length, and a few words of their own:

    host                    child
    a working folder    ->  (empty, unless it is a throwaway one)
    the agent's source  ->
                        <-  hello
    welcome             ->
                        <-  its `Readiness`
    a working folder    ->  (if it forks: from here on, all goes to a new fork)
    start, requests     ->
                        <-  replies
    end                 ->
                        <-  EXITS, or else RESTS until it all begins again
"""

import os
import struct
from typing import NamedTuple, Self

from cardhall.agents.system.interface import READ_BYTES

EXITS, RESTS = b"exits", b"rests"

_LENGTH = struct.Struct("=Q")


class Readiness(NamedTuple):
    """How a child that has loaded the agent will play."""

    forks: bool
    only_chooses: bool

    def packed(self) -> bytes:
        return bytes(self)

    @classmethod
    def of(cls, packed: bytes) -> Self:
        return cls(*map(bool, packed))


def framed(data: bytes) -> bytes:
    return _LENGTH.pack(len(data)) + data


def first_frame(data: bytes) -> tuple[bytes, bytes] | None:
    """The first frame and the rest, unless it is still incomplete."""
    if len(data) < _LENGTH.size or len(data) < (end := _LENGTH.size + _LENGTH.unpack_from(data)[0]):
        return None
    return data[_LENGTH.size : end], data[end:]


class Link:
    """The child's end."""

    def __init__(self, reading: int, writing: int) -> None:
        self._reading, self._writing = reading, writing
        self._open = [reading, writing]

    def send(self, frame: bytes) -> None:
        data = framed(frame)
        while data:
            data = data[os.write(self._writing, data) :]

    def receive(self) -> bytes:
        """Raises `EOFError` when the host has no more to say."""
        return self._read(_LENGTH.unpack(self._read(_LENGTH.size))[0])

    def close(self) -> None:
        while self._open:
            os.close(self._open.pop())

    def _read(self, size: int) -> bytes:
        pieces = []
        while size:
            pieces.append(piece := os.read(self._reading, min(size, READ_BYTES)))
            if not piece:
                raise EOFError
            size -= len(piece)
        return b"".join(pieces)
