"""Feed a recorded game to an agent in this process, where a debugger can follow it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cardhall.agents.hosting import AgentSource, GlobalGenerators
from cardhall.dealer.errors import InputError, cannot_start
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.referee import Referee
from cardhall.dealer.runner.in_process import InProcessHost
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event, Move
from cardhall.protocol.state import State


class DecisionPoint(NamedTuple):
    """Where a recorded game stands when the agent is to decide."""

    number: int
    """Of the decision, from 1."""
    moves_made: int
    state: State
    """It moves on with the record."""
    new_events: Sequence[Event]
    """What the seat has been told since its last decision."""
    is_chosen: bool
    """Whether it is the decision that was asked for, or else the last."""


class Decision(NamedTuple):
    """What the agent does now, beside what was recorded (`None` past the record's last move)."""

    number: int
    moves_made: int
    chosen: Move | Fault
    recorded: Move | None
    objection: str = ""
    """Why `chosen` is not legal."""

    @property
    def departs(self) -> bool:
        """Whether it is anything but the recorded move."""
        is_bad = isinstance(self.chosen, Fault) or bool(self.objection)
        return is_bad or self.recorded not in (None, self.chosen)


def count_decisions(record: Record, seat: int) -> int:
    """Including the one at which the record stops, if it is this seat's."""
    return sum(
        referee.state.prompt is TURN and referee.state.seat == seat for referee in steps(record)
    )


def require_decision(record: Record, seat: int, number: int) -> None:
    total = count_decisions(record, seat)
    if not 1 <= number <= total:
        raise InputError(f"{record.names[seat]} has decisions 1 to {total} here, and no {number}")


def replay_decisions(
    record: Record,
    seat: int,
    source: AgentSource,
    until: int | None,
    before: Callable[[DecisionPoint], None] = lambda point: None,
) -> Iterator[Decision]:
    """Take the agent through the seat's decisions, with the seed that it had.

    The game follows the record, whatever the agent chooses now. `before` is called just before
    each decision. The last is decision `until`, if that is given.
    """
    last = until or count_decisions(record, seat)
    generators = GlobalGenerators()
    host = InProcessHost(record.names[seat], source, record.game, None)
    if host.fault:
        raise cannot_start("the agent", host.fault)
    generators.begin_game(seed := seeds.for_agent(record.seed, seat))
    driver = host.driver(seed, GAMES[record.game].tracker())

    number = 0
    new_events: list[Event] = []
    replies = zip(steps(record), [*record.moves, None], strict=True)
    for moves_made, (referee, recorded) in enumerate(replies):
        if referee.state.prompt is None or referee.state.seat != seat:
            continue
        is_decision = referee.state.prompt is TURN
        number += is_decision
        new_events += referee.pending_events[seat]
        if is_decision:
            before(DecisionPoint(number, moves_made, referee.state, new_events, number == last))
            new_events = []
        try:
            chosen = driver.respond(referee.pending_events[seat], referee.state.prompt)
        except Fault as fault:
            yield Decision(number, moves_made, fault, recorded)
            return
        referee.pending_events[seat].clear()
        if is_decision:
            yield Decision(number, moves_made, chosen, recorded, _objection(referee, chosen))
        elif recorded is None and (objection := _objection(referee, chosen)):
            yield Decision(number, moves_made, chosen, recorded, objection)
        if is_decision and number == until:
            return


def _objection(referee: Referee, move: Move) -> str:
    try:
        referee.state.copy().step(move)
    except Fault as fault:
        return fault.summary
    return ""
