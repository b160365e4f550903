"""`cardhall agent`."""

import os
import sys
from contextlib import redirect_stdout, suppress
from typing import NoReturn

import click

from cardhall.agents.hosting import (
    AgentSource,
    DealerGone,
    GlobalGenerators,
    Listener,
    builtins_of,
    decline,
    load,
    serve,
)
from cardhall.dealer import system
from cardhall.dealer.common.log import notify
from cardhall.dealer.entrants.entrant import PythonEntrant
from cardhall.dealer.entrants.programs import Command, Program
from cardhall.dealer.entrants.specs import parse_entrant, split_name
from cardhall.dealer.errors import CardhallError, InputError, StartError, cannot_start
from cardhall.dealer.processes.building import adapter_for, ready_to_run
from cardhall.dealer.runner.in_process import refuse_handed_in
from cardhall.dealer.transport.tickets import claim_ticket
from cardhall.protocol.common import GameOver
from cardhall.protocol.envelopes import Failure, Welcome
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.games import BUILT_IN, DEFAULT_GAME, GAMES
from cardhall.protocol.message import Event
from cardhall.protocol.text import counted, printable
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket


class _Reporter(Listener):
    """A listener that tells the user of each join, fault and forfeit."""

    def __init__(self) -> None:
        self.games = 0

    def welcomed(self, welcome: Welcome) -> None:
        notify(printable(f"Joined a game of {GAMES[welcome.game].title} as {welcome.name}."))

    def failed(self, failure: Failure) -> None:
        if failure.detail:
            notify(failure.detail)

    def ended(self, last_event: Event | None) -> None:
        if isinstance(last_event, GameOver):
            self.games += 1
            for seat, reason in last_event.forfeits:
                notify(printable(f"Seat {seat} forfeits: {reason}"))


@click.command()
@click.argument("agent_spec", metavar="AGENT")
@click.option(
    "--join",
    "ticket_text",
    envvar=TICKET_VARIABLE,
    metavar="TICKET",
    help=f"What the dealer printed. To keep it from other users, set {TICKET_VARIABLE} instead.  "
    "[default: a seat of your own dealer on this machine]",
)
def agent(agent_spec: str, ticket_text: str | None) -> None:
    """Take a remote seat at a dealer's table.

    \b
    Examples:
      cardhall play Ann=remote Ben=remote                        in one terminal
      cardhall agent Ann=mybot.py                                in another
      cardhall play remote random --listen tcp://0.0.0.0:5555    on one machine
      cardhall agent mybot.py --join TICKET                      on another
    """
    try:
        ticket = None if ticket_text is None else Ticket.parse(ticket_text)
    except ValueError as error:
        raise InputError(str(error)) from None
    seat_name, spec = split_name(agent_spec)
    # The dealer names the game later, so any game's built-in will do.
    word = spec.partition("(")[0].lower()
    game = next((name for name in BUILT_IN if word in builtins_of(name)), DEFAULT_GAME)
    entrant = parse_entrant(agent_spec, game)
    refuse_handed_in(entrant)
    if not isinstance(entrant, PythonEntrant | Program):
        raise InputError("name the agent that takes the seat, such as mybot.py, browser or human")
    ticket = ticket or claim_ticket(seat_name)

    reporter = _Reporter()
    try:
        if isinstance(entrant, Program):
            source = _adapter(entrant) if entrant.speaks_lines else _become(entrant.command, ticket)
        else:
            source = entrant.source
        with redirect_stdout(sys.stderr):
            generators = GlobalGenerators()
            makers = load(source, own_process=True)
            serve(
                makers,
                ticket,
                is_local=False,
                human=entrant.is_human,
                listener=reporter,
                generators=generators,
            )
    except Fault as fault:
        with suppress(DealerGone):  # The fault matters more to the user than a dealer's absence.
            decline(ticket, fault)
        raise cannot_start(entrant.name, fault) from None
    except DealerGone as error:
        raise CardhallError(str(error)) from None
    notify(f"Played {counted(reporter.games, 'game')}. The dealer has the results.")


def _adapter(entrant: Program) -> AgentSource:
    try:
        return adapter_for(ready_to_run(entrant))
    except StartError as error:
        raise Fault(Cause.NO_START, str(error), error.detail) from None


def _become(command: Command, ticket: Ticket) -> NoReturn:
    """Replace this process with the command's program."""
    try:
        system.exec_program(
            command.words, command.folder, os.environ | {TICKET_VARIABLE: str(ticket)}
        )
    except OSError as error:
        raise Fault(Cause.NO_START, f"cannot run its program: {error.strerror}") from None
