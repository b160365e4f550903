"""A contest's game, in the compact form in which it is sent and stored."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import msgspec

from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.records.replay import verify_ending
from cardhall.dealer.referee.outcome import Forfeit, Note, Outcome, Timing
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import MAX_ACTIONS
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Move

_FORCED = MAX_ACTIONS
"""Stands for the one right reply to a prompt that is no turn."""


class PackedOutcome(NamedTuple):
    """An `Outcome` whose moves are a byte each."""

    scores: tuple[int, ...]
    winners: tuple[int, ...]
    forfeits: tuple[Forfeit, ...]
    moves: bytes
    timings: tuple[Timing, ...]
    notes: tuple[Note, ...] = ()
    waiting: tuple[float, ...] = ()

    @classmethod
    def of(cls, outcome: Outcome, moves: bytes, *, texts: bool = True) -> "PackedOutcome":
        """Without `texts`, the notes keep only their numbers."""
        scores, winners, forfeits, _, timings, notes, waiting = outcome
        if notes and not texts:
            notes = tuple(note._replace(text=None) for note in notes if note.numbers)
        return cls(scores, winners, forfeits, moves, timings, notes, waiting)


def pack_moves(game: str, moves: Sequence[Move]) -> bytes:
    """A byte for each move: its place among the game's actions."""
    codes, answers = _codes(game), GAMES[game].answers
    try:
        return bytes([_FORCED if type(move) in answers else codes[move] for move in moves])
    except KeyError as missing:
        raise CardhallError(f"the game {game} lacks {missing} among its actions") from None


def unpack_moves(game: str, setup: Setup, played: PackedOutcome) -> tuple[Move, ...]:
    """Replay the game, and raise `InputError` unless its moves lead to its result."""
    state, actions = Referee(GAMES[game], setup).state, GAMES[game].actions
    moves: list[Move] = []
    try:
        for code in played.moves:
            if state.prompt is None:
                raise InputError("its stored moves go on after the end of the game")
            moves.append(state.legal_moves[0] if code == _FORCED else actions[code])
            state.step(moves[-1])
    except (Fault, IndexError):
        raise InputError(f"its stored moves are damaged near move {len(moves)}") from None
    verify_ending(state, len(moves), played.scores, played.forfeits)
    return tuple(moves)


def pack_notes(notes: Sequence[Note]) -> bytes:
    """A JSON array for each note, which SQLite's own functions can read."""
    return msgspec.json.encode(notes)


def unpack_notes(data: bytes) -> tuple[Note, ...]:
    try:
        return tuple(map(Note.made_safe, msgspec.json.decode(data, type=list[Note])))
    except (msgspec.DecodeError, TypeError, UnicodeError):
        raise InputError("its stored notes are damaged") from None


@cache
def _codes(game: str) -> dict[Move, int]:
    return {move: code for code, move in enumerate(GAMES[game].actions)}
