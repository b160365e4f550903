"""The picture of a Skip-Bo table that a seat builds from its events."""

from collections.abc import Iterable
from typing import NamedTuple

from cardhall.protocol.message import Event
from cardhall.protocol.skipbo.messages import (
    Build,
    Built,
    Completed,
    Discard,
    Discarded,
    Drew,
    Recycled,
    Started,
    TurnedUp,
)
from cardhall.protocol.skipbo.rules import PILES, TOP_NUMBER, SkipBoMove, legal_moves
from cardhall.protocol.state import Tracker

DiscardPile = tuple[int, ...]


class View(NamedTuple):
    """What one seat knows at one moment. Tuples with an entry per player are in seat order.

    >>> from cardhall.protocol.skipbo import SKIPBO
    >>> state, _ = SKIPBO.deal(("Ann", "Ben"), {"stock": 6}, SKIPBO.cards, None)
    >>> view = state.view(0)
    >>> view.stock_top, view.hand, view.card(view.legal_moves[0])
    (2, (12, 11, 10, 9, 8), 12)
    """

    seat: int
    names: tuple[str, ...]
    hand: tuple[int, ...]
    builds: tuple[int, ...]
    """The height of each build pile: it takes that number plus one, or a wild."""
    stock_tops: tuple[int | None, ...]
    stock_sizes: tuple[int, ...]
    all_discards: tuple[tuple[DiscardPile, ...], ...]
    """Each player's four discard piles, bottom to top."""
    hand_sizes: tuple[int, ...]
    draw_size: int
    aside_size: int
    legal_moves: tuple[SkipBoMove, ...]

    @property
    def stock_top(self) -> int | None:
        """The top card of your stock."""
        return self.stock_tops[self.seat]

    @property
    def discards(self) -> tuple[DiscardPile, ...]:
        """Your discard piles."""
        return self.all_discards[self.seat]

    def card(self, move: SkipBoMove) -> int | None:
        """The card that one of the legal moves plays; `None` for a pass."""
        match move:
            case Build("stock"):
                return self.stock_top
            case Build("discard", index):
                return self.discards[index][-1]
            case Build("hand", index) | Discard(index):
                return self.hand[index]
        return None


class SkipBoTracker(Tracker):
    """One seat's hand and all the open piles, kept up to date from that seat's events."""

    def __init__(self) -> None:
        self._seat = 0
        self._names: tuple[str, ...] = ()
        self._hand: list[int] = []
        self._builds = [0] * PILES
        self._stock_tops: list[int | None] = []
        self._stock_sizes: list[int] = []
        self._discards: list[list[DiscardPile]] = []
        self._hand_sizes: list[int] = []
        self._draw_size = 0
        self._aside_size = 0

    def follow(self, events: Iterable[Event]) -> None:
        for event in events:
            if type(event) is Built:
                self._builds[event.pile] += 1
                self._take_played_card(event)
            elif type(event) is Discarded:
                self._discards[event.seat][event.pile] += (event.card,)
                self._take_from_hand(event.seat, event.index)
            elif type(event) is Drew:
                self._hand += event.cards
                self._hand_sizes[event.seat] += event.count
                self._draw_size -= event.count
            elif type(event) is TurnedUp:
                self._stock_tops[event.seat] = event.card
            elif type(event) is Completed:
                self._builds[event.pile] = 0
                self._aside_size += TOP_NUMBER
            elif type(event) is Recycled:
                self._draw_size += event.count
                self._aside_size -= event.count
            elif type(event) is Started:
                self._start(event)

    def view(self) -> View:
        me = self._seat
        return View(
            me,
            self._names,
            tuple(self._hand),
            tuple(self._builds),
            tuple(self._stock_tops),
            tuple(self._stock_sizes),
            tuple(map(tuple, self._discards)),
            tuple(self._hand_sizes),
            self._draw_size,
            self._aside_size,
            legal_moves(self._stock_tops[me], self._discards[me], self._hand, self._builds),
        )

    def _start(self, event: Started) -> None:
        players = len(event.names)
        self._seat, self._names, self._draw_size = event.seat, event.names, event.draw_size
        self._stock_tops = [None] * players
        self._stock_sizes = [event.stock] * players
        self._discards = [[()] * PILES for _ in range(players)]
        self._hand_sizes = [0] * players

    def _take_played_card(self, event: Built) -> None:
        if event.source == "hand":
            self._take_from_hand(event.seat, event.index)
        elif event.source == "discard":
            piles = self._discards[event.seat]
            piles[event.index] = piles[event.index][:-1]
        else:
            self._stock_sizes[event.seat] -= 1
            self._stock_tops[event.seat] = None

    def _take_from_hand(self, seat: int, index: int) -> None:
        self._hand_sizes[seat] -= 1
        if seat == self._seat:
            del self._hand[index]
