"""The agent that stands in for a program in any language.

The kit holds the hand and gives the replies that leave no choice, as it does for any agent. This
one puts each event and decision into lines, and has the program choose.
"""

import random
import weakref
from collections.abc import Sequence
from typing import Any

from cardhall.agents.adapters.program import Program
from cardhall.agents.kit.agent import Agent, AgentMaker
from cardhall.agents.kit.history import SeatHistory
from cardhall.protocol.common import GameOver
from cardhall.protocol.faults import Cause
from cardhall.protocol.game import Game
from cardhall.protocol.lines import MAX_SEED, decision_lines, message_line, read_move, start_line
from cardhall.protocol.message import Event, Move
from cardhall.protocol.text import one_line

_QUOTE_LENGTH = 60


class ProgramPool:
    """The processes of one program. Each has one game at a time, and then is free for the next."""

    def __init__(self, words: Sequence[str], folder: str, input_file: str) -> None:
        self._start = (words, folder, input_file)
        self._all = [Program(*self._start)]
        self._free = list(self._all)
        self.is_cheap = self._all[0].is_small
        """Whether it may as well have a process for each of many games."""
        weakref.finalize(self, _close, self._all)

    def take(self) -> Program:
        if self._free:
            return self._free.pop()
        self._all.append(Program(*self._start))
        return self._all[-1]

    def give_back(self, program: Program) -> None:
        if program.is_closed:
            self._all.remove(program)
        else:
            self._free.append(program)


def _close(programs: list[Program]) -> None:
    for program in programs:
        program.end_input()
    for program in programs:
        program.close()


class LineAgentMaker(AgentMaker):
    """The maker of one program's `LineAgent`s."""

    def __init__(self, pool: ProgramPool) -> None:
        super().__init__(LineAgent)
        self.pool = pool
        self.many_tables = pool.is_cheap

    def make(self, seed: str, history: SeatHistory) -> "LineAgent":
        return LineAgent(self, history.game, seed)


class LineAgent(Agent[Any]):
    """One game's seat for a program. Lines gather here until the program has to hear them."""

    def __init__(self, maker: LineAgentMaker, game: Game, seed: str) -> None:
        self._game = game
        self._maker = maker
        self._lines = [start_line(random.Random(seed).randint(1, MAX_SEED), game)]
        self._program: Program | None = None

    def observe(self, event: Event) -> None:
        self._lines.append(message_line(event))
        if type(event) is GameOver:
            self._send().note_end_of_game()

    def choose(self, view: Any) -> Move:
        self._lines += decision_lines(self._game, view)
        program = self._send()
        line = program.read_line(self._maker.timeout)
        move = read_move(self._game, line)
        if move is None:
            raise program.give_up(Cause.UNREADABLE_MOVE, _no_move(line, view.legal_moves[0]))
        return move  # If it is not legal, the dealer says which rule it breaks.

    def _send(self) -> Program:
        if self._program is None:
            self._program = self._maker.pool.take()
            # The kit drops an agent when its table closes, even in a game that is called off.
            weakref.finalize(self, self._maker.pool.give_back, self._program).atexit = False
        self._program.tell("".join(self._lines))
        self._lines.clear()
        return self._program


def _no_move(line: str, example: Move) -> str:
    printed = f"printed '{one_line(line, _QUOTE_LENGTH)}', which is no move"
    openings = ("legal ", f"{example.tag} ", f"{example.tag}(")
    if line.lower().startswith(openings) or line.replace(" ", "").isdigit():
        right = message_line(example).strip()
        return f"{printed}: print just what followed `legal`, such as '{right}'"
    return f"{printed}: stdout is for moves alone, so print debug text to stderr (cerr in C++)"
