"""Take an agent through the corners of the rules and of the protocol."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cardhall.agents.hosting import RANDOM, remarks_in
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.advice import misspelt_methods
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import with_distinct_names
from cardhall.dealer.entrants.specs import parse_entrants
from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.processes.output import ECHO_LIMIT_BYTES, Collector, as_lines
from cardhall.dealer.referee.games import settle_options
from cardhall.dealer.referee.outcome import Outcome
from cardhall.dealer.referee.referee import Referee
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.runner import GameRunner, ScheduledGame
from cardhall.dealer.transport.session import AgentSession
from cardhall.protocol.game import Case, Game
from cardhall.protocol.message import Move

DEFAULT_SEED = "check"
GAMES_PER_CASE = 3
MAX_TRIES_PER_CASE = 60
"""Whether a game reaches a corner depends on the agent, so seeds are tried until one does."""
GAMES_IN_A_ROW = 6
TABLES_AT_ONCE = 4
_BROKEN_PROMISE = (
    "it declares that its games can share a process, but plays otherwise in company than alone: "
    "keep all of a game's state on self, or drop shares_process=True (many_tables over ZeroMQ)"
)


class Verdict(NamedTuple):
    """How the agent did in one case."""

    title: str
    game: ScheduledGame
    """The game that failed, or else one that met the corner."""
    slowest: float
    failure: str | None = None
    detail: str = ""
    reached: bool = True
    fails_alone: bool = True
    """Whether `cardhall play` would show the failure too."""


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
        """What fails no case but looks wrong, in sentences that go after the agent's name."""
        self._game = game
        self._cases = cases
        opponents = parse_entrants([RANDOM] * (game.seats[-1] - 1), game.name)
        self._entrants = with_distinct_names([agent, *opponents])
        self._run_options = replace(run_options, keeps_clock_for_people=True)
        self._seeds = (f"{seed}{number}" for number in itertools.count(1))

    def run(self) -> Iterator[Verdict]:
        """One verdict for each case. The warnings are known after the last."""
        output = Collector(ECHO_LIMIT_BYTES)
        with GameRunner(self._game, self._entrants, self._run_options, output=output) as runner:
            runner.admit([0])
            for case in self._cases:
                yield self._try_case(runner, case)
            for title, tables in (("games in a row", 1), ("tables at once", TABLES_AT_ONCE)):
                yield self._try_several(runner, f"several {title}", tables)
        agent = self._entrants[0]
        printed = "\n".join(as_lines(output.take().get(agent.name, b"")))
        self.warnings = [*misspelt_methods(agent), *remarks_in(printed)]

    def _try_case(self, runner: GameRunner, case: Case) -> Verdict:
        """In the first seat until it meets the corner, and then once in each of the others."""
        referees: list[Referee] = []
        played: list[tuple[ScheduledGame, Outcome]] = []

        def watch(table: Table) -> None:
            referees[:] = [table.referee]

        def passes_in(seat: int) -> bool:
            game = self._in_seat(seat, case)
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
        host = runner.pool.acquire([0], 0)[0]
        hello = host.hello if isinstance(host, AgentSession) else None
        step = tables if hello and hello.many_tables else 1
        groups = [games[first : first + step] for first in range(0, len(games), step)]
        outcomes = [outcome for group in groups for outcome in runner.play_once(group)]
        verdict = _judge(title, zip(games, outcomes, strict=True))
        shares_process = hello and hello.many_tables and not hello.hosts_games
        if verdict.failure or not (shares_process and runner.pool.is_process[0]):
            return verdict

        def moves_alone() -> list[Sequence[Move]]:
            return [runner.play_once([game], alone=True)[0].moves for game in games]

        alone = moves_alone()
        if [outcome.moves for outcome in outcomes] == alone or moves_alone() != alone:
            return verdict  # An agent that never repeats cannot be compared with itself.
        return verdict._replace(failure=_BROKEN_PROMISE, fails_alone=False)


def _judge(title: str, played: Iterable[tuple[ScheduledGame, Outcome]]) -> Verdict:
    slowest = 0.0
    for game, outcome in played:
        seat = game.lineup.index(0)
        slowest = max(slowest, outcome.timings[seat].slowest)
        for forfeit in outcome.forfeits:
            if forfeit.seat != seat:
                raise CardhallError(f"a built-in opponent failed: {forfeit.reason}")
            return Verdict(title, game, slowest, forfeit.reason, forfeit.detail)
    return Verdict(title, game, slowest)
