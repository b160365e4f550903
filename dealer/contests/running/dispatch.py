"""Play what a tally lacks: cut it into units, keep the workers busy, and store the games."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from time import sleep
from types import TracebackType
from typing import Self

from cardhall.dealer.common.log import get_logger
from cardhall.dealer.contests.manifest import Manifest
from cardhall.dealer.contests.running.cluster import Cluster
from cardhall.dealer.contests.running.work import Unit, UnitResult, UnitRunner, WorkerConfig
from cardhall.dealer.contests.schedule import Lineup, Part
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.identity import code_read_at_starts, first_edited
from cardhall.dealer.errors import CardhallError, CodeChanged
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.usage import default_workers, usable_cores
from cardhall.dealer.processes.worker import Executor, LocalExecutor
from cardhall.protocol.faults import Fault
from cardhall.protocol.text import printable

_FEW_GAMES = 1000
_FEW_ENTRANTS = 8
"""Workers and their agents take a moment to start, which less work than this may not win back."""
_ROUNDS_IN_A_UNIT = 2
"""A unit has at least so many times `--concurrency` games, since few are open towards its end."""
_FIRST_UNIT_DEALS = 256
_FIRST_UNIT_LINEUPS = 8
"""The first units are short, or the workers would begin far apart, and each start every entrant."""
_MAX_UNIT_DEALS = 2048
_MAX_GROWTH = 16
"""A unit has at most so many times the deals of the last one that was timed."""
_FIRST_UNITS_AT_LEAST = 4
"""A contest is cut into this many at first, since even a short one may be of slow agents."""
_SHORTEST_UNIT_SHARE = 1 / 4
"""The shortest unit, as a share of the usual one. Shorter units have too few games to batch."""
_UNITS_AHEAD_PER_WORKER = 4
"""How far the others may run ahead of a slow unit. It bounds memory, and what Ctrl-C loses."""
_LOOK_SECONDS = 1.0

Parts = tuple[Part, ...]
OnProgress = Callable[[Tally], None]


class ContestRunner:
    """The agents of a contest, which stay up from their first start to their last game."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._config: WorkerConfig | None = None
        self._executor: Executor[Unit, UnitResult] | None = None
        self._real_names: dict[str, str] = {}
        self._logs: AgentLogs | None = None
        self._code: dict[int, dict[Path, str]] = {}
        """By entrant, the digests of the code that must stay as it is while it plays."""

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
        config = WorkerConfig(
            manifest.terms, seated, run_options, options.tables, bool(options.folder)
        )
        if options.scheduler:
            self._config, self._executor = config, Cluster(config, options.scheduler)
            return
        if not manifest.terms.is_standing:  # A ladder plays from copies, and so does a cluster.
            code = (code_read_at_starts(each, run_options.private) for each in entrants)
            self._code = dict(enumerate(code))
        workers = options.workers or _usual_workers(config)
        workers = min(workers, run_options.concurrency or workers)
        self._config = config.shared_by(workers)
        is_little = (
            not (options.workers or run_options.concurrency)
            and tally.schedule.games - tally.games < _FEW_GAMES
            and len({each for part in tally.missing() for each in part.lineup}) <= _FEW_ENTRANTS
        )
        self._executor = LocalExecutor(
            partial(UnitRunner, self._config),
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
        log = get_logger(game=tally.terms.game)
        on_progress(tally)
        at_once = _ROUNDS_IN_A_UNIT * (self._config.run_options.concurrency or 0)
        least_deals = max(math.ceil(at_once / tally.terms.seats), 1)
        dispatcher = Dispatcher(self._executor, tally.seats_withdrawn, tally.learners, least_deals)
        for part, done in dispatcher.run(dispatcher.cut(tally.missing())):
            self._require_same_code(part.lineup, tally.terms.names)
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
            log.info("games_counted", games=tally.games)
            on_progress(tally)
            if tally.is_complete:
                return

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._close(politely=error is None)

    def _require_same_code(self, lineup: Lineup, names: Sequence[str]) -> None:
        """Stop the contest before it counts a game that another version may have played."""
        for entrant in lineup:
            if file := first_edited(self._code.get(entrant, {})):
                raise CodeChanged(
                    f"{names[entrant]} changed during the run ({printable(str(file))}), "
                    "which was stopped so that no score mixes two versions"
                )

    def _close(self, *, politely: bool) -> None:
        executor, self._executor = self._executor, None
        for last_words in executor.close(politely=politely) if executor else ():
            if politely and self._logs:
                self._logs.add_output(self._by_real_names(last_words))

    def _by_real_names(self, output: Output) -> Output:
        return {self._real_names[name]: data for name, data in output.items()}


def _usual_workers(config: WorkerConfig) -> int:
    options = config.run_options
    stays_here = options.in_process or any(entrant.is_remote for entrant in config.entrants)
    # More agents than cores must be waiting, and one dealer keeps up with many of those.
    mostly_wait = (options.concurrency or 0) > usable_cores()
    return 1 if stays_here or mostly_wait else default_workers()


@dataclass
class _Job:
    """A unit whose games have not been counted yet."""

    parts: Parts
    sent: Parts | None = None
    """The parts that went to the executor: those with no withdrawn agent. `None` until then."""
    future: Future[UnitResult] | None = None


class Dispatcher:
    """The source of work for an executor.

    It sizes units by how fast the last one went. Their size never changes a result.
    """

    def __init__(
        self,
        executor: Executor[Unit, UnitResult],
        seats_withdrawn: Callable[[Lineup], bool] = lambda lineup: False,
        learners: Set[int] = frozenset(),
        least_deals: int = 1,
    ) -> None:
        """A lineup is skipped if, when its turn comes, `seats_withdrawn` is true of it.

        A lineup with one of the `learners` is a unit of its own, however long that takes.
        """
        self._learners = learners
        self._least_deals = least_deals
        self._executor = executor
        self._seats_withdrawn = seats_withdrawn
        self._unit_deals = _FIRST_UNIT_DEALS
        self._shortest_unit_deals = 1
        self._workers = 1
        self._jobs: deque[_Job] = deque()
        self._running: set[Future[UnitResult]] = set()

    def cut(self, missing: Sequence[Part]) -> Iterator[Parts]:
        """Each unit's parts. A unit spans many pairings, so that an agent's games are batched."""
        deals = sum(len(part.deals) for part in missing)
        first = sum(len(part.deals) for part in missing[:_FIRST_UNIT_LINEUPS])
        self._unit_deals = max(min(self._unit_deals, deals // _FIRST_UNITS_AT_LEAST, first), 1)
        return self._cut(missing)

    def _cut(self, missing: Sequence[Part]) -> Iterator[Parts]:
        waiting, deals_left = deque(missing), sum(len(part.deals) for part in missing)
        while waiting:
            # Near the end, leave something for the other workers.
            fair_share = deals_left // self._workers
            room = min(self._unit_deals, max(fair_share, self._shortest_unit_deals))
            room = max(room, self._least_deals)
            if self._is_series(waiting[0]):
                room = len(waiting[0].deals)
            parts: list[Part] = []
            while waiting:
                lineup, deals, first_game = waiting[0]
                if parts and (len(deals) > room or self._is_series(waiting[0])):
                    break
                waiting.popleft()
                taken, rest = deals[:room], deals[room:]
                parts.append(Part(lineup, taken, first_game))
                if rest:
                    waiting.appendleft(Part(lineup, rest, first_game))
                deals_left, room = deals_left - len(taken), room - len(taken)
            yield tuple(parts)

    def run(self, units: Iterable[Parts]) -> Iterator[tuple[Part, UnitResult]]:
        """Each part, with its own games. Output and errors come with a unit's first part."""
        waiting = iter(units)
        while True:
            # Counting finished games comes first, since a withdrawal may spare the next unit.
            while self._jobs and not self._is_awaited(self._jobs[0]):
                yield from self._hand_over(self._jobs.popleft())
            if not (self._fill(waiting) or self._jobs):
                return
            if self._running:
                wait(self._running, _LOOK_SECONDS, FIRST_COMPLETED)
            elif not self._jobs or self._jobs[0].sent is None:
                sleep(_LOOK_SECONDS)  # A cluster that has no worker yet.
            self._running = {future for future in self._running if not future.done()}

    def _is_series(self, part: Part) -> bool:
        return not self._learners.isdisjoint(part.lineup)

    def _is_awaited(self, job: _Job) -> bool:
        return job.sent is None or (job.future in self._running and bool(self._wanted(job.sent)))

    def _fill(self, waiting: Iterator[Parts]) -> bool:
        """Give every free worker a unit, the earliest first. Returns False if none is left."""
        size = self._executor.size
        self._workers = max(size, 1)
        for place in range(size * _UNITS_AHEAD_PER_WORKER):
            if len(self._running) >= size:
                break
            if place == len(self._jobs):
                self._jobs += map(_Job, islice(waiting, 1))
            if place == len(self._jobs):
                return False
            if (job := self._jobs[place]).sent is None:
                job.sent = self._wanted(job.parts)
                if job.sent:
                    seconds = (
                        math.inf if self._is_series(job.sent[0]) else self._executor.task_seconds
                    )
                    job.future = self._executor.submit(Unit(job.sent, seconds, self._least_deals))
                    self._running.add(job.future)
        return True

    def _wanted(self, parts: Parts) -> Parts:
        return tuple(part for part in parts if not self._seats_withdrawn(part.lineup))

    def _hand_over(self, job: _Job) -> Iterator[tuple[Part, UnitResult]]:
        done = self._collect(job) if self._wanted(job.sent or ()) else UnitResult({}, {}, 0.0)
        played = {(part.lineup, part.deals.start): part for part in done.games}
        parts = deque(job.parts)
        while parts:
            part = played.get((parts[0].lineup, parts[0].deals.start))
            if part is None and self._wanted((parts[0],)):
                # The worker has stopped early, and these still have to play.
                self._jobs.extendleft(reversed([_Job(each) for each in self._cut(parts)]))
                return
            whole = parts.popleft()
            if part and (rest := whole.deals[len(part.deals) :]):
                parts.appendleft(whole._replace(deals=rest))
            yield part or whole, done
            done = UnitResult(done.games, {}, 0.0)

    def _collect(self, job: _Job) -> UnitResult:
        assert job.future
        try:
            done = job.future.result()
        except CardhallError:
            raise
        except Exception as error:
            why = f"{type(error).__name__}: {error}"
            raise CardhallError(f"a worker failed, and no agent is to blame ({why})") from None
        if deals := sum(len(part.deals) for part in done.games):
            fitting = int(deals * self._executor.task_seconds / max(done.seconds, 1e-6))
            self._unit_deals = max(1, min(fitting, deals * _MAX_GROWTH, _MAX_UNIT_DEALS))
            self._shortest_unit_deals = max(1, int(fitting * _SHORTEST_UNIT_SHARE))
        return done
