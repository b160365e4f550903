"""Play many games at once, so that an agent's crash or hang costs only the game that caused it."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from types import TracebackType
from typing import NamedTuple, Self

from cardhall.dealer import seeds
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import cannot_start
from cardhall.dealer.games.base import Game, Options, Setup
from cardhall.dealer.games.outcome import Forfeit, Outcome
from cardhall.dealer.hall.conditions import Conditions
from cardhall.dealer.hall.hosts import Host, Hosts, failed_to_start
from cardhall.dealer.hall.quarantine import Quarantine
from cardhall.dealer.hall.table import Table
from cardhall.dealer.log import get_logger
from cardhall.dealer.processes.output import OutputSink
from cardhall.protocol.faults import Fault


class Fixture(NamedTuple):
    """A game to be played."""

    lineup: tuple[int, ...]
    """The entrant at each seat."""
    options: Options
    seed: str
    deck: str | None = None
    process: int = 0
    """Which process of each entrant plays it."""

    def setup(self, names: tuple[str, ...]) -> Setup:
        return Setup(names, self.options, self.seed, self.deck)


class Hall:
    """When a process fails with several games open, nobody knows which one did it.

    Games are seeded, so they are played again one at a time, and only one that fails alone is
    forfeited.
    """

    def __init__(
        self,
        game: Game,
        entrants: Sequence[Entrant],
        conditions: Conditions,
        *,
        output: OutputSink | None = None,
    ) -> None:
        self._game = game
        self._entrants = entrants
        self._log = get_logger(game=game.public.name)
        self._hosts = Hosts(game.public, entrants, conditions, output, self._log)
        self._waiting: deque[tuple[int, Fixture]] = deque()
        self._open: dict[Table, tuple[int, Fixture]] = {}
        self._suspects: dict[int, Fixture] = {}
        self._finished: dict[int, Outcome] = {}
        self._second_chances = True
        self._quarantine = Quarantine()

    def try_start(self, lineup: Sequence[int]) -> tuple[int, Fault] | None:
        """Start these entrants. Returns the first that cannot, with the reason."""
        for number, host in zip(lineup, self._hosts.summon(lineup, 0), strict=True):
            if host.fault and failed_to_start(host):
                return number, host.fault
        return None

    def admit(self, lineup: Sequence[int]) -> None:
        """Start these entrants, or raise `StartError`."""
        if failure := self.try_start(lineup):
            number, fault = failure
            raise cannot_start(self._entrants[number].name, fault)

    def warm_up(self, lineup: Sequence[int], processes: int) -> None:
        """Start the processes that will be needed. Games will tell of any that fail to."""
        for process in range(processes):
            self._hosts.summon(lineup, process)

    def play(
        self,
        fixtures: Iterable[Fixture],
        tables: int = 1,
        watch: Callable[[Table], None] | None = None,
        *,
        second_chances: bool = True,
    ) -> Generator[Outcome, None, None]:
        """The outcomes, in the order of `fixtures`. `watch` sees each table after each move.

        Without `second_chances`, a process that fails forfeits all of its open games.
        """
        self._second_chances = second_chances
        self._waiting = deque(enumerate(fixtures))
        if self._hosts.all_play_many_tables:
            # The fewer processes share the tables, the fuller their frames are.
            self._waiting = deque(sorted(self._waiting, key=lambda game: game[1].process))
        try:
            for number in range(len(self._waiting)):
                while number not in self._finished:
                    self._seat_next(tables, watch)
                    if self._open:
                        self._hosts.exchange()
                        self._settle_losses()
                yield self._finished.pop(number)
        finally:
            for table in self._open:
                table.call_off()
            for books in (self._open, self._suspects, self._finished):
                books.clear()

    def close(self, *, politely: bool = True) -> None:
        self._hosts.close(politely=politely)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close(politely=error is None)

    def _seat_next(self, tables: int, watch: Callable[[Table], None] | None) -> None:
        """Open as many tables as may be open; but a suspect has the hall to itself."""
        waiting = self._waiting
        if self._suspects and not (waiting and waiting[0][0] < min(self._suspects)):
            if not self._open:
                number = min(self._suspects)
                self._open_table(number, self._suspects[number], watch)
            return
        # A game between agents in this process is over as soon as it is opened.
        while waiting and len(self._open) < tables and self._open_table(*waiting[0], watch):
            waiting.popleft()
            if not self._open:
                return

    def _open_table(
        self, number: int, fixture: Fixture, watch: Callable[[Table], None] | None
    ) -> bool:
        """False if one of the agents has no room for it yet."""
        quarantined = self._quarantine.among(fixture.lineup)
        for entrant in quarantined:
            if not self._hosts.renew(entrant, fixture.process):
                return False
        hosts = self._summon(fixture)
        absent = [Forfeit.of(seat, host.fault) for seat, host in enumerate(hosts) if host.fault]
        if not absent and not all(host.has_room for host in hosts):
            return False
        for entrant in quarantined:
            self._quarantine.count_game(entrant)
        names = tuple([self._entrants[entrant].name for entrant in fixture.lineup])
        engine = self._game.engine(fixture.setup(names), watched=watch is not None)
        if absent:
            self._record(number, Outcome.unplayed(engine, absent))
            return True
        table = Table(engine, self._on_finish)
        for seat, host in enumerate(hosts):
            table.seats.append(host.sit(table, seat, seeds.for_agent(fixture.seed, seat)))
        self._open[table] = (number, fixture)
        if watch:
            table.on_move = watch
            watch(table)
        table.advance()
        return True

    def _summon(self, fixture: Fixture) -> list[Host]:
        hosts = self._hosts.summon(fixture.lineup, fixture.process)
        if any(host.fault for host in hosts):  # One mishap at start-up is not yet the agent's.
            hosts = self._hosts.summon(fixture.lineup, fixture.process)
        return hosts

    def _on_finish(self, table: Table, outcome: Outcome) -> None:
        for seat, cause, *_ in outcome.forfeits:  # The full reason may name a hidden card.
            self._log.info("forfeit", seat=seat, agent=table.engine.names[seat], cause=cause.value)
        self._record(self._open.pop(table)[0], outcome)

    def _record(self, number: int, outcome: Outcome) -> None:
        self._suspects.pop(number, None)
        self._finished[number] = outcome

    def _settle_losses(self) -> None:
        for link in self._hosts.take_lost():
            seats = list(link.seats.values())
            if seats:  # Go on in game order, in which a row of forfeits ends the run soonest.
                self._waiting = deque(sorted(self._waiting))
            for seat in seats:
                number, fixture = self._open[seat.table]
                entrant = fixture.lineup[seat.seat]
                can_retry = self._second_chances and not self._entrants[entrant].is_remote
                if link.fault and (link.culprit_is_known or not can_retry):
                    seat.table.forfeit(seat.seat, link.fault)
                else:
                    if len(seats) == 1 and not seat.answered:
                        self._quarantine.impose(entrant)
                    name = self._entrants[entrant].name
                    self._log.info("game_to_be_replayed", agent=name, reason=str(link.fault))
                    del self._open[seat.table]
                    seat.table.call_off()
                    self._suspects[number] = fixture
