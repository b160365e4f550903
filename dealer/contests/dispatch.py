"""Cut a schedule into units, keep a pool busy with them, and give back the games in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from time import sleep

from cardhall.dealer.contests.pools import Pool
from cardhall.dealer.contests.schedule import Schedule
from cardhall.dealer.contests.work import Done, Unit
from cardhall.dealer.errors import CardhallError

_FIRST_UNIT_DEALS = 16
_MAX_UNIT_DEALS = 2048
_MAX_GROWTH = 16
_UNITS_AHEAD_PER_WORKER = 8
"""How far the others may run ahead of a slow unit. It bounds memory, and what Ctrl-C loses."""
_LOOK_SECONDS = 1.0


class Dispatcher:
    """Sizes units by how fast the last one went. Their size never changes a result."""

    def __init__(self, pool: Pool, withdrawn: set[int]) -> None:
        """`withdrawn` grows as the caller counts the games; their units are not played."""
        self._pool = pool
        self._withdrawn = withdrawn
        self._unit_deals = _FIRST_UNIT_DEALS
        self._pool_size = 1
        self._running: set[Future[Done]] = set()

    def cut(self, schedule: Schedule, first_deal: int) -> Iterator[Unit]:
        position = first_deal
        while position < schedule.deals:
            lineup, deal = schedule.locate(position)
            # Near the end, leave something for the other workers.
            fair_share = max((schedule.deals - position) // self._pool_size, _FIRST_UNIT_DEALS)
            size = min(self._unit_deals, fair_share, schedule.terms.deals - deal)
            yield Unit(lineup, range(deal, deal + size))
            position += size

    def run(self, units: Iterable[Unit]) -> Iterator[tuple[Unit, Done]]:
        waiting = iter(units)
        queue: deque[tuple[Unit, Future[Done] | None]] = deque()
        while self._fill(queue, waiting) or queue:
            if queue and (self._is_moot(queue[0][0]) or queue[0][1] not in self._running):
                unit, future = queue.popleft()
                yield unit, self._collect(unit, future)
            elif self._running:
                wait(self._running, _LOOK_SECONDS, FIRST_COMPLETED)
            else:
                sleep(_LOOK_SECONDS)  # A cluster that has no worker yet.
            self._running = {future for future in self._running if not future.done()}

    def _fill(
        self, queue: deque[tuple[Unit, Future[Done] | None]], waiting: Iterator[Unit]
    ) -> bool:
        """Give every free worker a unit. False if there are no more."""
        size = self._pool.size
        self._pool_size = max(size, 1)
        while len(self._running) < size and len(queue) < size * _UNITS_AHEAD_PER_WORKER:
            unit = next(waiting, None)
            if unit is None:
                return False
            future = None if self._is_moot(unit) else self._pool.submit(unit)
            queue.append((unit, future))
            if future:
                self._running.add(future)
        return True

    def _is_moot(self, unit: Unit) -> bool:
        return not self._withdrawn.isdisjoint(unit.lineup)

    def _collect(self, unit: Unit, future: Future[Done] | None) -> Done:
        if future is None or self._is_moot(unit):
            return Done([], {}, 0.0)
        try:
            done = future.result()
        except CardhallError:
            raise
        except Exception as error:
            why = f"{type(error).__name__}: {error}"
            raise CardhallError(f"a worker failed, and no agent is to blame ({why})") from None
        if unit.deals:
            fitting = int(len(unit.deals) * self._pool.unit_seconds / max(done.seconds, 1e-6))
            self._unit_deals = max(1, min(fitting, len(unit.deals) * _MAX_GROWTH, _MAX_UNIT_DEALS))
        return done
