"""A contest in the terminal: its progress bar, and then its standings."""

import math
import shutil
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from cardhall.dealer.cli.suggestions import command_line, play_command
from cardhall.dealer.common.cache import cache_folder
from cardhall.dealer.common.wording import duration, options_in_words, percent
from cardhall.dealer.contests.manifest import Manifest
from cardhall.dealer.contests.scoring.ranking import at_place, places_by_mean
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import (
    ContestResult,
    GauntletResult,
    LadderResult,
    RatedStanding,
    Standing,
    TournamentResult,
)
from cardhall.dealer.records.game_result import doubt_about_rules
from cardhall.protocol.faults import Cause
from cardhall.protocol.game import WINS
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import counted, printable

_CROSS_TABLE_LIMIT = 14
"""A larger one does not fit a terminal."""
_UNLIMITED_WIDTH = 1000
_DIFFERENCE = "{:+.3f} ({:+.3f} to {:+.3f})"


def print_report(result: ContestResult, tally: Tally, manifest: Manifest, out: Path | None) -> None:
    # Names are text, never markup; and a narrow terminal may wrap a row, but not cut a figure.
    console = Console(markup=False, emoji=False, highlight=False, width=_UNLIMITED_WIDTH)
    terms = manifest.terms
    options = f" ({options_in_words(terms.options)})" if terms.options else ""
    console.print(
        f"{GAMES[terms.game].title}{options}: {counted(result.games, 'game')}, "
        f"{counted(result.decisions, 'decision')}, {result.seconds:.1f} s, seed {result.seed}\n"
    )
    if result.agents:
        console.print(_first_that_fits(_standings(result, is_rated=terms.ranks_by_rating)))
    measure = "score" if result.metric == WINS else "payoff"
    if isinstance(result, GauntletResult):
        figures = [f"{measure} against each opponent"] * (terms.opponents > 1)
        figures += ["the difference to the first, paired by deal"] * (len(result.agents) > 1)
        if figures and result.agents:
            heading = f"\n{', and '.join(figures).capitalize()}:"
            console.print(heading, _first_that_fits(_gauntlet_tables(result)), sep="\n")
    elif isinstance(result, TournamentResult):
        if len(result.agents) <= _CROSS_TABLE_LIMIT:
            unit = ", in per cent" if result.metric == WINS else ""
            heading = f"\n{measure.capitalize()} of each row against each column{unit}:"
            console.print(heading, _cross_table(result), sep="\n")
        else:
            console.print("\nThe cross-table is too wide for here: see --json, or --out's report.")
    if notes := [*_forfeit_notes(tally, manifest, out), *_other_notes(result, manifest)]:
        console.print("", *notes, sep="\n")
    console.print(f"\n{result.verdict}", style="bold")
    if out and tally.is_complete:
        pages = " and report.html" if terms.has_one_table else ", report.html and feedback"
        console.print(printable(f"The games, the standings{pages} are in {out}"))


def _table(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, justify="left" if heading in ("agent", "") else "right")
    for row in rows:
        table.add_row(*row)
    return table


def _first_that_fits(tables: Iterable[Table]) -> Table:
    """The first of these tables that the terminal has room for, or else the last."""
    width = shutil.get_terminal_size(fallback=(_UNLIMITED_WIDTH, 1)).columns  # A file has no limit.
    console = Console(markup=False, emoji=False, width=_UNLIMITED_WIDTH)
    for table in tables:
        if console.measure(table).maximum <= width:
            break
    return table


def _standings(result: ContestResult, *, is_rated: bool) -> Iterator[Table]:
    """The whole table, and then ever narrower ones."""
    rows = [_row(result, agent, is_rated=is_rated) for agent in result.agents]
    headings, other_metric = list(rows[0]), "payoff" if result.metric == WINS else "score"
    for left_out in ((), (other_metric,), ("decision",), ("slowest",), ("wins", "ties", "losses")):
        headings = [each for each in headings if each not in left_out]
        yield _table(headings, ([row[each] for each in headings] for row in rows))


def _row(result: ContestResult, agent: Standing, *, is_rated: bool) -> dict[str, str]:
    row = {"#": str(agent.place)} if isinstance(result, TournamentResult) else {}
    is_old = isinstance(result, LadderResult) and result.versions[agent.name][-1].problem
    row["agent"] = f"{agent.name} (old version)" if is_old else agent.name
    payoff_reach = (agent.payoff_interval[1] - agent.payoff_interval[0]) / 2
    if result.metric != WINS:
        interval = "{:.3f} to {:.3f}".format(*agent.payoff_interval)
        row |= {"payoff": f"{agent.payoff:.3f}", "95 % interval": interval}
        row["score"] = f"{agent.score:.3f}"
    else:
        if is_rated and isinstance(agent, RatedStanding) and agent.rating_interval:
            low, high = agent.rating_interval
            row["rating"] = f"{_whole(agent.rating or 0)} ±{_whole((high - low) / 2)}"
        row["score"] = f"{agent.score:.3f}"
        row["95 % interval"] = "{:.3f}-{:.3f}".format(*agent.interval)
        row["payoff"] = f"{agent.payoff:.2f} ±{payoff_reach:.2f}"
    over = ">" if Cause.TIMEOUT in agent.forfeit_causes else ""
    return row | {
        **{count: f"{getattr(agent, count):,}" for count in ("wins", "ties", "losses", "forfeits")},
        "decision": duration(agent.mean_decision_seconds),
        "slowest": over + duration(agent.slowest_decision_seconds),
    }


def _whole(points: float) -> int:
    """Halves go up, as in the report; Python would round them to even."""
    return math.floor(points + 0.5)


def _cross_table(result: TournamentResult) -> Table:
    """Its columns go by letters, since equals share a place."""

    def cell(figure: float) -> str:
        return str(percent(figure)) if result.metric == WINS else f"{figure:.2f}"

    names = list(result.cross_table)
    letters = string.ascii_uppercase[: len(names)]
    rows = [
        [letter, name, *(cell(scores[each]) if each in scores else "-" for each in names)]
        for letter, (name, scores) in zip(letters, result.cross_table.items(), strict=True)
    ]
    return _table(["", "agent", *letters], rows)


def _gauntlet_tables(result: GauntletResult) -> Iterator[Table]:
    """The table with an interval for each score, and then without."""
    first = result.agents[0].name
    opponents = list(dict.fromkeys(name for scores in result.against.values() for name in scores))
    if len(opponents) == 1:  # The standings have those figures.
        opponents = []
    has_rivals = len(result.agents) > 1

    def row(agent: Standing, layout: str) -> list[str]:
        scores, lead = result.against[agent.name], result.differences.get(agent.name, {}).get(first)
        cells = [_estimate(scores.get(opponent), layout) for opponent in opponents]
        return [str(agent.place), agent.name, *cells, *[_estimate(lead, _DIFFERENCE)] * has_rivals]

    headings = ["#", "agent", *opponents, *[f"minus {first}"] * has_rivals]
    in_full = "{:.3f} ({:.3f}-{:.3f})" if result.metric == WINS else "{:.3f} ({:.3f} to {:.3f})"
    for layout in (in_full, "{:.3f}"):
        yield _table(headings, (row(agent, layout) for agent in result.agents))


def _estimate(estimate: Estimate | None, layout: str) -> str:
    return layout.format(estimate.value, *estimate.interval) if estimate else "-"


def _version_notes(result: LadderResult) -> Iterator[str]:
    for name, versions in result.versions.items():
        current = next((version for version in versions if version.in_place), None)
        if current and versions[-1].problem:
            newest = versions[-1]
            yield f"{name} plays version {current.number}: version {newest.number} cannot start."
        elif current and current.change:
            change = _estimate(current.change, _DIFFERENCE)
            yield f"{name} plays version {current.number}, which scores {change} on the last."


def _forfeit_notes(tally: Tally, manifest: Manifest, out: Path | None) -> Iterator[str]:
    for entrant, totals in tally.totals.items():
        if totals.first_forfeit:
            number, forfeit = totals.first_forfeit
            causes = ", ".join(f"{cause} {count:,}" for cause, count in totals.forfeits.items())
            yield f"Forfeits of {manifest.terms.names[entrant]}: {causes}"
            yield f"  first in game {number}: {forfeit.reason}"
            scheduled_game = tally.schedule.scheduled_game(number)
            specs = [manifest.entries[seated].spec for seated in scheduled_game.lineup]
            again = play_command(
                specs,
                manifest.terms.game,
                scheduled_game,
                manifest.timeout,
                sandbox=manifest.sandbox or None,
            )
            yield f"  see it: {command_line('replay', out, number) if out else again}"
            spec = manifest.entries[entrant].spec
            if doubt := doubt_about_rules(manifest.terms.game, spec, forfeit.cause):
                yield f"  {doubt}"


def _other_notes(result: ContestResult, manifest: Manifest) -> Iterator[str]:
    for number, reason in manifest.absent.items():
        yield f"{manifest.terms.names[number]} cannot start, and did not play: {reason}"
    specs = {entry.name: entry.spec for entry in manifest.entries}
    for name, spec in specs.items():
        twin, _, suffix = name.rpartition("-")
        if suffix.isdigit() and name not in spec and specs.get(twin, spec) != spec:
            if Path(spec).is_relative_to(cache_folder()):  # That path would tell nobody anything.
                yield f"{twin} and {name} are two entrants of one name."
            else:
                yield f"{twin} is {specs[twin]}, and {name} is {spec}."
    for agent in result.agents:
        if numbers := [f"{printable(name)} {total:,.10g}" for name, total in agent.numbers.items()]:
            yield f"{agent.name} noted in all: {', '.join(numbers)}."
    if isinstance(result, LadderResult):
        yield from _version_notes(result)
    if isinstance(result, LadderResult | GauntletResult) and result.played < result.games:
        yield f"{result.played:,} of the {result.games:,} games had to be played now."
    if result.trusted:
        who = "All agents" if manifest.in_process else ", ".join(result.trusted)
        yield f"Trusted: {who} played all seats of a deal in one process, and could remember it."


@contextmanager
def progress_bar(*, redraws_itself: bool) -> Iterator[Callable[[Tally], None]]:
    """A bar on stderr if that is a terminal. It appears with the first tally."""
    console = Console(stderr=True)
    progress = Progress(
        BarColumn(bar_width=24),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        auto_refresh=redraws_itself,
        redirect_stdout=False,
        redirect_stderr=redraws_itself,
        disable=not console.is_terminal,
    )
    task = progress.add_task("")

    def update(tally: Tally) -> None:
        progress.update(task, total=tally.schedule.games, completed=tally.games)
        if tally.games:
            progress.update(task, description=_running_score(tally), refresh=True)
        if tally.games or redraws_itself:
            progress.start()

    try:
        yield update
    finally:
        if progress.live.is_started:
            progress.stop()


def _running_score(tally: Tally) -> str:
    leaders = at_place(places_by_mean(tally), 1)
    names = [tally.schedule.terms.names[leader] for leader in leaders]
    samples = tally.totals[leaders[0]].samples
    if len(names) > 1:
        who = " and ".join(names) if len(names) == 2 else f"{len(names)} agents"
        return f"{who} level at {samples.mean:.3f}"
    low, high = samples.interval()
    return f"{names[0]} {samples.mean:.3f} ({low:.3f} to {high:.3f})"
