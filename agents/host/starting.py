"""The start of an agent's first process: its briefing on stdin, its ticket in the environment."""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from cardhall.agents import system
from cardhall.agents.host.children import Child, Children, Process
from cardhall.agents.host.host import Host
from cardhall.agents.host.program_games import ProgramGames
from cardhall.agents.host.python_games import PythonGames
from cardhall.agents.kit.client import collect_garbage_rarely, decline, serve
from cardhall.agents.kit.connection import DealerGone
from cardhall.agents.kit.loader import load
from cardhall.agents.system.interface import TERM_SECONDS
from cardhall.protocol.faults import Fault
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket

_EXIT_SECONDS = 1.5
"""For the children that are left at the end. The dealer gives the host a little longer."""


class Briefing(NamedTuple):
    """What the dealer tells a process that it starts."""

    kind: str
    """That of the source."""
    source: bytes
    """A pickled `AgentSource`. Unpickling a class may run its author's code."""
    folder: str
    scratch: str
    """Where each game gets a throwaway copy of `folder` to work in; or empty."""
    home: str
    """The entrant's own folder, which may lie around `folder`; or empty."""

    @property
    def needs_player(self) -> bool:
        return self.kind not in ("builtin", "program")


def read_briefing() -> Briefing:
    collect_garbage_rarely()
    return Briefing(*pickle.load(sys.stdin.buffer))  # noqa: S301 - from our dealer


def run(
    briefing: Briefing, player: Process | None = None, fork: Callable[[], Process] | None = None
) -> None:
    """A built-in plays right here, and any other agent in children.

    `player` is a child that has been forked already, and `fork` has that fork in its turn.
    """
    ticket = Ticket.parse(os.environ[TICKET_VARIABLE])
    with suppress(DealerGone):  # The dealer reports whatever ends the conversation early.
        try:
            if briefing.kind == "builtin":
                serve(load(pickle.loads(briefing.source)), ticket)  # noqa: S301
            else:
                _host(briefing, ticket, player, fork)
        except Fault as fault:
            decline(ticket, fault)


def _host(
    briefing: Briefing, ticket: Ticket, player: Process | None, fork: Callable[[], Process] | None
) -> None:
    children, seconds = (
        Children(own_groups=True, scratch=briefing.scratch, home=briefing.home),
        _EXIT_SECONDS,
    )
    # The dealer signals the children too, and their last words have to go through us.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if not briefing.needs_player:
            Host(ticket, children, ProgramGames(children, briefing.source)).run()
            return
        first = Child(player, children) if player else None
        games = PythonGames(children, briefing.source, briefing.folder, first, fork)
        if games.hello.many_tables:
            status = games.first.await_end() or 0  # It speaks to the dealer itself.
            games.first.close()
            system.end_as(status)
        Host(ticket, children, games).run()
    except KeyboardInterrupt:
        seconds = TERM_SECONDS
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        children.close(seconds)
