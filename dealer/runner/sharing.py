"""How many games one process of an entrant may have open. docs/fairness.md gives the reasons."""

from enum import IntEnum
from typing import NamedTuple

from cardhall.protocol.envelopes import RANDOM_GENERATOR
from cardhall.protocol.limits import MAX_TABLES

MEMORY_BUDGET_BYTES = 128 * 1024**2
"""What a process's open games may hold together."""
MAX_GROWTH_BYTES = 2 * MEMORY_BUDGET_BYTES
"""A process that has grown by more since its first game is replaced, before a leak can end it."""
TOLERATED_LOSS_SECONDS = 0.03
"""The most playing time that one crash should waste. Starting a process costs about as much."""
FIRST_PROBATION_GAMES = 16
MAX_PROGRAMS = 32
"""The open games of a program that speaks in lines. Each takes one of the sandbox's processes."""

_SPLIT_WAYS = 4
_LOSSES_BEFORE_PLAYING_ALONE = 2


class Isolation(IntEnum):
    """How far an agent's games are kept apart. The value is the limit on a process's open games."""

    SHARED = MAX_TABLES
    ONE_AT_A_TIME = 1
    NEW_PROCESS = 0
    """The process plays one game, and no other before or after it."""


class TrialResult(NamedTuple):
    """What a trial found of an entrant."""

    isolation: Isolation
    repeats: bool
    """Whether one seed gives it the same game twice."""
    is_disturbed: bool = False
    """Whether other games in its process were seen to change its play."""
    fault_in_company: str = ""
    """Why it forfeited a game after another, which it did not forfeit in a new process."""


class Sharing:
    """One entrant's limit on open games: the least that its state, memory and crashes allow."""

    def __init__(self, *, is_known_to_be_safe: bool, is_watched: bool, ceiling: int) -> None:
        """A watched agent reports its own shared state. Any other needs a trial to share."""
        self.keeps: set[str] = set()
        """What it has reported."""
        self.habits: TrialResult | None = None
        self.losses_in_a_row = 0
        self._is_watched = is_watched
        self._ceiling = ceiling
        self._has_played = False
        self._in_doubt = False
        self._memory_limit = MAX_TABLES if is_known_to_be_safe else 1
        self._crash_limit = MAX_TABLES
        self._probation_games_left = 0
        self._next_probation_games = FIRST_PROBATION_GAMES

    @property
    def keeps_failing(self) -> bool:
        """Whether its last games each cost a process or a timeout."""
        return self.losses_in_a_row >= _LOSSES_BEFORE_PLAYING_ALONE

    @property
    def limit(self) -> int:
        """0 means that each game gets a new process."""
        if self.keeps_failing:
            return 0  # Each loss would otherwise have to be confirmed, at twice the cost.
        by_state = self.habits.isolation if self.habits else Isolation.SHARED
        return min(by_state, self._memory_limit, self._crash_limit, self._ceiling)

    @property
    def variables(self) -> list[str]:
        return sorted(self.keeps - {RANDOM_GENERATOR})

    @property
    def needs_trial(self) -> bool:
        unwatched = self._has_played and not self._is_watched
        return self.habits is None and bool(self.keeps or self._in_doubt or unwatched)

    def note_state(self, names: tuple[str, ...]) -> bool:
        """True if the report shows that its process should not have been shared as it was."""
        if self.variables or self.keeps.issuperset(names):
            return False
        self.keeps.update(names)
        self.habits = None
        return True

    def note_memory(self, games: int, growth: int) -> None:
        """The process had grown by this many bytes since its start, with this many games open."""
        self._memory_limit = max(1, games * MEMORY_BUDGET_BYTES // max(growth, 1))

    def note_clean_wave(self, games: int, *, process_was_used: bool) -> None:
        self._has_played = True
        if self._probation_games_left > 0:
            self._probation_games_left -= games
            return
        self._crash_limit = max(self._crash_limit, min(2 * games, MAX_TABLES))
        if process_was_used:
            self._next_probation_games = max(self._next_probation_games // 2, FIRST_PROBATION_GAMES)

    def note_loss(self, games: int, seconds: float, *, cause_is_known: bool) -> None:
        """Its process was lost with this many games open, after this long.

        An agent that crashes late or thinks long has more to lose, and so gets fewer games. If
        nobody knows which game did it, the smaller waves also narrow that down.
        """
        self._has_played = True
        fitting = int(games * TOLERATED_LOSS_SECONDS / max(seconds, TOLERATED_LOSS_SECONDS))
        if not cause_is_known:
            fitting = min(fitting, games // _SPLIT_WAYS)
        if games > 1:
            self._crash_limit = min(self._crash_limit, max(fitting, 1))

    def note_harm(self, games: int) -> None:
        """It failed with this many games open in a used process, and does not fail alone.

        The limit stays down for a number of games that doubles each time. So one mishap costs
        little, and an agent that always fails in company does so only a few times.
        """
        self._in_doubt = True
        self._crash_limit = min(self._crash_limit, games // 2)
        self._probation_games_left = self._next_probation_games
        self._next_probation_games *= 2
