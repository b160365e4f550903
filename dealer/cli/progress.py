"""A contest's progress bar, with the running score."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from cardhall.dealer.contests.scoring.ranking import at_place, places_by_mean
from cardhall.dealer.contests.scoring.tally import Tally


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
