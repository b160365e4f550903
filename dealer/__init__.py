"""Referee games from Python: `play` one, `check` agents, or hold a contest."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cardhall.dealer.checking.field import CheckResult, check
    from cardhall.dealer.contests.api import ladder, match, report, tournament
    from cardhall.dealer.contests.standings import (
        GauntletResult,
        LadderResult,
        MatchResult,
        RatedStanding,
        Standing,
        TournamentResult,
    )
    from cardhall.dealer.data import decisions, games
    from cardhall.dealer.errors import CardhallError, InputError, StartError
    from cardhall.dealer.records.game_result import GameResult
    from cardhall.dealer.referee.deck import Deck
    from cardhall.dealer.single_game import play

__all__ = [
    "CardhallError",
    "CheckResult",
    "Deck",
    "GameResult",
    "GauntletResult",
    "InputError",
    "LadderResult",
    "MatchResult",
    "RatedStanding",
    "Standing",
    "StartError",
    "TournamentResult",
    "check",
    "decisions",
    "games",
    "ladder",
    "match",
    "play",
    "report",
    "tournament",
]

# Every command imports this package first, and should pay only for what it uses.
_HOMES = {
    "CardhallError": "errors",
    "CheckResult": "checking.field",
    "Deck": "referee.deck",
    "GameResult": "records.game_result",
    "GauntletResult": "contests.standings",
    "InputError": "errors",
    "LadderResult": "contests.standings",
    "MatchResult": "contests.standings",
    "RatedStanding": "contests.standings",
    "Standing": "contests.standings",
    "StartError": "errors",
    "TournamentResult": "contests.standings",
    "check": "checking.field",
    "decisions": "data",
    "games": "data",
    "ladder": "contests.api",
    "match": "contests.api",
    "play": "single_game",
    "report": "contests.api",
    "tournament": "contests.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
