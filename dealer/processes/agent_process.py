"""A local agent's process: start it, hear its output, learn how it ended."""

import os
import signal
import subprocess
import sys
import tempfile

from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.processes.output import OutputSink
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.processes.warden import Warden
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket

_KEPT_OUTPUT_BYTES = 2000
_READ_BYTES = 64 * 1024
_READS_AT_A_TIME = 64
_SHELL_SIGNAL_BASE = 128


class AgentProcess:
    def __init__(
        self, entrant: Entrant, ticket: Ticket, output: OutputSink, sandbox: Sandbox | None
    ) -> None:
        """Raises `OSError` if the program cannot be run at all."""
        self._name = entrant.name
        self._output = output
        self._sandboxed = sandbox is not None
        self._last_output = b""
        self.output_ended = False

        program = entrant.program
        folder = program.folder if isinstance(program, Command) else None
        # -P keeps the current folder's files from standing in for the kit's own imports.
        kit = (sys.executable, "-P", "-m", "cardhall.agents", entrant.name)
        command = list(program.words if isinstance(program, Command) else kit)
        environment = dict(os.environ)
        if sandbox:
            command, environment = sandbox.confine(entrant, command, ticket)
        environment |= {TICKET_VARIABLE: str(ticket), "PYTHONUNBUFFERED": "1"}
        environment["PYTHONIOENCODING"] = "utf-8:backslashreplace"

        with tempfile.TemporaryFile() as briefing:
            briefing.write(b"" if isinstance(program, Command) else dumps(program))
            briefing.seek(0)
            self._warden = Warden()
            try:
                self._process = self._warden.start(
                    command,
                    environment,
                    cwd=folder,
                    stdin=briefing,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                )
            except BaseException:
                self._warden.close()
                raise
        assert self._process.stdout
        self._pipe = self._process.stdout
        self.pid = self._process.pid
        self.output_fd = self._pipe.fileno()
        os.set_blocking(self.output_fd, False)

    @property
    def last_output(self) -> str:
        text = self._last_output.decode(errors="replace")
        return f"Its last output:\n{text}" if text.strip() else ""

    def read_output(self) -> None:
        """Empty the pipe, so that printing never holds the agent up."""
        for _ in range(_READS_AT_A_TIME):
            try:
                data = os.read(self.output_fd, _READ_BYTES)
            except BlockingIOError:
                return
            if not data:
                self.output_ended = True
                return
            self._last_output = (self._last_output + data)[-_KEPT_OUTPUT_BYTES:]
            self._output.write(self._name, data)

    def ending(self) -> Fault | None:
        """How the process ended, or `None` while it lives."""
        status = self._process.poll()
        if status is None:
            return None
        if self._sandboxed and status - _SHELL_SIGNAL_BASE in signal.valid_signals():
            status = _SHELL_SIGNAL_BASE - status  # bubblewrap reports signals as a shell does.
        if status >= 0:
            return Fault(Cause.EXITED, f"its process ended with status {status}")
        name = {member.value: member.name for member in signal.Signals}.get(-status, -status)
        return Fault(Cause.KILLED, f"its process died of signal {name}")

    def stop(self) -> None:
        """Kill it and all of its children."""
        self._warden.close()
        if not self._pipe.closed:
            self.read_output()
            self._output.write(self._name, b"")
            self._pipe.close()
