"""Take an agent through the corners of the rules and of the protocol."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cardhall.agents.hosting import RANDOM
from cardhall.dealer.checking.spelling import misspelt_methods
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import with_distinct_names
from cardhall.dealer.entrants.specs import parse_entrants
from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.processes.output import Collector
from cardhall.dealer.referee.games import settle_options
from cardhall.dealer.referee.outcome import Forfeit, Outcome
from cardhall.dealer.referee.referee import Referee
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.runner import GameRunner
from cardhall.dealer.runner.wave import ScheduledGame
from cardhall.protocol.game import Case, Game

DEFAULT_SEED = "check"
GAMES_PER_CASE = 3
MAX_TRIES_PER_CASE = 60
"""Whether a game reaches a corner depends on the agent, so seeds are tried until one does."""
GAMES_IN_A_ROW = 6
TABLES_AT_ONCE = 4
IDLE_SECONDS = 1.0
"""For this long the agent is asked nothing, to see whether it goes on computing."""


class Verdict(NamedTuple):
    """How the agent did in one case."""

    title: str
    game: ScheduledGame
    """The game that failed, or else one that met the corner."""
    slowest: float
    forfeit: Forfeit | None
    reached: bool = True


def cases_for(game: Game, seats: Sequence[int], given: Mapping[str, object]) -> list[Case]:
    """The game's cases that fit these table sizes, if any, and the options that are not `None`."""
    settled = {size: settle_options(game, size, given) for size in seats or game.seats[:1]}
    if not seats and not game.cases:
        with suppress(InputError):  # The options may leave too few cards for so many.
            settled[game.seats[-1]] = settle_options(game, game.seats[-1], given)
    smallest = settled[min(settled)]
    chosen = {name: value for name, value in smallest.items() if given.get(name) is not None}
    cases = [
        case
        for case in game.cases
        if case.players in (seats or game.seats) and chosen.items() <= case.options.items()
    ]
    uncovered = [size for size in settled if all(case.players != size for case in cases)]
    return cases + [Case(f"{size} players", size, settled[size]) for size in uncovered]


class Check:
    """The checking of one agent, which is entrant 0 among built-in opponents."""

    def __init__(
        self, game: Game, cases: Sequence[Case], agent: Entrant, seed: str, run_options: RunOptions
    ) -> None:
        self.warnings: list[str] = []
        """What fails no case but has a cost, in sentences that go after the agent's name."""
        self._game = game
        self._cases = cases
        opponents = parse_entrants([RANDOM] * (game.seats[-1] - 1), game.name)
        self._entrants = with_distinct_names([agent, *opponents])
        self._run_options = replace(run_options, keeps_clock_for_people=True)
        self._seeds = (f"{seed}{number}" for number in itertools.count(1))

    def run(self) -> Iterator[Verdict]:
        """One verdict for each case. The warnings are known after the last."""
        output = Collector(limit=0)
        with GameRunner(self._game, self._entrants, self._run_options, output=output) as runner:
            runner.admit([0])
            for case in self._cases:
                yield self._try_case(runner, case)
            for title, tables in (("games in a row", 1), ("tables at once", TABLES_AT_ONCE)):
                yield self._try_several(runner, f"several {title}", tables)
            runner.hold_trial(0, self._in_seat(0, self._cases[0]))
            runner.try_start([0])
            runner.pool.watch_idle(0, IDLE_SECONDS)
            self.warnings = [*misspelt_methods(self._entrants[0]), *runner.notes(0)]

    def _try_case(self, runner: GameRunner, case: Case) -> Verdict:
        """In the first seat until it meets the corner, and then once in each of the others."""
        referees: list[Referee] = []
        played: list[tuple[ScheduledGame, Outcome]] = []

        def watch(table: Table) -> None:
            referees[:] = [table.referee]

        def passes_in(seat: int) -> bool:
            game = self._in_seat(seat, case)
            if runner.sharing[0].variables:  # A contest would not let its games get mixed up.
                runner.pool.retire(0)
            [outcome] = runner.play_once([game], watch)
            played.append((game, outcome))
            return not outcome.forfeits

        showing = None
        while len(played) < (GAMES_PER_CASE if showing else MAX_TRIES_PER_CASE):
            if not passes_in(0):
                return _judge(case.title, played)
            if showing is None and case.reached(referees[0].history):
                showing = played[-1][0]
        shown = showing or played[-1][0]
        if not all(map(passes_in, range(1, case.players))):
            return _judge(case.title, played)
        return _judge(case.title, played)._replace(game=shown, reached=bool(showing))

    def _in_seat(self, seat: int, case: Case) -> ScheduledGame:
        lineup = list(range(1, case.players))
        lineup.insert(seat, 0)
        return ScheduledGame(tuple(lineup), case.options, next(self._seeds))

    def _try_several(self, runner: GameRunner, title: str, tables: int) -> Verdict:
        case = self._cases[0]
        games = [self._in_seat(number % case.players, case) for number in range(GAMES_IN_A_ROW)]
        if runner.sharing[0].variables:
            return _judge(title, zip(games, runner.play(games, tables), strict=True))
        waves = [games[first : first + tables] for first in range(0, len(games), tables)]
        outcomes = [outcome for wave in waves for outcome in runner.play_once(wave)]
        return _judge(title, zip(games, outcomes, strict=True))


def _judge(title: str, played: Iterable[tuple[ScheduledGame, Outcome]]) -> Verdict:
    slowest = 0.0
    for game, outcome in played:
        seat = game.lineup.index(0)
        slowest = max(slowest, outcome.timings[seat].slowest)
        for forfeit in outcome.forfeits:
            if forfeit.seat != seat:
                raise CardhallError(f"a built-in opponent failed: {forfeit.reason}")
            return Verdict(title, game, slowest, forfeit)
    return Verdict(title, game, slowest, None)
