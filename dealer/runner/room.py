"""How many games may be open when one of an entrant's opens. None of this changes a result."""

from cardhall.dealer.system.interface import Footprint
from cardhall.protocol.limits import MAX_TABLES

MEMORY_BUDGET_BYTES = 128 * 1024**2
"""What an entrant's open games may hold together."""
TASK_BUDGET = 32
"""The processes and threads that those games may have together. A sandbox allows twice that."""

_EARNED_BY_A_GAME = 3
"""Each finished game raises the limit by this, so it grows fourfold with every round of games."""
_EARNED_IN_OWN_PROCESS = 15
"""The same where each game has its own process, and so cannot push others over a memory cap."""
_FIRST_USE_BYTES = 4 * 1024**2
"""What any process grows by when it first plays, however many games it has."""
_THINKING_SECONDS = 1.0
"""Once the open games hold this much thinking, opening more saves no time worth having."""
_SIDE_BY_SIDE = 2
"""At least so many games may be open, so that two agents that think can each have a core."""


class Room:
    """One entrant's limit. It begins at one, since only a finished game shows what a game needs."""

    def __init__(self, task_budget: int = TASK_BUDGET, *, is_built_in: bool = False) -> None:
        self.games = 0
        """How many games it has played to their end."""
        self.fixed: int | None = None
        """A limit that the user has chosen, in place of all measuring."""
        self.games_have_own_process = False
        self._task_budget = task_budget
        self._earned = MAX_TABLES if is_built_in else 1
        self._fitting = self._useful = MAX_TABLES

    @property
    def limit(self) -> int:
        return self.fixed or max(min(self._earned, self._fitting, self._useful), 1)

    def note_game(self, thinking_seconds: float) -> None:
        self.games += 1
        self._earned += _EARNED_IN_OWN_PROCESS if self.games_have_own_process else _EARNED_BY_A_GAME
        self._useful = max(int(_THINKING_SECONDS / max(thinking_seconds, 1e-6)), _SIDE_BY_SIDE)

    def note_mishap(self) -> None:
        """Go back to one game at a time, so that an agent that always hangs costs few timeouts."""
        self._earned = 1

    def note_growth(self, games: int, growth: Footprint) -> None:
        """Lower the limit to what fits, given that so many open `games` added this `growth`."""
        by_memory = games * MEMORY_BUDGET_BYTES // max(growth.memory - _FIRST_USE_BYTES, 1)
        by_tasks = games * self._task_budget // growth.tasks if growth.tasks > 0 else MAX_TABLES
        self._fitting = min(self._fitting, by_memory, by_tasks)

    def limit_to(self, games: int) -> None:
        self._fitting = min(self._fitting, games)
