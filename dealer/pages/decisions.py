"""The viewer for `cardhall debug`, with what an agent chose and printed at each decision."""

import io
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from cardhall.agents.hosting import AgentSource
from cardhall.agents.viewer.frames import Json
from cardhall.agents.viewer.gestures import gesture_for
from cardhall.dealer.pages.viewer import viewer_page
from cardhall.dealer.records.debugging import Decision, replay_decisions
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Move
from cardhall.protocol.state import State
from cardhall.protocol.text import last_lines

MAX_PRINTED_LENGTH = 10_000
"""For one decision. Of more, the end is kept."""


def decisions_with_output(
    record: Record, seat: int, source: AgentSource
) -> list[tuple[Decision, str]]:
    """Each decision, with all that the agent has printed since the one before it."""
    printed, decisions = _Recorder(), []
    stream = io.TextIOWrapper(
        io.BufferedWriter(printed), "utf-8", "backslashreplace", write_through=True
    )
    with redirect_stdout(stream), redirect_stderr(stream):
        for made in replay_decisions(record, seat, source, None):
            stream.flush()
            decisions.append((made, printed.take()))
    return decisions


def debugging_page(
    record: Record,
    seat: int,
    agent_name: str,
    decisions: Sequence[tuple[Decision, str]],
    opens_at: int | None,
) -> str:
    """It opens at the decision of that number, or else at the first that is not as recorded."""
    game = GAMES[record.game]
    by_step = {made.moves_made: (made, printed) for made, printed in decisions}
    notes = [
        _note(game, referee.state, *by_step[step])
        for step, referee in enumerate(steps(record))
        if step in by_step
    ]
    wanted = [n for n in notes if (n["number"] == opens_at if opens_at else n["departs"])]
    step = (wanted or notes)[0]["step"] if notes else 0
    return viewer_page(
        record, {"agent": agent_name, "seat": seat, "step": step, "decisions": notes}
    )


def _note(game: Game, state: State, made: Decision, printed: str) -> Json:
    if isinstance(made.chosen, Fault):
        chosen, problem = str(made.chosen), made.chosen.detail
    elif made.objection:
        chosen, problem = f"{made.chosen}, which is not legal: it {made.objection}", ""
    else:
        chosen, problem = _in_words(game, state, made.chosen), ""
    recorded = made.recorded and _in_words(game, state, made.recorded)
    if made.departs and recorded == chosen:  # Two equal cards of one hand, say.
        chosen, recorded = f"{chosen}, as {made.chosen}", f"{recorded}, as {made.recorded}"
    return {
        "number": made.number,
        "step": made.moves_made,
        "departs": made.departs,
        "chosen": chosen,
        "recorded": recorded,
        "problem": problem,
        "printed": printed,
    }


def _in_words(game: Game, state: State, move: Move) -> str:
    if state.prompt is not TURN or move not in state.legal_moves:
        return str(move)
    return gesture_for(game, move, state.view(state.seat), game.scene.piles(state)).label


class _Recorder(io.RawIOBase):
    """A file that keeps only the end of what is written to it, since there may be any amount."""

    _MOST_BYTES = 4 * (MAX_PRINTED_LENGTH + 1)

    def __init__(self) -> None:
        self._kept = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._kept = (self._kept + bytes(data))[-self._MOST_BYTES :]
        return len(data)

    def take(self) -> str:
        kept, self._kept = self._kept, b""
        return last_lines(kept.decode(errors="replace"), MAX_PRINTED_LENGTH)
