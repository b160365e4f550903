"""Decide whether a forfeit stands: only if the agent earned it alone, in a new process."""

import re
from collections.abc import Callable, Mapping, Sequence

from cardhall.dealer.referee.outcome import Forfeit, Outcome
from cardhall.dealer.runner.backlog import PendingGame, UnconfirmedForfeit
from cardhall.dealer.runner.sharing import Sharing, TrialResult
from cardhall.dealer.runner.wave import ScheduledGame
from cardhall.dealer.transport.session import AgentSession
from cardhall.protocol.faults import Cause

_PROCESS_CAUSES = (Cause.EXITED, Cause.KILLED, Cause.TIMEOUT, Cause.PROTOCOL, Cause.DISCONNECTED)
OUTSIDE_CAUSES = (Cause.KILLED, Cause.DISCONNECTED)
"""These can befall any process, as when a kernel that is short of memory picks a victim."""
_SHORTAGE = re.compile("memory|alloc|OSError|IOError|thread", re.IGNORECASE)
"""In the reason of an exception, a sign that the process may have run out of something."""


class ForfeitReview:
    """The judge of forfeits. It has a doubtful game played again, in which a true fault recurs."""

    def __init__(
        self, sharing: Sequence[Sharing], hold_trial: Callable[[int, ScheduledGame], TrialResult]
    ) -> None:
        self._sharing = sharing
        self._hold_trial = hold_trial
        self._confirmed: set[tuple[int, str]] = set()
        """Entrants, each with the reason of a forfeit that it has earned alone."""

    def judge(
        self,
        job: PendingGame,
        outcome: Outcome,
        processes: Mapping[int, AgentSession],
        games_open: Mapping[int, int],
    ) -> Outcome | None:
        """The outcome that stands; or `None`, with the job made ready for another attempt.

        `processes` are the sessions that the game had, of the entrants that can be started again.
        """
        forfeit = outcome.forfeits[0] if outcome.forfeits else None
        offender = job.game.lineup[forfeit.seat] if forfeit else None
        doubt, job.doubt = job.doubt, None
        if doubt and doubt.entrant != offender and self._stands_unrepeated(doubt, job.game):
            return doubt.outcome
        if forfeit is None:
            for entrant in job.game.lineup:
                self._sharing[entrant].losses_in_a_row = 0
        elif offender is not None and (session := processes.get(offender)):
            if self._is_doubtful(job, offender, forfeit, session):
                job.doubt = UnconfirmedForfeit(outcome, offender, games_open[offender])
                job.new_processes |= {offender}
                if session.games_begun == 1:
                    job.died_alone |= {offender}
                return None
            self._confirmed.add((offender, forfeit.reason))
            if session.fault or forfeit.cause is Cause.TIMEOUT:
                self._sharing[offender].losses_in_a_row += 1
        return outcome

    def _is_doubtful(
        self, job: PendingGame, entrant: int, forfeit: Forfeit, session: AgentSession
    ) -> bool:
        sharing = self._sharing[entrant]
        if session.games_begun == 1:
            is_habit = entrant in job.died_alone or sharing.keeps_failing
            return forfeit.cause in OUTSIDE_CAUSES and not is_habit
        if entrant in job.new_processes:
            return False
        # A bug that has shown itself alone need not do so again for every game.
        is_known = (entrant, forfeit.reason) in self._confirmed
        never_repeats = sharing.habits is not None and not sharing.habits.repeats
        return not (_is_mistake(forfeit) and (is_known or never_repeats))

    def _stands_unrepeated(self, doubt: UnconfirmedForfeit, game: ScheduledGame) -> bool:
        """The mistake of an agent that never repeats a game stands: its second try was luck."""
        sharing = self._sharing[doubt.entrant]
        if _is_mistake(doubt.outcome.forfeits[0]):
            habits = sharing.habits or self._hold_trial(doubt.entrant, game)
            if not habits.repeats:
                return True
        sharing.note_harm(doubt.games_open)
        return False


def _is_mistake(forfeit: Forfeit) -> bool:
    """Whether the agent's code went wrong, rather than its process or the machine."""
    error = forfeit.summary.rpartition(" (")[0] or forfeit.summary  # Without the file's name.
    return forfeit.cause not in _PROCESS_CAUSES and not _SHORTAGE.search(error)
