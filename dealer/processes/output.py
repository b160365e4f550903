"""Where agents' own output goes. There may be any amount, and it may hold anything."""

from collections.abc import Sequence
from typing import Protocol

from cardhall.agents.hosting import LONGEST_LINE, TABLE_MARK, table_mark
from cardhall.dealer.common.log import notify
from cardhall.protocol.text import printable

ECHO_LIMIT_BYTES = 1024 * 1024

Output = dict[str, bytes]
"""What each agent printed, by its name."""


class OutputSink(Protocol):
    """A place where agents' output goes."""

    def write(self, name: str, data: bytes) -> None:
        """Take output of the agent called `name`."""


class LineBuffer:
    """One process's unfinished line. An agent's processes share a sink, and must not mix lines."""

    def __init__(self, name: str, sink: OutputSink) -> None:
        self._name = name
        self._sink = sink
        self._unfinished = b""

    def write(self, data: bytes) -> None:
        finished, line_end, self._unfinished = (self._unfinished + data).rpartition(b"\n")
        if line_end:
            self._sink.write(self._name, finished + line_end)
        if len(self._unfinished) >= LONGEST_LINE:
            self.flush()

    def flush(self) -> None:
        if self._unfinished:
            self.write(b"\n")


def as_lines(data: bytes) -> list[str]:
    """Printable lines from whatever an agent wrote."""
    return [printable(line.decode(errors="replace").expandtabs(4)) for line in data.splitlines()]


def game_label(number: int) -> str:
    """What begins each line that was printed in a contest's game. Other games have the number 0."""
    return f"[game {number}] " if number else ""


class GameLabels:
    """One process's way to a sink, on which the marks of its tables become their games' labels."""

    def __init__(self, sink: OutputSink, game_numbers: Sequence[int]) -> None:
        """`game_numbers` is by table, and grows as tables open."""
        self._sink = sink
        self._game_numbers = game_numbers

    def write(self, name: str, data: bytes) -> None:
        for table in set(TABLE_MARK.findall(data)):
            if int(table) < len(self._game_numbers):
                label = game_label(self._game_numbers[int(table)])
                data = data.replace(table_mark(int(table)).encode(), label.encode())
        self._sink.write(name, data)


class Echo:
    """A sink that shows each agent's lines on stderr behind its name, up to a limit."""

    def __init__(self) -> None:
        self._shown: dict[str, int] = {}

    def write(self, name: str, data: bytes) -> None:
        room = ECHO_LIMIT_BYTES - self._shown.get(name, 0)
        if room < 0:
            return
        self._shown[name] = self._shown.get(name, 0) + len(data)
        text = data[:room]
        if len(data) > room:
            text += b"\n(further output is not shown)\n"
        if lines := as_lines(text):
            notify("\n".join(f"[{name}] {line}" for line in lines))


class Collector:
    """A sink that keeps each agent's output, up to a limit, until somebody takes it."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._kept: dict[str, bytearray] = {}

    def write(self, name: str, data: bytes) -> None:
        kept = self._kept.setdefault(name, bytearray())
        room = self._limit - len(kept)
        if room > 0:
            kept += data if len(data) < room else data[:room] + b"\n(some output is left out)\n"

    def take(self) -> Output:
        kept, self._kept = self._kept, {}
        return {name: bytes(data) for name, data in kept.items() if data}
