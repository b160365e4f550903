"""The agent that stands in for a program in any language.

The kit holds the hand and gives the replies that leave no choice, as it does for any agent. This
one puts each event and decision into lines, and has the program choose.
"""

import random
import weakref
from contextlib import AbstractContextManager
from typing import Any

from cardhall.agents.adapters.program import NO_BOT_ADVICE, QUOTE_LENGTH, UNTIMED_SECONDS, Program
from cardhall.agents.kit.agent import Agent, AgentMaker, Seating
from cardhall.agents.kit.history import SeatHistory
from cardhall.protocol.common import GameOver
from cardhall.protocol.faults import Cause
from cardhall.protocol.lines import (
    MAX_SEED,
    decision_lines,
    message_line,
    read_move,
    read_note,
    start_line,
)
from cardhall.protocol.message import Event, Move
from cardhall.protocol.text import one_line

_EXIT_SECONDS = 1.0


class LineAgentMaker(AgentMaker):
    """The maker of one program's `LineAgent`s."""

    def __init__(self, program: Program) -> None:
        super().__init__(LineAgent)
        self.program = program
        self.prepares_runs = False
        weakref.finalize(self, program.children.close, _EXIT_SECONDS)

    def seated(self, seating: Seating) -> AbstractContextManager[None]:
        """At a remote seat, only the end of one game leaves time to start the next one's run."""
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
        """False if the line is none. A game may have a move that is called `note`."""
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
