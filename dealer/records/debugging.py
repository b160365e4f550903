"""Feed a recorded game to an agent in this process, where a debugger can follow it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cardhall.agents.hosting import Source
from cardhall.dealer import seeds
from cardhall.dealer.errors import InputError, cannot_start
from cardhall.dealer.games.base import Engine
from cardhall.dealer.hall.in_process import InProcessHost
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault
from cardhall.protocol.message import Move


class Decision(NamedTuple):
    """What the agent does now, beside what was recorded (`None` past the record's last move)."""

    number: int
    chosen: Move | Fault
    recorded: Move | None
    objection: str = ""
    """Why `chosen` is not legal."""


def count_decisions(record: Record, seat: int) -> int:
    """Including the one at which the record stops, if it is this seat's."""
    return sum(engine.prompt is TURN and engine.seat == seat for engine in steps(record))


def rehearse(
    record: Record, seat: int, source: Source, until: int | None, before_last: Callable[[], None]
) -> Iterator[Decision]:
    """Take the agent through the seat's decisions, with the seed that it had.

    The game follows the record, whatever the agent chooses now. `before_last` is called just
    before decision `until`; without `until`, before the seat's last request.
    """
    total = count_decisions(record, seat)
    if until is not None and not 1 <= until <= total:
        raise InputError(f"{record.names[seat]} has decisions 1 to {total} here, and no {until}")
    host = InProcessHost(record.names[seat], source, record.game, None)
    if host.fault:
        raise cannot_start("the agent", host.fault)
    sitting = host.sitting(seeds.for_agent(record.seed, seat))

    number = 0
    for engine, recorded in zip(steps(record), [*record.moves, None], strict=True):
        if engine.prompt is None or engine.seat != seat:
            continue
        is_decision = engine.prompt is TURN
        number += is_decision
        if is_decision and number == (until or total):
            before_last()
        try:
            chosen = sitting.respond(engine.news[seat], engine.prompt)
        except Fault as fault:
            yield Decision(number, fault, recorded)
            return
        engine.news[seat].clear()
        if is_decision:
            yield Decision(number, chosen, recorded, _objection(engine, chosen))
        elif recorded is None and (objection := _objection(engine, chosen)):
            yield Decision(number, chosen, recorded, objection)
        if is_decision and number == until:
            return


def _objection(engine: Engine, move: Move) -> str:
    try:
        if move not in engine.legal_moves():
            engine.apply(move)  # A refusal changes nothing.
    except Fault as fault:
        return fault.summary
    return ""
