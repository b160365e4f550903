"""Gather the messages for one agent into frames, and remember what it owes."""

from collections.abc import Iterable
from itertools import takewhile

from cardhall.protocol.envelopes import End, Envelope, Request
from cardhall.protocol.message import Event


class Batcher:
    """One agent's outbox. What gathers there while a frame is under way goes out together."""

    def __init__(self) -> None:
        self.outbox: list[Envelope] = []
        self.queued: dict[int, int] = {}
        """By table, the number of its request in the outbox."""
        self.owed: dict[int, int] = {}
        """By table, the number of the request that was sent and awaits its reply."""
        self._ends_under_way = 0
        self._ends_after_last_request = 0

    def add_end(self, end: End[Event]) -> None:
        self.outbox.append(end)
        self._ends_under_way += 1

    def take_frame(self) -> list[Envelope]:
        frame, self.outbox = self.outbox, []
        if self.queued:
            self.owed, self.queued = self.owed | self.queued, {}
            tail = takewhile(lambda message: type(message) is not Request, reversed(frame))
            self._ends_after_last_request = _count_ends(tail)
        return frame

    def note_all_answered(self) -> None:
        """The agent has by now dealt with every end that came before its last request."""
        if self._ends_under_way:
            self._ends_under_way = self._ends_after_last_request + _count_ends(self.outbox)

    def spend_end(self) -> bool:
        """For each finished game, an agent may send one empty frame to restart its clock.

        False if it has none left.
        """
        if not self._ends_under_way:
            return False
        self._ends_under_way -= 1
        return True


def _count_ends(messages: Iterable[Envelope]) -> int:
    return list(map(type, messages)).count(End)
