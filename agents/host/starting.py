"""The start of an agent's first process: its briefing on stdin, its ticket in the environment."""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from cardhall.agents import system
from cardhall.agents.host.children import LAST_EXIT_SECONDS, Child, Children, Process
from cardhall.agents.host.lane import Games, Lane
from cardhall.agents.host.program_games import ProgramGames
from cardhall.agents.host.python_games import PythonGames
from cardhall.agents.host.switchboard import Switchboard
from cardhall.agents.kit.client import collect_garbage_rarely, decline, greet, serve
from cardhall.agents.kit.connection import Connection, DealerGone
from cardhall.agents.kit.labels import remark
from cardhall.agents.kit.loader import load
from cardhall.agents.system.interface import TERM_SECONDS
from cardhall.agents.system.workplace import files_outside_workplaces
from cardhall.protocol.faults import Fault
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket


class Briefing(NamedTuple):
    """What the dealer tells a process that it starts."""

    kind: str
    """The `kind` of the source, which we need before we may unpickle that."""
    source: bytes
    """A pickled `AgentSource`. Unpickling a class may run its author's code."""
    folder: str
    scratch: str
    """Where each game gets a throwaway copy of `folder` to work in; or empty."""
    home: str
    """The entrant's own folder, which may lie around `folder`; or empty."""
    side_by_side: bool
    """Whether its open games go on at once, and not by turns."""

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
                serve(load(pickle.loads(briefing.source)), ticket, is_local=True)  # noqa: S301
            else:
                _host(briefing, ticket, player, fork)
        except Fault as fault:
            decline(ticket, fault)


def _host(
    briefing: Briefing, ticket: Ticket, player: Process | None, fork: Callable[[], Process] | None
) -> None:
    children = Children(own_groups=True, scratch=briefing.scratch, home=briefing.home)
    seconds, side_by_side = LAST_EXIT_SECONDS, briefing.side_by_side
    # The dealer signals the children too, and their last words have to go through us.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shared = files_outside_workplaces(briefing.scratch)
    try:
        if not briefing.needs_player:
            _play(ticket, children, ProgramGames(children, briefing.source), side_by_side)
            return
        first = Child(player, children) if player else None
        games = PythonGames(children, briefing.source, briefing.folder, first, fork)
        shared = files_outside_workplaces(briefing.scratch)  # All games get what loading has left.
        # Games that share a process would have to wait for each other.
        if games.hello.learns or (games.hello.many_tables and not side_by_side):
            system.end_as(games.leave_to_first_child())
        _play(ticket, children, games, side_by_side)
    except KeyboardInterrupt:
        seconds = TERM_SECONDS
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        children.close(seconds)
        if left := files_outside_workplaces(briefing.scratch) - shared:
            name, _ = min(left)
            remark(f"leaves {name} in {briefing.scratch}, so its games may not be independent.")


def _play(ticket: Ticket, children: Children, games: Games, side_by_side: bool) -> None:
    hello = replace(
        games.hello,
        secret=ticket.secret,
        many_tables=True,
        hosts_games=True,
        side_by_side=side_by_side,
    )
    with Connection(ticket) as connection:
        games.welcome(greet(connection, hello))
        if side_by_side:
            Switchboard(connection, children, games).run()
        else:
            Lane(connection, children, games, is_alone=True).run()
