"""Run a record through the referee, with no agents, and check all that it claims."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cardhall.dealer.errors import InputError
from cardhall.dealer.records.record import Record, read_record
from cardhall.dealer.referee.outcome import Forfeit, game_over
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import BUILT_IN, GAMES
from cardhall.protocol.state import State


def steps(record: Record) -> Iterator[Referee]:
    """Replay the record, and yield the same referee after the deal and after each move."""
    referee = Referee(GAMES[record.game], record.setup, watched=True)
    yield referee
    for number, move in enumerate(record.moves, start=1):
        if referee.state.prompt is None:
            raise InputError(f"move {number} comes after the end of the game")
        try:
            referee.play(move)
        except Fault as fault:
            raise InputError(
                f"move {number} is wrong: {referee.state.names[referee.state.seat]} {fault.summary}"
            ) from None
        yield referee


def verify(record: Record) -> Referee:
    """The referee at the end of the record, once its moves and its result have proved true."""
    noted = {note.move: note.seat for note in record.notes}
    for number, referee in enumerate(steps(record)):
        if referee.state.prompt is TURN and noted.get(number) == referee.state.seat:
            del noted[number]
    if noted:
        raise InputError("it has a note that belongs to no decision of its seat")
    verify_ending(
        referee.state,
        len(record.moves),
        record.scores,
        record.forfeits,
        interrupted=record.interrupted,
    )
    result = game_over(referee.state, record.forfeits)
    if record.winners != (() if record.interrupted else result.winners):
        raise InputError("its winners do not follow from its scores")
    return referee


def verify_ending(
    state: State,
    moves: int,
    scores: tuple[int, ...],
    forfeits: Sequence[Forfeit],
    *,
    interrupted: bool = False,
) -> None:
    """Check what is claimed of a game against the state after all its moves."""
    if state.prompt is not None and not (forfeits or interrupted):
        raise InputError(f"the moves stop after move {moves}, before the game is over")
    if state.prompt is None and forfeits:
        raise InputError("it claims a forfeit in a game that was played to its end")
    if scores != state.scores:
        raise InputError(f"it claims the scores {scores}, but the moves give {state.scores}")


def other_cause(game: str) -> str:
    """What to add where a stored game does not replay, since a plug-in may be to blame."""
    if game in BUILT_IN:
        return ""
    return f". Perhaps the rules of '{game}' have changed, or use chance of their own"


def open_record(path: Path) -> Record:
    """Read a record file and verify it."""
    record, is_intact = read_record(path)
    try:
        verify(record)
    except InputError as error:
        raise InputError(f"{path}: {error}{other_cause(record.game)}") from None
    if not is_intact:
        raise InputError(f"{path}: the record was altered: its checksum does not match")
    return record
