"""A hand of playing cards, and the player who holds one."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Self

from cardhall.protocol.cards import RANKS, SUITS, Book, Card, cards_in, require_rank, spell


class Hand:
    """The cards that a player holds. A call that is refused changes nothing.

    Wherever it takes cards, they may be a `Card`, several of them, or a text such as `"9S 10D"`.

    >>> hand = Hand("9S KD 9H")
    >>> hand.give(9), hand
    ((9S, 9H), Hand('KD'))
    """

    __slots__ = ("by_rank", "rank_bits")

    def __init__(self, cards: Iterable[Card] | Card | str = ()) -> None:
        self.by_rank: list[tuple[Card, ...]] = [()] * RANKS.stop
        """Indexed by rank; each group is in the order in which its cards arrived."""
        self.rank_bits = 0
        """Bit `r` is set while the hand holds rank `r`: a cheap key for the legal asks."""
        if cards:
            self.add(cards)

    @property
    def ranks(self) -> tuple[int, ...]:
        """Those that it holds, lowest first."""
        return tuple(rank for rank in RANKS if self.by_rank[rank])

    def add(self, cards: Iterable[Card] | Card | str) -> None:
        new = cards_in(cards)
        if held := [card for card in new if card in self]:
            raise ValueError(f"the hand holds {spell(held)} already")
        for card in new:
            self.add_unchecked((card,))

    def remove(self, cards: Iterable[Card] | Card | str) -> None:
        leaving = cards_in(cards)
        if missing := [card for card in leaving if card not in self]:
            raise ValueError(f"the hand does not hold {spell(missing)}")
        for rank in {card.rank for card in leaving}:
            self.add([card for card in self.give(rank) if card not in leaving])

    def count(self, rank: int) -> int:
        return len(self.by_rank[require_rank(rank)])

    def give(self, rank: int) -> tuple[Card, ...]:
        """Take out all cards of this rank. There may be none, which means "go fish"."""
        if held := self.by_rank[require_rank(rank)]:
            self.remove_unchecked(held)
        return held

    def find_books(self, size: int = 2) -> list[Book]:
        """The books that it could lay, each of `size` cards. They stay in the hand."""
        require_book_size(size)
        return [
            held[first : first + size]
            for held in self.by_rank
            for first in range(0, len(held) - size + 1, size)
        ]

    def copy(self) -> Self:
        twin = type(self)()
        twin.by_rank, twin.rank_bits = self.by_rank.copy(), self.rank_bits
        return twin

    def add_unchecked(self, cards: tuple[Card, ...]) -> tuple[Card, ...]:
        """For the rules: take in new cards of one rank, and return all that it now holds of it."""
        rank = cards[0].rank
        held = self.by_rank[rank] = self.by_rank[rank] + cards
        self.rank_bits |= 1 << rank
        return held

    def remove_unchecked(self, cards: tuple[Card, ...]) -> None:
        """For the rules: give up `cards`, which are the oldest of their rank."""
        rank = cards[0].rank
        left = self.by_rank[rank] = self.by_rank[rank][len(cards) :]
        if not left:
            self.rank_bits ^= 1 << rank

    __copy__ = copy

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hand) and set(self) == set(other)

    __hash__ = None  # type: ignore[assignment]

    def __contains__(self, card: Card | str) -> bool:
        [wanted] = cards_in(card)
        return wanted in self.by_rank[wanted.rank]

    def __iter__(self) -> Iterator[Card]:
        """By rank. The hand may be changed meanwhile."""
        return chain.from_iterable(tuple(self.by_rank))

    def __len__(self) -> int:
        return sum(map(len, self.by_rank))

    def __repr__(self) -> str:
        return f"Hand({spell(self)!r})"


class Player:
    """A hand, and the books laid from it. A book is 2 cards in `pairs`, and 4 in `classic`.

    >>> ann, ben = Player("Ann"), Player("Ben")
    >>> ann.hand.add("9S")
    >>> ben.hand.add("9H KD")
    >>> ann.ask(ben, 9), ann.lay_books(), ann.score
    ((9H,), [(9S, 9H)], 1)
    """

    def __init__(self, name: str = "", book_size: int = 2) -> None:
        require_book_size(book_size)
        self.name = name
        self.book_size = book_size
        self.hand = Hand()
        self.books: tuple[Book, ...] = ()

    @property
    def score(self) -> int:
        return len(self.books)

    def ask(self, other: "Player", rank: int) -> tuple[Card, ...]:
        """Take all of the other's cards of a rank that this player holds, and return them."""
        if other is self:
            raise ValueError("a player cannot ask itself")
        if not self.hand.count(rank):
            raise ValueError(f"a player must hold a card of rank {rank} to ask for it")
        self.hand.add(other.hand.by_rank[rank])
        return other.hand.give(rank)

    def lay_books(self) -> list[Book]:
        """Move every book from the hand to `books`, and return those."""
        found = self.hand.find_books(self.book_size)
        for book in found:
            self.lay_unchecked(book)
        return found

    def lay_unchecked(self, book: Book) -> None:
        self.hand.remove_unchecked(book)
        self.books += (book,)

    def __repr__(self) -> str:
        return f"<Player {self.name!r}: {self.hand!r}, books {list(self.books)}>"


def require_book_size(size: int) -> None:
    if size not in (2, len(SUITS)):
        raise ValueError(f"a book is 2 or {len(SUITS)} cards, not {size!r}")
