"""The one way to start an agent, built if need be and in or out of the sandbox; and its handle."""

import pickle
import shutil
import tempfile
from collections.abc import Container, Hashable
from functools import partial
from pathlib import Path

from cardhall.agents.hosting import KEPT_OUTPUT_LENGTH, TABLE_MARK, output_detail
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.entrants.programs import Command, Program
from cardhall.dealer.errors import StartError
from cardhall.dealer.processes.bubblewrap import SCRATCH_FOLDERS
from cardhall.dealer.processes.building import adapter_for, ready_to_run
from cardhall.dealer.processes.output import LineBuffer, OutputSink
from cardhall.dealer.processes.sandbox import Sandbox, ScratchFolder
from cardhall.dealer.system.interface import (
    Activity,
    BaseSpawner,
    Confinement,
    Footprint,
    StartOrder,
)
from cardhall.protocol.faults import Fault
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket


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


class Launcher:
    """The maker of agent processes from entrants.

    A sandbox holds one agent process at a time, and always of the same entrant and `sandbox_key`.
    """

    def __init__(
        self, spawner: BaseSpawner, sandbox: Sandbox | None, *, side_by_side: bool
    ) -> None:
        self._side_by_side = side_by_side
        self._spawner = spawner
        self._sandbox = sandbox
        self._scratch: ScratchFolder | None = None
        """For throwaway working folders outside the sandbox."""
        self._commands: dict[str, Command | StartError] = {}
        """By the entrant's name: what came of its build."""

    def start(
        self, entrant: Entrant, sandbox_key: Hashable, ticket: Ticket, output: OutputSink
    ) -> AgentProcess:
        """Raises `StartError` if the entrant cannot be built or confined."""
        sandbox = self._sandbox if self._sandbox and self._sandbox.holds(entrant) else None
        command = self._command_of(entrant, sandbox)
        folder = command.folder if command else entrant.source.folder
        confinement, scratch, workplace = None, "", None
        if sandbox:
            build = partial(sandbox.confine, entrant, command)
            confinement = Confinement((entrant.name, sandbox_key), build, sandbox.scratch_folders)
            scratch = "" if entrant.is_built_in else SCRATCH_FOLDERS[0]
        elif entrant.is_handed_in or (command and command.built == Path(command.folder)):
            self._scratch = self._scratch or ScratchFolder()
            scratch = workplace = tempfile.mkdtemp(dir=self._scratch.path)
        execute, briefing = None, b""
        if command and not command.speaks_lines:
            execute = (command.words, folder, scratch)
        else:
            source = adapter_for(command) if command else entrant.source
            places = folder, scratch, str(entrant.home or "")
            # These are the fields of the host's `Briefing`.
            briefing = pickle.dumps((source.kind, dumps(source), *places, self._side_by_side))
        environment = {TICKET_VARIABLE: str(ticket)}
        order = StartOrder(entrant.name, environment, execute, briefing, confinement)
        return AgentProcess(self._spawner, order, output, workplace)

    def close(self) -> None:
        if self._scratch:
            self._scratch.close()

    def _command_of(self, entrant: Entrant, sandbox: Sandbox | None) -> Command | None:
        if not isinstance(entrant, Program):
            return None
        if entrant.name not in self._commands:
            try:
                self._commands[entrant.name] = ready_to_run(entrant, sandbox)
            except StartError as error:
                self._commands[entrant.name] = error
        if isinstance(command := self._commands[entrant.name], StartError):
            raise command
        return command
