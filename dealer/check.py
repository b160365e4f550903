"""Take an agent through the corners of the rules and of the protocol."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.specs import parse_entrants, with_distinct_names
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.games.base import Case, Engine, Game
from cardhall.dealer.games.outcome import Forfeit, Outcome
from cardhall.dealer.hall.conditions import Conditions
from cardhall.dealer.hall.hall import Fixture, Hall
from cardhall.dealer.hall.table import Table
from cardhall.dealer.processes.output import Collector
from cardhall.protocol.game import MAX_PLAYERS

OPPONENT = "random"
GAMES_PER_CASE = 3
MAX_TRIES_PER_CASE = 60
"""Whether a game reaches a corner depends on the agent, so seeds are tried until one does."""
GAMES_IN_A_ROW = 6
TABLES_AT_ONCE = 4


class Verdict(NamedTuple):
    title: str
    fixture: Fixture
    """The game that failed, or else one that met the corner."""
    slowest: float
    forfeit: Forfeit | None
    reached: bool = True


def check(game: Game, agent: Entrant, seed: str, conditions: Conditions) -> Iterator[Verdict]:
    """One verdict for each case. The agent is entrant 0, and its process plays them all."""
    opponents = parse_entrants([OPPONENT] * (MAX_PLAYERS - 1), game.public.name)
    entrants = with_distinct_names([agent, *opponents])
    with Hall(game, entrants, conditions, output=Collector(limit=0)) as hall:
        hall.admit([0])
        numbers = itertools.count(1)
        seeds = (f"{seed}{number}" for number in numbers)
        for case in game.cases:
            yield _try_case(hall, case, seeds)
        first = game.cases[0]
        for title, tables in (("games in a row", 1), ("tables at once", TABLES_AT_ONCE)):
            lineups = itertools.islice(itertools.cycle([(0, 1), (1, 0)]), GAMES_IN_A_ROW)
            fixtures = [Fixture(lineup, first.options, next(seeds)) for lineup in lineups]
            outcomes = list(hall.play(fixtures, tables, second_chances=False))
            yield _judge(f"several {title}", zip(fixtures, outcomes, strict=True))


def _try_case(hall: Hall, case: Case, seeds: Iterator[str]) -> Verdict:
    engines: list[Engine] = []

    def watch(table: Table) -> None:
        engines[:] = [table.engine]

    played: list[tuple[Fixture, Outcome]] = []
    showing = None
    while len(played) < (GAMES_PER_CASE if showing else MAX_TRIES_PER_CASE):
        fixture = Fixture(tuple(range(case.players)), case.options, next(seeds))
        [outcome] = hall.play([fixture], watch=watch)
        played.append((fixture, outcome))
        if outcome.forfeits:
            return _judge(case.title, played)
        if showing is None and case.reached(engines[0].history):
            showing = fixture
    return _judge(case.title, played)._replace(fixture=showing or fixture, reached=bool(showing))


def _judge(title: str, played: Iterable[tuple[Fixture, Outcome]]) -> Verdict:
    slowest = 0.0
    for fixture, outcome in played:
        seat = fixture.lineup.index(0)
        slowest = max(slowest, outcome.timings[seat].slowest)
        for forfeit in outcome.forfeits:
            if forfeit.seat != seat:
                raise CardhallError(f"a built-in opponent failed: {forfeit.reason}")
            return Verdict(title, fixture, slowest, forfeit)
    return Verdict(title, fixture, slowest, None)
