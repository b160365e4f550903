"""A local agent's process: hear its output, measure it, pause it, and learn how it ended."""

from time import perf_counter

from cardhall.agents.hosting import NO_PROGRESS, OVERRUN_HEADING, TABLE_MARK, table_in_progress
from cardhall.agents.system.start_time import ready_at
from cardhall.dealer.processes.output import LineBuffer, OutputSink
from cardhall.dealer.system.interface import Activity, BaseSpawner, StartOrder
from cardhall.protocol.faults import Fault

_KEPT_OUTPUT_BYTES = 2000


class AgentProcess:
    """The dealer's handle on one agent process, which it starts. It owns the progress file."""

    def __init__(self, spawner: BaseSpawner, order: StartOrder, output: OutputSink) -> None:
        self._is_paused = False
        self._progress = order.progress
        self._lines = LineBuffer(order.name, output)
        self._last_output = b""
        self._child = spawner.start(order, self._take_output)
        self._started_at = perf_counter()

    @property
    def ending(self) -> Fault | None:
        """How the process ended, or `None` while it lives."""
        return self._child.ending

    @property
    def last_output(self) -> str:
        text = self._last_output.decode(errors="replace").replace("\r\n", "\n")
        has_printed = text.partition(OVERRUN_HEADING)[0].strip()
        return f"Its last output:\n{text}" if has_printed else text.strip()

    def table_in_progress(self) -> int | None:
        """The table whose request a Python agent was last working on, if any."""
        self._progress.seek(0)
        return table_in_progress(self._progress.read(len(NO_PROGRESS)))

    def seconds_for_python(self) -> float:
        """What it took to start Python and import the kit, which a forked process is spared."""
        self._progress.seek(len(NO_PROGRESS))
        ready = ready_at(self._progress.read())
        return max(ready - self._started_at, 0.0) if ready else 0.0

    def activity(self) -> Activity:
        return self._child.activity()

    def memory(self) -> int:
        return self._child.memory()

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
        with self._progress:
            self._child.close()
            self._lines.flush()

    def _take_output(self, data: bytes) -> None:
        self._last_output = TABLE_MARK.sub(b"", self._last_output + data)[-_KEPT_OUTPUT_BYTES:]
        self._lines.write(data)
