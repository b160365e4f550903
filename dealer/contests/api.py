"""`match`, `tournament`, `ladder` and `report`: check what the user asks for, and do it."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from os.path import isdir
from pathlib import Path
from typing import cast

from cardhall.dealer.common.files import FilePath
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import REMOTE_OPTIONS, ContestOptions, RunOptions, takes_options
from cardhall.dealer.contests.contest import Arrangement, Contest
from cardhall.dealer.contests.reporting.publishing import publish_again
from cardhall.dealer.contests.schedule import PAIR, Gauntlet, Ladder, Match, RoundRobin
from cardhall.dealer.contests.scoring.statistics import DEFAULT_MARGIN, DEFAULT_PAYOFF_MARGIN
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.standings import (
    ContestResult,
    LadderResult,
    MatchResult,
    TournamentResult,
)
from cardhall.dealer.entrants.field import Field
from cardhall.dealer.entrants.names import with_distinct_names
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrants
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.protocol.game import WINS
from cardhall.protocol.games import DEFAULT_GAME

MATCH_GAMES = 1000
SPRT_GAMES = 200_000


@takes_options(ContestOptions, RunOptions)
def match(
    *agents: AgentSpec,
    games: int | None = None,
    sprt: bool = False,
    margin: float | None = None,
    metric: str | None = None,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    **options: object,
) -> MatchResult:
    """Play many games at one table's seats, as `cardhall match` does.

    >>> match("memory", "random", games=100, seed=1, in_process=True).verdict
    'memory is better than random, with 95 % confidence.'
    """
    settings = settings_of(RunOptions.take(options), game, seed, games, metric, None, **options)
    return cast(MatchResult, _hold(arrange_match(agents, settings, sprt, margin), settings))


@takes_options(ContestOptions, RunOptions)
def tournament(
    *agents: AgentSpec,
    games: int | None = None,
    against: "AgentSpec | Iterable[AgentSpec]" = (),
    seats: int | None = None,
    metric: str | None = None,
    aliases: bool | None = None,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    **options: object,
) -> TournamentResult:
    """Play a round robin with `games` for each table, as `cardhall tournament` does.

    With `against` it is a gauntlet, and the result a `GauntletResult`.

    >>> result = tournament("random", "expert", against="memory", seed=1, in_process=True)
    >>> [agent.name for agent in result.agents]
    ['expert', 'random']
    """
    settings = settings_of(RunOptions.take(options), game, seed, games, metric, aliases, **options)
    is_several = isinstance(against, Iterable) and not isinstance(against, str)
    opponents = list(cast("Iterable[AgentSpec]", against if is_several else [against]))
    contest = arrange_tournament(agents, settings, opponents, seats)
    return cast(TournamentResult, _hold(contest, settings))


@takes_options(ContestOptions, RunOptions, without=REMOTE_OPTIONS)
def ladder(
    *agents: AgentSpec,
    games: int | None = None,
    metric: str | None = None,
    aliases: bool | None = None,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    **options: object,
) -> LadderResult:
    """Bring the round robin in the folder `out` up to date, as `cardhall ladder` does.

    >>> ladder("memory", "random", games=10, out="ladder", in_process=True).played
    10
    >>> ladder("memory", "random", "expert", out="ladder", in_process=True).played
    20
    """
    run_options = RunOptions.take(options, without=REMOTE_OPTIONS)
    settings = settings_of(run_options, game, seed, games, metric, aliases, **options)
    return cast(LadderResult, _hold(arrange_ladder(agents, settings), settings))


def report(folder: FilePath, *, aliases: bool | None = None) -> ContestResult:
    """Write the standings and pages of an `out` folder again, as `cardhall report` does.

    >>> _ = match("memory", "random", games=10, out="run", in_process=True)
    >>> report("run").games
    10
    """
    result, _, _ = publish_again(Path(folder), aliases=aliases)
    return result


def settings_of(
    run_options: RunOptions,
    /,
    game: str,
    seed: str | int | None,
    games: int | None,
    metric: str | None = None,
    aliases: bool | None = None,
    **options: object,
) -> Settings:
    """The settings for these arguments. `options` has those of the contest and of the game."""
    contest_options, played = ContestOptions.take(options), find_game(game)
    return Settings(played, options, seed, games, run_options, contest_options, metric, aliases)


def arrange_match(
    agents: Sequence[AgentSpec], settings: Settings, sprt: bool, margin: float | None
) -> Contest:
    margin = _sprt_margin(sprt, margin, settings.metric or settings.game.metric)
    entrants = parse_entrants(agents, settings.game.name)
    terms = settings.terms(Match, entrants, len(entrants), SPRT_GAMES if margin else MATCH_GAMES)
    return Contest(lambda: Arrangement(replace(terms, margin=margin), entrants), settings)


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
    # The opponents come last, but keep their names if an entrant has the same.
    named = with_distinct_names(opponents * (seats - 1) + field.entrants)
    entrants = named[-count:] + named[:-count]
    terms = settings.terms(Gauntlet if opponents else RoundRobin, entrants, seats)
    terms = replace(terms, table_size=seats, opponents=len(opponents))
    return Contest(lambda: Arrangement(terms, entrants, field.skipped), settings)


def arrange_ladder(agents: Sequence[AgentSpec], settings: Settings) -> Contest:
    if settings.out is None:
        raise InputError("a ladder needs a folder to stand in: add --out")
    if PAIR not in settings.game.seats:
        raise InputError(f"a ladder is for two players: hold a tournament of {settings.game.title}")
    folders = [spec for spec in agents if isinstance(spec, str | PathLike) and isdir(spec)]  # noqa: PTH112 - never raises
    if any(Path(folder).resolve() == settings.out.resolve() for folder in folders):
        raise InputError(f"{settings.out} holds the entrants: choose another --out")

    def arrange() -> Arrangement:
        field = Field(agents, settings.game.name, settings.out)
        if any(entrant.is_remote for entrant in field.entrants):
            raise InputError("a ladder must start its entrants itself, so none can be remote")
        terms = settings.terms(Ladder, field.entrants, PAIR)
        return Arrangement(terms, field.entrants, field.skipped, field.notes)

    return Contest(arrange, settings)


def _hold(contest: Contest, settings: Settings) -> ContestResult:
    with closing(contest):
        try:
            contest.run()
        finally:
            if settings.out is None:
                _show_faults(contest)
        if contest.advice:
            notify(contest.advice)
        return contest.result()


def _show_faults(contest: Contest) -> None:
    """Print the first tracebacks, since without an `out` folder no log holds them."""
    for error in contest.start_errors:
        notify(f"{error}\n{error.detail}".rstrip())
    for entrant, totals in contest.tally.totals.items() if contest.tally else ():
        if totals.first_forfeit:
            number, forfeit = totals.first_forfeit
            heading = f"Why {contest.manifest.terms.names[entrant]} first forfeited"
            notify(f"{heading}, in game {number}: {forfeit.summary}\n{forfeit.detail}".rstrip())


def _sprt_margin(sprt: bool, margin: float | None, metric: str) -> float | None:
    if margin is None:
        return (DEFAULT_MARGIN if metric == WINS else DEFAULT_PAYOFF_MARGIN) if sprt else None
    if not sprt:
        raise InputError("--margin belongs to --sprt")
    if metric == WINS and not 0 < margin < 0.5:
        raise InputError(f"--margin is a difference in score, between 0 and 0.5, not {margin}")
    if not 0 < margin < float("inf"):
        raise InputError(f"--margin is a difference in payoff, above 0, not {margin}")
    return margin
