"""Feed a recorded game to an agent in this process, where a debugger can follow it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from time import perf_counter
from typing import NamedTuple

from cardhall.agents.hosting import AgentDriver, AgentSource, GlobalGenerators
from cardhall.dealer.common.wording import note_in_words
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.dealer.referee import seeds
from cardhall.dealer.runner.in_process import host_here
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event, Move
from cardhall.protocol.state import State
from cardhall.protocol.viewer.frames import gesture_for


class DecisionPoint(NamedTuple):
    """Where a recorded game stands when the agent is asked for something."""

    number: int
    """The decision's number, from 1. A reply that leaves no choice has the number before it."""
    moves_made: int
    is_turn: bool
    recorded: str
    """The move that was made, in words; or empty if the record stops here."""
    situation: Sequence[str] = ()
    """At a turn: what has happened since the last, and the cards that only this seat sees."""


class Decision(NamedTuple):
    """What the agent does now."""

    point: DecisionPoint
    chosen: str = ""
    """Its move in words, unless there is a fault."""
    fault: Fault | None = None
    seconds: float = 0.0
    note: str = ""
    printed: str = ""
    """What it has printed since its last decision, if that was captured."""


def count_decisions(record: Record, seat: int) -> int:
    """The number of the seat's decisions, including one that the record stops at."""
    return sum(
        referee.state.prompt is TURN and referee.state.seat == seat for referee in steps(record)
    )


def require_decision(record: Record, seat: int, number: int) -> None:
    total = count_decisions(record, seat)
    if not 1 <= number <= total:
        raise InputError(f"{record.names[seat]} has decisions 1 to {total} here, and no {number}")


def replay_decisions(
    record: Record, seat: int, source: AgentSource, before: Callable[[DecisionPoint], None]
) -> Iterator[Decision]:
    """Take the agent through the seat's decisions, with the seed that it had.

    The game follows the record, whatever the agent chooses now, until the agent's code fails.
    `before` is called each time just before that code runs.
    """
    with closing(GlobalGenerators()) as generators:
        host = host_here("the agent", source, record.game)
        generators.begin_game(seed := seeds.for_agent(record.seed, seat))
        driver = host.driver(seed, GAMES[record.game].tracker())
        yield from _decisions_of(driver, record, seat, before)


def _decisions_of(
    driver: AgentDriver, record: Record, seat: int, before: Callable[[DecisionPoint], None]
) -> Iterator[Decision]:
    game = GAMES[record.game]
    notes: list[str] = []
    driver.on_note = lambda text, numbers: notes.append(note_in_words(text, numbers))

    number = 0
    unmentioned: list[Event] = []
    replies = zip(steps(record), [*record.moves, None], strict=True)
    for moves_made, (referee, recorded) in enumerate(replies):
        state, events = referee.state, referee.pending_events[seat]
        if state.prompt is None or state.seat != seat:
            continue
        is_turn = state.prompt is TURN
        number += is_turn
        unmentioned += events
        point = DecisionPoint(number, moves_made, is_turn, in_words(game, state, recorded))
        if is_turn:
            point = point._replace(situation=list(_situation(game, state, unmentioned)))
            unmentioned = []
        before(point)
        notes.clear()
        began = perf_counter()
        try:
            move = driver.respond(events, state.prompt)
        except Fault as fault:
            yield Decision(point, fault=fault, note="".join(notes))
            return
        seconds = perf_counter() - began
        events.clear()
        if objection := _objection(state, move):
            yield Decision(point, fault=objection, note="".join(notes))
        elif is_turn or recorded is None:
            yield Decision(point, in_words(game, state, move), None, seconds, "".join(notes))


def in_words(game: Game, state: State, move: Move | None) -> str:
    """A legal move, as in "ask Ben for fours". Equal cards of one hand give the same words."""
    if move is None:
        return ""
    if state.prompt is not TURN:
        return "give the one right answer"
    label = gesture_for(game, move, state.view(state.seat), game.scene.piles(state)).label
    return label[:1].lower() + label[1:]


def _situation(game: Game, state: State, events: Sequence[Event]) -> Iterator[str]:
    for event in events:
        yield from game.describe(event, state.names)
    for pile, cards in game.scene.piles(state).items():
        if pile.seat == state.seat and pile.shown == "to owner":
            yield f"{pile.label}: {' '.join(_spelled(game, card) for card in cards) or 'no cards'}"


def _spelled(game: Game, card: object) -> str:
    """A card as the results file writes it, with a letter for its suit and not a symbol."""
    face = game.scene.face(card)
    return str(card) if face.symbol else face.text


def _objection(state: State, move: Move) -> Fault | None:
    try:
        state.copy().step(move)
    except Fault as fault:
        return fault
    return None
