"""Cut a schedule into units, keep an executor busy, and give back the games in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from math import inf
from time import sleep

from cardhall.dealer.contests.running.work import Unit, UnitResult
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.schedule import Part
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.processes.worker import Executor

_FIRST_UNIT_DEALS = 256
_FIRST_UNIT_LINEUPS = 8
"""Workers that begin far apart in a tournament would each start every entrant."""
_MAX_UNIT_DEALS = 2048
_MAX_GROWTH = 16
_FIRST_UNITS_AT_LEAST = 4
"""A contest is cut into this many at first, since even a short one may be of slow agents."""
_SHORTEST_UNIT_SHARE = 1 / 4
"""The shortest unit, as a share of the usual one. Shorter units have too few games to batch."""
_UNITS_AHEAD_PER_WORKER = 4
"""How far the others may run ahead of a slow unit. It bounds memory, and what Ctrl-C loses."""
_LOOK_SECONDS = 1.0

Parts = tuple[Part, ...]


@dataclass
class _Job:
    """A unit whose games have not been counted yet."""

    parts: Parts
    sent: Parts | None = None
    """Once it has been handed to the executor: the parts that seat no withdrawn agent."""
    future: Future[UnitResult] | None = None


class Dispatcher:
    """The source of work for an executor.

    Sizes units by how fast the last one went. Their size never changes a result.
    """

    def __init__(
        self,
        executor: Executor[Unit, UnitResult],
        seats_withdrawn: Callable[[Lineup], bool] = lambda lineup: False,
        learners: Set[int] = frozenset(),
        least_deals: int = 1,
    ) -> None:
        """`seats_withdrawn` changes as the caller counts games. Such a lineup is not played.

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
        """A unit spans many pairings, so that each entrant's frames carry all of its games."""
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
        """Give every free worker a unit, the earliest first. False if there are no more."""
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
                    seconds = inf if self._is_series(job.sent[0]) else self._executor.task_seconds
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
