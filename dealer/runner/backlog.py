"""The games that still have to be played, and the choice of the next wave among them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from heapq import merge

from cardhall.dealer.referee.outcome import Outcome
from cardhall.dealer.runner.wave import ScheduledGame


@dataclass(slots=True)
class UnconfirmedForfeit:
    """A forfeit that may have been caused by the other games in the offender's process."""

    outcome: Outcome
    entrant: int
    games_open: int


@dataclass(slots=True)
class PendingGame:
    """A game, and what earlier attempts at it have left to settle."""

    number: int
    game: ScheduledGame
    is_suspect: bool = False
    """It may be the one on which a process hung, so it is played at a table of its own."""
    new_processes: frozenset[int] = frozenset()
    """The entrants who must play it in a new process."""
    died_alone: frozenset[int] = frozenset()
    """The entrants whose new process has ended in it, perhaps for a cause outside."""
    doubt: UnconfirmedForfeit | None = None


class Backlog:
    """Jobs by rotation, each in the order of their numbers."""

    def __init__(self, games: Iterable[ScheduledGame], rotation: int) -> None:
        """It begins with `rotation`, whose processes are up."""
        self._queues: dict[int, deque[PendingGame]] = {}
        self.entrants: set[int] = set()
        for number, game in enumerate(games):
            self.entrants.update(game.lineup)
            self._queues.setdefault(game.rotation, deque()).append(PendingGame(number, game))
        self.rotation = rotation

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def take_wave(
        self, limit_of: Callable[[int], int], tables: int, processes: int, *, in_order: bool
    ) -> list[PendingGame]:
        """The next job, and all of its rotation that fit beside it.

        No entrant gets more than `tables` of them, and at most `processes` entrants get any.
        Staying with one rotation keeps the same processes in use. `in_order` gives that up.
        """
        if in_order or not self._queues.get(self.rotation):
            firsts = [queue[0] for queue in self._queues.values() if queue]
            self.rotation = min(firsts, key=lambda job: job.number).game.rotation
        queue = self._queues[self.rotation]
        wave = [queue.popleft()]
        head = wave[0].game.lineup
        room = {entrant: min(limit_of(entrant), tables) - 1 for entrant in head}
        if _plays_alone(wave[0]) or min(room.values()) <= 0:
            return wave
        passed_over = []
        # Each wave costs its processes the same number of round trips, so we fill it all we can.
        while queue and any(room.values()):
            job = queue.popleft()
            lineup = job.game.lineup
            newcomers = {each: min(limit_of(each), tables) for each in lineup if each not in room}
            fits = len(room) + len(newcomers) <= processes and not _plays_alone(job)
            if fits and all(room.get(each) or newcomers.get(each) for each in lineup):
                room |= newcomers
                for entrant in lineup:
                    room[entrant] -= 1
                wave.append(job)
            else:
                passed_over.append(job)
        queue.extendleft(reversed(passed_over))
        return wave

    def put_back(self, jobs: list[PendingGame]) -> None:
        """These are of one wave, and in their order."""
        if jobs:
            rotation = jobs[0].game.rotation
            in_order = merge(jobs, self._queues[rotation], key=lambda job: job.number)
            self._queues[rotation] = deque(in_order)

    def clear_suspicions(self) -> None:
        for queue in self._queues.values():
            for job in queue:
                job.is_suspect = False


def games_by_entrant(jobs: Iterable[PendingGame]) -> Counter[int]:
    return Counter(entrant for job in jobs for entrant in job.game.lineup)


def _plays_alone(job: PendingGame) -> bool:
    return job.is_suspect or bool(job.new_processes)
