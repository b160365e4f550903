"""Trusted Python agents that play inside the dealer, with no socket and no clock."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from cardhall.agents.hosting import (
    HUMAN,
    AgentDriver,
    AgentSource,
    LineLabels,
    PrivateImports,
    SeatHistory,
    load,
    maker_for,
)
from cardhall.dealer.entrants.entrant import Entrant, PythonEntrant
from cardhall.dealer.entrants.programs import Program
from cardhall.dealer.errors import InputError, StartError, cannot_start
from cardhall.dealer.processes.building import adapter_for, ready_to_run
from cardhall.dealer.processes.output import OutputSink, game_label
from cardhall.dealer.referee.referee import Referee
from cardhall.dealer.referee.table import Seat, Table
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event, Move, Prompt
from cardhall.protocol.state import State, Tracker


def source_in_process(entrant: Entrant, input_file: Path | None = None) -> AgentSource:
    """What to load for a debugger or a test.

    Of a program, only the adapter runs in this process.
    """
    refuse_handed_in(entrant)
    if isinstance(entrant, Program) and entrant.speaks_lines:
        try:
            return adapter_for(ready_to_run(entrant), input_file)
        except StartError as error:
            raise StartError(f"{entrant.name} cannot start: {error}", error.detail) from None
    if not isinstance(entrant, PythonEntrant) or entrant.is_person:
        raise InputError("only a Python agent, or a program that speaks in lines, can run here")
    return entrant.source


def refuse_handed_in(entrant: Entrant) -> None:
    """Refuse a student's code. The commands and functions that have no sandbox call this."""
    if entrant.is_handed_in:
        raise InputError(
            f"{entrant.name} comes from a course's download, and there is no sandbox here. "
            f"To run it with all your rights, name its copy: {entrant.home}"
        )


class InProcessHost:
    """An agent class that is loaded into the dealer, and can sit at any number of tables."""

    def __init__(
        self, name: str, source: AgentSource, game: str, output: OutputSink | None
    ) -> None:
        """With `output`, what the agent prints goes there; otherwise to the streams as they are."""
        self.fault: Fault | None = None
        self._game = GAMES[game]
        self._is_live = source == AgentSource("builtin", HUMAN)
        self._stream = _SinkStream(name, output) if output else None
        self._imports = None
        if source.kind in ("file", "module"):
            self._imports = PrivateImports(source.folder if source.runs_in_folder else None)
        try:
            with self._imports or nullcontext(), _printing_to(self._stream):
                makers = load(source)
            self.maker = maker_for(makers, self._game)
        except Fault as fault:
            self.fault = fault
        # The kit's own agents print nothing, and capturing costs time at each move.
        if source.kind == "builtin":
            self._stream = None

    def sit(self, table: Table, seat: int, seed: str) -> Seat:
        history = None
        if not self.maker.observes:
            # Making events that nobody reads would cost in-process play a quarter of its speed.
            table.referee.mute(seat)
            history = _ReplayedHistory(table, seat)
        tracker = _StateTracker(table.referee.state, seat)
        driver = self.driver(seed, tracker, history)
        driver.on_note = table.take_note
        if self._is_live:
            table.keep_posted(seat, driver.follow)
        return _CapturedSeat(driver, self._stream, table.game_number) if self._stream else driver

    def driver(
        self, seed: str, tracker: Tracker, history: SeatHistory | None = None
    ) -> AgentDriver:
        if self._imports is None:
            return AgentDriver(self._game, self.maker, seed, tracker, history)
        driver = _DriverWithImports(self._game, self.maker, seed, tracker, history)
        driver.imports = self._imports
        return driver


def host_here(name: str, source: AgentSource, game: str) -> InProcessHost:
    """Load an agent for a test, a debugger or an environment, or raise `StartError`."""
    host = InProcessHost(name, source, game, None)
    if host.fault:
        raise cannot_start(name, host.fault)
    return host


class _DriverWithImports(AgentDriver):
    """A driver whose agent finds its own modules, even when it imports them inside a method."""

    imports: PrivateImports

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move:
        if prompt is not TURN and self.agent is not None and self._maker.only_chooses:
            return super().respond(events, prompt)  # None of its code runs.
        with self.imports:
            return super().respond(events, prompt)

    def tell(self, events: Sequence[Event]) -> None:
        with self.imports:
            super().tell(events)


class _StateTracker(Tracker):
    """A tracker that reads a seat's view off the true state, which spares it a second copy."""

    def __init__(self, state: State, seat: int) -> None:
        self._state = state
        self._seat = seat

    def follow(self, events: Iterable[Event]) -> None:
        """Does nothing: the state is already up to date."""

    def view(self) -> Any:
        return self._state.view(self._seat)

    def answer(self, prompt: Prompt) -> Move:
        return self._state.answer


class _ReplayedHistory(SeatHistory):
    """The history of a seat that is told nothing. If it is ever wanted, a replay makes it."""

    __slots__ = ("_moves", "_moves_replayed", "_replay", "_seat", "_setup")

    def __init__(self, table: Table, seat: int) -> None:
        super().__init__(table.referee.game)
        self._setup, self._moves, self._seat = table.referee.setup, table.moves, seat
        self._replay: Referee | None = None
        self._moves_replayed = 0

    def told(self) -> list[Event]:
        if self._replay is None:
            assert self._setup, "only the test kit deals by hand, and it mutes no seat"
            self._replay = Referee(self.game, self._setup)
        for move in self._moves[self._moves_replayed :]:
            self._replay.play(move)
        self._moves_replayed = len(self._moves)
        return self._replay.pending_events[self._seat]


class _SinkStream(io.TextIOBase):
    """A stand-in for stdout and stderr that leads to an agent's log."""

    def __init__(self, name: str, output: OutputSink) -> None:
        self._name = name
        self._output = output
        self.labels = LineLabels(game_label)

    def write(self, text: str) -> int:
        if text:
            self._output.write(
                self._name, self.labels.labelled(text).encode(errors="backslashreplace")
            )
        return len(text)


class _CapturedSeat:
    """A seat whose prints are captured while it moves."""

    def __init__(self, seat: Seat, stream: _SinkStream, game_number: int) -> None:
        self._seat = seat
        self._stream = stream
        self._game_number = game_number

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move | None:
        streams = sys.stdout, sys.stderr  # `_printing_to` would take longer than most moves.
        sys.stdout = sys.stderr = self._stream
        self._stream.labels.current = self._game_number
        try:
            return self._seat.respond(events, prompt)
        finally:
            sys.stdout, sys.stderr = streams

    def leave(self, events: Sequence[Event]) -> None:
        self._stream.labels.current = self._game_number
        with _printing_to(self._stream):
            self._seat.leave(events)


@contextmanager
def _printing_to(stream: _SinkStream | None) -> Iterator[None]:
    with redirect_stdout(stream or sys.stdout), redirect_stderr(stream or sys.stderr):
        yield
