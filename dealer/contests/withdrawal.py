"""An agent that only forfeits is withdrawn, so that it cannot eat the run's time."""

from collections.abc import Sequence

from cardhall.dealer.games.outcome import Forfeit
from cardhall.protocol.faults import Cause

FORFEITS_IN_A_ROW = 20


class Streaks:
    """Counts each entrant's forfeits in a row. Games must be noted in their order."""

    def __init__(self) -> None:
        self.withdrawn: set[int] = set()
        self._lengths: dict[int, int] = {}

    def note(self, seating: Sequence[int], forfeits: Sequence[Forfeit]) -> None:
        """A game that another's forfeit cut short proves nothing, and leaves a streak as it is."""
        if self._lengths and not forfeits:
            for entrant in seating:
                self._lengths.pop(entrant, None)
        for forfeit in forfeits:
            entrant = seating[forfeit.seat]
            self._lengths[entrant] = self._lengths.get(entrant, 0) + 1
            if self._lengths[entrant] >= FORFEITS_IN_A_ROW:
                self.withdrawn.add(entrant)

    def forfeits(self, seating: Sequence[int]) -> list[Forfeit]:
        """Those of the withdrawn, in a game with this seating."""
        return [
            Forfeit(seat, Cause.WITHDRAWN, f"after {FORFEITS_IN_A_ROW} forfeits in a row")
            for seat, entrant in enumerate(seating)
            if entrant in self.withdrawn
        ]
