"""The one way to start an agent: built if need be, and in or out of the sandbox."""

import pickle
import tempfile
from collections.abc import Hashable
from functools import partial
from pathlib import Path

from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.entrants.programs import Command, Program
from cardhall.dealer.errors import StartError
from cardhall.dealer.processes.agent_process import AgentProcess
from cardhall.dealer.processes.bubblewrap import SCRATCH_FOLDERS
from cardhall.dealer.processes.building import adapter_for, ready_to_run
from cardhall.dealer.processes.output import OutputSink
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.processes.scratch import ScratchFolder
from cardhall.dealer.system.interface import BaseSpawner, Confinement, StartOrder
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket


class Launcher:
    """The maker of agent processes from entrants.

    A sandbox holds one agent process at a time, and always of the same entrant and `sandbox_key`.
    """

    def __init__(
        self, spawner: BaseSpawner, sandbox: Sandbox | None, *, side_by_side: bool = False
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
            briefing = pickle.dumps(
                (
                    source.kind,
                    dumps(source),
                    folder,
                    scratch,
                    str(entrant.home or ""),
                    self._side_by_side,
                )
            )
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
