"""`cardhall debug`."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from cardhall.agents.hosting import AgentSource, own_traceback
from cardhall.dealer import system
from cardhall.dealer.cli.kept_games import kept_game, kept_game_arguments
from cardhall.dealer.cli.options import PATH
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.common.files import require_outputs, write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.storing.archive import FILE_NAME
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import find_name
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.pages.decisions import debugging_page, decisions_with_output
from cardhall.dealer.records.debugging import (
    Decision,
    DecisionPoint,
    replay_decisions,
    require_decision,
)
from cardhall.dealer.records.record import Record
from cardhall.dealer.runner.in_process import source_in_process
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import counted, printable


@click.command()
@kept_game_arguments
@click.option("--agent", "agent_spec", required=True, metavar="AGENT", help="The agent to run.")
@click.option("--player", metavar="NAME", help="Whose seat it takes.  [default: its own]")
@click.option(
    "--decision", type=int, metavar="N", help="Stop at this decision.  [default: its last]"
)
@click.option(
    "--html", type=PATH, metavar="FILE", help="Write a page with each decision and what it printed."
)
@click.option(
    "--save-input", type=PATH, metavar="FILE", help="Keep all lines that a program is given."
)
def debug(
    source: Path,
    number: int | None,
    agent_spec: str,
    player: str | None,
    decision: int | None,
    html: Path | None,
    save_input: Path | None,
) -> None:
    """Feed a kept game to an agent in this process.

    breakpoint() in the agent is passed over until the chosen decision, and stops there.
    With --html nothing stops, and the page opens at that decision.

    \b
    Examples:
      cardhall debug game.json --agent mybot.py
      cardhall debug contest 1234 --agent mybot.py --decision 7
      cardhall debug game.json --agent expert --player mybot --html why.html
      cardhall debug game.json --agent mybot.cpp --save-input input.txt
    """
    record = kept_game(source, number)
    entrant = parse_entrant(agent_spec, record.game)
    place = find_name(record.names, player) if player else _own_seat(record, entrant)
    if decision is not None:
        require_decision(record, place, decision)
    inputs = dict.fromkeys((source, source / FILE_NAME), "the game")
    inputs |= dict.fromkeys(entrant.files(), "an agent")
    require_outputs({"input file": save_input, "page": html}, inputs)
    if save_input and not entrant.speaks_lines:
        raise InputError("--save-input is for a program that speaks in lines: use breakpoint()")
    agent = source_in_process(entrant, save_input)
    if save_input:
        write_whole(save_input, "")

    debugger, sys.breakpointhook = sys.breakpointhook, _pass_over
    try:
        if html:
            _write_page(html, record, place, entrant.name, agent, decision)
        else:
            _tell_decisions(record, place, agent, decision, debugger)
    except KeyboardInterrupt as interrupt:  # It shows where an endless loop is.
        notify(f"\n{own_traceback(interrupt).rstrip()}")
        raise
    finally:
        sys.breakpointhook = debugger
    if save_input:
        command = system.redirected_command(agent.command, agent.folder, str(save_input.absolute()))
        show(printable(f"Wrote {save_input}. To run it again, or in a debugger:"))
        show(printable(f"  {command}"))


def _write_page(
    file: Path, record: Record, seat: int, name: str, agent: AgentSource, opens_at: int | None
) -> None:
    decisions = decisions_with_output(record, seat, agent)
    write_whole(file, debugging_page(record, seat, name, decisions, opens_at))
    departures = [made for made, _ in decisions if made.departs]
    for made in departures:
        show(_describe(made))
    total = counted(len(decisions), "decision")
    notify(printable(f"{name} differs in {len(departures)} of {total}. Wrote {file}."))


def _tell_decisions(
    record: Record, seat: int, agent: AgentSource, until: int | None, debugger: Callable[..., Any]
) -> None:
    def introduce(point: DecisionPoint) -> None:
        for line in _situation(GAMES[record.game], seat, point):
            show(f"  {line}")
        if point.is_chosen:
            sys.breakpointhook = debugger

    for made in replay_decisions(record, seat, agent, until, introduce):
        show(_describe(made))


def _situation(game: Game, seat: int, point: DecisionPoint) -> Iterator[str]:
    """What has happened since the last decision, and the cards that only this seat sees."""
    for event in point.new_events:
        yield from game.describe(event, point.state.names)
    for pile, cards in game.scene.piles(point.state).items():
        if pile.seat == seat and pile.shown == "to owner":
            yield f"{pile.label}: {' '.join(_spelled(game, card) for card in cards) or 'no cards'}"


def _spelled(game: Game, card: object) -> str:
    """As in the plays, where a suit is a letter and not a symbol."""
    face = game.scene.face(card)
    return str(card) if face.symbol else face.text


def _pass_over(*_: Any, **__: Any) -> None: ...


def _own_seat(record: Record, entrant: Entrant) -> int:
    if entrant.name in record.names:
        return record.names.index(entrant.name)
    if entrant.spec in record.agents:
        return record.agents.index(entrant.spec)
    raise InputError(f"say whose seat {entrant.name} takes: --player {' or '.join(record.names)}")


def _describe(made: Decision) -> str:
    opening = f"decision {made.number}:"
    if isinstance(made.chosen, Fault):
        if made.chosen.summary.startswith("BdbQuit"):
            return f"{opening} left in the debugger"
        return f"{opening} {made.chosen}\n{made.chosen.detail}".rstrip()
    if made.objection:
        return f"{opening} {made.chosen}, which is not legal: it {made.objection}"
    if made.recorded in (None, made.chosen):
        return f"{opening} {made.chosen}"
    return f"{opening} {made.chosen}, but the game goes on with the recorded {made.recorded}"
