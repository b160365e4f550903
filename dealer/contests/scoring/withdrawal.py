"""An agent that only forfeits is withdrawn, so that it cannot eat the run's time."""

from collections.abc import Sequence

from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause

FORFEITS_IN_A_ROW = 20
_RECENT_GAMES = 10
"""An agent that forfeited within so many games may be as broken as the one to be withdrawn."""


class Streaks:
    """The count of each entrant's forfeits in a row. Note games in order, from a deal's first.

    A game ends at its first forfeit, so of two agents that are equally broken one reaches the limit
    sooner. Withdrawing it at once would give the other all later games without a move. So agents
    are withdrawn only at the end of a deal, and not while a rival is on its way to the limit too.
    """

    def __init__(self) -> None:
        self.withdrawn: set[int] = set()
        self._games = 0
        self._lengths: dict[int, int] = {}
        self._latest_forfeits: dict[int, int] = {}

    def note(self, seating: Sequence[int], forfeits: Sequence[Forfeit]) -> None:
        """Count a game. If only others forfeited it, an entrant's streak stays as it is."""
        self._games += 1
        if self._lengths and not forfeits:
            for entrant in seating:
                self._lengths.pop(entrant, None)
        for forfeit in forfeits:
            entrant = seating[forfeit.seat]
            self._lengths[entrant] = self._lengths.get(entrant, 0) + 1
            self._latest_forfeits[entrant] = self._games
        if self._lengths and self._games % len(seating) == 0:
            self._end_deal(seating)

    def forfeits(self, seating: Sequence[int]) -> list[Forfeit]:
        """The forfeits of the withdrawn entrants, in a game with this seating."""
        return [
            Forfeit(seat, Cause.WITHDRAWN, f"after {FORFEITS_IN_A_ROW} forfeits in a row")
            for seat, entrant in enumerate(seating)
            if entrant in self.withdrawn
        ]

    def _end_deal(self, seating: Sequence[int]) -> None:
        failing = self._lengths.keys() & seating
        due = {entrant for entrant in failing if self._lengths[entrant] >= FORFEITS_IN_A_ROW}
        recently = self._games - _RECENT_GAMES
        if all(self._latest_forfeits[rival] <= recently for rival in failing - due):
            self.withdrawn |= due
