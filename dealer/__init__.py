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
_NAMES_BY_MODULE = {
    "checking.field": "CheckResult check",
    "contests.api": "ladder match report tournament",
    "contests.standings": "GauntletResult LadderResult MatchResult RatedStanding Standing "
    "TournamentResult",
    "data": "decisions games",
    "errors": "CardhallError InputError StartError",
    "records.game_result": "GameResult",
    "referee.deck": "Deck",
    "single_game": "play",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
