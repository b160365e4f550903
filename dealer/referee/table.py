"""The table loop: ask the seat whose turn it is, and hand its move to the referee."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Protocol

from cardhall.dealer.errors import CardhallError
from cardhall.dealer.referee.outcome import Forfeit, Note, Outcome, Timing, game_over
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.common import TURN, GameOver
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.lines import message_line
from cardhall.protocol.message import Event, Move, Prompt
from cardhall.protocol.notes import (
    MAX_NOTES_IN_GAME,
    MAX_TEXT_IN_GAME,
    Numbers,
    cut_numbers,
    cut_text,
)

MAX_MOVES = 1_000_000
"""No game of ours comes near this. It stops a plug-in whose rules let a game go on for ever."""


class Seat(Protocol):
    """An agent at a table, in this process or at the end of a connection."""

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move | None:
        """The move; or `None` if it will come later, through `Table.advance`."""

    def leave(self, events: Sequence[Event]) -> None:
        """The table closes after these events."""


class Table:
    """One game in progress: its referee, its seats, and the moves and timings so far."""

    __slots__ = (
        "_noted",
        "_on_finish",
        "_seconds",
        "_waiting",
        "fault",
        "game_number",
        "line_seats",
        "moves",
        "notes",
        "referee",
        "seats",
        "watchers",
    )

    def __init__(self, referee: Referee, on_finish: Callable[["Table", Outcome], None]) -> None:
        self.referee = referee
        self.game_number = 0
        """The game's number in its contest, for the logs; or else 0."""
        self.seats: list[Seat] = []
        self.line_seats: list[int] = []
        """The seats of programs that speak in lines, whose forfeits list the moves as lines."""
        self.moves: list[Move] = []
        self.notes: list[Note] = []
        self.fault: Fault | None = None
        """What has ended the game early."""
        self.watchers: list[Callable[[Table], None]] = []
        """Each is called after the deal, and after each move."""
        self._on_finish = on_finish
        self._waiting: list[float] = []
        self._noted: dict[int, tuple[int, int]] = {}
        """By seat, how many notes it has made, and how long their texts are."""
        self._seconds: list[list[float]] = [[] for _ in referee.state.names]

    def keep_posted(self, seat: int, follow: Callable[[Sequence[Event], int], None]) -> None:
        """Give `follow` a seat's events as they happen, with the seat that has the next move."""
        state, events = self.referee.state, self.referee.pending_events[seat]

        def post(_: Table) -> None:
            if not state.over:  # The last move's events go with the result.
                follow(tuple(events), state.seat)
                events.clear()

        self.watchers.append(post)

    def advance(self, move: Move | None = None, seconds: float = 0.0) -> None:
        """Play `move` if one has come, and go on until a seat needs time or the game ends."""
        referee, state, seats = self.referee, self.referee.state, self.seats
        watchers = self.watchers
        if move is not None and state.prompt is TURN:
            self._seconds[state.seat].append(seconds)
        # If every seat is muted, nobody needs the events, and the state can skip making them.
        play = referee.play if referee.inboxes else state.step
        try:
            while len(self.moves) < MAX_MOVES:
                if move is not None:
                    play(move)
                    self.moves.append(move)
                for watch in watchers:
                    watch(self)
                seat, prompt = state.seat, state.prompt
                events = referee.pending_events[seat]
                if prompt is TURN:
                    began = perf_counter()
                    if (move := seats[seat].respond(events, prompt)) is not None:
                        self._seconds[seat].append(perf_counter() - began)
                elif prompt is None:
                    break
                else:
                    move = seats[seat].respond(events, prompt)
                if events:
                    events.clear()
                if move is None:
                    return
            else:
                raise CardhallError(f"a game is at move {MAX_MOVES:,}: its rules need a stalemate")
        except Fault as fault:
            self.forfeit(state.seat, fault)
        else:
            self._finish(())

    def take_note(self, text: str | None, numbers: Numbers | None) -> None:
        """Keep this, as far as the limits allow, with the decision that is being made."""
        state = self.referee.state
        count, length = self._noted.get(state.seat, (0, 0))
        text = cut_text(text) if length < MAX_TEXT_IN_GAME else None
        numbers = cut_numbers(numbers or {})
        if (text or numbers) and state.prompt is TURN and count < MAX_NOTES_IN_GAME:
            self.notes.append(Note(len(self.moves), state.seat, text, numbers))
            self._noted[state.seat] = count + 1, length + len(text or "")

    def note_waiting(self, seconds: float) -> None:
        """Record that the agent has slept for `seconds` of the current decision."""
        state = self.referee.state
        if state.prompt is TURN:
            self._waiting = self._waiting or [0.0] * len(state.names)
            self._waiting[state.seat] += seconds

    def forfeit(self, seat: int, fault: Fault) -> None:
        """End the game as it stands, with `seat` as the loser."""
        if fault.cause in (Cause.ILLEGAL_MOVE, Cause.FALSE_ANSWER):
            spelled = message_line if seat in self.line_seats else repr
            legal = ", ".join(spelled(move).strip() for move in self.referee.state.legal_moves)
            fault = Fault(fault.cause, fault.summary, f"Legal moves: {legal}")
        self.fault = fault
        self._finish((Forfeit.of(seat, fault),))

    def call_off(self) -> None:
        """End the game without a result."""
        for seat in self.seats:
            seat.leave(())

    def _finish(self, forfeits: tuple[Forfeit, ...]) -> None:
        result = game_over(self.referee.state, forfeits)
        for number, seat in enumerate(self.seats):
            told = _as_told_to(number, result, forfeits) if forfeits else result
            seat.leave([*self.referee.pending_events[number], told])
        timings = [Timing(len(each), sum(each), max(each, default=0.0)) for each in self._seconds]
        self.seats = []  # They point back here, and a cycle would wait for the garbage collector.
        outcome = Outcome(
            result.scores,
            result.winners,
            forfeits,
            self.moves,
            tuple(timings),
            tuple(self.notes),
            tuple(self._waiting),
        )
        self._on_finish(self, outcome)


def _as_told_to(seat: int, result: GameOver, forfeits: Sequence[Forfeit]) -> GameOver:
    """The result for one seat. It gets only the cause of another's forfeit, never a hidden card."""
    reasons = [(f.seat, f.reason if f.seat == seat else f.cause.value) for f in forfeits]
    return GameOver(result.scores, result.winners, tuple(reasons))
