"""`cardhall match`, `cardhall tournament`, `cardhall ladder` and `cardhall report`."""

import json
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cardhall.agents.hosting import collect_garbage_rarely
from cardhall.dealer.cli.options import (
    AGENT_HELP,
    FIELD_HELP,
    PATH,
    combined,
    flags_of,
    json_option,
    table_options,
    take_run_options,
    with_default_text,
    without,
)
from cardhall.dealer.cli.scoreboard import print_report, progress_bar
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import REMOTE_OPTIONS, ContestOptions
from cardhall.dealer.contests.api import (
    MATCH_GAMES,
    SPRT_GAMES,
    arrange_ladder,
    arrange_match,
    arrange_tournament,
    settings_of,
)
from cardhall.dealer.contests.contest import Contest
from cardhall.dealer.contests.reporting.publishing import publish_again
from cardhall.dealer.contests.scoring.statistics import DEFAULT_MARGIN, DEFAULT_PAYOFF_MARGIN
from cardhall.dealer.contests.settings import PAIRING_GAMES, Settings
from cardhall.dealer.contests.watching import FieldWatcher
from cardhall.dealer.errors import CodeChanged, FileInUse, InputError, StartError
from cardhall.protocol.game import METRICS
from cardhall.protocol.text import printable

_shared_options = combined(
    click.option(
        "--metric",
        type=click.Choice(METRICS, case_sensitive=False),
        help="Go by who wins, or by the game's own points.  [default: as the game says, or wins]",
    ),
    table_options,
    flags_of(ContestOptions),
)
_aliases_option = click.option(
    "--aliases/--no-aliases",
    default=None,
    help="Show aliases in the report, not names.  [default: for a course's download]",
)


@click.command(epilog=AGENT_HELP)
@click.argument("agents", nargs=-1, required=True, metavar="AGENT AGENT...")
@click.option(
    "--games",
    type=int,
    metavar="N",
    help=f"Rounded up to whole rotations.  [default: {MATCH_GAMES}; with --sprt {SPRT_GAMES}]",
)
@click.option("--sprt", is_flag=True, help="Stop as soon as the answer is clear.")
@click.option(
    "--margin",
    type=float,
    metavar="SCORE",
    help=f"The smallest edge that --sprt looks for.  "
    f"[default: {DEFAULT_MARGIN}; by payoff {DEFAULT_PAYOFF_MARGIN}]",
)
@_shared_options
def match(
    agents: tuple[str, ...], sprt: bool, margin: float | None, as_json: bool, **values: Any
) -> None:
    """Play many games, and say which agent is better.

    \b
    Examples:
      cardhall match mybot.py random
      cardhall match new.py old.py --sprt
      cardhall match mybot.py greedy greedy --game skipbo --games 3000 --out run
    """
    settings = _settings(values)
    with closing(arrange_match(agents, settings, sprt, margin)) as contest:
        _hold(contest, settings, as_json)


@click.command(epilog=FIELD_HELP)
@click.argument("agents", nargs=-1, required=True, metavar="FIELD...")
@click.option("--games", type=int, metavar="N", help=f"For each table.  [default: {PAIRING_GAMES}]")
@click.option(
    "--against",
    multiple=True,
    metavar="AGENT",
    help="Each entrant meets only this, all on the same deals; may be repeated.",
)
@click.option("--seats", type=int, metavar="N", help="Players at a table.  [default: the fewest]")
@_aliases_option
@_shared_options
def tournament(
    agents: tuple[str, ...],
    against: tuple[str, ...],
    seats: int | None,
    as_json: bool,
    **values: Any,
) -> None:
    """Play a round robin or a gauntlet, and rate the agents.

    With --out, a gauntlet plays only what is new: an entrant, a version, an opponent, more games.

    \b
    Examples:
      cardhall tournament a.py b.py memory random
      cardhall tournament bots/ expert --sandbox --timeout 1 --out contest
      cardhall tournament a.py "a.py(depth=3)" --against memory --out tuning
    """
    settings = _settings(values)
    with closing(arrange_tournament(agents, settings, against, seats)) as contest:
        _hold(contest, settings, as_json)


@with_default_text("as before, or for a course's download", "sandbox", "aliases")
@with_default_text("as before, or as the game says", "metric")
@without(*REMOTE_OPTIONS)
@click.command(epilog=FIELD_HELP)
@click.argument("agents", nargs=-1, required=True, metavar="FIELD...")
@click.option(
    "--games",
    type=int,
    metavar="N",
    help=f"For each pairing.  [default: as before, or {PAIRING_GAMES}]",
)
@click.option("--watch", is_flag=True, help="Keep running, and play whenever files arrive.")
@_aliases_option
@_shared_options
def ladder(agents: tuple[str, ...], watch: bool, as_json: bool, **values: Any) -> None:
    """Keep a round robin up to date as entrants come and change.

    Only the games that --out lacks are played.

    \b
    Examples:
      cardhall ladder bots/ expert --sandbox --out ladder
      cardhall ladder bots/ expert --sandbox --out ladder --watch
    """
    settings = _settings(values)
    with closing(arrange_ladder(agents, settings)) as standing:
        if watch:
            _watch(standing, agents, settings, as_json)
        else:
            _hold(standing, settings, as_json)


@with_default_text("as the contest had it", "aliases")
@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@_aliases_option
@json_option
def report(folder: Path, aliases: bool | None, as_json: bool) -> None:
    """Write an --out folder's standings and pages again.

    No agent is run, and none has to be at hand.

    \b
    Examples:
      cardhall report contest
      cardhall report contest --no-aliases
    """
    collect_garbage_rarely()
    result, tally, archive = publish_again(folder, aliases=aliases)
    if as_json:
        show(json.dumps(asdict(result)))
    else:
        print_report(result, tally, archive.manifest, archive.folder)


def _settings(values: dict[str, Any]) -> Settings:
    collect_garbage_rarely()
    run_options = take_run_options(values)
    return settings_of(run_options, **values)


def _watch(standing: Contest, agents: tuple[str, ...], settings: Settings, as_json: bool) -> None:
    assert settings.out
    watcher, last_problem = FieldWatcher(agents, settings.out), None
    standing.is_watched = True
    while True:
        try:
            if standing.field_changed():
                _hold(standing, settings, as_json)
                notify("Watching for new files. Ctrl-C stops, and loses nothing.")
            last_problem = None
        except FileInUse as error:
            notify(printable(f"{error.path} is open in another program: close it to update it."))
        except (InputError, StartError) as error:  # The next file to arrive may mend it.
            if str(error) != last_problem:
                notify(printable(f"Waiting for new files: {error}"))
            last_problem = str(error)
        watcher.wait()


def _hold(contest: Contest, settings: Settings, as_json: bool) -> None:
    try:
        # A debugger in an agent needs the terminal to itself.
        with progress_bar(redraws_itself=not settings.run_options.in_process) as on_progress:
            contest.run(on_progress)
    except KeyboardInterrupt:
        if contest.tally and contest.tally.games:
            _report(contest, settings, as_json, interrupted=True)
        notify("Interrupted." + " The same command resumes." * bool(settings.out))
        raise
    except CodeChanged:
        if contest.tally and contest.tally.games:
            _report(contest, settings, as_json, interrupted=True)
        raise
    except FileInUse:
        _report(contest, settings, as_json, interrupted=False)
        raise
    _report(contest, settings, as_json, interrupted=False)


def _report(contest: Contest, settings: Settings, as_json: bool, *, interrupted: bool) -> None:
    assert contest.tally
    result = contest.result()
    if as_json:
        show(json.dumps(asdict(result) | ({"interrupted": True} if interrupted else {})))
    else:
        print_report(result, contest.tally, contest.manifest, settings.out)
    if contest.advice:
        (notify if as_json else show)(contest.advice)
