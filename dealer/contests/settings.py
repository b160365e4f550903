"""What the user asks of any contest, besides its entrants."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from cardhall.dealer.common.options import ContestOptions, RunOptions
from cardhall.dealer.contests.scheduling.schedule import ContestSpec, Kind
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.processes.sandbox import settle_sandbox
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.games import settle_options
from cardhall.protocol.game import Game

PAIRING_GAMES = 100


@dataclass(frozen=True)
class Settings:
    """The arguments that a match, a tournament and a ladder have in common."""

    game: Game
    options: Mapping[str, object]
    """The game's own, as they were given."""
    seed: str | int | None
    games: int | None
    run_options: RunOptions
    contest_options: ContestOptions

    def __post_init__(self) -> None:
        if self.games is not None and self.games < 1:
            raise InputError(f"--games must be at least 1, not {self.games}")

    @property
    def out(self) -> Path | None:
        return self.contest_options.folder

    def terms(
        self, kind: Kind, entrants: Sequence[Entrant], seats: int, usual_games: int = PAIRING_GAMES
    ) -> ContestSpec:
        options = settle_options(self.game, seats, self.options)
        if any(entrant.is_person for entrant in entrants):
            raise InputError("a human plays single games: use 'cardhall play'")
        is_split = self.contest_options.scheduler or (self.contest_options.workers or 1) > 1
        if is_split and any(entrant.is_remote for entrant in entrants):
            raise InputError("a remote seat cannot be split: leave out --workers and --scheduler")
        names = tuple(entrant.name for entrant in entrants)
        deals = math.ceil((self.games or usual_games) / seats)
        return ContestSpec(kind, self.game.name, options, names, seeds.resolve(self.seed), deals)

    def settled_for(self, entrants: Sequence[Entrant]) -> Self:
        return replace(self, run_options=settle_sandbox(self.run_options, entrants))

    def run_options_for(self, entrants: Sequence[Entrant]) -> RunOptions:
        options = self.run_options.hiding(self.out)
        if any(entrant.is_remote for entrant in entrants):
            return options
        return replace(options, tickets=None)  # A function could not be sent to the workers.
