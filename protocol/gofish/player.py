"""A player's own cards, and the picture of the table that a seat builds from its events."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

from cardhall.protocol.gofish.cards import ALL_CARDS, Card, Hand
from cardhall.protocol.gofish.messages import Ask, Asked, Booked, Dealt, Drew, Gave, Missed, Started
from cardhall.protocol.gofish.rules import PAIRS, RULE_SETS, Rules, legal_asks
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


_new_view = partial(tuple.__new__, View)
"""Twice as fast as calling `View`, which is done for every decision."""


class Counts:
    """What lies open on the table. The dealer keeps one, and so does each agent."""

    __slots__ = ("books", "hand_sizes", "names", "pack_size", "rules")

    def __init__(self, names: tuple[str, ...], rules: Rules) -> None:
        self.names = names
        self.rules = rules
        self.books: list[tuple[Book, ...]] = [()] * len(names)
        self.hand_sizes = [0] * len(names)
        self.pack_size = len(ALL_CARDS)

    def view(self, seat: int, hand: Hand) -> View:
        """These counts, and one hand."""
        sizes = tuple(self.hand_sizes)
        moves = legal_asks(self.rules, seat, hand.rank_bits, sizes)
        by_rank, books = tuple(hand.by_rank), tuple(self.books)
        fields = (seat, self.names, self.rules.name, by_rank, books, sizes, self.pack_size, moves)
        return _new_view(fields)


class Tracker:
    """Follows one seat's events, and keeps its `Player` and the `Counts` up to date."""

    def __init__(self) -> None:
        self.player = Player()
        self._seat = 0
        self._counts = Counts((), PAIRS)

    def follow(self, events: Iterable[Event]) -> None:
        # Comparing types is several times faster than `match`, and this runs for every event.
        for event in events:
            if type(event) in _ONLY_TALK:
                continue
            counts, me = self._counts, self._seat
            if type(event) is Drew:
                counts.pack_size -= 1
                counts.hand_sizes[event.seat] += 1
                if event.seat == me and event.card:
                    self.player.hand.add((event.card,))
            elif type(event) is Gave:
                counts.hand_sizes[event.seat] -= len(event.cards)
                counts.hand_sizes[event.target] += len(event.cards)
                if event.seat == me:
                    self.player.hand.remove(event.cards)
                elif event.target == me:
                    self.player.hand.add(event.cards)
            elif type(event) is Booked:
                counts.hand_sizes[event.seat] -= len(event.cards)
                counts.books[event.seat] += (event.cards,)
                if event.seat == me:
                    self.player.lay(event.cards)
            else:
                self._follow_opening(event)

    def view(self) -> View:
        return self._counts.view(self._seat, self.player.hand)

    def _follow_opening(self, event: Event) -> None:
        if isinstance(event, Started):
            self._seat, self._counts = event.seat, Counts(event.names, RULE_SETS[event.rules])
        elif isinstance(event, Dealt):
            self._counts.pack_size -= event.count
            self._counts.hand_sizes[event.seat] = event.count
            for card in event.cards:
                self.player.hand.add((card,))
