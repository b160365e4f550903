"""The running agents of a hall: started when needed, kept while there is room, then dismissed."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from time import monotonic
from typing import Protocol

from cardhall.agents.hosting import Source
from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.hall.conditions import Conditions
from cardhall.dealer.hall.in_process import InProcessHost
from cardhall.dealer.hall.link import Link, State
from cardhall.dealer.hall.switchboard import Switchboard
from cardhall.dealer.hall.table import Seat, Table
from cardhall.dealer.log import Logger
from cardhall.dealer.processes.output import Echo, OutputSink
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.game import PublicGame

KEPT_PROCESSES = 28
"""How many agent processes stay up: enough for a tournament's block and two more entrants."""


class Host(Protocol):
    """A running agent, which can sit down at tables."""

    fault: Fault | None

    @property
    def has_room(self) -> bool: ...
    def sit(self, table: Table, seat: int, seed: str) -> Seat: ...


def failed_to_start(host: Host) -> bool:
    return host.fault is not None and host.fault.cause is Cause.NO_START


class Hosts:
    def __init__(
        self,
        game: PublicGame,
        entrants: Sequence[Entrant],
        conditions: Conditions,
        output: OutputSink | None,
        log: Logger,
    ) -> None:
        """Without `output`, whatever agents print is shown on stderr."""
        self._game = game
        self._entrants = entrants
        self._in_process = conditions.in_process
        self._is_process = [not (each.is_remote or self._plays_here(each)) for each in entrants]
        self._output = output
        self._hosts: dict[tuple[int, int], Host] = {}
        """By entrant and process, the least recently used first."""
        self._room = KEPT_PROCESSES
        self._links: list[Link] = []
        self._switchboard: Switchboard | None = None
        if self._in_process and any(isinstance(each.program, Command) for each in entrants):
            raise InputError("--in-process is for Python agents; a cmd: agent needs a process")
        if not all(map(self._plays_here, entrants)):
            self._switchboard = Switchboard(game, entrants, conditions, output or Echo(), log)
        self._restore = ExitStack()
        if any(map(self._plays_here, entrants)):
            self._restore.callback(sys.path.__setitem__, slice(None), list(sys.path))
            if output is None:
                self._restore.enter_context(redirect_stdout(sys.stderr))  # stdout is for results.

    @property
    def all_play_many_tables(self) -> bool:
        """False also where there is no link, and so no frame to fill."""
        return bool(self._links) and all(link.plays_many_tables for link in self._links)

    def summon(self, lineup: Sequence[int], process: int) -> list[Host]:
        """A host for each entrant, once all have joined or one of them has failed to.

        An entrant has a `process` of each number, and these share no memory.
        """
        self._room = max(self._room, len(lineup) ** 2)  # A process of each for every rotation.
        hosts = [self._host(entrant, process) for entrant in lineup]
        while any(type(host) is Link and host.state is State.JOINING for host in hosts):
            if any(map(failed_to_start, hosts)):
                break
            self.exchange()
        return hosts

    def renew(self, entrant: int, process: int) -> bool:
        """Dismiss the entrant's process if it has played. False while it still does."""
        host = self._hosts.get((entrant, process))
        if isinstance(host, Link) and host.has_played:
            if host.seats:
                return False
            self._hosts.pop((entrant, process))
            host.dismiss(monotonic())
        return True

    def exchange(self) -> None:
        if self._switchboard:
            self._switchboard.exchange()

    def take_lost(self) -> list[Link]:
        """The links that have gone since the last call."""
        lost = [link for link in self._links if link.state is State.GONE]
        for link in lost:
            self._links.remove(link)
        return lost

    def close(self, *, politely: bool) -> None:
        with self._restore:
            if self._switchboard:
                try:
                    if politely:
                        self._switchboard.say_goodbye()
                finally:
                    self._switchboard.close()

    def _plays_here(self, entrant: Entrant) -> bool:
        return entrant.is_human or (self._in_process and not entrant.is_remote)

    def _host(self, number: int, process: int) -> Host:
        is_process = self._is_process[number]
        key = (number, process if is_process else 0)
        host = self._hosts.pop(key, None)
        if host is None or (host.fault and is_process):
            host = self._start(self._entrants[number])
        self._hosts[key] = host
        return host

    def _start(self, entrant: Entrant) -> Host:
        if isinstance(entrant.program, Source) and self._plays_here(entrant):
            return InProcessHost(entrant.name, entrant.program, self._game.name, self._output)
        assert self._switchboard
        self._make_room()
        self._links.append(self._switchboard.open(entrant))
        return self._links[-1]

    def _make_room(self) -> None:
        """Dismiss the longest-idle process. A lineup's own are the most recent, so they stay."""
        local = [key for key in self._hosts if not self._entrants[key[0]].is_remote]
        if len(local) >= self._room:
            oldest = self._hosts[local[0]]
            if isinstance(oldest, Link) and not oldest.seats:
                del self._hosts[local[0]]
                oldest.dismiss(monotonic())
