"""`cardhall debug`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import indent

import click

from cardhall.agents.hosting import EXPERT, AgentSource, coach_of, own_traceback
from cardhall.dealer import system
from cardhall.dealer.cli.options import PATH
from cardhall.dealer.cli.replay import kept_game, kept_game_arguments
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.cli.suggestions import command_line
from cardhall.dealer.common.files import require_outputs, write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.storing.archive import FILE_NAME, is_out_folder, open_archive
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import find_name
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.pages.viewer import debugging_page
from cardhall.dealer.records import findings
from cardhall.dealer.records.coaching import summarize
from cardhall.dealer.records.debugging import (
    Decision,
    DecisionPoint,
    count_decisions,
    replay_decisions,
    require_decision,
)
from cardhall.dealer.records.findings import Finding, Findings
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.rerun import BRIEF_SECONDS, PATIENT_SECONDS, rerun
from cardhall.dealer.runner.in_process import source_in_process
from cardhall.protocol.text import counted, printable

_DECISIONS_OF_A_FOLDER = 20_000
"""More would take minutes, and move no share by a whole per cent."""


@click.command()
@kept_game_arguments
@click.option("--agent", "agent_spec", required=True, metavar="AGENT", help="The agent to run.")
@click.option(
    "--player",
    metavar="NAME",
    help="Whose seat it takes.  [default: its own; for expert, the other player's]",
)
@click.option(
    "--decision", type=int, metavar="N", help="Stop at this decision.  [default: its last]"
)
@click.option(
    "--html", type=PATH, metavar="FILE", help="Write a page with each decision and what it printed."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="With --html, how long a decision may take.  "
    f"[default: {PATIENT_SECONDS:g}; {BRIEF_SECONDS:g} for one that lost on time]",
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
    timeout: float | None,
    save_input: Path | None,
) -> None:
    """Feed a kept game to an agent, or have the expert judge it.

    breakpoint() in the agent is passed over until the chosen decision, and stops there.
    With --html nothing stops, and the page opens at that decision.

    The expert says which moves are clearly worse than its own, and why. Given a folder and no
    game's number, it sums up the player's habits, and picks the game with the worst mistake.

    \b
    Examples:
      cardhall debug game.json --agent mybot.py
      cardhall debug contest 1234 --agent mybot.py --decision 7
      cardhall debug game.json --agent expert --player mybot --html why.html
      cardhall debug contest --agent expert --player mybot
      cardhall debug game.json --agent mybot.cpp --save-input input.txt
    """
    if number is None and is_out_folder(source) and agent_spec.lower() == EXPERT:
        number, player = _tell_habits(source, player)
        if not (html and number):
            return
    record = kept_game(source, number)
    entrant = parse_entrant(agent_spec, record.game)
    is_coach = _is_expert(entrant) and bool(coach_of(record.game))
    seat = _seat(record, entrant, player)
    if decision is not None:
        require_decision(record, seat, decision)
    inputs = dict.fromkeys((source, source / FILE_NAME), "the game")
    inputs |= dict.fromkeys(entrant.files(), "an agent")
    require_outputs({"input file": save_input, "page": html}, inputs)
    if save_input and not entrant.speaks_lines:
        raise InputError("--save-input is for a program that speaks in lines: use breakpoint()")
    agent = source_in_process(entrant, save_input)
    if save_input:
        write_whole(save_input, "")

    if is_coach:
        _report(record, findings.of_coach(record, seat), decision, html)
    elif html:
        made = rerun(record, seat, agent, timeout)
        _report(record, findings.of_agent(record, seat, entrant.name, made), decision, html)
    else:
        made = _step_through(record, seat, entrant.name, agent, decision)
        if not decision:
            notify(printable(findings.of_agent(record, seat, entrant.name, made).verdict))
    if save_input:
        command = system.redirected_command(agent.command, agent.folder, str(save_input.absolute()))
        show(printable(f"Wrote {save_input}. To run it again, or in a debugger:"))
        show(printable(f"  {command}"))


def _tell_habits(folder: Path, player: str | None) -> tuple[int | None, str]:
    """Print a player's habits. Returns the game with the costliest mistake, and the name."""
    with open_archive(folder) as archive:
        terms = archive.manifest.terms
        if not coach_of(terms.game):
            raise InputError(f"'{terms.game}' has no expert to judge its games")
        wanted = find_name(terms.names, player) if player else _only_pupil(terms.names)
        numbers: list[int] = []

        def own_games() -> Iterator[tuple[Record, int]]:
            for number, played in archive.games():
                if wanted in (seating := archive.schedule.seating(number)):
                    numbers.append(number)
                    yield archive.verified(number, played), seating.index(wanted)

        name, summary = terms.names[wanted], summarize(own_games(), _DECISIONS_OF_A_FOLDER)
    if summary is None:
        raise InputError(f"{name} has made no move in {folder}")
    games = "its first " * (summary.decisions >= _DECISIONS_OF_A_FOLDER)
    games += counted(summary.games, "game")
    mistakes = counted(summary.mistakes, "clear mistake")
    moves = counted(summary.decisions, "move")
    show(printable(f"The expert finds {mistakes} in {name}'s {moves}, over {games}."))
    for lesson in summary.lessons:
        show(printable(f"  {name} {lesson.finding}."))
        show(f"    {lesson.habit.advice}")
    if summary.worst_game is None:
        return None, name
    worst = numbers[summary.worst_game]
    words = ("debug", folder, worst, "--agent", EXPERT, "--player", name, "--html", "why.html")
    show(f"The costliest is in game {worst}: {command_line(*words)}")
    return worst, name


def _report(record: Record, found: Findings, decision: int | None, html: Path | None) -> None:
    """Tell the decisions that stand out, or the chosen one, and write the page."""
    chosen = [each for each in found.decisions if each.is_turn and each.number == decision]
    for finding in chosen or [each for each in found.decisions if each.kind != "plain"]:
        _tell(finding)
    if html:
        opening = found._replace(first_step=chosen[0].step) if chosen else found
        write_whole(html, debugging_page(record, opening))
    notify(printable(found.verdict + f" Wrote {html}." * bool(html)))


def _step_through(
    record: Record, seat: int, name: str, agent: AgentSource, until: int | None
) -> list[Decision]:
    """Run the agent in this process, and tell each decision as it is made."""
    last, debugger = until or count_decisions(record, seat), sys.breakpointhook

    def introduce(point: DecisionPoint) -> None:
        for line in point.situation:
            show(f"  {line}")
        if point.number == last:
            sys.breakpointhook = debugger

    decisions = []
    sys.breakpointhook = lambda *_, **__: None
    try:
        for made in replay_decisions(record, seat, agent, introduce):
            if made.fault and made.fault.summary.startswith("BdbQuit"):
                show(f"decision {made.point.number}: left in the debugger")
                break
            decisions.append(made)
            _tell(findings.compare(record, seat, name, made))
            if made.point.number == until:
                break
    except KeyboardInterrupt as interrupt:  # It shows where an endless loop is.
        notify(f"\n{own_traceback(interrupt).rstrip()}")
        raise
    finally:
        sys.breakpointhook = debugger
    return decisions


def _tell(finding: Finding) -> None:
    show(printable(f"{finding.heading.lower()}: {finding.fact} {finding.comment}".rstrip()))
    if finding.note:
        show(indent(f"note: {finding.note}", "    "))
    if finding.detail:
        show(finding.detail)


def _is_expert(entrant: Entrant) -> bool:
    return entrant.is_built_in and entrant.source.location == EXPERT


def _seat(record: Record, entrant: Entrant, player: str | None) -> int:
    if player:
        return find_name(record.names, player)
    if _is_expert(entrant):  # A review of the expert's own seat would find nothing.
        return _only_pupil(record.names, record.agents)
    if entrant.name in record.names:
        return record.names.index(entrant.name)
    if entrant.spec in record.agents:
        return record.agents.index(entrant.spec)
    raise InputError(f"say whose seat {entrant.name} takes: --player {' or '.join(record.names)}")


def _only_pupil(names: Sequence[str], specs: Sequence[str] = ()) -> int:
    """The one player who is not the expert."""
    others = [place for place, spec in enumerate(specs or names) if spec.lower() != EXPERT]
    if len(others) != 1:
        choices = listed([names[place] for place in others] or names).replace(" and ", " or ")
        raise InputError(f"say whose moves the expert should judge: --player {choices}")
    return others[0]
