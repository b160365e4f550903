"""A contest's games in their order, each with its number."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.terms import Terms
from cardhall.dealer.runner.runner import ScheduledGame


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
