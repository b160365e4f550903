"""A seat's knowledge as numbers, and its moves as numbered actions, for policies that learn."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import SupportsIndex

from cardhall.protocol.message import Event, Move


class BaseEncoder(ABC):
    """One seat's game as numbers. The environments and trained agents both use one.

    Trained weights depend on the order and the scale of every entry, so neither may change.
    """

    @abstractmethod
    def observe(self, event: Event) -> None:
        """Take in the seat's next event. It needs all of them, from the first."""

    @abstractmethod
    def observation(self) -> list[float]:
        """Numbers from 0 to 1. How many depends only on the number of players."""

    def action_mask(self) -> list[int]:
        """For each action, 1 if it is legal on this seat's turn, else 0."""
        legal = set(self._legal_moves())
        return [int(move in legal) for move in self._moves()]

    def move(self, action: SupportsIndex) -> Move:
        """The move that `action` stands for, whether or not it is legal now."""
        moves, number = self._moves(), operator.index(action)
        if not 0 <= number < len(moves):
            raise ValueError(f"an action is a number from 0 to {len(moves) - 1}, not {number}")
        return moves[number]

    def action(self, move: Move) -> int:
        """The action that stands for `move`."""
        return self._moves().index(move)

    @abstractmethod
    def _moves(self) -> Sequence[Move]:
        """The move of each action."""

    @abstractmethod
    def _legal_moves(self) -> Sequence[Move]: ...


def fraction(count: int, full: int) -> float:
    """`count` on a scale from 0 to 1 that ends at `full`."""
    return count / full if count < full else 1.0
