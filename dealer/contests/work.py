"""Units of work, and the runner that plays them: in this process, a worker or a cluster."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from time import perf_counter
from typing import NamedTuple

from cardhall.dealer.contests.packing import PackedOutcome, pack_moves
from cardhall.dealer.contests.schedule import Lineup, Terms
from cardhall.dealer.contests.withdrawal import Streaks
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.games import GAMES
from cardhall.dealer.hall.conditions import Conditions
from cardhall.dealer.hall.hall import Hall
from cardhall.dealer.log import LogStyle
from cardhall.dealer.processes.output import Collector
from cardhall.protocol.faults import Fault

_OUTPUT_BYTES_PER_UNIT = 1024 * 1024

Output = dict[str, bytes]
"""What each agent printed, by its name."""


@dataclass(frozen=True)
class Plan:
    """What every worker needs to know."""

    terms: Terms
    entrants: Sequence[Entrant]
    conditions: Conditions
    tables: int
    keep: bool
    """Whether moves and agents' output are wanted."""
    log_style: LogStyle


class Part(NamedTuple):
    """Some deals of one lineup. With none, it only tries whether the agents start."""

    lineup: Lineup
    deals: range = range(0)


Unit = tuple[Part, ...]
"""What a worker plays at one go."""


class UnitResult(NamedTuple):
    games: dict[Part, list[PackedOutcome]]
    """In their order. They stop short where an agent is sure to be withdrawn."""
    output: Output
    seconds: float
    failed_start: tuple[int, Fault] | None = None
    """An entrant, and why it cannot start."""


class UnitRunner:
    """Keeps the agents running from one unit to the next."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._output = Collector(_OUTPUT_BYTES_PER_UNIT if plan.keep else 0)
        # Left uncaptured, an agent in this process can talk to a debugger.
        captured = plan.keep or not plan.conditions.in_process
        self._hall = Hall(
            GAMES[plan.terms.game],
            plan.entrants,
            plan.conditions,
            output=self._output if captured else None,
        )

    def run(self, unit: Unit) -> UnitResult:
        if not unit[0].deals:
            return self._call_roll(unit[0])
        for part in unit:
            self._hall.warm_up(part.lineup, processes=self._plan.terms.seats)
        began = perf_counter()
        return UnitResult(self._play(unit), self._output.take(), perf_counter() - began)

    def close(self, *, politely: bool) -> Output:
        """Returns what the agents printed on their way out."""
        self._hall.close(politely=politely)
        return self._output.take()

    def _call_roll(self, part: Part) -> UnitResult:
        failed_start = self._hall.try_start(part.lineup)
        return UnitResult({part: []}, self._output.take(), 0.0, failed_start)

    def _play(self, unit: Unit) -> dict[Part, list[PackedOutcome]]:
        terms, keep = self._plan.terms, self._plan.keep
        fixtures = {
            part: [
                terms.fixture(part.lineup, deal, rotation)
                for deal in part.deals
                for rotation in range(terms.seats)
            ]
            for part in unit
        }
        games: dict[Part, list[PackedOutcome]] = {}
        with closing(self._hall.play(chain(*fixtures.values()), self._plan.tables)) as outcomes:
            for part in unit:
                # Only a row within one lineup is sure to count: others may have been withdrawn.
                games[part], streaks = [], Streaks()
                for fixture, outcome in zip(fixtures[part], outcomes, strict=False):
                    moves = pack_moves(terms.game, outcome.moves) if keep else b""
                    games[part].append(PackedOutcome.of(outcome, moves))
                    streaks.note(fixture.lineup, outcome.forfeits)
                    if streaks.withdrawn:
                        return games
        return games
