"""Play some games side by side, from their deals until the last of them is over."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.outcome import Outcome
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.pool import AgentPool, Host
from cardhall.dealer.transport.session import AgentSession, SessionSeat
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game, Options


class ScheduledGame(NamedTuple):
    """A game to be played."""

    lineup: tuple[int, ...]
    """The entrant at each seat."""
    options: Options
    seed: str
    deck: str | None = None
    rotation: int = 0
    """Each rotation of a deal goes to another process of each entrant."""
    number: int = 0
    """In its contest, where it is wanted for the logs."""

    def setup(self, names: tuple[str, ...]) -> Setup:
        return Setup(names, self.options, self.seed, self.deck)


class Loss(NamedTuple):
    """A process that crashed or hung."""

    fault: Fault
    suspects: list[int]
    """The games that may have caused it, by their places in the wave."""


class Wave:
    """Games that open together. None joins later, so a crash can undo only these."""

    def __init__(
        self,
        game: Game,
        names: Mapping[int, str] | Sequence[str],
        pool: AgentPool,
        hosts: Mapping[int, Host],
    ) -> None:
        self.outcomes: dict[int, Outcome] = {}
        """By the game's place. One that was called off has none."""
        self.losses: dict[int, Loss] = {}
        """By entrant."""
        self.memory: dict[int, int] = {}
        """By entrant, its bytes at the end of its first game, when all of its games were open."""
        self._game = game
        self._names = names
        self._pool = pool
        self._hosts = hosts
        self._sessions = {
            entrant: host for entrant, host in hosts.items() if isinstance(host, AgentSession)
        }
        self._open: dict[Table, int] = {}
        self._games: Sequence[ScheduledGame] = ()

    def play(
        self,
        games: Sequence[ScheduledGame],
        watch: Callable[[Table], None] | None = None,
        *,
        can_replay: Callable[[int], bool] = lambda entrant: False,
    ) -> None:
        """`watch` sees each table after each move.

        A lost agent forfeits all of its open games, unless they `can_replay`. Then it forfeits
        only the game that is known to have caused the loss, and the others are called off.
        """
        self._games = games
        for place, game in enumerate(games):
            self._open_table(place, game, watch)
        while self._open:
            if ended := self._pool.exchange():
                for entrant, session in self._sessions.items():
                    if session in ended:
                        self._settle_loss(entrant, ended[session], can_replay(entrant))

    def call_off(self, session: AgentSession) -> None:
        """End the session's open games without a result."""
        for seat in list(session.seats.values()):
            del self._open[seat.table]
            seat.table.call_off()

    def _open_table(
        self, place: int, game: ScheduledGame, watch: Callable[[Table], None] | None
    ) -> None:
        names = tuple([self._names[entrant] for entrant in game.lineup])
        table = Table(Referee(self._game, game.setup(names), watched=bool(watch)), self._on_finish)
        table.game_number = game.number
        for seat, entrant in enumerate(game.lineup):
            seed = seeds.for_agent(game.seed, seat)
            table.seats.append(self._hosts[entrant].sit(table, seat, seed))
            if entrant in self._pool.line_speakers:
                table.line_seats.append(seat)
        self._open[table] = place
        if watch:
            table.on_move = watch
            watch(table)
        table.advance()

    def _on_finish(self, table: Table, outcome: Outcome) -> None:
        place = self._open.pop(table)
        self.outcomes[place] = outcome
        for entrant in self._games[place].lineup:
            if entrant in self._sessions and entrant not in self.memory:
                self.memory[entrant] = self._pool.memory_of(self._sessions[entrant])

    def _settle_loss(self, entrant: int, table_in_progress: int | None, can_replay: bool) -> None:
        session = self._sessions[entrant]
        if not (session.seats and (fault := session.fault)):
            return
        suspects = _suspects(session, table_in_progress)
        self.losses[entrant] = Loss(fault, [self._open[seat.table] for seat in suspects])
        if not can_replay:
            suspects = list(session.seats.values())
        if len(suspects) == 1 or not can_replay:
            for seat in suspects:
                seat.table.forfeit(seat.seat, fault)
        self.call_off(session)


def _suspects(session: AgentSession, table_in_progress: int | None) -> list[SessionSeat]:
    """A Python agent marks its table. Of any other, we know only which replies it still owed."""
    seats = session.seats
    if table_in_progress is not None:
        return [seats[table_in_progress]] if table_in_progress in seats else []
    return [seats[table] for table in session.batcher.owed if table in seats] or [*seats.values()]
