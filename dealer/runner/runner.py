"""Play many games quickly, and still end each one as it would end alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from time import perf_counter
from types import TracebackType
from typing import Self
from weakref import WeakKeyDictionary

from cardhall.agents.hosting import AgentSource
from cardhall.dealer.common.log import get_logger
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.entrants.requirements import with_missing_packages
from cardhall.dealer.errors import cannot_start
from cardhall.dealer.processes.output import OutputSink
from cardhall.dealer.referee.outcome import Forfeit, Outcome
from cardhall.dealer.referee.referee import Referee
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.backlog import Backlog, PendingGame, games_by_entrant
from cardhall.dealer.runner.notes import notes_on
from cardhall.dealer.runner.pool import AgentPool, Host, failed_to_start
from cardhall.dealer.runner.review import ForfeitReview
from cardhall.dealer.runner.sharing import (
    MAX_GROWTH_BYTES,
    MAX_PROGRAMS,
    Isolation,
    Sharing,
    TrialResult,
)
from cardhall.dealer.runner.trial import Trial
from cardhall.dealer.runner.wave import ScheduledGame, Wave
from cardhall.dealer.transport.session import AgentSession, Stage
from cardhall.protocol.envelopes import RANDOM_GENERATOR
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.game import Game
from cardhall.protocol.limits import MAX_TABLES


class GameRunner:
    """The one way to play games between entrants. It starts them, and ends them when it closes.

    Games go in waves. Each entrant's `Sharing` says how many of them it may have in one wave, and
    learns from how the wave went. The `ForfeitReview` says which outcomes stand.
    """

    def __init__(
        self,
        game: Game,
        entrants: Sequence[Entrant],
        run_options: RunOptions,
        *,
        output: OutputSink | None = None,
    ) -> None:
        self._game = game
        self._entrants = entrants
        self._names = [entrant.name for entrant in entrants]
        self._log = get_logger(game=game.name)
        self.pool = AgentPool(game, entrants, run_options, output, self._log)
        self.sharing = [_first_sharing(entrant) for entrant in entrants]
        self._review = ForfeitReview(self.sharing, self.hold_trial)
        self._last_rotation = 0
        self._one_table_only: set[int] = set()
        self._memory: WeakKeyDictionary[AgentSession, list[int]] = WeakKeyDictionary()
        """Each process's bytes before its first game, and at the end of that."""

    def try_start(self, lineup: Sequence[int], rotation: int = 0) -> tuple[int, Fault] | None:
        """Start these entrants. Returns the first that cannot, with the reason."""
        hosts = self.pool.acquire(lineup, rotation)
        for entrant in lineup:
            if (host := hosts.get(entrant)) and host.fault and failed_to_start(host):
                return entrant, with_missing_packages(host.fault, self._entrants[entrant])
        return None

    def admit(self, lineup: Sequence[int]) -> None:
        """Start these entrants, or raise `StartError`."""
        if failure := self.try_start(lineup):
            entrant, fault = failure
            raise cannot_start(self._names[entrant], fault)

    def play_once(
        self, games: Sequence[ScheduledGame], watch: Callable[[Table], None] | None = None
    ) -> list[Outcome]:
        """Play games of the same entrants side by side, and let every forfeit stand."""
        hosts = self._acquire(games[0].lineup, games[0].rotation)
        if any(host.fault for host in hosts.values()):
            return [self._unplayed(game, hosts) for game in games]
        if len(games) > 1 and not self._one_table_only.isdisjoint(hosts):
            return [outcome for game in games for outcome in self.play_once([game], watch)]
        wave = self._new_wave(hosts, calls_off=False)
        wave.play(games, watch)
        return [self._logged(game, wave.outcomes[place]) for place, game in enumerate(games)]

    def play(
        self, games: Iterable[ScheduledGame], tables: int, *, deals_recur: bool = False
    ) -> Iterator[Outcome]:
        """The outcomes, in the order of `games`, of which no agent has over `tables` open.

        With `deals_recur`, a process may have seen these deals before, and is not used for them.
        """
        if all(self.pool.plays_here):
            yield from (self.play_once([game])[0] for game in games)
            return
        backlog = Backlog(games, self._last_rotation)
        for entrant in backlog.entrants if deals_recur else ():
            self.pool.start_afresh(entrant)
        finished: dict[int, Outcome] = {}
        for number in range(len(backlog)):
            while number not in finished:
                # In game order, a row of forfeits leads to a withdrawal soonest.
                in_order = any(self.sharing[each].keeps_failing for each in backlog.entrants)
                jobs = backlog.take_wave(self._limit, tables, self.pool.room, in_order=in_order)
                self._last_rotation = backlog.rotation
                settled = self._attempt(jobs, backlog)
                unsettled = [job for job in jobs if job.number not in settled]
                backlog.put_back(unsettled)
                for entrant in games_by_entrant(unsettled) if deals_recur else ():
                    self.pool.start_afresh(entrant)
                finished |= settled
            yield finished.pop(number)

    def hold_trial(self, entrant: int, like: ScheduledGame) -> TrialResult:
        """Learn the entrant's habits, in games with the rules and the seats of `like`."""
        sharing, name = self.sharing[entrant], self._names[entrant]
        if self._entrants[entrant].is_remote:  # We cannot give it a new process to compare with.
            isolation = Isolation.ONE_AT_A_TIME if sharing.keeps else Isolation.SHARED
            sharing.habits = TrialResult(isolation, repeats=True)
            return sharing.habits
        sharing.habits = Trial(self._game, self.pool, entrant, name, like).run(
            keeps_variables=bool(sharing.variables),
            keeps_generator=RANDOM_GENERATOR in sharing.keeps,
            is_watched=isinstance(self._entrants[entrant].program, AgentSource),
        )
        self._log.info("agent_tried", agent=name, isolation=sharing.habits.isolation.name.lower())
        return sharing.habits

    def notes(self, entrant: int) -> list[str]:
        """What the entrant's author should know of how it had to be run."""
        return notes_on(self.sharing[entrant], out_of_turn=self.pool.computes_out_of_turn(entrant))

    def close(self, *, politely: bool = True) -> None:
        self.pool.close(politely=politely)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close(politely=error is None)

    def _limit(self, entrant: int) -> int:
        limit = self.sharing[entrant].limit
        return min(limit, 1) if entrant in self._one_table_only else limit

    def _acquire(self, entrants: Iterable[int], rotation: int) -> dict[int, Host]:
        wanted = list(entrants)
        hosts = self.pool.acquire(wanted, rotation)
        if any(host.fault for host in hosts.values()):  # One mishap is not yet the agent's fault.
            hosts = self.pool.acquire(wanted, rotation)
        for entrant, host in hosts.items():
            if not isinstance(host, AgentSession) or (
                host.stage is Stage.PLAYING and not host.hello.many_tables
            ):
                self._one_table_only.add(entrant)
        return hosts

    def _new_wave(self, hosts: dict[int, Host], *, calls_off: bool) -> Wave:
        wave = Wave(self._game, self._names, self.pool, hosts)

        def on_shared_state(entrant: int, session: AgentSession, names: tuple[str, ...]) -> None:
            if self.sharing[entrant].note_state(names) and calls_off and session.games_begun > 1:
                wave.call_off(session)

        for entrant, host in hosts.items():
            if isinstance(host, AgentSession):
                host.on_shared_state = partial(on_shared_state, entrant, host)
        return wave

    def _attempt(self, jobs: list[PendingGame], backlog: Backlog) -> dict[int, Outcome]:
        """Play a wave if it is ready to be played. Returns the outcomes that stand, by number."""
        counts, head = games_by_entrant(jobs), jobs[0]
        # There must be room for a process of each seat in every rotation.
        self.pool.room = max(self.pool.room, len(head.game.lineup) ** 2)
        if untried := [entrant for entrant in counts if self.sharing[entrant].needs_trial]:
            for entrant in untried:
                self.pool.retire(entrant, if_used=True)
                self.hold_trial(entrant, head.game)
            return {}
        for entrant in counts:
            if entrant in head.new_processes or self._limit(entrant) == 0:
                self.pool.retire(entrant, head.game.rotation, if_used=True)
        hosts = self._acquire(counts, head.game.rotation)
        if absent := {entrant for entrant, host in hosts.items() if host.fault}:
            job = next(job for job in jobs if absent.intersection(job.game.lineup))
            return {job.number: self._unplayed(job.game, hosts)}
        if any(games > max(self._limit(entrant), 1) for entrant, games in counts.items()):
            return {}  # One of them has only now said that it plays one table at a time.

        sessions = {n: host for n, host in hosts.items() if isinstance(host, AgentSession)}
        for session in sessions.values():
            if not session.games_begun:
                self._memory[session] = [self.pool.memory_of(session)]
        wave, began = self._new_wave(hosts, calls_off=True), perf_counter()
        wave.play([job.game for job in jobs], can_replay=self.pool.is_process.__getitem__)
        seconds = perf_counter() - began

        cut_short = games_by_entrant(j for n, j in enumerate(jobs) if n not in wave.outcomes)
        for entrant, session in sessions.items():
            self._learn(entrant, session, wave, jobs, counts[entrant], seconds)
            # An agent with state may rely on the end of a game to clear it.
            if self._has_grown(entrant, session, wave, counts[entrant]) or (
                cut_short[entrant] and self._limit(entrant) <= 1
            ):
                self.pool.retire(entrant, head.game.rotation)
        return self._settle(jobs, wave, sessions, backlog)

    def _settle(
        self,
        jobs: list[PendingGame],
        wave: Wave,
        sessions: dict[int, AgentSession],
        backlog: Backlog,
    ) -> dict[int, Outcome]:
        processes = {n: session for n, session in sessions.items() if self.pool.is_process[n]}
        counts, settled = games_by_entrant(jobs), {}
        for place, job in enumerate(jobs):
            played = wave.outcomes.get(place)
            if played and (outcome := self._review.judge(job, played, processes, counts)):
                settled[job.number] = self._logged(job.game, outcome)
                if job.is_suspect and outcome.forfeits:
                    backlog.clear_suspicions()
            elif job.doubt:
                self._log.info("game_to_be_replayed", agent=self._names[job.doubt.entrant])
        return settled

    def _learn(
        self,
        entrant: int,
        session: AgentSession,
        wave: Wave,
        jobs: list[PendingGame],
        games: int,
        seconds: float,
    ) -> None:
        sharing, loss = self.sharing[entrant], wave.losses.get(entrant)
        if loss is None:
            sharing.note_clean_wave(games, process_was_used=session.games_begun > games)
            return
        self._log.info("agent_lost", agent=self._names[entrant], games=games, why=str(loss.fault))
        sharing.note_loss(games, seconds, cause_is_known=len(loss.suspects) == 1)
        if not loss.suspects:
            sharing.note_harm(games)
        elif len(loss.suspects) > 1 and loss.fault.cause is Cause.TIMEOUT:
            for place in loss.suspects:  # Narrowing it down would cost a timeout at each step.
                jobs[place].is_suspect = True

    def _has_grown(self, entrant: int, session: AgentSession, wave: Wave, games: int) -> bool:
        """Note the process's memory. True if it has gathered so much that it should be replaced."""
        readings, memory = self._memory.get(session), wave.memory.get(entrant)
        if readings is None or memory is None or session.fault:
            return False
        if len(readings) == 1:
            readings.append(memory)
        before_games, after_first = readings
        self.sharing[entrant].note_memory(games, memory - before_games)
        return memory - after_first > MAX_GROWTH_BYTES

    def _unplayed(self, game: ScheduledGame, hosts: dict[int, Host]) -> Outcome:
        seated = [hosts.get(entrant) for entrant in game.lineup]
        absent = [Forfeit.of(n, host.fault) for n, host in enumerate(seated) if host and host.fault]
        names = tuple(self._names[entrant] for entrant in game.lineup)
        state = Referee(self._game, game.setup(names)).state
        return self._logged(game, Outcome.unplayed(state, absent))

    def _logged(self, game: ScheduledGame, outcome: Outcome) -> Outcome:
        for seat, cause, *_ in outcome.forfeits:  # The full reason may name a hidden card.
            name = self._names[game.lineup[seat]]
            self._log.info("forfeit", seat=seat, agent=name, cause=cause.value)
        return outcome


def _first_sharing(entrant: Entrant) -> Sharing:
    program = entrant.program
    is_built_in = isinstance(program, AgentSource) and program.kind == "builtin"
    return Sharing(
        is_known_to_be_safe=is_built_in,
        is_watched=not isinstance(program, Command),
        ceiling=MAX_PROGRAMS if entrant.speaks_lines else MAX_TABLES,
    )
