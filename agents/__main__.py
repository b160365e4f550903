"""An agent process as the dealer starts it: its source on stdin, its ticket in the environment."""

import os
import pickle
import sys
from contextlib import suppress

from cardhall.agents import system
from cardhall.agents.kit.client import collect_garbage_rarely, decline, serve
from cardhall.agents.kit.connection import DealerGone
from cardhall.agents.kit.loader import AgentSource, load, start_faults
from cardhall.agents.system.start_time import note_ready
from cardhall.protocol.faults import Fault
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket


def _no_debugger(*_: object, **__: object) -> None:
    sys.stderr.write("breakpoint() skipped: this process has no keyboard. Use --in-process.\n")
    sys.breakpointhook = lambda *_, **__: None  # Once is enough.


def main(progress_file: int) -> None:
    """Called in a new child of the fork server, or else in a Python that has just started."""
    ticket = Ticket.parse(os.environ[TICKET_VARIABLE])
    del sys.argv[1:]  # The server's settings would upset an agent's argparse.
    sys.breakpointhook = _no_debugger
    collect_garbage_rarely()
    # The dealer reports whatever ends the conversation early.
    with suppress(DealerGone):
        try:
            with start_faults():
                source: AgentSource = pickle.load(sys.stdin.buffer)  # noqa: S301 - from our dealer
            makers = load(source, own_process=True)
        except Fault as fault:
            decline(ticket, fault)
        else:
            serve(makers, ticket, progress_file=progress_file)


if __name__ == "__main__":
    note_ready(file := system.inherited_file(int(sys.argv[1])))
    main(file)
