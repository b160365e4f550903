"""Which row of `games.sqlite` holds which game of the schedule."""

from collections.abc import Sequence

from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.schedule import Schedule

MAX_VERSIONS = 10**5
MAX_PAIRING_GAMES = 10**8


def pairing_offset(first: int, second: int) -> int:
    """The row number just before the games of two versions. Its decimal digits show both."""
    return (first * MAX_VERSIONS + second) * MAX_PAIRING_GAMES


class Rows:
    """The rows of a match or a tournament, which are numbered as its games are."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule

    def spans(self) -> list[range]:
        """The numbers of the games, in runs whose rows follow one another."""
        return [range(1, self._schedule.games + 1)]

    def row(self, number: int) -> int:
        return number

    def seating(self, number: int) -> Lineup:
        """As the row holds it."""
        return self._schedule.seating(number)


class LadderRows(Rows):
    """The rows of a ladder, which belong to two versions whoever else is in the field."""

    def __init__(self, schedule: Schedule, versions: Sequence[int]) -> None:
        """`versions` has the number of the version in place for each entrant."""
        super().__init__(schedule)
        self._versions = versions
        self._pairing_games = schedule.terms.deals * schedule.terms.seats

    def spans(self) -> list[range]:
        firsts = range(1, self._schedule.games + 1, self._pairing_games)
        return [range(first, first + self._pairing_games) for first in firsts]

    def row(self, number: int) -> int:
        pairing, game = divmod(number - 1, self._pairing_games)
        first, second = self._schedule.lineups[pairing]
        return pairing_offset(self._versions[first], self._versions[second]) + game + 1

    def seating(self, number: int) -> Lineup:
        return tuple([self._versions[entrant] for entrant in super().seating(number)])
