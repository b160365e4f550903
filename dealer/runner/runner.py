"""Play games between entrants, keeping as many open as there is room for."""

from bisect import insort
from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import count, islice
from types import TracebackType
from typing import NamedTuple, Self, cast

from cardhall.dealer.common.log import get_logger
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.requirements import with_missing_packages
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
    """In its contest, where it is wanted for the logs."""

    def setup(self, names: tuple[str, ...]) -> Setup:
        return Setup(names, self.options, self.seed, self.deck)


class _Attempt(NamedTuple):
    """One try at a game."""

    place: int
    """Among the games that were asked for."""
    game: ScheduledGame
    is_final: bool = False
    """Whether its outcome stands, whatever happens."""
    is_alone: bool = False
    """Whether no other game may be open beside it."""


class GameRunner:
    """The one way to play games between entrants. It starts them, and ends them when it closes.

    A game is played once more, alone, if its process may have been lost through no fault of its
    own. Any other forfeit stands at once.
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

    def play(self, games: Iterable[ScheduledGame], tables: int) -> Generator[Outcome, None, None]:
        """The outcomes, in the order of `games`, of which at most `tables` are open.

        Games that are still open when the caller closes the generator are called off.
        """
        upcoming = (_Attempt(place, game) for place, game in enumerate(games))
        for place in count():
            while place not in self._finished:
                if not self._waiting:
                    self._waiting += islice(upcoming, 1)
                if self._waiting and self._has_room(self._waiting[0], tables):
                    self._open_table(self._waiting.pop(0))
                elif self._open:
                    self.pool.exchange()
                else:
                    return
                self._settle_losses()
            try:
                yield self._finished.pop(place)
            except GeneratorExit:
                self._call_off()
                raise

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

    def _has_room(self, attempt: _Attempt, tables: int) -> bool:
        if not self._open:
            return True
        oldest, _ = next(iter(self._open.values()))
        if attempt.is_alone or oldest.is_alone:
            return False
        limits = [self.pool.rooms[entrant].limit for entrant in attempt.game.lineup]
        return len(self._open) < min(tables, *limits)

    def _open_table(self, attempt: _Attempt, watch: Watch | None = None) -> None:
        game = attempt.game
        hosts = self.pool.acquire(game.lineup, game.rotation, alone=attempt.is_alone)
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
        self.pool.note_seated(hosts)
        if watch:
            table.watchers.append(watch)
        table.advance()

    def _call_off(self) -> None:
        self._waiting.clear()
        self._finished.clear()
        while self._open:
            self._open.popitem()[0].call_off()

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
        """Without a `fault`, any forfeits are those of hosts that could not sit down."""
        lineup, is_doubtful = attempt.game.lineup, False
        for forfeit in outcome.forfeits:
            entrant = lineup[forfeit.seat]
            may_be_mishap = self._may_be_mishap(
                fault or hosts[entrant].fault, entrant, hosts[entrant]
            )
            is_doubtful |= may_be_mishap and not attempt.is_final
            if may_be_mishap or forfeit.cause is Cause.TIMEOUT:
                self.pool.rooms[entrant].note_mishap()
            if may_be_mishap and attempt.is_final:
                require_free_tasks()
            # The full reason may name a hidden card.
            self._log.info(
                "game_to_be_replayed" if is_doubtful else "forfeit",
                seat=forfeit.seat,
                agent=self._entrants[entrant].name,
                cause=forfeit.cause.value,
            )
        if is_doubtful:
            insort(self._waiting, attempt._replace(is_final=True, is_alone=True))
            return
        self._finished[attempt.place] = outcome
        if not outcome.forfeits:
            for entrant, timing in zip(lineup, outcome.timings, strict=True):
                self.pool.note_game(entrant, hosts[entrant], timing.seconds)

    def _may_be_mishap(self, fault: Fault | None, entrant: int, host: Host) -> bool:
        """Whether the cause may lie in another game or in the machine, for a local process."""
        if not (fault and self.pool.is_process[entrant]):
            return False
        was_lost_in_company = bool(host.fault) and cast(AgentSession, host).games_begun > 1
        was_out_of_reach = fault.cause in (Cause.NO_START, Cause.DISCONNECTED)
        return was_lost_in_company or fault.is_from_outside or was_out_of_reach
