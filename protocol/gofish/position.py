"""Games of Go Fish that do not begin with a shuffle: from chosen hands, or from a results file."""

import re
from collections.abc import Sequence
from itertools import cycle

from cardhall.protocol.cards import ALL_CARDS, Book, Card, read_cards, spell
from cardhall.protocol.game import SetupError
from cardhall.protocol.gofish.hand import Hand
from cardhall.protocol.gofish.rules import Rules
from cardhall.protocol.text import Word, counted

_CARD = r"\w{1,2}[CDHS]"
_DEALT = re.compile(r"(.+) is dealt (.+)", re.IGNORECASE)
_DRAWS = re.compile(rf".+ draws ({_CARD})", re.IGNORECASE)

Cards = list[Card]


def arrange(
    hands: Sequence[Cards], pack: Cards | None, scores: Sequence[int] | None, rules: Rules
) -> tuple[list[Cards], Cards]:
    """A deal that leads straight to this position: each seat's books and hand, and the pack.

    The cards that are named nowhere lie in books. Without a `pack`, as few of them do as can be.
    """
    named = [card for cards in (*hands, pack or []) for card in cards]
    if twice := {card for card in named if named.count(card) > 1}:
        raise SetupError(f"{spell(sorted(twice))} cannot be in two places")
    for seat, hand in enumerate(hands):
        if books := Hand(hand).find_books(rules.book_size):
            raise SetupError(f"seat {seat} would have laid {spell(books[0])} as a book")
    others = Hand(card for card in ALL_CARDS if card not in named)
    largest_pack = len(ALL_CARDS) - len(hands) * rules.cards_dealt(len(hands))
    books = others.find_books(rules.book_size)
    if pack is None:
        books.sort(key=lambda book: others.count(book[0].rank), reverse=True)
        needed = -((largest_pack - len(others)) // rules.book_size)
        del books[max(needed, sum(scores or ()), 0) :]
    others.remove([card for book in books for card in book])
    if pack is not None and others:
        raise SetupError(
            f"{spell(others)} must be in a hand or in the pack, "
            f"since only whole books of {rules.book_size} can have been laid"
        )
    pack = list(others) if pack is None else pack
    if len(pack) > largest_pack:
        raise SetupError(f"the pack has {len(pack)} cards, but a deal leaves only {largest_pack}")
    owned = _share(books, scores, len(hands))
    return [[*laid, *hand] for laid, hand in zip(owned, hands, strict=True)], pack


def _share(books: list[Book], scores: Sequence[int] | None, players: int) -> list[Cards]:
    if scores is None:
        owners = [seat for seat, _ in zip(cycle(range(players)), books, strict=False)]
    elif len(scores) == players and min(scores) >= 0 and sum(scores) == len(books):
        owners = [seat for seat, score in enumerate(scores) for _ in range(score)]
    else:
        raise SetupError(
            f"the cards that are left make {counted(len(books), 'book')}, "
            f"so {players} scores must add up to that"
        )
    owned: list[Cards] = [[] for _ in range(players)]
    for seat, book in zip(owners, books, strict=True):
        owned[seat] += book
    return owned


def players_in(lines: Sequence[Word]) -> tuple[str, ...]:
    return tuple(found[1] for line in lines if (found := _DEALT.fullmatch(line.text)))


def deck_in(lines: Sequence[Word], rules: Rules) -> Cards:
    """The deck that deals and draws as these lines tell. Its unseen cards are in any order."""
    hands, drawn = [], []
    for text, number in lines:
        if found := _DEALT.fullmatch(text):
            if found[2].lower().endswith("cards"):
                raise SetupError(
                    "these cards are hidden: take the lines of the results file", number
                )
            hands.append([Word(word, number) for word in found[2].split()])
        elif found := _DRAWS.fullmatch(text):
            drawn.append(Word(found[1], number))
    size = rules.cards_dealt(len(hands))
    for hand in hands:
        if len(hand) != size:
            raise SetupError(f"each of {len(hands)} players is dealt {size} cards", hand[0].line)
    seen = read_cards([*(card for round_ in zip(*hands, strict=True) for card in round_), *drawn])
    return [*seen, *(card for card in ALL_CARDS if card not in seen)]
