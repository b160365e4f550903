"""The one machine for every schedule: it plays what a tally lacks, and stores it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from types import TracebackType
from typing import Self

from cardhall.dealer.common.log import get_logger
from cardhall.dealer.contests.running.cluster import Cluster
from cardhall.dealer.contests.running.dispatch import Dispatcher
from cardhall.dealer.contests.running.pools import LocalWorkers, Pool, ThisProcess, WorkersIfSlow
from cardhall.dealer.contests.running.work import WorkerConfig
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.schedule import ContestSpec, Part
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.usage import default_workers
from cardhall.protocol.faults import Fault

SHORT_CONTEST_GAMES = 1000
"""Workers and their agents take a moment to start, which fewer quick games do not win back."""

OnProgress = Callable[[Tally], None]


class ContestRunner:
    """A pool that is set up for some entrants, and the logs that their output goes to."""

    def __init__(
        self,
        terms: ContestSpec,
        entrants: Sequence[Entrant],
        settings: Settings,
        logs: AgentLogs | None,
        *,
        is_long: bool,
    ) -> None:
        """Unless it `is_long`, workers are started only once the games turn out slow."""
        self._logs = logs
        self._log = get_logger(game=terms.game)
        options = settings.contest_options
        run_options = settings.run_options_for(entrants)
        config = WorkerConfig(terms, entrants, run_options, options.tables, bool(options.folder))
        stays_here = run_options.in_process or any(entrant.is_remote for entrant in entrants)
        workers = options.workers or (1 if stays_here else default_workers())
        self._pool: Pool
        if options.scheduler:
            self._pool = Cluster(config, options.scheduler)
        elif workers == 1:
            self._pool = ThisProcess(config)
        elif options.workers or is_long:
            self._pool = LocalWorkers(config, workers)
        else:
            self._pool = WorkersIfSlow(config, workers)

    def failed_starts(self, lineups: Iterable[Lineup]) -> Iterator[tuple[int, Fault]]:
        """Start each lineup once. Yields its first entrant that cannot start, with the reason."""
        for _, done in Dispatcher(self._pool).run((Part(each),) for each in lineups):
            self.keep_output(done.output)
            if done.failed_start:
                yield done.failed_start

    def play(self, tally: Tally, archive: Archive | None, on_progress: OnProgress) -> None:
        on_progress(tally)
        dispatcher = Dispatcher(self._pool, tally.seats_withdrawn)
        for part, done in dispatcher.run(dispatcher.cut(tally.missing())):
            first_number = tally.schedule.first_game(part.lineup, part.deals.start)
            games = tally.add_played(part, done.games.get(part, []))
            for entrant, file in done.written:
                if entrant not in tally.written:
                    tally.written[entrant] = file
                    if archive:
                        archive.note_written(entrant, file)
            if archive:
                archive.append(first_number, games)
            self.keep_output(done.output)
            if self._logs:
                self._logs.add_forfeits(tally.schedule, first_number, games)
            self._log.info("games_counted", games=tally.games)
            on_progress(tally)
            if tally.is_complete:
                return

    def keep_output(self, output: Output) -> None:
        if self._logs:
            self._logs.add_output(output)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        final_output = self._pool.close(politely=error is None)
        for output in final_output if error is None else ():
            self.keep_output(output)
