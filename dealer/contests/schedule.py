"""Which games a contest holds: its kind and terms, who meets whom, and the number of each game.

The lineups and their order are part of the stored format.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import ClassVar, NamedTuple

from cardhall.dealer.common.wording import listed
from cardhall.dealer.referee import seeds
from cardhall.dealer.runner.runner import ScheduledGame
from cardhall.protocol.game import WINS, Options

PAIR = 2
"""The seats of a pairing."""
UNRATED = "unrated"

_SHOWN_DEALS = 5
_UNRATED_DEALS = 3
_UNRATED_REACH = 2
_BLOCK = 12
"""Lineups are ordered in blocks of this many entrants, so that a block's processes stay up while
it meets each later entrant."""

Lineup = tuple[int, ...]
"""Entrants who meet, each by its place in the list of entrants."""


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
    """How many each lineup gets. A deal is played once for each rotation of the seats."""
    margin: float | None = None
    """With a margin, a sequential test may stop the match early."""
    table_size: int = PAIR
    """The seats at a tournament's tables."""
    opponents: int = 0
    """How many a gauntlet has. They come last in `names`, once for each seat that they fill."""
    reach: int = 0
    """In a ladder's unrated games, how many neighbours an entrant meets on each side."""
    metric: str = WINS
    aliases: bool = False
    """Whether the entrants are known to one another, and to the report's readers, by aliases."""
    repeats_deals: bool = True
    """If not, a gauntlet's entrant gets new cards in each rotation and against each opponent."""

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
        return round_robin(present, self.seats)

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

    def _seed(self, lineup: Lineup, deal: int, rotation: int) -> str:
        if self.repeats_deals:
            return super()._seed(lineup, deal, rotation)
        own = seeds.derive(self.seed, f"rotation {rotation} against {self.names[lineup[1]]}")
        return seeds.for_contest_game(own, (), deal, rotation)


class Ladder(Terms):
    """A round robin of pairings that is kept up to date."""

    command = title = "ladder"
    ranks_by_rating = grows = is_standing = True

    def lineups(self, present: Sequence[int]) -> list[Lineup]:
        if not self.reach:
            return round_robin(present, PAIR)
        if self.aliases:  # Neighbours in the alphabet would give away who is behind each alias.
            present = sorted(present, key=lambda each: seeds.derive(self.seed, self.names[each]))
        return neighbours(present, self.reach)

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


class Part(NamedTuple):
    """Some deals of one lineup. With none, it only tries whether the agents start."""

    lineup: Lineup
    deals: range = range(0)
    first_game: int = 0
    """The number of the lineup's very first game, whichever deals these are."""


class Schedule:
    """A contest's games in their order. They count from 1: by lineup, by deal, then by rotation."""

    def __init__(self, terms: Terms, absent: Container[int] = ()) -> None:
        self.terms = terms
        self.present = [number for number in range(len(terms.names)) if number not in absent]
        self.contenders = [number for number in self.present if number in terms.contenders]
        self.lineups = terms.lineups(self.present)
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

    def game_name(self, game_number: int, entrant: int, names: Sequence[str]) -> str:
        """What a game is called for one of its players: `game 73`, or `game 3 against memory`.

        The second form is for contests whose numbers change with the field, or would tell where
        in the list of entrants an alias stands.
        """
        if not (self.terms.grows or self.terms.aliases):
            return f"game {game_number}"
        lineup, _, _ = self.locate(game_number)
        others = {names[self.terms.first_copy(each)] for each in lineup if each != entrant}
        return f"game {game_number - self.first_game(lineup) + 1} against {listed(sorted(others))}"


def round_robin(entrants: Sequence[int], seats: int) -> list[Lineup]:
    """Every two entrants meet, and all play equally often.

    Seating every group of three or more would take far too many tables. So we find a few patterns
    of distances on a ring of the entrants, and start each pattern at every place on the ring.
    """
    count = len(entrants)
    patterns = _patterns(count, seats) if count > seats > 2 else []
    if not patterns or comb(count, seats) <= count * len(patterns):
        return _in_order(combinations(entrants, seats))
    return _around_the_ring(entrants, patterns)


def neighbours(entrants: Sequence[int], reach: int) -> list[Lineup]:
    """Pairings of each entrant with those up to `reach` places from it on a ring."""
    steps = range(1, min(reach + 1, len(entrants)))
    return _around_the_ring(entrants, [(0, step) for step in steps])


def _around_the_ring(entrants: Sequence[int], patterns: Iterable[Lineup]) -> list[Lineup]:
    count = len(entrants)
    return _in_order(
        {
            tuple(sorted(entrants[(start + step) % count] for step in pattern))
            for pattern in patterns
            for start in range(count)
        }
    )


def _patterns(count: int, seats: int) -> list[Lineup]:
    """Until every distance occurs, fill seats at the distances that have occurred least."""
    meetings: Counter[int] = Counter()
    patterns = []
    while len(meetings) < count - 1:
        pattern = [0]
        while len(pattern) < seats:
            free = (place for place in range(count) if place not in pattern)
            options = {place: _distances(place, pattern, count) for place in free}
            costs = {place: _unevenness(meetings, new) for place, new in options.items()}
            pattern.append(min(costs, key=costs.__getitem__))
            meetings += options[pattern[-1]]
        patterns.append(tuple(pattern))
    return patterns


def _distances(place: int, others: Iterable[int], count: int) -> Counter[int]:
    """The distances from a place to the others, counted both ways around the ring."""
    return Counter(sign * (place - other) % count for other in others for sign in (1, -1))


def _unevenness(meetings: Counter[int], new: Counter[int]) -> int:
    """By how much the sum of the squares of the counts would grow."""
    return sum(more * (2 * meetings[distance] + more) for distance, more in new.items())


def _in_order(lineups: Iterable[Lineup]) -> list[Lineup]:
    return sorted(lineups, key=lambda lineup: (lineup[0] // _BLOCK, lineup[1], lineup))
