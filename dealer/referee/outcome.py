"""How a game ended: who won, who forfeited, and how long the players thought."""

from collections.abc import Sequence
from typing import NamedTuple

from cardhall.dealer.errors import CardhallError
from cardhall.protocol.common import GameOver
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.game import WINS, Game
from cardhall.protocol.message import Move
from cardhall.protocol.notes import Numbers, cut_numbers, cut_text
from cardhall.protocol.state import State, best_seats


class Forfeit(NamedTuple):
    """A seat's loss of a game through a `Fault`."""

    seat: int
    cause: Cause
    summary: str
    detail: str = ""

    @classmethod
    def of(cls, seat: int, fault: Fault) -> "Forfeit":
        return cls(seat, fault.cause, fault.summary, fault.detail)

    @property
    def reason(self) -> str:
        return f"{self.cause}: {self.summary}"


class Timing(NamedTuple):
    """One seat's calls of `choose`."""

    decisions: int = 0
    seconds: float = 0.0
    slowest: float = 0.0


class Note(NamedTuple):
    """What an agent has had stored with one decision."""

    move: int
    """The decision's place among the game's moves. If it forfeited, that is just past their end."""
    seat: int
    text: str | None
    numbers: Numbers

    def made_safe(self) -> "Note":
        """The note within the limits and printable. One that is read from a file may be neither."""
        return Note(self.move, self.seat, cut_text(self.text), cut_numbers(self.numbers))


class Outcome(NamedTuple):
    """How a game went. With its setup, `moves` is enough to replay it."""

    scores: tuple[int, ...]
    winners: tuple[int, ...]
    forfeits: tuple[Forfeit, ...]
    moves: Sequence[Move]
    timings: tuple[Timing, ...]
    notes: tuple[Note, ...] = ()
    waiting: tuple[float, ...] = ()
    """By seat, the seconds of its decisions that it spent asleep; or empty, if nobody slept."""

    @classmethod
    def unplayed(cls, state: State, forfeits: Sequence[Forfeit]) -> "Outcome":
        """A game that its offenders lose before a move is made."""
        result, timings = game_over(state, forfeits), (Timing(),) * len(state.names)
        return cls(result.scores, result.winners, tuple(forfeits), (), timings)


def winners(
    scores: Sequence[int], forfeits: Sequence[Forfeit], low_score_wins: bool = False
) -> tuple[int, ...]:
    """The seats with the best score among those that did not forfeit."""
    standing = dict(enumerate(scores))
    for forfeit in forfeits:
        del standing[forfeit.seat]
    return best_seats(standing, low_score_wins)


def share_of_win(seat: int, winning_seats: Sequence[int]) -> float:
    return 1 / len(winning_seats) if seat in winning_seats else 0.0


def reward(game: Game, seat: int, scores: Sequence[int], winning_seats: Sequence[int]) -> float:
    """What a learner should make as great as it can: its share of the win, or its payoff."""
    if game.metric == WINS:
        return share_of_win(seat, winning_seats)
    return float(-scores[seat] if game.low_score_wins else scores[seat])


def are_whole(scores: Sequence[object]) -> bool:
    return all(isinstance(score, int) for score in scores)


def game_over(state: State, forfeits: Sequence[Forfeit]) -> GameOver:
    """The last event, with every reason in full."""
    scores = state.scores
    if not are_whole(scores):  # A plug-in's game would be stored, and never open again.
        raise CardhallError(f"a game's scores must be whole numbers, and these are {scores}")
    return GameOver(scores, winners(scores, forfeits, state.low_score_wins), reasons_of(forfeits))


def reasons_of(forfeits: Sequence[Forfeit]) -> tuple[tuple[int, str], ...]:
    return tuple([(forfeit.seat, forfeit.reason) for forfeit in forfeits])
