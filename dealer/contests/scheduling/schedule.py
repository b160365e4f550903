"""Which games a contest holds, in which order, and with which seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cardhall.dealer.contests.scheduling import lineups
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.referee import seeds
from cardhall.dealer.runner.runner import ScheduledGame
from cardhall.protocol.game import Options

Kind = Literal["match", "tournament", "ladder"]
PAIR = 2
"""The seats of a pairing."""


@dataclass(frozen=True)
class ContestSpec:
    """All that decides a contest's results, apart from the agents' code."""

    kind: Kind
    game: str
    options: Options
    names: tuple[str, ...]
    seed: str
    deals: int
    """For each lineup. A deal is played once for each rotation of the seats."""
    margin: float | None = None
    """With a margin, a sequential test may stop the match early."""
    table_size: int = PAIR
    """The seats at a tournament's tables."""
    opponents: int = 0
    """In a gauntlet, how many there are. They end `names`, each once for every seat it fills."""
    reach: int = 0
    """If not 0, an entrant meets only those up to so many places from it in `names`."""

    @property
    def seats(self) -> int:
        return len(self.names) if self.kind == "match" else self.table_size

    @property
    def shares_deals(self) -> bool:
        """Whether all lineups get the same deals. If so, none of them affects another."""
        return self.kind == "ladder" or self.opponents > 0

    @property
    def contenders(self) -> range:
        """The entrants that are ranked: all but the opponents of a gauntlet."""
        return range(len(self.names) - self.opponents * (self.seats - 1))

    @property
    def first_copies(self) -> list[int]:
        """For each opponent of a gauntlet, the entrant that stands for all of its copies."""
        return [first for first, *_ in self.opponent_groups]

    @property
    def opponent_groups(self) -> list[Lineup]:
        """For each opponent of a gauntlet, itself and its copies in the further seats."""
        first = len(self.contenders)
        places = range(first, len(self.names))
        return [tuple(places[opponent :: self.opponents]) for opponent in range(self.opponents)]

    def seating(self, lineup: Lineup, deal: int, rotation: int) -> Lineup:
        """The entrant at each seat."""
        if self.table_size > PAIR and not self.opponents:
            # Rotations alone would always put an entrant behind the same few others.
            order = seeds.derive(self._seed(lineup, deal, 0), "seats")
            lineup = tuple(seeds.shuffled(order, lineup, 0))
        return lineup[rotation:] + lineup[:rotation]

    def scheduled_game(
        self, lineup: Lineup, deal: int, rotation: int, number: int = 0
    ) -> ScheduledGame:
        """Each rotation goes to its own process of an agent, which so sees a deal only once."""
        seating, seed = self.seating(lineup, deal, rotation), self._seed(lineup, deal, rotation)
        return ScheduledGame(seating, self.options, seed, rotation=rotation, number=number)

    def _seed(self, lineup: Lineup, deal: int, rotation: int) -> str:
        between = () if self.shares_deals else lineup
        # On a ladder, an agent's luck goes with its seat alone. If it went with the rotation too,
        # the name that comes first would have the same good or bad luck in all of its pairings.
        luck = 0 if self.kind == "ladder" else rotation
        return seeds.for_contest_game(self.seed, between, deal, luck)


class Part(NamedTuple):
    """Some deals of one lineup. With none, it only tries whether the agents start."""

    lineup: Lineup
    deals: range = range(0)
    first_game: int = 0
    """The number of the lineup's very first game, whichever deals these are."""


class Schedule:
    """A contest's games in their order. They count from 1: by lineup, by deal, then by rotation."""

    def __init__(self, terms: ContestSpec, absent: Sequence[int] = ()) -> None:
        self.terms = terms
        self.present = [number for number in range(len(terms.names)) if number not in absent]
        self.contenders = [number for number in self.present if number in terms.contenders]
        if terms.opponents:
            self.lineups = lineups.gauntlet(self.contenders, terms.opponent_groups)
        elif terms.reach:
            self.lineups = lineups.neighbours(self.present, terms.reach)
        else:
            self.lineups = lineups.round_robin(self.present, terms.seats)
        self.deals = len(self.lineups) * terms.deals
        self.games = self.deals * terms.seats
        self._places = {lineup: place for place, lineup in enumerate(self.lineups)}

    def locate(self, game_number: int) -> tuple[Lineup, int, int]:
        """A game's lineup, the number of its deal within that, and its rotation."""
        deal_index, rotation = divmod(game_number - 1, self.terms.seats)
        place, deal = divmod(deal_index, self.terms.deals)
        return self.lineups[place], deal, rotation

    def first_game(self, lineup: Lineup, deal: int = 0) -> int:
        """The number of a deal's first game."""
        return (self._places[lineup] * self.terms.deals + deal) * self.terms.seats + 1

    def seating(self, game_number: int) -> Lineup:
        """The entrant at each seat."""
        return self.terms.seating(*self.locate(game_number))

    def scheduled_game(self, game_number: int) -> ScheduledGame:
        return self.terms.scheduled_game(*self.locate(game_number))
