"""A contest's progress bar, with the running score."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from cardhall.dealer.contests.tally import Tally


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
        leader = max(tally.totals, key=lambda number: tally.totals[number].shares.mean)
        shares = tally.totals[leader].shares
        low, high = shares.interval()
        score = f"{tally.schedule.terms.names[leader]} {shares.mean:.3f} ({low:.3f}-{high:.3f})"
        progress.update(task, total=tally.schedule.games, completed=tally.games)
        if tally.games:
            progress.update(task, description=score, refresh=True)
        if tally.games or redraws_itself:
            progress.start()

    try:
        yield update
    finally:
        if progress.live.is_started:
            progress.stop()
