"""Units of work, and the runner that plays them: in this process, a worker or a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from time import perf_counter
from typing import NamedTuple

from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.contests.scheduling.schedule import ContestSpec, Part
from cardhall.dealer.contests.scoring.withdrawal import Streaks
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.processes.output import Collector, Output
from cardhall.dealer.records.packing import PackedOutcome, pack_moves
from cardhall.dealer.runner.runner import GameRunner
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import GAMES

_OUTPUT_BYTES_PER_UNIT = 1024 * 1024


@dataclass(frozen=True)
class WorkerConfig:
    """What every worker needs to know."""

    terms: ContestSpec
    entrants: Sequence[Entrant]
    run_options: RunOptions
    tables: int
    keep: bool
    """Whether moves and agents' output are wanted."""
    cores: int = 1
    """A worker's share of the machine."""


Unit = tuple[Part, ...]
"""What a worker plays at one go."""


class UnitResult(NamedTuple):
    """What came of playing one unit."""

    games: dict[Part, list[PackedOutcome]]
    """In their order. They stop short where an agent is sure to be withdrawn."""
    output: Output
    seconds: float
    failed_start: tuple[int, Fault] | None = None
    """An entrant, and why it cannot start."""
    notes: tuple[tuple[int, str], ...] = ()
    """Entrants, each with something that its author should know."""


class UnitRunner:
    """The player of units within one process. It keeps the agents up from one unit to the next."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._output = Collector(_OUTPUT_BYTES_PER_UNIT if config.keep else 0)
        # Left uncaptured, an agent in this process can talk to a debugger.
        captured = config.keep or not config.run_options.in_process
        self._runner = GameRunner(
            GAMES[config.terms.game],
            config.entrants,
            replace(config.run_options, keeps_clock_for_people=True, cores=config.cores),
            output=self._output if captured else None,
        )

    def run(self, unit: Unit) -> UnitResult:
        if not unit[0].deals:
            return self._try_start(unit[0])
        began = perf_counter()
        # Where lineups share their deals, each needs processes of its own, and withdraws by itself.
        batches = [(part,) for part in unit] if self._config.terms.shares_deals else [unit]
        games = {part: found for batch in batches for part, found in self._play(batch).items()}
        entrants = sorted({entrant for part in unit for entrant in part.lineup})
        notes = tuple((each, note) for each in entrants for note in self._runner.notes(each))
        return UnitResult(games, self._output.take(), perf_counter() - began, notes=notes)

    def close(self, *, politely: bool) -> Output:
        """Returns what the agents printed on their way out."""
        self._runner.close(politely=politely)
        return self._output.take()

    def _try_start(self, part: Part) -> UnitResult:
        began = perf_counter()
        failed_start = self._runner.try_start(part.lineup)
        # A kill from outside must not keep an entrant out of the whole contest, so it gets a second
        # start. One that has used up its time does not, since that would double a long wait.
        allowed = self._config.run_options.start_seconds(is_remote=False)
        if failed_start and perf_counter() - began < allowed:
            failed_start = self._runner.try_start(part.lineup)
        return UnitResult({part: []}, self._output.take(), 0.0, failed_start)

    def _play(self, unit: Unit) -> dict[Part, list[PackedOutcome]]:
        """Stops where an agent is being withdrawn, since its games may each take a timeout."""
        terms, keep = self._config.terms, self._config.keep
        scheduled = {
            part: [
                terms.scheduled_game(
                    part.lineup, deal, rotation, part.first_game + deal * terms.seats + rotation
                )
                for deal in part.deals
                for rotation in range(terms.seats)
            ]
            for part in unit
        }
        outcomes = self._runner.play(
            chain(*scheduled.values()), self._config.tables, deals_recur=terms.shares_deals
        )
        games: dict[Part, list[PackedOutcome]] = {}
        in_unit = Streaks()
        for part in unit:
            # Only forfeits in a row within one lineup stop it early. A streak across lineups may
            # include games that the contest will not count, as an opponent has been withdrawn.
            games[part], in_part = [], Streaks()
            for game, outcome in zip(scheduled[part], outcomes, strict=False):
                moves = pack_moves(terms.game, outcome.moves) if keep else b""
                games[part].append(PackedOutcome.of(outcome, moves))
                in_part.note(game.lineup, outcome.forfeits)
                in_unit.note(game.lineup, outcome.forfeits)
                if in_part.withdrawn and game.rotation == terms.seats - 1:
                    return games
            if in_unit.withdrawn:  # Whatever is still wanted of the rest will be sent again.
                break
        return games
