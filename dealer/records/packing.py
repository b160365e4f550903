"""A contest's game, in the compact form in which it is sent and stored."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.records.replay import verify_ending
from cardhall.dealer.referee.outcome import Forfeit, Outcome, Timing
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

    @classmethod
    def of(cls, outcome: Outcome, moves: bytes) -> "PackedOutcome":
        return cls(outcome.scores, outcome.winners, outcome.forfeits, moves, outcome.timings)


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


@cache
def _codes(game: str) -> dict[Move, int]:
    return {move: code for code, move in enumerate(GAMES[game].actions)}
