"""A local agent's process: hear its output, measure it, pause it, and learn how it ended."""

import shutil
from collections.abc import Container

from cardhall.agents.hosting import KEPT_OUTPUT_LENGTH, TABLE_MARK, output_detail
from cardhall.dealer.processes.output import LineBuffer, OutputSink
from cardhall.dealer.system.interface import Activity, BaseSpawner, Footprint, StartOrder
from cardhall.protocol.faults import Fault


class AgentProcess:
    """The dealer's handle on one agent process, which it starts, and on all of its descendants."""

    def __init__(
        self, spawner: BaseSpawner, order: StartOrder, output: OutputSink, scratch: str | None
    ) -> None:
        """The folder `scratch` goes when the process has."""
        self._scratch = scratch
        self._is_paused = False
        self._lines = LineBuffer(order.name, output)
        self._last_output = b""
        self._child = spawner.start(order, self._take_output)

    @property
    def ending(self) -> Fault | None:
        """How the process ended, or `None` while it lives."""
        return self._child.ending

    @property
    def last_output(self) -> str:
        return output_detail(self._last_output.decode(errors="replace").replace("\r\n", "\n"))

    def activity(self) -> Activity:
        return self._child.activity()

    def activities(self, pids: Container[int]) -> dict[int, Activity]:
        return self._child.activities(pids)

    def footprint(self, *, reserved: bool) -> Footprint:
        return self._child.footprint(reserved=reserved)

    def set_paused(self, paused: bool) -> None:
        """Stop it with all of its children, or let them go on."""
        if paused != self._is_paused:
            self._is_paused = paused
            self._child.set_paused(paused)

    def terminate(self) -> None:
        """Tell it to end, and have it killed a moment later."""
        self._child.terminate()

    def close(self) -> None:
        """Kill it if it still lives, and take its last output."""
        self._child.close()
        self._lines.flush()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _take_output(self, data: bytes) -> None:
        unmarked = TABLE_MARK.sub(b"", self._last_output + data[-2 * KEPT_OUTPUT_LENGTH :])
        self._last_output = unmarked[-KEPT_OUTPUT_LENGTH:]
        self._lines.write(data)
