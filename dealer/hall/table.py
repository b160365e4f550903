"""The table loop: ask the seat whose turn it is, and hand its move to the engine."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple, Protocol

from cardhall.dealer.games.base import Engine
from cardhall.protocol.common import TURN, GameOver
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.message import Event, Move, Prompt


class Seat(Protocol):
    """An agent at a table, in this process or at the end of a link."""

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move | None:
        """The move; or `None` if it will come later, through `Table.advance`."""

    def leave(self, events: Sequence[Event]) -> None:
        """The table closes after these events."""


class Forfeit(NamedTuple):
    seat: int
    cause: Cause
    summary: str
    detail: str = ""

    @classmethod
    def of(cls, seat: int, fault: Fault) -> "Forfeit":
        return cls(seat, fault.cause, fault.summary, fault.detail)

    @property
    def reason(self) -> str:
        return f"{self.cause}: {self.summary}"


class Timing(NamedTuple):
    """One seat's calls of `choose`."""

    decisions: int = 0
    seconds: float = 0.0
    slowest: float = 0.0


class Outcome(NamedTuple):
    """How a game went. With its setup, `moves` is enough to replay it."""

    scores: tuple[int, ...]
    winners: tuple[int, ...]
    forfeits: tuple[Forfeit, ...]
    moves: Sequence[Move]
    timings: tuple[Timing, ...]

    @classmethod
    def unplayed(cls, engine: Engine, forfeits: Sequence[Forfeit]) -> "Outcome":
        """A game that its offenders lose before a move is made."""
        scores = engine.scores()
        timings = (Timing(),) * len(scores)
        return cls(scores, winners(scores, forfeits), tuple(forfeits), (), timings)


def winners(scores: Sequence[int], forfeits: Sequence[Forfeit]) -> tuple[int, ...]:
    """The best of those who did not forfeit."""
    standing = dict(enumerate(scores))
    for forfeit in forfeits:
        del standing[forfeit.seat]
    best = max(standing.values(), default=0)
    return tuple([seat for seat, score in standing.items() if score == best])


class Table:
    """One game in progress."""

    def __init__(self, engine: Engine, on_finish: Callable[["Table", Outcome], None]) -> None:
        self.engine = engine
        self.seats: list[Seat] = []
        self.moves: list[Move] = []
        self.on_move: Callable[[Table], None] | None = None
        self._on_finish = on_finish
        self._seconds: list[list[float]] = [[] for _ in engine.names]

    def advance(self, move: Move | None = None, seconds: float = 0.0) -> None:
        """Play `move` if one has come, and go on until a seat needs time or the game ends."""
        engine, seats, news = self.engine, self.seats, self.engine.news
        seat, prompt = engine.seat, engine.prompt
        try:
            while prompt is not None:
                if move is None:
                    began = perf_counter()
                    move = seats[seat].respond(news[seat], prompt)
                    news[seat].clear()
                    if move is None:
                        return
                    seconds = perf_counter() - began
                if prompt is TURN:
                    self._seconds[seat].append(seconds)
                engine.apply(move)
                self.moves.append(move)
                if self.on_move:
                    self.on_move(self)
                seat, prompt, move = engine.seat, engine.prompt, None
        except Fault as fault:
            self.forfeit(seat, fault)
        else:
            self._finish(())

    def forfeit(self, seat: int, fault: Fault) -> None:
        """End the game as it stands, with `seat` as the loser."""
        if fault.cause in (Cause.ILLEGAL_MOVE, Cause.FALSE_ANSWER):
            legal = ", ".join(map(repr, self.engine.legal_moves()))
            fault = Fault(fault.cause, fault.summary, f"Legal moves: {legal}")
        self._finish((Forfeit.of(seat, fault),))

    def call_off(self) -> None:
        """End the game without a result."""
        for seat in self.seats:
            seat.leave(())

    def _finish(self, forfeits: tuple[Forfeit, ...]) -> None:
        scores = self.engine.scores()
        best = winners(scores, forfeits)
        for number, seat in enumerate(self.seats):
            # A full reason may name the offender's cards, so the others learn only its kind.
            told = [(f.seat, f.reason if f.seat == number else f.cause.value) for f in forfeits]
            seat.leave([*self.engine.news[number], GameOver(scores, best, tuple(told))])
        timings = [Timing(len(each), sum(each), max(each, default=0.0)) for each in self._seconds]
        self._on_finish(self, Outcome(scores, best, forfeits, self.moves, tuple(timings)))
