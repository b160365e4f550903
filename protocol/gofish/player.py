"""A player's own cards, and the picture of the table that a seat builds from its events."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from cardhall.protocol.gofish.cards import ALL_CARDS, Card, Hand
from cardhall.protocol.gofish.messages import Ask, Asked, Booked, Dealt, Drew, Gave, Missed, Started
from cardhall.protocol.gofish.rules import PAIRS, RULE_SETS, legal_asks
from cardhall.protocol.message import Event

Book = tuple[Card, ...]

_ONLY_TALK = frozenset({Asked, Missed})
"""Most events are these, and move no card."""


class Player:
    """A hand and the books laid from it. The agent holds one, and the dealer a copy."""

    __slots__ = ("books", "hand")

    def __init__(self) -> None:
        self.hand = Hand()
        self.books: tuple[Book, ...] = ()

    def lay(self, book: Book) -> None:
        self.hand.remove(book)
        self.books += (book,)


class View(NamedTuple):
    """What one seat knows at one moment. Tuples with an entry per player are in seat order."""

    seat: int
    names: tuple[str, ...]
    rules: str
    by_rank: tuple[tuple[Card, ...], ...]
    """Your cards of each rank: `view.by_rank[9]` are your nines."""
    all_books: tuple[tuple[Book, ...], ...]
    hand_sizes: tuple[int, ...]
    pack_size: int
    legal_moves: tuple[Ask, ...]

    @property
    def hand(self) -> tuple[Card, ...]:
        """Your cards, by rank."""
        return tuple(chain.from_iterable(self.by_rank))

    @property
    def books(self) -> tuple[Book, ...]:
        """Your books."""
        return self.all_books[self.seat]

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(map(len, self.all_books))

    def __repr__(self) -> str:
        shown = "seat names rules hand books scores hand_sizes pack_size legal_moves".split()
        return f"View({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


class Tracker:
    """Follows one seat's events, and keeps its `Player` and the public counts up to date."""

    def __init__(self) -> None:
        self.player = Player()
        self._seat = 0
        self._names: tuple[str, ...] = ()
        self._rules = PAIRS
        self._books: list[tuple[Book, ...]] = []
        self._hand_sizes: list[int] = []
        self._pack_size = len(ALL_CARDS)

    def follow(self, events: Iterable[Event]) -> None:
        me, sizes = self._seat, self._hand_sizes
        # Comparing types is several times faster than `match`, and this runs for every event.
        for event in events:
            if type(event) in _ONLY_TALK:
                continue
            if type(event) is Drew:
                self._pack_size -= 1
                sizes[event.seat] += 1
                if event.seat == me and event.card:
                    self.player.hand.add((event.card,))
            elif type(event) is Gave:
                cards = event.cards
                sizes[event.seat] -= len(cards)
                sizes[event.target] += len(cards)
                if event.seat == me:
                    self.player.hand.remove(cards)
                elif event.target == me:
                    self.player.hand.add(cards)
            elif type(event) is Booked:
                sizes[event.seat] -= len(event.cards)
                self._books[event.seat] += (event.cards,)
                if event.seat == me:
                    self.player.lay(event.cards)
            elif type(event) is Dealt:
                self._take_deal(event)
            elif type(event) is Started:
                me = self._seat = event.seat
                self._names, self._rules = event.names, RULE_SETS[event.rules]
                self._books = [()] * len(event.names)
                sizes += [0] * len(event.names)

    def view(self) -> View:
        hand, sizes = self.player.hand, self._hand_sizes
        return View(
            self._seat,
            self._names,
            self._rules.name,
            tuple(hand.by_rank),
            tuple(self._books),
            tuple(sizes),
            self._pack_size,
            legal_asks(self._rules, self._seat, hand.rank_bits, sizes),
        )

    def _take_deal(self, event: Dealt) -> None:
        self._pack_size -= event.count
        self._hand_sizes[event.seat] = event.count
        for card in event.cards:
            self.player.hand.add((card,))
