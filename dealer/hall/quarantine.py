"""An agent that fails between games gets a new process for each game, for a while."""

from collections.abc import Sequence

FIRST_TERM_GAMES = 16


class Quarantine:
    """Terms double, so one mishap costs a few starts, and a habit only a few timeouts."""

    def __init__(self) -> None:
        self._next_terms: dict[int, int] = {}
        self._games_left: dict[int, int] = {}

    def impose(self, entrant: int) -> None:
        term = self._games_left[entrant] = self._next_terms.get(entrant, FIRST_TERM_GAMES)
        self._next_terms[entrant] = 2 * term

    def among(self, lineup: Sequence[int]) -> list[int]:
        return [entrant for entrant in lineup if self._games_left.get(entrant)]

    def count_game(self, entrant: int) -> None:
        self._games_left[entrant] -= 1
