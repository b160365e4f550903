"""A player's own cards."""

from cardhall.protocol.gofish.cards import Card, Hand

Book = tuple[Card, ...]


class Player:
    """A hand and the books laid from it. The agent holds one, and the dealer a copy."""

    __slots__ = ("books", "hand")

    def __init__(self) -> None:
        self.hand = Hand()
        self.books: tuple[Book, ...] = ()

    def lay(self, book: Book) -> None:
        self.hand.remove(book)
        self.books += (book,)
