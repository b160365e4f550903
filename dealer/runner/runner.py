"""Play games between entrants, keeping as many open as there is room for."""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from types import TracebackType
from typing import NamedTuple, Self, cast

from cardhall.dealer.common.log import get_logger
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.advice import with_missing_packages
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import cannot_start
from cardhall.dealer.processes.output import OutputSink
from cardhall.dealer.processes.usage import require_free_tasks
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.outcome import Forfeit, Outcome
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.pool import AgentPool, Host, failed_to_start
from cardhall.dealer.transport.session import AgentSession
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.game import Game, Options

_REPLAYS_AFTER_KILLS = 3
"""Whatever has killed one process may well kill more. Any other mishap earns one replay."""

Watch = Callable[[Table], None]


class ScheduledGame(NamedTuple):
    """A game to be played."""

    lineup: tuple[int, ...]
    """The entrant at each seat."""
    options: Options
    seed: str
    deck: str | None = None
    rotation: int = 0
    """Nothing that an agent has seen in one rotation of a deal may reach another."""
    number: int = 0
    """The game's number in its contest, for the logs; or else 0."""

    def setup(self, names: tuple[str, ...]) -> Setup:
        return Setup(names, self.options, self.seed, self.deck)


class _Attempt(NamedTuple):
    """One try at a game."""

    place: int
    """The game's place among those that were asked for."""
    game: ScheduledGame
    is_final: bool = False
    """Whether its outcome stands, whatever happens."""
    mishaps: tuple[bool, ...] = ()
    """For each earlier try, whether a kill from outside has ended it."""
    is_alone: bool = False
    """Whether no other game may be open beside it."""
    is_wanted: bool = True
    """False for a game that is played again only so that a restarted learner catches up."""

    @property
    def series(self) -> tuple[frozenset[int], int]:
        """A learner keeps one process for the games that have this in common."""
        return frozenset(self.game.lineup), self.game.rotation


class GameRunner:
    """The one way to play games between entrants. It starts them, and ends them when it closes.

    A game is played again, alone, if its process may have been lost through no fault of its
    own. Any other forfeit stands at once. A learner must not see that deal twice, so it is
    restarted, and plays the earlier games of its series again first.
    """

    def __init__(
        self,
        game: Game,
        entrants: Sequence[Entrant],
        run_options: RunOptions,
        *,
        output: OutputSink | None = None,
        make_pool: Callable[..., AgentPool] = AgentPool,
    ) -> None:
        self._game = game
        self._entrants = entrants
        self._log = get_logger(game=game.name)
        self.pool = make_pool(game, entrants, run_options, output, self._log)
        self._line_speakers = {n for n, entrant in enumerate(entrants) if entrant.speaks_lines}
        self._waiting: list[_Attempt] = []
        self._open: dict[Table, tuple[_Attempt, dict[int, Host]]] = {}
        self._finished: dict[int, Outcome] = {}
        self._concurrency = run_options.concurrency
        self._series: dict[tuple[frozenset[int], int], list[_Attempt]] = defaultdict(list)
        """The games that learners have finished in this call of `play`."""
        self._company: dict[int, frozenset[int]] = {}
        """By learner, the entrants of its latest game."""

    def try_start(self, lineup: Sequence[int]) -> tuple[int, Fault] | None:
        """Start these entrants. Returns the first that cannot, with the reason."""
        hosts = self.pool.acquire(lineup, 0)
        for entrant in lineup:
            if (host := hosts.get(entrant)) and host.fault and failed_to_start(host):
                require_free_tasks()
                return entrant, with_missing_packages(host.fault, self._entrants[entrant])
        return None

    def admit(self, lineup: Sequence[int]) -> None:
        """Start these entrants, or raise `StartError`."""
        if failure := self.try_start(lineup):
            entrant, fault = failure
            raise cannot_start(self._entrants[entrant].name, fault)

    def learns(self, entrant: int) -> bool:
        """Whether the entrant is a learner. This is known only once it has started."""
        return entrant in self.pool.learners

    def play(self, games: Iterable[ScheduledGame], tables: int) -> Generator[Outcome, None, None]:
        """The outcomes, in the order of `games`, of which at most `tables` are open.

        Games that are still open when the caller closes the generator are called off.
        A learner remembers its games with the same entrants, until this call ends.
        """
        tables = min(tables, self._concurrency or tables)
        upcoming = (_Attempt(place, game) for place, game in enumerate(games))
        with suppress(GeneratorExit):
            for place in count():
                while place not in self._finished and self._go_on(upcoming, tables):
                    self._settle_losses()
                if place not in self._finished:
                    break
                yield self._finished.pop(place)
        self._call_off()

    def play_once(
        self, games: Sequence[ScheduledGame], watch: Watch | None = None, *, alone: bool = False
    ) -> list[Outcome]:
        """Open these games at once, and let every forfeit stand. `watch` sees each move."""
        for place, game in enumerate(games):
            self._open_table(_Attempt(place, game, is_final=True, is_alone=alone), watch)
        self._settle_losses()
        while self._open:
            self.pool.exchange()
            self._settle_losses()
        return [self._finished.pop(place) for place in range(len(games))]

    def close(self, *, politely: bool = True) -> None:
        self.pool.close(politely=politely)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close(politely=error is None)

    def _go_on(self, upcoming: Iterator[_Attempt], tables: int) -> bool:
        """Open a game, or else let the open ones move. False if all are over."""
        if not self._waiting:
            self._waiting += islice(upcoming, 1)
        if self._waiting and self._has_room(self._waiting[0], tables):
            self._open_table(self._waiting.pop(0), is_in_series=True)
        elif self._open:
            self.pool.exchange()
        else:
            return False
        return True

    def _has_room(self, attempt: _Attempt, tables: int) -> bool:
        if not self._open:
            return True
        oldest, _ = next(iter(self._open.values()))
        if attempt.is_alone or oldest.is_alone:
            return False
        limits = [self.pool.rooms[entrant].limit for entrant in attempt.game.lineup]
        return len(self._open) < min(tables, *limits) and not self._awaits_learner(attempt)

    def _awaits_learner(self, attempt: _Attempt) -> bool:
        """Whether the game must wait for a learner's open game.

        A learner plays one game at a time in each rotation, and finishes one lineup before the
        next.
        """
        learners, (company, rotation) = self._learners_in(attempt), attempt.series
        others = (each.series for each, _ in self._open.values()) if learners else ()
        return any(learners & its and (its != company or turn == rotation) for its, turn in others)

    def _learners_in(self, attempt: _Attempt) -> set[int]:
        return self.pool.learners.intersection(attempt.game.lineup)

    def _open_table(
        self, attempt: _Attempt, watch: Watch | None = None, *, is_in_series: bool = False
    ) -> None:
        game, company = attempt.game, frozenset(attempt.game.lineup)
        if moving_on := [n for n in self._learners_in(attempt) if self._company.get(n) != company]:
            self.pool.end_series(moving_on)
        hosts = self.pool.acquire(game.lineup, game.rotation, alone=attempt.is_alone)
        self._company |= dict.fromkeys(self._learners_in(attempt), company)
        setup = game.setup(tuple([self._entrants[entrant].name for entrant in game.lineup]))
        referee = Referee(self._game, setup, watched=bool(watch))
        if any(host.fault for host in hosts.values()):
            faults = [each in hosts and hosts[each].fault for each in game.lineup]
            absent = [Forfeit.of(seat, fault) for seat, fault in enumerate(faults) if fault]
            self._conclude(attempt, hosts, Outcome.unplayed(referee.state, absent))
            return
        table = Table(referee, self._on_finish)
        table.game_number = game.number
        for seat, entrant in enumerate(game.lineup):
            table.seats.append(hosts[entrant].sit(table, seat, seeds.for_agent(game.seed, seat)))
            if entrant in self._line_speakers:
                table.line_seats.append(seat)
        self._open[table] = attempt, hosts
        self.pool.note_seated(hosts, is_in_series=is_in_series)
        if watch:
            table.watchers.append(watch)
        table.advance()

    def _call_off(self) -> None:
        self._waiting.clear()
        self._finished.clear()
        while self._open:
            self._open.popitem()[0].call_off()
        self._series.clear()
        self.pool.end_series(self.pool.learners)

    def _settle_losses(self) -> None:
        while self.pool.lost:
            session = self.pool.lost.pop()
            assert session.fault
            for seat in list(session.seats.values()):
                seat.table.forfeit(seat.seat, session.fault)

    def _on_finish(self, table: Table, outcome: Outcome) -> None:
        self._conclude(*self._open.pop(table), outcome, table.fault)

    def _conclude(
        self,
        attempt: _Attempt,
        hosts: dict[int, Host],
        outcome: Outcome,
        fault: Fault | None = None,
    ) -> None:
        """Keep a game's outcome, or queue the game again if its forfeit may be a mishap.

        `fault` is what ended the game. Without one, any forfeit is that of a host that could not
        start.
        """
        lineup, is_doubtful = attempt.game.lineup, False
        faults = [fault or hosts[lineup[forfeit.seat]].fault for forfeit in outcome.forfeits]
        is_kill = any(each and each.is_from_outside for each in faults)
        replays = _REPLAYS_AFTER_KILLS if is_kill else 1
        is_final = attempt.is_final or attempt.mishaps.count(is_kill) == replays
        for forfeit, its_fault in zip(outcome.forfeits, faults, strict=True):
            entrant = lineup[forfeit.seat]
            may_be_mishap = self._may_be_mishap(its_fault, entrant, hosts[entrant])
            is_doubtful |= may_be_mishap and not is_final
            if may_be_mishap or forfeit.cause is Cause.TIMEOUT:
                self.pool.rooms[entrant].note_mishap()
            if may_be_mishap and is_final:
                require_free_tasks()
            # The full reason may name a hidden card.
            self._log.info(
                "game_to_be_replayed" if is_doubtful else "forfeit",
                seat=forfeit.seat,
                agent=self._entrants[entrant].name,
                cause=forfeit.cause.value,
            )
        if learners := self._learners_in(attempt):
            lost = [n for n in learners if is_doubtful or (n in hosts and hosts[n].fault)]
            self.pool.end_series(lost, attempt.game.rotation)
        if is_doubtful:
            for earlier in self._series.pop(attempt.series, ()):
                insort(self._waiting, earlier._replace(is_final=True, is_wanted=False))
            mishaps = (*attempt.mishaps, is_kill)
            insort(self._waiting, attempt._replace(mishaps=mishaps, is_alone=True))
            return
        if learners:
            self._series[attempt.series].append(attempt)
        if attempt.is_wanted:
            self._finished[attempt.place] = outcome
        if not outcome.forfeits:
            for entrant, timing in zip(lineup, outcome.timings, strict=True):
                self.pool.note_game(entrant, hosts[entrant], timing.seconds)

    def _may_be_mishap(self, fault: Fault | None, entrant: int, host: Host) -> bool:
        """Whether another game or the machine may have caused this fault of a local process."""
        if not (fault and self.pool.is_process[entrant]):
            return False
        has_had_company = cast(AgentSession, host).games_begun > 1 and not self.learns(entrant)
        was_lost_in_company = bool(host.fault) and has_had_company
        was_out_of_reach = fault.cause in (Cause.NO_START, Cause.DISCONNECTED)
        return was_lost_in_company or fault.is_from_outside or was_out_of_reach
