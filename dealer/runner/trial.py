"""Find out by experiment whether an agent's play depends on the other games in its process."""

from collections.abc import Sequence
from typing import NamedTuple

from cardhall.agents.hosting import RANDOM, AgentSource
from cardhall.dealer.referee.outcome import Outcome
from cardhall.dealer.runner.in_process import InProcessHost
from cardhall.dealer.runner.pool import AgentPool, Host, failed_to_start
from cardhall.dealer.runner.review import OUTSIDE_CAUSES
from cardhall.dealer.runner.sharing import Isolation, TrialResult
from cardhall.dealer.runner.wave import ScheduledGame, Wave
from cardhall.dealer.transport.session import AgentSession
from cardhall.protocol.game import Game

TRIAL_GAMES = 4
ENOUGH_SECONDS = 5.0
"""After this much of an agent's thinking, two games have to do."""
CHEAP_START_SECONDS = 0.1
"""If a new process for each game costs no more than this, an agent with state gets one."""

_MAX_FAILURES = 2
_NEW, _USED = -1, -2
"""The rotations of a trial's two processes."""


class _Played(NamedTuple):
    """How one wave of a trial went."""

    outcomes: list[Outcome | None]
    start_seconds: float
    takes_many_tables: bool
    may_be_mishap: bool
    """Whether the process was lost in a way that need not be the agent's doing."""

    @property
    def moves(self) -> list[object]:
        return [outcome and (outcome.moves, outcome.winners) for outcome in self.outcomes]

    @property
    def fault(self) -> str:
        return next((f.summary for each in self.outcomes if each for f in each.forfeits), "")

    @property
    def seconds(self) -> float:
        return sum(outcome.timings[0].seconds for outcome in self.outcomes if outcome)


class Trial:
    """A few unscored games against `random`, each played alone in a new process and in company.

    The deals are always the same and belong to no contest, so the agent learns nothing from them.
    """

    def __init__(
        self, game: Game, pool: AgentPool, entrant: int, name: str, like: ScheduledGame
    ) -> None:
        """The games have the rules and the number of seats of `like`."""
        self._game = game
        self._pool = pool
        self._entrant = entrant
        opponents = range(-1, -len(like.lineup), -1)
        host = InProcessHost(RANDOM, AgentSource("builtin", RANDOM), game.name, None)
        self._opponents: dict[int, Host] = dict.fromkeys(opponents, host)
        self._names = {entrant: name} | {number: f"{RANDOM}{number}" for number in opponents}
        self._games = [
            ScheduledGame((entrant, *opponents), like.options, f"trial {number}")
            for number in range(TRIAL_GAMES + _MAX_FAILURES - 1)
        ]

    def run(self, *, keeps_variables: bool, keeps_generator: bool, is_watched: bool) -> TrialResult:
        """The arguments say what the agent kit has reported, and whether it could have."""
        try:
            return self._run(keeps_variables, keeps_generator, is_watched)
        finally:
            for rotation in (_NEW, _USED):
                self._pool.retire(self._entrant, rotation)

    def _run(self, keeps_variables: bool, keeps_generator: bool, is_watched: bool) -> TrialResult:
        # What it gets if the games can show nothing, since they fail or never repeat.
        unproven = Isolation.SHARED if is_watched else Isolation.ONE_AT_A_TIME
        if keeps_variables:
            unproven = Isolation.NEW_PROCESS
        games: list[ScheduledGame] = []
        alone: list[_Played] = []
        savings: list[float] = []
        for tried, game in enumerate(self._games, start=1):
            first = self._play([game], _NEW)
            if first.outcomes == [None]:
                if tried - len(games) == _MAX_FAILURES:
                    return TrialResult(Isolation.NEW_PROCESS if keeps_generator else unproven, True)
                continue
            again = self._play([game], _USED, earlier=games)
            if again.moves != first.moves:
                if games and self._play([game], _NEW).moves == first.moves:
                    fault = "" if first.fault else again.fault
                    return TrialResult(Isolation.NEW_PROCESS, True, True, fault_in_company=fault)
                return TrialResult(unproven, repeats=False)
            games.append(game)
            alone.append(first)
            savings.append(first.start_seconds + first.seconds - again.seconds)
            if _is_enough(alone):
                break

        is_disturbed = first.takes_many_tables and self._play(games, _NEW).moves != [
            moves for each in alone for moves in each.moves
        ]
        if not (keeps_variables or keeps_generator or is_disturbed):
            return TrialResult(Isolation.SHARED, repeats=True)
        # Its state may matter in games that were not tried, so it shares only if that saves much.
        is_cheap = min(savings[1:]) <= CHEAP_START_SECONDS
        isolation = Isolation.NEW_PROCESS if is_cheap else Isolation.ONE_AT_A_TIME
        return TrialResult(isolation, repeats=True, is_disturbed=is_disturbed)

    def _play(
        self, games: Sequence[ScheduledGame], rotation: int, earlier: Sequence[ScheduledGame] = ()
    ) -> _Played:
        """A mishap gets a second try, in a process that has played the `earlier` games too."""
        played = self._play_once(games, rotation)
        if not played.may_be_mishap:
            return played
        for game in earlier:
            self._play_once([game], rotation)
        return self._play_once(games, rotation)

    def _play_once(self, games: Sequence[ScheduledGame], rotation: int) -> _Played:
        """The outcomes are `None` if the process was lost."""
        if rotation == _NEW:
            self._pool.retire(self._entrant, _NEW)
        host = self._pool.acquire([self._entrant], rotation)[self._entrant]
        wave = Wave(self._game, self._names, self._pool, self._opponents | {self._entrant: host})
        if not host.fault:
            wave.play(games)
        outcomes = [None if wave.losses else wave.outcomes.get(n) for n in range(len(games))]
        if not isinstance(host, AgentSession):
            return _Played(outcomes, 0.0, takes_many_tables=False, may_be_mishap=False)
        was_struck = host.fault is not None and host.fault.cause in OUTSIDE_CAUSES
        may_be_mishap = was_struck or failed_to_start(host)
        return _Played(outcomes, host.seconds_to_join, host.hello.many_tables, may_be_mishap)


def _is_enough(alone: Sequence[_Played]) -> bool:
    is_slow = sum(each.seconds for each in alone) > ENOUGH_SECONDS
    return len(alone) == TRIAL_GAMES or (is_slow and len(alone) > 1)
