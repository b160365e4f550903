"""The adapter that seats a program in any language, and the ways in which such a program fails.

The kit holds the hand and gives the replies that leave no choice, as it does for any agent. The
adapter puts each event and decision into lines, and has the program choose.
"""

import copy
import os
import random
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from cardhall.agents import system
from cardhall.agents.host.children import EXIT_SECONDS, FIRST_LOOK_SECONDS, Children
from cardhall.agents.kit.agent import Agent, AgentMaker, Seating
from cardhall.agents.kit.history import SeatHistory
from cardhall.agents.system.workplace import words_in_workplace
from cardhall.protocol.common import GameOver
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.lines import (
    GREETING,
    MAX_SEED,
    REMINDER,
    decision_lines,
    message_line,
    read_move,
    read_note,
    start_line,
)
from cardhall.protocol.message import Event, Move
from cardhall.protocol.notes import MAX_NOTE_LENGTH
from cardhall.protocol.text import one_line
from cardhall.protocol.ticket import TICKET_VARIABLE

MAX_REPLY_BYTES = 4096
QUOTE_LENGTH = 60
UNTIMED_SECONDS = 5.0
"""Without a clock, a program is asked after this long whether it is still thinking."""

_FIRST_GLANCE_SECONDS = 0.0002
"""We poll for a program's first read, which a compiled one makes within a millisecond."""
_PROBE_SECONDS = 0.05
_MAX_NOTE_BYTES = 5 * MAX_NOTE_LENGTH
"""Room for a note's numbers and for its text in any script. The rest of the line is dropped."""

NO_BOT_ADVICE = "If it is no bot yet, begin with `cardhall new`"

_FLUSH_ADVICE = (
    "Out of time. The program is waiting for more input, but no whole line has come from it.\n"
    "After each `go`, print a move, end the line and flush stdout:\n"
    "cout << endl in C++, fflush(stdout) in C, System.out.flush() in Java.\n"
)
_CRASH_ADVICE = (
    "To find the line, play with --record game.json, and run your debugger on the input from\n"
    "`cardhall debug game.json --agent YOUR_FILE --save-input input.txt`."
)


class LineAgentMaker(AgentMaker):
    """The maker of one program's `LineAgent`s."""

    def __init__(self, program: "Program") -> None:
        super().__init__(LineAgent)
        self.program = program
        self.prepares_runs = False
        weakref.finalize(self, program.children.close, EXIT_SECONDS)

    def seated(self, seating: Seating) -> AbstractContextManager[None]:
        """A remote dealer times every request, so each run is started as the last game ends."""
        self.prepares_runs = True
        return super().seated(seating)

    def make(self, seed: str, history: SeatHistory) -> "LineAgent":
        return LineAgent(self, history, seed)


class LineAgent(Agent[Any]):
    """One game's seat for a program. Lines gather here until the program has to hear them."""

    def __init__(self, maker: LineAgentMaker, history: SeatHistory, seed: str) -> None:
        self._history = history
        self._game = game = history.game
        self._maker = maker
        self._lines = [start_line(random.Random(seed).randint(1, MAX_SEED), game)]
        self._has_moved = False
        self._run = maker.program.take()
        # The kit drops an agent when its table closes, even in a game that is called off.
        weakref.finalize(self, self._run.child.close).atexit = False

    def observe(self, event: Event) -> None:
        self._lines.append(message_line(event))
        if type(event) is GameOver:
            maker = self._maker
            is_timed = maker.timeout is not None and not maker.prepares_runs
            self._run.finish("".join(self._lines), is_timed=is_timed)
            if maker.prepares_runs:
                maker.program.prepare()

    def choose(self, view: Any) -> Move:
        timeout = self._maker.timeout
        text = "".join(
            [*self._lines, *decision_lines(self._game, view, timeout or UNTIMED_SECONDS)]
        )
        self._lines.clear()
        line = self._run.ask(text, timeout, self._take_note)
        move = read_move(self._game, line)
        if move is None:
            summary = _no_move(line, view.legal_moves[0])
            if not self._has_moved:
                summary += f". {NO_BOT_ADVICE}"
            raise self._run.child.give_up(Cause.UNREADABLE_MOVE, summary)
        self._has_moved = True
        if move not in view.legal_moves:
            self._run.require_silence()  # It may be a second line for the last `go`.
        return move  # If it is not legal, the dealer says which rule it breaks.

    def _take_note(self, line: str) -> bool:
        """Store the line if it is a note, and say whether it was.

        A move may be called `note` too.
        """
        if not (note := read_note(line)) or read_move(self._game, line[:QUOTE_LENGTH]):
            return False
        self._history.note(*note)
        return True


def _no_move(line: str, example: Move) -> str:
    printed = f"printed '{one_line(line, QUOTE_LENGTH)}', which is no move"
    openings = ("legal ", f"{example.tag} ", f"{example.tag}(")
    if line.lower().startswith(openings) or line.replace(" ", "").isdigit():
        right = message_line(example).strip()
        return f"{printed}: print just what followed `legal`, such as '{right}'"
    return f"{printed}: stdout is for moves alone, so print debug text to stderr (cerr in C++)"


class Program:
    """A command, which is run anew for each game. Its first run shows whether it starts at all."""

    def __init__(
        self, children: Children, words: Sequence[str], folder: str, input_file: str = ""
    ) -> None:
        """With `input_file`, every line that the program is given is also copied to that file."""
        self.children = children
        self.words, self.folder, self.input_file = words, folder, input_file
        self.can_end: bool | None = None
        """Whether any run has ended by itself after its game. `None` until one has had to."""
        self._spare: Run | None = Run(self)

    def among(self, children: Children) -> "Program":
        """A copy of this program, whose runs belong to another lane's `children`."""
        twin = copy.copy(self)
        twin.children, twin._spare = children, None
        return twin

    def prepare(self) -> None:
        """Have the next game's run ready, so that its start is on no clock for a move."""
        self._spare = self._spare or Run(self)

    def take(self) -> "Run":
        run, self._spare = self._spare, None
        return run or Run(self)


class Run:
    """One process of a program, for one game."""

    def __init__(self, program: Program) -> None:
        """Start it, and wait until it reads."""
        self._program = program
        self._last_line: str | None = None
        environment = {name: text for name, text in os.environ.items() if name != TICKET_VARIABLE}
        words, folder = program.words, program.folder
        with program.children.workplace_for_start(folder) as workplace:
            words = words_in_workplace(words, folder) if workplace else words
            self.child = program.children.start(words, workplace or folder, environment)
        self.child.workplace = workplace
        if not self._is_reading():
            raise self._cannot_start()

    def ask(self, text: str, timeout: float | None, take_note: Callable[[str], bool]) -> str:
        """Send `text`, and return the program's next line that is neither blank nor a note."""
        self.require_silence(0)
        self._tell(text)
        due = monotonic() + (timeout or UNTIMED_SECONDS)
        while take_note(line := self._next_line(due, has_clock=timeout is not None)):
            pass
        self._last_line = line
        return line

    def _next_line(self, due: float | None, *, has_clock: bool) -> str:
        """Wait for a line. Past `due` this only gives advice, since the dealer keeps the clock."""
        child = self.child
        while not self._has_line:
            if child.unread.lstrip().lower().startswith(b"note "):
                child.unread = child.unread[:_MAX_NOTE_BYTES]
            elif len(child.unread) > MAX_REPLY_BYTES:
                raise child.give_up(
                    Cause.UNREADABLE_MOVE,
                    f"printed over {MAX_REPLY_BYTES:,} bytes without ending a move's line: "
                    "print one move and a newline, and all else to stderr",
                )
            if not child.listen() and not self._has_line:
                raise self._ended()
            if due and monotonic() > due and not self._has_line:
                due = None
                if self._is_stuck():
                    child.pass_on(_FLUSH_ADVICE)
                    if not has_clock:  # Nothing else would end the wait.
                        raise child.give_up(Cause.TIMEOUT, "its program did not flush its move")
        return self._take_line()

    def require_silence(self, seconds: float = _PROBE_SECONDS) -> None:
        """Raise a `Fault` if a second line follows the program's last move within `seconds`."""
        if self._last_line is None:
            return
        if not self._has_line:
            self.child.take_output(seconds)
        if self._has_line:
            first, second = (
                one_line(x, QUOTE_LENGTH) for x in (self._last_line, self._take_line())
            )
            raise self.child.give_up(
                Cause.PROTOCOL,
                f"printed two lines for one `go`, '{first}' and '{second}': "
                "print one move, and all else to stderr",
            )

    def finish(self, text: str, *, is_timed: bool) -> None:
        """Tell it the last lines of its game, and let it deal with them and end."""
        self._tell(text)
        self.child.end_input()
        program = self._program
        seconds = _PROBE_SECONDS if program.can_end is False else UNTIMED_SECONDS
        with suppress(Fault):  # Its time is up.
            status = self.child.await_end(None if is_timed else seconds)
            program.can_end = program.can_end or status is not None
        self.child.close()

    @property
    def _has_line(self) -> bool:
        return b"\n" in self.child.unread.lstrip()

    def _take_line(self) -> str:
        line, _, self.child.unread = self.child.unread.lstrip().partition(b"\n")
        return line.decode("utf-8-sig", "replace").strip()

    def _tell(self, text: str) -> bool:
        data = text.encode()
        if self._program.input_file:
            with Path(self._program.input_file).open("ab") as file:
                file.write(data)
        return self.child.tell(data)

    def _is_reading(self) -> bool:
        """Wait until it has read the greeting. False if it ends first."""
        is_sent, pause = self._tell(GREETING), _FIRST_GLANCE_SECONDS
        while len(self.child.unread) <= MAX_REPLY_BYTES:
            is_running = self.child.listen(pause)
            if is_sent and self.child.input.is_drained():
                break
            if not is_running:
                return False
            pause = min(pause + _FIRST_GLANCE_SECONDS, FIRST_LOOK_SECONDS)
        return True

    def _is_stuck(self) -> bool:
        """Whether the program waits for input although it owes a move, and so forgot to flush."""
        is_sent, was_read = self._tell(REMINDER), False
        deadline = monotonic() + _PROBE_SECONDS
        while is_sent and not self._has_line:
            if monotonic() > deadline:
                return was_read
            was_read = self.child.input.is_drained()
            self.child.take_output(FIRST_LOOK_SECONDS)
        return False

    def _cannot_start(self) -> Fault:
        status = self.child.await_end(EXIT_SECONDS)
        summary = f"{_how_it_ended(status)} before it read a line"
        if not status:
            summary += ": it must read its stdin, or be named with cmd: if it speaks ZeroMQ"
            summary += f". {NO_BOT_ADVICE}"
        return self._give_up(Cause.NO_START, summary, status)

    def _ended(self) -> Fault:
        status = self.child.await_end(EXIT_SECONDS)
        summary = _how_it_ended(status)
        if status == 0:
            summary += " in the middle of a game: read on until the input ends"
        has_crashed = status and system.crash_reason(status)
        return self._give_up(Cause.KILLED if has_crashed else Cause.EXITED, summary, status)

    def _give_up(self, cause: Cause, summary: str, status: int | None) -> Fault:
        fault = self.child.give_up(cause, summary, status)
        if status and system.crash_reason(status):
            return fault.with_detail(f"{fault.detail.rstrip()}\n{_CRASH_ADVICE}".lstrip())
        return fault


def _how_it_ended(status: int | None) -> str:
    if status is None:
        return "its program closed its stdout"
    if (end := system.crash_reason(status)) is None:
        return f"its program ended with status {status}"
    usual = f" (often {end.usual_cause})" if end.usual_cause else ""
    return f"its program died of {end.name}{usual}"
