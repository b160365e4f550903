"""The frames between a host and a child that runs a Python agent.

They are those of the dealer's protocol, each behind its length, and a few words of their own:

    host                    child
    a working folder    ->  (empty, unless it is a throwaway one)
    the agent's source  ->
                        <-  hello
    welcome             ->  (or nothing: then it speaks to the dealer itself)
                        <-  FORKS, or else PLAYS
    a working folder    ->  (if it forks: from here on, all goes to a new fork)
    start, requests     ->
                        <-  replies
    end                 ->
                        <-  (unless it is a fork) EXITS, or RESTS until it all begins again
"""

import os
import struct

from cardhall.agents.system.interface import READ_BYTES

FORKS, PLAYS, EXITS, RESTS = b"forks", b"plays", b"exits", b"rests"

_LENGTH = struct.Struct("=Q")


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
        self._unread = b""

    def send(self, frame: bytes) -> None:
        data = framed(frame)
        while data:
            data = data[os.write(self._writing, data) :]

    def receive(self) -> bytes:
        """Raises `EOFError` when the host has no more to say."""
        while (found := first_frame(self._unread)) is None:
            if not (piece := os.read(self._reading, READ_BYTES)):
                raise EOFError
            self._unread += piece
        frame, self._unread = found
        return frame

    def close(self) -> None:
        while self._open:
            os.close(self._open.pop())
