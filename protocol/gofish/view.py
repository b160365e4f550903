"""The picture of a Go Fish table that a seat builds from its events."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from cardhall.protocol.gofish.cards import ALL_CARDS, Card
from cardhall.protocol.gofish.messages import Ask, Booked, Dealt, Drew, Gave, Started
from cardhall.protocol.gofish.player import Book, Player
from cardhall.protocol.gofish.rules import PAIRS, RULE_SETS, Rules, asks_by_hand
from cardhall.protocol.message import Event

_new_tuple = tuple.__new__
"""Makes a `View` twice as fast as calling it does, and each decision needs one."""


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


class Counts:
    """What lies open on the table. The dealer keeps one, and so does each agent."""

    __slots__ = ("books", "hand_sizes", "names", "pack_size", "rules")

    def __init__(self, names: tuple[str, ...], rules: Rules) -> None:
        self.names = names
        self.rules = rules
        self.books: tuple[tuple[Book, ...], ...] = ((),) * len(names)
        self.hand_sizes = [0] * len(names)
        self.pack_size = len(ALL_CARDS)

    def lay(self, seat: int, book: Book) -> None:
        self.hand_sizes[seat] -= len(book)
        books = list(self.books)
        books[seat] += (book,)
        self.books = tuple(books)


class Window:
    """One seat's sight of a `Player` and `Counts` that somebody else keeps up to date."""

    __slots__ = ("_asks", "_counts", "_hand", "_seat", "player")

    def __init__(self, seat: int, player: Player, counts: Counts) -> None:
        self.player = player
        self._hand = player.hand
        self._seat = seat
        self._counts = counts
        self._asks = asks_by_hand(seat, len(counts.names))

    def follow(self, events: Iterable[Event]) -> None:
        """Their keeper is ahead of the events already."""

    def view(self) -> View:
        counts, hand = self._counts, self._hand
        sizes = tuple(counts.hand_sizes)
        asks = self._asks(hand.rank_bits)
        if 0 in sizes and not counts.rules.may_ask_empty_hand:
            asks = _of_those_with_cards(asks, sizes)
        fields = (
            self._seat,
            counts.names,
            counts.rules.name,
            tuple(hand.by_rank),
            counts.books,
            sizes,
            counts.pack_size,
            asks,
        )
        return _new_tuple(View, fields)


class Tracker(Window):
    """Keeps a `Player` and `Counts` of its own, from one seat's events."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(0, Player(), Counts((), PAIRS))

    def follow(self, events: Iterable[Event]) -> None:
        # Comparing types is several times faster than `match`, and this runs for every event.
        for event in events:
            counts = self._counts
            if type(event) is Drew:
                counts.pack_size -= 1
                counts.hand_sizes[event.seat] += 1
                if event.seat == self._seat and event.card:
                    self._hand.add((event.card,))
            elif type(event) is Gave:
                counts.hand_sizes[event.seat] -= len(event.cards)
                counts.hand_sizes[event.target] += len(event.cards)
                if event.seat == self._seat:
                    self._hand.remove(event.cards)
                elif event.target == self._seat:
                    self._hand.add(event.cards)
            elif type(event) is Booked:
                counts.lay(event.seat, event.cards)
                if event.seat == self._seat:
                    self.player.lay(event.cards)
            elif type(event) is Dealt:
                self._follow_deal(event)
            elif type(event) is Started:
                counts = Counts(event.names, RULE_SETS[event.rules])
                super().__init__(event.seat, self.player, counts)

    def _follow_deal(self, dealt: Dealt) -> None:
        self._counts.pack_size -= dealt.count
        self._counts.hand_sizes[dealt.seat] = dealt.count
        for card in dealt.cards:
            self._hand.add((card,))


def _of_those_with_cards(asks: tuple[Ask, ...], hand_sizes: tuple[int, ...]) -> tuple[Ask, ...]:
    return tuple([ask for ask in asks if hand_sizes[ask.target]])
