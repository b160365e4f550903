"""Units of work, and the runner that plays them: in this process, a worker or a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count, tee
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, Self

from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.contests.schedule import Lineup, Part, Terms
from cardhall.dealer.contests.scoring.withdrawal import Streaks
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.identity import data_of
from cardhall.dealer.processes.output import Collector, Output
from cardhall.dealer.records.packing import PackedOutcome, pack_moves
from cardhall.dealer.runner.runner import GameRunner, ScheduledGame
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import printable

_OVERTIME_FACTOR = 2
_OUTPUT_BYTES_PER_UNIT = 1024 * 1024


@dataclass(frozen=True)
class WorkerConfig:
    """What every worker needs to know."""

    terms: Terms
    entrants: Sequence[Entrant]
    run_options: RunOptions
    tables: int
    keep: bool
    """Whether moves and agents' output are wanted."""

    def shared_by(self, workers: int) -> Self:
        """The same, with one worker's share of `--concurrency`."""
        if not (concurrency := self.run_options.concurrency):
            return self
        share = max(concurrency // max(workers, 1), 1)
        return replace(self, run_options=replace(self.run_options, concurrency=share))


class Unit(NamedTuple):
    """What a worker plays at one go."""

    parts: tuple[Part, ...]
    seconds: float
    """How long it should take."""
    least_deals: int = 1
    """So many deals are played, however long they take."""


class UnitResult(NamedTuple):
    """What came of playing one unit."""

    games: dict[Part, list[PackedOutcome]]
    """Each part's games, in order. A unit ends early if an agent is sure to be withdrawn, or if it
    takes too long. Its last part then has fewer deals than were sent."""
    output: Output
    seconds: float
    failed_start: tuple[int, Fault] | None = None
    """An entrant, and why it cannot start."""
    written: tuple[tuple[int, str], ...] = ()
    """Entrants, each with a file of its own that has changed while it played."""
    learners: tuple[int, ...] = ()
    """Those entrants that learn, if this unit only tried their start."""


class UnitRunner:
    """The player of units within one process. It keeps the agents up from one unit to the next."""

    def __init__(self, config: WorkerConfig, cores: int = 1) -> None:
        self._config = config
        self._output = Collector(_OUTPUT_BYTES_PER_UNIT if config.keep else 0)
        # Left uncaptured, an agent in this process can talk to a debugger.
        captured = config.keep or not config.run_options.in_process
        self._runner = GameRunner(
            GAMES[config.terms.game],
            config.entrants,
            replace(config.run_options, keeps_clock_for_people=True, cores=cores),
            output=self._output if captured else None,
        )
        self._last_lineup: Lineup | None = None
        self._began: float | None = None
        """When the unit's first deal was under way, and so its first agents had started."""

    def run(self, unit: Unit) -> UnitResult:
        if not unit.parts[0].deals:
            return self._try_start(unit.parts[0])
        config, self._began = self._config, None
        before = self._data_files(unit)
        # Where lineups share their deals, each needs processes of its own, and withdraws by itself.
        # Agents that wait need more games at once than one lineup may have.
        is_apart = config.terms.grows and not config.run_options.concurrency
        batches = [(part,) for part in unit.parts] if is_apart else [unit.parts]
        games: dict[Part, list[PackedOutcome]] = {}
        for parts in batches:
            if self._is_overdue(unit):
                break
            games |= self._play(unit._replace(parts=parts))
        self._runner.pool.await_ends()
        changed = sorted(self._data_files(unit) - before)
        written = tuple((entrant, printable(file.name)) for entrant, file, _ in changed)
        return UnitResult(games, self._output.take(), self._seconds(), written=written)

    def close(self, *, politely: bool) -> Output:
        """End the agents, and return what they printed on their way out."""
        self._runner.close(politely=politely)
        return self._output.take()

    def _data_files(self, unit: Unit) -> set[tuple[int, Path, str]]:
        """The entrant, path and digest of each file that a game outside the sandbox could write."""
        entrants, options = self._config.entrants, self._config.run_options
        return {
            (number, *found)
            for number in {each for part in unit.parts for each in part.lineup}
            if not options.confines(is_handed_in=entrants[number].is_handed_in)
            for found in data_of(entrants[number], options.private).items()
        }

    def _seconds(self) -> float:
        return perf_counter() - self._began if self._began else 0.0

    def _is_overdue(self, unit: Unit) -> bool:
        return self._seconds() > _OVERTIME_FACTOR * unit.seconds

    def _try_start(self, part: Part) -> UnitResult:
        began = perf_counter()
        failed_start = self._runner.try_start(part.lineup)
        # A kill from outside must not keep an entrant out of the whole contest, so it gets a second
        # start. One that has used up its time does not, since that would double a long wait.
        allowed = self._config.run_options.start_seconds(is_remote=False)
        if failed_start and perf_counter() - began < allowed:
            failed_start = self._runner.try_start(part.lineup)
        learners = tuple(filter(self._runner.learns, part.lineup))
        return UnitResult({part: []}, self._output.take(), 0.0, failed_start, learners=learners)

    def _schedule(self, unit: Unit) -> Iterator[tuple[Part, ScheduledGame]]:
        """Whole deals, until the unit has taken far longer than it should."""
        terms, begun = self._config.terms, count()
        for part in unit.parts:
            for deal in part.deals:
                if next(begun) >= unit.least_deals and self._is_overdue(unit):
                    return
                if terms.grows and self._last_lineup not in (None, part.lineup):
                    self._runner.pool.start_afresh()
                self._last_lineup = part.lineup
                for rotation in range(terms.seats):
                    number = part.first_game + deal * terms.seats + rotation
                    yield part, terms.scheduled_game(part.lineup, deal, rotation, number)
                self._began = self._began or perf_counter()

    def _play(self, unit: Unit) -> dict[Part, list[PackedOutcome]]:
        """Play until an agent is sure to be withdrawn: its games may each take a whole timeout."""
        terms, keep = self._config.terms, self._config.keep
        to_play, to_count = tee(self._schedule(unit))
        games: dict[Part, list[PackedOutcome]] = {}
        in_unit = Streaks()
        with closing(self._runner.play((game for _, game in to_play), self._config.tables)) as play:
            for outcome, (part, game) in zip(play, to_count, strict=False):
                if part not in games:
                    # Only forfeits in a row within one lineup stop it early. A streak across
                    # lineups may include games that will not count, as an opponent is withdrawn.
                    games[part], in_part = [], Streaks()
                moves = pack_moves(terms.game, outcome.moves) if keep else b""
                games[part].append(PackedOutcome.of(outcome, moves, texts=keep))
                in_part.note(game.lineup, outcome.forfeits)
                in_unit.note(game.lineup, outcome.forfeits)
                deals, odd_games = divmod(len(games[part]), terms.seats)
                is_last = deals == len(part.deals)
                if not odd_games and (in_part.withdrawn or (is_last and in_unit.withdrawn)):
                    return games  # Whatever is still wanted of the rest will be sent again.
        return {
            part._replace(deals=part.deals[: len(found) // terms.seats]): found
            for part, found in games.items()
        }
