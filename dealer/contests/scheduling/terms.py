"""The kinds of contest. Each says who meets whom, on which deals, and what may change later."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from cardhall.dealer.contests.scheduling import lineups
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.referee import seeds
from cardhall.dealer.runner.runner import ScheduledGame
from cardhall.protocol.game import Options

PAIR = 2
"""The seats of a pairing."""
WINS, PAYOFF = "wins", "payoff"
UNRATED = "unrated"

_SHOWN_DEALS = 5
_UNRATED_DEALS = 3
_UNRATED_REACH = 2


@dataclass(frozen=True)
class Terms(ABC):
    """All that decides a contest's results, apart from the agents' code.

    The fields are those of the stored format, so every kind has them all.
    """

    command: ClassVar[str]
    title: ClassVar[str]
    has_one_table: ClassVar[bool] = False
    """Whether all entrants sit together, so that none can be left out."""
    ranks_by_rating: ClassVar[bool] = False
    grows: ClassVar[bool] = False
    """Whether all lineups get the same deals. Then none affects another, so entrants may come,
    change and go, and the deals must stay secret."""
    is_standing: ClassVar[bool] = False
    """Whether it runs unattended for weeks: it remembers its options, keeps a copy of each
    version, and falls back on that when a newer one cannot start."""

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
    """In a ladder's unrated games, how many neighbours an entrant meets on each side."""
    metric: str = WINS
    aliases: bool = False
    """Whether the entrants are known to one another, and to the report's readers, by aliases."""

    @abstractmethod
    def lineups(self, present: Sequence[int]) -> list[Lineup]:
        """Who meets whom, of the entrants that can start."""

    @property
    def seats(self) -> int:
        return len(self.names) if self.has_one_table else self.table_size

    @property
    def contenders(self) -> range:
        """The entrants that are ranked: all but the opponents of a gauntlet."""
        return range(len(self.names) - self.opponents * (self.seats - 1))

    @property
    def first_copies(self) -> range:
        """For each opponent of a gauntlet, the entrant that stands for all of its copies."""
        return range(len(self.contenders), len(self.contenders) + self.opponents)

    @property
    def shown_deals(self) -> int:
        """How many of each lineup's first deals the pages may show."""
        return self.deals

    @property
    def unrated(self) -> "Terms | None":
        """Further games on other deals, which are played only to be shown."""
        return None

    def first_copy(self, entrant: int) -> int:
        beyond = entrant - len(self.contenders)
        return entrant if beyond < 0 else self.first_copies[beyond % self.opponents]

    def seating(self, lineup: Lineup, deal: int, rotation: int) -> Lineup:
        """The entrant at each seat."""
        return lineup[rotation:] + lineup[:rotation]

    def scheduled_game(
        self, lineup: Lineup, deal: int, rotation: int, number: int = 0
    ) -> ScheduledGame:
        seating, seed = self.seating(lineup, deal, rotation), self._seed(lineup, deal, rotation)
        return ScheduledGame(seating, self.options, seed, rotation=rotation, number=number)

    def _seed(self, lineup: Lineup, deal: int, rotation: int) -> str:
        return seeds.for_contest_game(self.seed, () if self.grows else lineup, deal, rotation)


class Match(Terms):
    """All entrants at one table."""

    command = title = "match"
    has_one_table = True

    def lineups(self, present: Sequence[int]) -> list[Lineup]:
        return [tuple(present)]


class RoundRobin(Terms):
    """Every two entrants meet, and each lineup has deals of its own."""

    command = title = "tournament"
    ranks_by_rating = True

    def lineups(self, present: Sequence[int]) -> list[Lineup]:
        return lineups.round_robin(present, self.seats)

    def seating(self, lineup: Lineup, deal: int, rotation: int) -> Lineup:
        if self.seats > PAIR:
            # Rotations alone would always put an entrant behind the same few others.
            order = seeds.derive(self._seed(lineup, deal, 0), "seats")
            lineup = tuple(seeds.shuffled(order, lineup, 0))
        return super().seating(lineup, deal, rotation)


class Gauntlet(Terms):
    """Each entrant meets each of some fixed opponents, whose copies fill the other seats."""

    command, title = "tournament", "gauntlet"
    grows = True

    def lineups(self, present: Sequence[int]) -> list[Lineup]:
        groups = [range(first, len(self.names), self.opponents) for first in self.first_copies]
        return [(each, *group) for each in present if each in self.contenders for group in groups]

    @property
    def shown_deals(self) -> int:
        return min(self.deals, _SHOWN_DEALS)


class Ladder(Terms):
    """A round robin of pairings that is kept up to date."""

    command = title = "ladder"
    ranks_by_rating = grows = is_standing = True

    def lineups(self, present: Sequence[int]) -> list[Lineup]:
        if not self.reach:
            return lineups.round_robin(present, PAIR)
        if self.aliases:  # Neighbours in the alphabet would give away who is behind each alias.
            present = sorted(present, key=lambda each: seeds.derive(self.seed, self.names[each]))
        return lineups.neighbours(present, self.reach)

    @property
    def shown_deals(self) -> int:
        return self.deals if self.reach else 0

    @property
    def unrated(self) -> Terms:
        seed = seeds.derive(self.seed, UNRATED)
        return replace(self, seed=seed, deals=_UNRATED_DEALS, reach=_UNRATED_REACH)

    def _seed(self, lineup: Lineup, deal: int, rotation: int) -> str:
        # An agent's luck goes with its seat alone. If it went with the rotation too, the name
        # that comes first would have the same good or bad luck in all of its pairings.
        return super()._seed(lineup, deal, 0)
