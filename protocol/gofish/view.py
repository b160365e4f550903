"""What one seat sees of a Go Fish table, and how it keeps track of that from its events."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, Self

from cardhall.protocol.cards import ALL_CARDS, Book, Card
from cardhall.protocol.gofish.hand import Hand, Player
from cardhall.protocol.gofish.messages import (
    FISH,
    Ask,
    Booked,
    Dealt,
    Drew,
    Gave,
    Question,
    Started,
)
from cardhall.protocol.gofish.rules import PAIRS, RULE_SETS, Rules, answer_with, asks_for
from cardhall.protocol.message import Event, Move
from cardhall.protocol.state import Tracker

_new_tuple = tuple.__new__
"""Builds a `View` without its own constructor, which makes in-process play about 5 % faster."""


class View(NamedTuple):
    """What one seat knows at one moment. Tuples with an entry per player are in seat order.

    >>> from cardhall.protocol.gofish import GoFish
    >>> state, _ = GoFish().deal(("Ann", "Ben"), {"rules": "classic"}, GoFish.cards, None)
    >>> view = state.view(0)
    >>> view.by_rank[1], view.hand_sizes, view.legal_moves[0]
    ((AC, AH), (7, 7), Ask(target=1, rank=1))
    """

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


class PublicFacts:
    """What everybody at the table knows. The state has one of these, and so has each tracker."""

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

    def legal_asks(self, seat: int, hand: Hand) -> tuple[Ask, ...]:
        sizes = self.hand_sizes
        asks = asks_for(seat, len(sizes), hand.rank_bits)
        if 0 in sizes and not self.rules.may_ask_empty_hand:
            return tuple([ask for ask in asks if sizes[ask.target]])
        return asks

    def view(self, seat: int, hand: Hand) -> View:
        """Make a view from these facts and the seat's own hand, so it has nobody else's cards."""
        fields = (
            seat,
            self.names,
            self.rules.name,
            tuple(hand.by_rank),
            self.books,
            tuple(self.hand_sizes),
            self.pack_size,
            self.legal_asks(seat, hand),
        )
        return _new_tuple(View, fields)

    def copy(self) -> Self:
        twin = type(self)(self.names, self.rules)
        twin.books, twin.pack_size = self.books, self.pack_size
        twin.hand_sizes = self.hand_sizes.copy()
        return twin


class GoFishTracker(Tracker):
    """One seat's own `Player` and the public facts, kept up to date from that seat's events."""

    def __init__(self) -> None:
        self.player = Player()
        self._seat = 0
        self._facts = PublicFacts((), PAIRS)  # Pickled encoders have it under this name.

    @property
    def facts(self) -> PublicFacts:
        return self._facts

    def view(self) -> View:
        return self._facts.view(self._seat, self.player.hand)

    def answer(self, prompt: Question) -> Move:
        held = self.player.hand.by_rank[prompt.rank]
        return answer_with(held) if held else FISH

    def follow(self, events: Iterable[Event]) -> None:
        # Comparing types is several times faster than `match`, and this runs for every event.
        hand = self.player.hand
        for event in events:
            facts = self._facts
            if type(event) is Drew:
                facts.pack_size -= 1
                facts.hand_sizes[event.seat] += 1
                if event.seat == self._seat and event.card:
                    hand.add_unchecked((event.card,))
            elif type(event) is Gave:
                facts.hand_sizes[event.seat] -= len(event.cards)
                facts.hand_sizes[event.target] += len(event.cards)
                if event.seat == self._seat:
                    hand.remove_unchecked(event.cards)
                elif event.target == self._seat:
                    hand.add_unchecked(event.cards)
            elif type(event) is Booked:
                facts.lay(event.seat, event.cards)
                if event.seat == self._seat:
                    self.player.lay_unchecked(event.cards)
            elif type(event) is Dealt:
                self._follow_deal(event)
            elif type(event) is Started:
                self._seat = event.seat
                self._facts = PublicFacts(event.names, RULE_SETS[event.rules])

    def _follow_deal(self, dealt: Dealt) -> None:
        self._facts.pack_size -= dealt.count
        self._facts.hand_sizes[dealt.seat] = dealt.count
        for card in dealt.cards:
            self.player.hand.add_unchecked((card,))
