"""One agent at one table. The same code serves an agent process and in-process play."""

import reprlib
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, cast

from cardhall.agents.kit.agent import AgentMaker, Resignation
from cardhall.agents.kit.awaiting import awaited
from cardhall.agents.kit.history import SeatHistory
from cardhall.agents.kit.tracebacks import describe_error, own_traceback
from cardhall.protocol.common import Turn
from cardhall.protocol.envelopes import Failure, Reply, Request
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.game import Game
from cardhall.protocol.lines import message_line, read_move
from cardhall.protocol.message import Event, Move, Prompt
from cardhall.protocol.notes import Numbers
from cardhall.protocol.state import Tracker

_LONGEST_LINE = 500
"""A longer reply is cut, since `read_move` caches what it reads. No move is nearly this long."""


class AgentDriver:
    """The code between one game's events and one agent's methods.

    It makes the agent, passes events on, and turns whatever goes wrong in the agent into a `Fault`.
    """

    def __init__(
        self,
        game: Game,
        maker: AgentMaker,
        seed: str,
        tracker: Tracker,
        history: SeatHistory | None = None,
    ) -> None:
        self._game = game
        self._turn_moves = game.moves
        self._maker = maker
        self._seed = seed
        self._tracker = tracker
        self._history = history or SeatHistory(game)
        self.observes = maker.observes
        self.agent: Any = None
        self.has_failed = False
        self.on_note: Callable[[str | None, Numbers], None] | None = None
        """Takes the notes of a seat in the dealer's process. Elsewhere, a note goes with its
        reply."""

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move:
        """Catch up on `events`, then reply to `prompt`."""
        if events:
            self._tracker.follow(events)
            self._history.events += events
        view = self._tracker.view() if type(prompt) is Turn else None
        try:  # Only the agent's own mistakes are its faults.
            # Made here, not at the start, so that its faults fall on a request like any other.
            if self.agent is None or self.observes:
                self._tell_agent(events)
            if view is not None:
                move: Move = self.agent.choose(view)
                return (
                    move if type(move) in self._turn_moves else self._read_move(awaited(move), view)
                )
            if not self._maker.answers_itself:
                return self._tracker.answer(prompt)
            return cast(Move, self.agent._own_answer(self._tracker.view(), prompt))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.has_failed = not isinstance(error, Resignation)  # They still see the result.
            raise fault_from(error) from None
        finally:
            if self._history.notepad and self.on_note and view is not None:
                self.on_note(*self._take_note())

    def answer(self, request: Request[Any]) -> Reply[Move] | Failure:
        """Reply to a request that has come over a connection. A fault becomes a `Failure`."""
        began = self._start_clock()
        reply: Reply[Move] | Failure
        try:
            move = self.respond(request.events, request.prompt)
            reply = Reply(request.table, request.request, move, int((perf_counter() - began) * 1e6))
        except Fault as fault:
            reply = failure(request, fault)
        if self._history.notepad and type(request.prompt) is Turn:
            reply.note, reply.numbers = self._take_note()
        return reply

    def follow(self, events: Sequence[Event], seat: int) -> None:
        """Pass on a live seat's news. `seat` has the next move."""
        self._tracker.follow(events)
        self.tell(events)
        self.agent._await_move_of(seat)

    def leave(self, events: Sequence[Event]) -> None:
        """Pass on the last events. The game is decided, so a mistake now is only printed."""
        if self.observes and not self.has_failed:
            self._start_clock()
            try:
                self.tell(events)
            except (Exception, SystemExit) as error:
                print(own_traceback(error))  # noqa: T201 - this is the agent's own output

    def tell(self, events: Sequence[Event]) -> None:
        """Pass on events that no prompt follows. Whatever the agent raises goes to the caller."""
        self._history.events += events
        self._tell_agent(events)

    def _tell_agent(self, events: Sequence[Event]) -> None:
        if self.agent is None:
            self.agent = self._maker.make(self._seed, self._history)
        if self.observes:
            for event in filter(None, events):
                if (result := self.agent.observe(event)) is not None:
                    awaited(result)

    def _start_clock(self) -> float:
        now = perf_counter()
        if self._maker.timeout:
            self._history.deadline = now + self._maker.timeout
        return now

    def _take_note(self) -> tuple[str | None, Numbers]:
        notepad, self._history.notepad = self._history.notepad, None
        assert notepad
        return notepad.text, notepad.numbers

    def _read_move(self, value: Any, view: Any) -> Move:
        """Accept a move, its line, a list or array of one move, or a move's fields as a tuple."""
        if type(value) in self._turn_moves:
            return cast(Move, value)
        legal_moves: Sequence[Move] = view.legal_moves
        if isinstance(value, str):
            return self._read_line(value, legal_moves)
        items = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(items, list | tuple):
            if len(items) == 1 and isinstance(items[0], self._turn_moves):
                return items[0]
            for move in legal_moves:
                if list(vars(move).values()) == [move.tag, *items]:
                    return move
        hint = " (is a `return` missing?)" if value is None else ""
        raise Fault(
            Cause.UNREADABLE_MOVE,
            f"choose returned {brief(value)}, not one of view.legal_moves{hint}",
            f"Legal moves: {', '.join(map(repr, legal_moves))}",
        )

    def _read_line(self, line: str, legal_moves: Sequence[Move]) -> Move:
        move = read_move(self._game, " ".join(line.split())[:_LONGEST_LINE])
        if move is not None and move in self._game.actions:
            return move  # If it is not legal now, the dealer says which rule it breaks.
        raise Fault(
            Cause.UNREADABLE_MOVE,
            f"choose returned {brief(line)}, not one of view.legal_moves or a move's line",
            f"Legal moves: {', '.join(message_line(move).strip() for move in legal_moves)}",
        )


def failure(request: Request[Any], fault: Fault) -> Failure:
    cause: Any = fault.cause.value
    return Failure(
        request.table, request.request, fault.summary, fault.detail, cause, fault.is_from_outside
    )


def brief(value: object) -> str:
    """A short text for any value, without the memory address that would differ between runs."""
    if type(value).__repr__ is object.__repr__ or callable(value) or hasattr(value, "__next__"):
        return f"a {type(value).__name__} object"
    return reprlib.repr(value)


def fault_from(error: BaseException) -> Fault:
    """The fault that an exception in an agent's code amounts to."""
    if isinstance(error, Fault):
        return error
    if isinstance(error, Resignation):
        return Fault(Cause.RESIGNED, str(error))
    if isinstance(error, SystemExit):
        return Fault(Cause.EXITED, f"called sys.exit({brief(error.code)})", own_traceback(error))
    return Fault(Cause.EXCEPTION, describe_error(error), own_traceback(error))
