"""`cardhall check`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cardhall.agents.hosting import RANDOM
from cardhall.dealer.checking.cases import DEFAULT_SEED, Verdict
from cardhall.dealer.checking.field import AgentCheck, Checker, CheckResult, entrants_to_check
from cardhall.dealer.cli.options import (
    FIELD_HELP,
    PATH,
    RULE_OPTIONS,
    json_option,
    rule_options,
    running_options,
    take_run_options,
    with_default_text,
    without,
)
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.cli.suggestions import play_command
from cardhall.dealer.common.files import require_outputs, write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import MANY_GAMES_OPTIONS
from cardhall.dealer.common.spreadsheets import as_text, csv_text
from cardhall.dealer.common.wording import duration
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.referee import seeds
from cardhall.protocol.text import counted

_STATUS_WIDTH = len("cannot start")


@with_default_text("as each case needs", *(option.name for option in RULE_OPTIONS))
@without(*MANY_GAMES_OPTIONS)
@click.command(epilog=FIELD_HELP)
@click.argument("agent", nargs=-1, required=True, metavar="AGENT|FIELD...")
@rule_options
@click.option(
    "--seats", type=int, multiple=True, metavar="N", help="Only tables of N; may be repeated."
)
@click.option(
    "--seed",
    default=DEFAULT_SEED,
    show_default=True,
    metavar="TEXT",
    help="Games get this and a number as their seed.",
)
@running_options
@click.option(
    "--workers", type=int, metavar="N", help="Agents at once.  [default: one a core, up to 8]"
)
@click.option("--csv", type=PATH, metavar="FILE", help="Write a row for each agent here.")
@json_option
def check(
    agent: tuple[str, ...],
    game: str,
    seats: tuple[int, ...],
    seed: str,
    workers: int | None,
    csv: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Test agents on the protocol and the rules' corner cases.

    All rules and table sizes are tried, unless you name some.

    \b
    Examples:
      cardhall check mybot.py
      cardhall check --game skipbo "cmd:node bot.js"
      cardhall check class.zip --rules pairs --csv checked.csv
    """
    run_options = take_run_options(options).hiding(csv)
    checker = Checker(game, seats, options, seeds.resolve(seed), run_options)
    entrants, is_field = entrants_to_check(agent, game)
    agents_files = {path: "an agent" for each in entrants for path in (*each.paths, *each.origins)}
    require_outputs({"CSV file": csv}, agents_files)
    if is_field:
        found = _check_field(checker, entrants, workers, as_json=as_json)
    else:
        found = [_check_one(checker, entrants[0], agent[0], as_json=as_json)]
    if csv:
        write_whole(csv, csv_text(list(_rows(entrants, found))))
    return 0 if all(each.passed for each in found) else 1


def _check_one(checker: Checker, entrant: Entrant, spec: str, *, as_json: bool) -> AgentCheck:
    verdicts, explained, options = [], set(), checker.run_options
    checking = checker.start(entrant)
    for verdict in checking.run():
        verdicts.append(verdict)
        if not as_json:
            show(_case_line(verdict))
            if verdict.failure and verdict.failure not in explained:
                explained.add(verdict.failure)
                specs = [RANDOM if number else spec for number in verdict.game.lineup]
                show(f"      {verdict.failure}")
                again = play_command(
                    specs,
                    checker.game,
                    verdict.game,
                    options.timeout,
                    sandbox=options.sandbox,
                )
                if verdict.fails_alone:
                    show(f"      repeat it: {again}")
    found = AgentCheck.of(entrant.name, verdicts, checking.warnings)
    if found.detail:
        notify(f"\nMore on the first failure:\n{found.detail}")
    if as_json:
        show(json.dumps({key: asdict(found)[key] for key in ("passed", "cases", "warnings")}))
        return found
    for warning in found.warnings:
        show(f"\n{click.style('Warning:', fg='yellow')} {warning}")
    but = f", with {counted(len(found.warnings), 'warning')}" if found.warnings else ""
    show(f"\n{entrant.name} passes {found.cases_passed} of {len(verdicts)} cases{but}.")
    return found


def _check_field(
    checker: Checker, entrants: Sequence[Entrant], workers: int | None, *, as_json: bool
) -> list[AgentCheck]:
    """Each line is shown as soon as those above it are known."""
    found, width = [], max(len(name) for name in ("agent", *(each.name for each in entrants)))
    if not as_json:
        show(f"{'agent':<{width}}  {'result':<{_STATUS_WIDTH}}  cases  problem")
    for each in checker.run_all(entrants, workers):
        found.append(each)
        if not as_json:
            show(_agent_line(each, width))
    result = CheckResult(all(each.passed for each in found), found)
    if as_json:
        show(json.dumps(asdict(result)))
        return found
    show(f"\n{sum(each.passed for each in found)} of {counted(len(found), 'agent')} pass.")
    if any(each.detail or each.warnings for each in found):
        show("--json and --csv have the tracebacks and the warnings in full.")
    return found


def _case_line(verdict: Verdict) -> str:
    status = click.style("FAIL", fg="red") if verdict.failure else click.style("pass", fg="green")
    note = "" if verdict.reached else "  (its play never led there)"
    seed, slowest = verdict.game.seed, duration(verdict.slowest)
    return f"{status}  {verdict.title:<26}  seed {seed:<9} slowest decision {slowest}{note}"


def _agent_line(found: AgentCheck, width: int) -> str:
    status = click.style(
        f"{_status(found):<{_STATUS_WIDTH}}", fg="green" if found.passed else "red"
    )
    cases = f"{found.cases_passed}/{len(found.cases)}" if found.cases else ""
    warning = "".join(f"warning: {each.partition('. ')[0]}" for each in found.warnings[:1])
    return f"{found.name:<{width}}  {status}  {cases:>5}  {found.problem or warning}".rstrip()


def _status(found: AgentCheck) -> str:
    if not found.cases:
        return "cannot start"
    return "pass" if found.passed else "fail"


def _rows(entrants: Sequence[Entrant], found: Sequence[AgentCheck]) -> Iterator[dict[str, object]]:
    for entrant, each in zip(entrants, found, strict=True):
        yield {
            "name": as_text(each.name),
            "student": entrant.student,
            "status": _status(each),
            "cases_passed": each.cases_passed,
            "cases": len(each.cases),
            "problem": as_text(each.problem or ""),
            "warnings": as_text(" ".join(each.warnings)),
            "detail": as_text(each.detail),
        }
