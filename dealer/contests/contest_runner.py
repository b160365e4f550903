"""Play what a tally lacks, here or on a cluster, and store it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from types import TracebackType
from typing import Self

from cardhall.dealer.common.log import get_logger
from cardhall.dealer.contests.running.cluster import Cluster
from cardhall.dealer.contests.running.dispatch import Dispatcher
from cardhall.dealer.contests.running.work import Unit, UnitResult, UnitRunner, WorkerConfig
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.manifest import Manifest
from cardhall.dealer.contests.scheduling.schedule import Part
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.usage import default_workers, usable_cores
from cardhall.dealer.processes.worker import Executor, LocalExecutor
from cardhall.protocol.faults import Fault

_FEW_GAMES = 1000
_FEW_ENTRANTS = 8
"""Workers and their agents take a moment to start, which less work than this may not win back."""
_ROUNDS_IN_A_UNIT = 2
"""Times `--concurrency` games. Towards the end of a unit, ever fewer games are open."""

OnProgress = Callable[[Tally], None]


class ContestRunner:
    """The agents of a contest, which stay up from their first start to their last game."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._config: WorkerConfig | None = None
        self._executor: Executor[Unit, UnitResult] | None = None
        self._real_names: dict[str, str] = {}
        self._logs: AgentLogs | None = None

    def seat(self, manifest: Manifest, entrants: Sequence[Entrant], tally: Tally) -> None:
        """Get ready for the games that `tally` lacks, unless we are ready for them already."""
        # Under aliases no agent learns who its opponents are, so no output can tell its author.
        seated = [
            entrant if entrant.is_remote else replace(entrant, name=name)
            for entrant, name in zip(entrants, manifest.public_names, strict=True)
        ]
        if self._config and self._config.terms == manifest.terms:
            pairs = zip(seated, self._config.entrants, strict=True)
            if all(new.absence or new == old for new, old in pairs):
                return
        self._close(politely=True)
        self._real_names = {new.name: old.name for new, old in zip(seated, entrants, strict=True)}
        options, run_options = self._settings.contest_options, self._settings.options_for(entrants)
        stays_here = run_options.in_process or any(entrant.is_remote for entrant in entrants)
        workers = options.workers or (1 if stays_here else default_workers())
        if (concurrency := run_options.concurrency) and not options.scheduler:
            # More agents than cores must be waiting, and one dealer keeps up with many of those.
            mostly_wait = concurrency > usable_cores() and not options.workers
            workers = 1 if mostly_wait else min(workers, concurrency)
            run_options = replace(run_options, concurrency=concurrency // workers)
        self._config = config = WorkerConfig(
            manifest.terms, seated, run_options, options.tables, bool(options.folder)
        )
        if options.scheduler:
            self._executor = Cluster(config, options.scheduler)
            return
        is_little = (
            not (options.workers or concurrency)
            and tally.schedule.games - tally.games < _FEW_GAMES
            and len({each for part in tally.missing() for each in part.lineup}) <= _FEW_ENTRANTS
        )
        self._executor = LocalExecutor(
            partial(UnitRunner, config),
            run_options.log_style,
            workers,
            attrgetter("seconds") if is_little else None,
        )

    def try_starts(
        self, lineups: Iterable[Lineup]
    ) -> tuple[dict[int, Fault], set[int], list[Output]]:
        """Start each lineup once. Returns who could not and why, who learns, and the output."""
        assert self._executor
        units = [(Part(lineup),) for lineup in lineups]
        results = [done for _, done in Dispatcher(self._executor).run(units)]
        failures = dict(done.failed_start for done in results if done.failed_start)
        learners = {each for done in results for each in done.learners}
        return failures, learners, [self._by_real_names(done.output) for done in results]

    def play(self, tally: Tally, archive: Archive | None, on_progress: OnProgress) -> None:
        assert self._executor and self._config  # noqa: PT018
        self._logs = AgentLogs(archive.folder, archive.manifest) if archive else None
        on_progress(tally)
        at_once = _ROUNDS_IN_A_UNIT * (self._config.run_options.concurrency or 0)
        least_deals = max(math.ceil(at_once / tally.terms.seats), 1)
        dispatcher = Dispatcher(self._executor, tally.seats_withdrawn, tally.learners, least_deals)
        for part, done in dispatcher.run(dispatcher.cut(tally.missing())):
            first_number = tally.schedule.first_game(part.lineup, part.deals.start)
            games = tally.add_played(part, done.games.get(part, []))
            for entrant, file in done.written:
                if entrant not in tally.written:
                    tally.written[entrant] = file
                    if archive:
                        archive.note_written(entrant, file)
            if archive and self._logs:
                archive.append(first_number, games)
                self._logs.add_output(self._by_real_names(done.output))
                self._logs.add_forfeits(first_number, games)
            get_logger(game=tally.terms.game).info("games_counted", games=tally.games)
            on_progress(tally)
            if tally.is_complete:
                return

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._close(politely=error is None)

    def _close(self, *, politely: bool) -> None:
        executor, self._executor = self._executor, None
        for last_words in executor.close(politely=politely) if executor else ():
            if politely and self._logs:
                self._logs.add_output(self._by_real_names(last_words))

    def _by_real_names(self, output: Output) -> Output:
        return {self._real_names[name]: data for name, data in output.items()}
