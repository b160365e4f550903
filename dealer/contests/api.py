"""`match`, `tournament` and `ladder`: check what the user asks for, and hold the contest."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import cast

from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import REMOTE_OPTIONS, ContestOptions, RunOptions, takes_options
from cardhall.dealer.contests.contest import Contest
from cardhall.dealer.contests.ladder.ladder import Ladder
from cardhall.dealer.contests.scheduling.schedule import PAIR
from cardhall.dealer.contests.scoring.statistics import DEFAULT_MARGIN
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.standings import (
    ContestResult,
    LadderResult,
    MatchResult,
    TournamentResult,
)
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.field import Field
from cardhall.dealer.entrants.names import with_distinct_names
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrants
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.protocol.games import DEFAULT_GAME

MATCH_GAMES = 1000
SPRT_GAMES = 200_000


@takes_options(ContestOptions, RunOptions)
def match(
    *agents: AgentSpec,
    games: int | None = None,
    sprt: bool = False,
    margin: float | None = None,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    **options: object,
) -> MatchResult:
    """Play many games at one table's seats, as `cardhall match` does."""
    settings = _settings(game, seed, games, options)
    return cast(MatchResult, _hold(arrange_match(agents, settings, sprt, margin), settings))


@takes_options(ContestOptions, RunOptions)
def tournament(
    *agents: AgentSpec,
    games: int | None = None,
    against: "AgentSpec | Iterable[AgentSpec]" = (),
    seats: int | None = None,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    **options: object,
) -> TournamentResult:
    """Play a round robin with `games` for each table, as `cardhall tournament` does.

    With `against` it is a gauntlet, and the result a `GauntletResult`.
    """
    settings = _settings(game, seed, games, options)
    is_several = isinstance(against, Iterable) and not isinstance(against, str)
    opponents = list(cast("Iterable[AgentSpec]", against if is_several else [against]))
    contest = arrange_tournament(agents, settings, opponents, seats)
    return cast(TournamentResult, _hold(contest, settings))


@takes_options(ContestOptions, RunOptions, without=REMOTE_OPTIONS)
def ladder(
    *agents: AgentSpec,
    games: int | None = None,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    **options: object,
) -> LadderResult:
    """Bring the round robin in the folder `out` up to date, as `cardhall ladder` does."""
    with closing(Ladder(agents, _settings(game, seed, games, options))) as standing:
        standing.run()
        return standing.result()


def arrange_match(
    agents: Sequence[AgentSpec], settings: Settings, sprt: bool, margin: float | None
) -> Contest:
    margin = _sprt_margin(sprt, margin)
    entrants = parse_entrants(agents, settings.game.name)
    terms = settings.terms("match", entrants, len(entrants), SPRT_GAMES if margin else MATCH_GAMES)
    return Contest(replace(terms, margin=margin), entrants, settings)


def arrange_tournament(
    agents: Sequence[AgentSpec], settings: Settings, against: Sequence[AgentSpec], seats: int | None
) -> Contest:
    if seats is None:
        seats = settings.game.seats[0]
    settle_options(settings.game, seats, settings.options)
    opponents = parse_entrants(against, settings.game.name)
    field = Field(agents, settings.game.name, settings.out)
    for note in field.notes:
        notify(note)
    fewest = 1 if opponents else seats
    field.require(fewest)
    if (count := len(field.entrants)) < fewest:
        wanted = {1: "one entrant", PAIR: "two entrants"}.get(fewest, f"{fewest} entrants")
        raise InputError(f"a tournament needs {wanted} or more, not {count}")
    entrants = _with_opponents(field.entrants, opponents * (seats - 1))
    terms = settings.terms("tournament", entrants, seats)
    terms = replace(terms, table_size=seats, opponents=len(opponents))
    return Contest(terms, entrants, settings, field.skipped)


def _with_opponents(field: list[Entrant], opponents: list[Entrant]) -> list[Entrant]:
    """They come last, but keep their names if an entrant has the same."""
    named = with_distinct_names(opponents + field)
    return named[len(opponents) :] + named[: len(opponents)]


def _settings(
    game: str, seed: str | int | None, games: int | None, options: dict[str, object]
) -> Settings:
    run_options, contest_options = RunOptions.take(options), ContestOptions.take(options)
    return Settings(find_game(game), options, seed, games, run_options, contest_options)


def _hold(contest: Contest, settings: Settings) -> ContestResult:
    try:
        contest.run()
    finally:
        if settings.out is None:
            _show_faults(contest)
    return contest.result()


def _show_faults(contest: Contest) -> None:
    """Without the logs of an `out` folder, this is where an author sees a traceback."""
    for error in contest.start_errors:
        notify(f"{error}\n{error.detail}".rstrip())
    for entrant, totals in contest.tally.totals.items() if contest.tally else ():
        if totals.first_forfeit:
            number, forfeit = totals.first_forfeit
            heading = f"Why {contest.manifest.terms.names[entrant]} first forfeited"
            notify(f"{heading}, in game {number}: {forfeit.summary}\n{forfeit.detail}".rstrip())


def _sprt_margin(sprt: bool, margin: float | None) -> float | None:
    if margin is None:
        return DEFAULT_MARGIN if sprt else None
    if not sprt:
        raise InputError("--margin belongs to --sprt")
    if not 0 < margin < 0.5:
        raise InputError(f"--margin is a difference in score, between 0 and 0.5, not {margin}")
    return margin
