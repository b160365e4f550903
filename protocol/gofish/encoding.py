"""Go Fish as numbers. Trained policies depend on this layout.

Players are listed from the observer on, in the order of play. With P players there are 27 + 28 P
numbers. A row has 13 entries, from aces to kings.

    a row             your cards, divided by 4
    a row             the cards in anybody's books, divided by 4
    2 rows a player   the cards that public play shows the player to hold, divided by 4;
                      those taken face down since the player was last seen to have none of the
                      rank, divided by 13 and capped at 1
    2 a player        the cards in the hand, and those in the player's books, divided by 52
    1                 the cards in the pack, divided by 52

Your own two rows say what the others know about you.
"""

from collections import Counter
from collections.abc import Sequence

from cardhall.protocol.cards import ALL_CARDS, RANKS, SUITS
from cardhall.protocol.encoding import BaseEncoder, fraction
from cardhall.protocol.game import seats_from
from cardhall.protocol.gofish.messages import Ask, Asked, Booked, Dealt, Drew, Gave, Missed, Started
from cardhall.protocol.gofish.rules import PAIRS, RULE_SETS
from cardhall.protocol.gofish.view import GoFishTracker
from cardhall.protocol.message import Event

__all__ = ["Encoder"]

_MANY_UNSEEN = 13
"""The number of unseen cards that is encoded as 1. More would tell a policy little."""


class Encoder(BaseEncoder):
    """Go Fish as numbers, for a policy that learns.

    An observation has rows of 13 ranks, and then some counts. An action asks the n-th player after
    you for a rank.

    >>> encoder = Encoder()
    >>> encoder.observe(Started(0, ("Ann", "Ben"), "pairs"))
    >>> len(encoder.observation()), encoder.move(8)
    (83, Ask(target=1, rank=9))
    """

    def __init__(self) -> None:
        self._tracker = GoFishTracker()
        self._memory = _PublicMemory()
        self._seats: list[int] = []
        self._asks: list[Ask] = []

    def observe(self, event: Event) -> None:
        if isinstance(event, Started):
            self._seats = seats_from(event.seat, len(event.names))
            self._asks = [Ask(target, rank) for target in self._seats[1:] for rank in RANKS]
        self._tracker.follow((event,))
        self._memory.observe(event)

    def observation(self) -> list[float]:
        view, memory = self._tracker.view(), self._memory
        numbers = [len(view.by_rank[rank]) / len(SUITS) for rank in RANKS]
        numbers += [memory.booked[rank] / len(SUITS) for rank in RANKS]
        for seat in self._seats:
            numbers += [memory.shown[seat][rank] / len(SUITS) for rank in RANKS]
            numbers += [fraction(memory.unseen[seat][rank], _MANY_UNSEEN) for rank in RANKS]
        for seat in self._seats:
            booked = sum(map(len, view.all_books[seat]))
            numbers += [view.hand_sizes[seat] / len(ALL_CARDS), booked / len(ALL_CARDS)]
        return [*numbers, view.pack_size / len(ALL_CARDS)]

    def _moves(self) -> Sequence[Ask]:
        return self._asks

    def _legal_moves(self) -> Sequence[Ask]:
        return self._tracker.view().legal_moves


class _PublicMemory:
    """What play has told the whole table about each hand, your own included."""

    def __init__(self) -> None:
        self.booked: Counter[int] = Counter()
        """The cards of each rank that lie in books."""
        self.shown: list[dict[int, int]] = []
        """By seat and rank: the cards that the player is known to hold."""
        self.unseen: list[dict[int, int]] = []
        """By seat and rank: the cards taken face down since the player last had none of it."""
        self._rules = PAIRS
        self._dealing = True
        self._previous: Event | None = None

    def observe(self, event: Event) -> None:
        match event:
            case Asked(seat, _, rank):
                self._dealing = False
                self.shown[seat][rank] = max(self.shown[seat][rank], 1)
            case Missed(_, target, rank):
                self._has_none(target, rank)
            case Drew(seat, card) if card and self._is_shown(card.rank):
                self.shown[seat][card.rank] += 1
            case Drew(seat):
                self._count_unseen(seat, 1)
            case Gave(seat, target, cards):
                self._has_none(seat, cards[0].rank)
                self.shown[target][cards[0].rank] += len(cards)
            case Booked(seat, cards):
                self.booked[cards[0].rank] += len(cards)
                if not self._dealing:  # If three were dealt, one is still in the hand.
                    self._has_none(seat, cards[0].rank)
            case Dealt(seat, count):
                self._count_unseen(seat, count)
            case Started(_, names, rules):
                self._rules = RULE_SETS[rules]
                self.shown = [dict.fromkeys(RANKS, 0) for _ in names]
                self.unseen = [dict.fromkeys(RANKS, 0) for _ in names]
        self._previous = event

    def _is_shown(self, drawn_rank: int) -> bool:
        """You see each card that you draw, but the table sees only a lucky one."""
        missed = self._previous
        lucky = isinstance(missed, Missed) and missed.rank == drawn_rank
        return lucky and self._rules.lucky_draw_goes_again

    def _has_none(self, seat: int, rank: int) -> None:
        self.shown[seat][rank] = self.unseen[seat][rank] = 0

    def _count_unseen(self, seat: int, cards: int) -> None:
        for rank in RANKS:
            self.unseen[seat][rank] += cards
