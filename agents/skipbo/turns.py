"""The ways in which a Skip-Bo turn can go, as far as its cards are known."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cardhall.protocol.skipbo import WILD, Build, Discard, Pass, View
from cardhall.protocol.skipbo.rules import PILES, TOP_NUMBER, SkipBoMove
from cardhall.protocol.skipbo.view import DiscardPile

# Moves are immutable and few, and looking one up is far cheaper than making it.
_build = cache(Build)
_discard = cache(Discard)


class Position(NamedTuple):
    """Your cards and the build piles, after `moves` from the start of the search."""

    builds: tuple[int, ...]
    hand: tuple[int, ...]
    discards: tuple[DiscardPile, ...]
    moves: tuple[SkipBoMove, ...] = ()

    @classmethod
    def of(cls, view: View) -> "Position":
        return cls(view.builds, view.hand, view.discards)

    @property
    def has_scored(self) -> bool:
        """Whether the last move played the stock card."""
        return self._last_source == "stock"

    @property
    def needs_refill(self) -> bool:
        """Whether the last move built with the hand's last card."""
        return not self.hand and self._last_source == "hand"

    @property
    def ends_turn(self) -> bool:
        return bool(self.moves) and not isinstance(self.moves[-1], Build)

    @property
    def _last_source(self) -> str | None:
        last = self.moves[-1] if self.moves else None
        return last.source if isinstance(last, Build) else None

    def after(self, move: SkipBoMove) -> "Position":
        builds, hand, discards, moves = self
        if isinstance(move, Discard):
            discards = _with_pile(discards, move.pile, (*discards[move.pile], hand[move.index]))
            hand = hand[: move.index] + hand[move.index + 1 :]
        elif isinstance(move, Build):
            height = (builds[move.pile] + 1) % TOP_NUMBER
            builds = (*builds[: move.pile], height, *builds[move.pile + 1 :])
            if move.source == "hand":
                hand = hand[: move.index] + hand[move.index + 1 :]
            elif move.source == "discard":
                discards = _with_pile(discards, move.index, discards[move.index][:-1])
        return Position(builds, hand, discards, (*moves, move))

    def piles_for(self, card: int) -> list[int]:
        """The build piles that take `card`; of those with equal heights, only the first."""
        if card == WILD:
            return [self.builds.index(height) for height in dict.fromkeys(self.builds)]
        return [self.builds.index(card - 1)] if card - 1 in self.builds else []

    def builds_without_stock(self) -> Iterator[Build]:
        for index, discards in enumerate(self.discards):
            for pile in self.piles_for(discards[-1]) if discards else ():
                yield _build("discard", index, pile)
        for index in self._distinct_places_in_hand():
            for pile in self.piles_for(self.hand[index]):
                yield _build("hand", index, pile)

    def turn_endings(self) -> Sequence[Discard | Pass]:
        places = self._distinct_places_in_hand()
        return [_discard(index, pile) for index in places for pile in range(PILES)] or [Pass()]

    def _distinct_places_in_hand(self) -> list[int]:
        return [self.hand.index(card) for card in dict.fromkeys(self.hand)]


class Branches(NamedTuple):
    """Where building can lead, by what happens next."""

    scoring: list[Position]
    """The last move played the stock card."""
    refilling: list[Position]
    """The last move emptied the hand, which is then drawn anew."""
    stopping: list[Position]
    """The turn could end here."""


def search(start: Position, stock_top: int, limit: int) -> Branches:
    """Try the builds breadth first, from at most `limit` positions."""
    branches = Branches([], [], [])
    queue = deque([start])
    seen: set[object] = set()
    for _ in range(limit):
        if not queue:
            break
        position = queue.popleft()
        if position.needs_refill:
            branches.refilling.append(position)
            continue
        branches.stopping.append(position)
        if piles := position.piles_for(stock_top):
            branches.scoring.extend(position.after(_build("stock", 0, pile)) for pile in piles)
            continue  # Any other build can wait until the next stock card is known.
        for move in position.builds_without_stock():
            following = position.after(move)
            # The build piles are interchangeable, and many orders of moves meet again.
            key = (*sorted(following.builds), following.hand, following.discards)
            if key not in seen:
                seen.add(key)
                queue.append(following)
    return branches


def _with_pile(
    piles: tuple[DiscardPile, ...], index: int, pile: DiscardPile
) -> tuple[DiscardPile, ...]:
    return (*piles[:index], pile, *piles[index + 1 :])
