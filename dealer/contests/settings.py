"""What the user asks of any contest, besides its entrants."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cardhall.dealer.common.options import ContestOptions, RunOptions
from cardhall.dealer.contests.schedule import Terms
from cardhall.dealer.contests.storing.archive import MAX_PAIRING_GAMES
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.games import settle_options
from cardhall.protocol.game import METRICS, Game

PAIRING_GAMES = 100


@dataclass(frozen=True)
class Settings:
    """The arguments that every contest has. `None` leaves one to its default, or to the folder."""

    game: Game
    options: Mapping[str, object]
    """The game's own, as they were given."""
    seed: str | int | None
    games: int | None
    run_options: RunOptions
    contest_options: ContestOptions
    metric: str | None = None
    aliases: bool | None = None
    repeats_deals: bool = True

    def __post_init__(self) -> None:
        if self.games is not None and self.games < 1:
            raise InputError(f"--games must be at least 1, not {self.games}")
        if self.metric not in (None, *METRICS):
            raise InputError(f"--metric is {' or '.join(METRICS)}, not {self.metric!r}")

    @property
    def out(self) -> Path | None:
        return self.contest_options.folder

    def terms(
        self,
        kind: type[Terms],
        entrants: Sequence[Entrant],
        seats: int,
        usual_games: int = PAIRING_GAMES,
    ) -> Terms:
        options = settle_options(self.game, seats, self.options)
        if any(entrant.is_person for entrant in entrants):
            raise InputError("a human plays single games: use 'cardhall play'")
        is_split = self.contest_options.scheduler or (self.contest_options.workers or 1) > 1
        if is_split and any(entrant.is_remote for entrant in entrants):
            raise InputError("a remote seat cannot be split: leave out --workers and --scheduler")
        deals = math.ceil((self.games or usual_games) / seats)
        if kind.grows and deals * seats >= MAX_PAIRING_GAMES:
            raise InputError(f"--games must be below {MAX_PAIRING_GAMES:,} in a {kind.title}")
        has_students = not kind.has_one_table and any(entrant.student for entrant in entrants)
        return kind(
            self.game.name,
            options,
            tuple(entrant.name for entrant in entrants),
            seeds.resolve(self.seed),
            deals,
            metric=self.metric or self.game.metric,
            aliases=has_students if self.aliases is None else self.aliases,
            repeats_deals=self.repeats_deals,
        )

    def continuing(self, stored: Terms, wanted: Terms) -> Terms:
        """The `wanted` terms, with the folder's values for what the user has left open."""
        remembers = stored.is_standing
        return replace(
            wanted,
            seed=(stored if self.seed is None else wanted).seed,
            deals=(stored if remembers and self.games is None else wanted).deals,
            metric=(stored if remembers and self.metric is None else wanted).metric,
            aliases=wanted.aliases or (self.aliases is None and stored.aliases),
        )

    def options_for(self, entrants: Sequence[Entrant]) -> RunOptions:
        options = self.run_options.hiding(self.out)
        if any(entrant.is_remote for entrant in entrants):
            return options
        return replace(options, tickets=None)  # A function could not be sent to the workers.
