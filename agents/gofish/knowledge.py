"""Who may hold what in Go Fish, worked out from the events that one seat sees."""

from itertools import accumulate
from math import comb
from operator import mul

from cardhall.protocol import Event
from cardhall.protocol.cards import ALL_CARDS, RANKS, SUITS
from cardhall.protocol.gofish import Asked, Booked, Card, Dealt, Drew, Gave, Missed, Started
from cardhall.protocol.gofish.rules import PAIRS, RULE_SETS

__all__ = ["Knowledge"]

_SCALING_ROUNDS = 3
"""More rounds cost time and barely move the chances."""

_Weights = list[float]
"""Indexed by rank: how well each rank fits a card's history. Zero rules the rank out."""


class Knowledge:
    """What one seat can tell about every hand. Pass it each event of a game, in order.

    `at_least` and `at_most` are certain. `chance` is an estimate, which assumes nothing about how
    the others choose their asks. To imagine whole hands, call the agent's `sample()`.

    The answers hold whenever the seat has to choose or answer. Inside `observe` they can be an
    event behind, because a book is announced after the deal, draw or gift that completes it.

    >>> knowledge = Knowledge()
    >>> for event in (Started(0, ("Ann", "Ben"), "pairs"), Dealt(1, 7), Asked(1, 0, rank=9)):
    ...     knowledge.observe(event)
    >>> knowledge.at_least(seat=1, rank=9)
    1
    """

    def __init__(self) -> None:
        self._rules = PAIRS
        self._seat = 0
        self._hands: list[_Hand] = []
        self._pack_size = len(ALL_CARDS)
        self._unplaced = [len(SUITS) if rank in RANKS else 0 for rank in range(RANKS.stop)]
        self._exposed: set[int] = set()
        self._previous: Event | None = None
        self._estimate: _Estimate | None = None
        """Made when a chance first needs it, and good until the next event."""

    @property
    def book_size(self) -> int:
        return self._rules.book_size

    def at_least(self, seat: int, rank: int) -> int:
        """The player at `seat` is sure to hold this many cards of `rank`.

        That may include `unplaced` cards for which there is no room elsewhere. To count every
        card once, use `placed`.
        """
        hand = self._hands[seat]
        outside_pack = self._unplaced[rank] - self._pack_size
        if outside_pack <= 0:
            return hand.known[rank]
        room_elsewhere = sum([other.room(rank) for other in self._hands if other is not hand])
        return hand.known[rank] + max(outside_pack - room_elsewhere, 0)

    def at_most(self, seat: int, rank: int) -> int:
        """The player at `seat` cannot hold more cards of `rank` than this."""
        hand = self._hands[seat]
        return hand.known[rank] + min(hand.room(rank), self._unplaced[rank])

    def chance(self, seat: int, rank: int, count: int = 1) -> float:
        """The probability that the player at `seat` holds `count` cards of `rank`, or more."""
        least = self.at_least(seat, rank)
        if count <= least:
            return 1.0
        most = self.at_most(seat, rank)
        if count > most:
            return 0.0
        if self._estimate is None:
            self._estimate = _Estimate(self._unplaced, self._hands, self._pack_size)
        mean = self._hands[seat].known[rank] + self._estimate.mean(seat, rank)
        return _binomial_tail(most - least, mean - least, count - least)

    def placed(self, seat: int, rank: int) -> int:
        """The cards of `rank` that this hand has shown. In your own hand, all of them."""
        return self._hands[seat].known[rank]

    def unplaced(self, rank: int) -> int:
        """The cards of `rank` that are neither `placed` in some hand nor in a book."""
        return self._unplaced[rank]

    def exposed(self, rank: int) -> bool:
        """Whether you hold `rank` and have told the table so by asking for it."""
        return rank in self._exposed

    def observe(self, event: Event) -> None:
        """Learn from the next event."""
        # Comparing types is several times faster than `match`, and this runs for every event.
        if type(event) is Asked:
            self._show(event.seat, event.rank, 1)
            if event.seat == self._seat:
                self._exposed.add(event.rank)
        elif type(event) is Missed:
            self._hands[event.target].rule_out(event.rank)
        elif type(event) is Drew:
            self._draw(event.seat, event.card)
        elif type(event) is Gave:
            self._give(event.seat, event.target, event.cards)
        elif type(event) is Booked:
            self._book(event.seat, event.cards)
        elif type(event) is Dealt:
            for card in event.cards or [None] * event.count:
                self._draw(event.seat, card)
        elif type(event) is Started:
            self._seat, self._rules = event.seat, RULE_SETS[event.rules]
            self._hands = [_Hand(self._rules.book_size - 1) for _ in event.names]
        self._previous = event
        self._estimate = None

    def _draw(self, seat: int, card: Card | None) -> None:
        self._pack_size -= 1
        if card:
            self._place(seat, card.rank)
            return
        weights = [1.0] * RANKS.stop
        previous = self._previous
        if self._rules.lucky_draw_goes_again and isinstance(previous, Missed):
            weights[previous.rank] = 0.0  # It would have been shown.
        self._hands[seat].hidden.append(weights)

    def _give(self, seat: int, target: int, cards: tuple[Card, ...]) -> None:
        rank = cards[0].rank
        self._take_away(seat, cards)
        self._hands[seat].rule_out(rank)
        self._hands[target].known[rank] += len(cards)

    def _book(self, seat: int, cards: tuple[Card, ...]) -> None:
        hand, rank, cause = self._hands[seat], cards[0].rank, self._previous
        if isinstance(cause, Drew) and cause.card is None:
            hand.hidden.pop()  # The card just drawn made the book, so it was of this rank.
            self._place(seat, rank)
        self._take_away(seat, cards)
        # Only the deal can leave a card of the rank behind: three of a kind make one pair.
        if isinstance(cause, Drew | Gave):
            hand.rule_out(rank)

    def _take_away(self, seat: int, cards: tuple[Card, ...]) -> None:
        rank = cards[0].rank
        self._show(seat, rank, len(cards))
        self._hands[seat].known[rank] -= len(cards)
        if seat == self._seat:
            self._exposed.discard(rank)

    def _show(self, seat: int, rank: int, count: int) -> None:
        """Learn that `seat` holds at least `count` cards of `rank`."""
        hand = self._hands[seat]
        while hand.known[rank] < count:
            hand.drop_hidden(rank, self._unplaced)
            self._place(seat, rank)

    def _place(self, seat: int, rank: int) -> None:
        self._hands[seat].known[rank] += 1
        self._unplaced[rank] -= 1


class _Hand:
    """A player's cards as we see them: some of known rank, and the hidden ones, oldest first."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        """The most cards of a rank that stay in a hand; one more makes a book."""
        self.known = [0] * RANKS.stop
        self.hidden: list[_Weights] = []

    def room(self, rank: int) -> int:
        """How many of the hidden cards could be of `rank` at once."""
        room, most = 0, self.limit - self.known[rank]
        for card in self.hidden:
            if room < most and card[rank]:
                room += 1
        return room

    def open_weights(self) -> list[_Weights]:
        """The hidden cards, without the ranks that would have made a book."""
        if not self.hidden or self.limit not in self.known:
            return self.hidden
        is_open = [count < self.limit for count in self.known]
        return [list(map(mul, card, is_open)) for card in self.hidden]

    def rule_out(self, rank: int) -> None:
        for card in self.hidden:
            card[rank] = 0.0

    def drop_hidden(self, rank: int, unplaced: list[int]) -> None:
        """Remove a hidden card that has turned out to be of `rank`.

        We cannot tell which card it was, so the oldest that fits goes. Each other one that fits
        takes on the oldest's weights, in proportion to the chance that it was the one.
        """
        fitting = [index for index, card in enumerate(self.hidden) if card[rank]]
        oldest, *others = cards = [self.hidden[index] for index in fitting]
        del self.hidden[fitting[0]]
        if not others:
            return
        for card in cards:
            total = sum(map(mul, card, unplaced))
            card[:] = [weight / total for weight in card]
        all_fits = sum([card[rank] for card in cards])
        for card in others:
            share = card[rank] / all_fits
            card[:] = [own + share * (old - own) for own, old in zip(card, oldest, strict=True)]


class _Estimate:
    """The unplaced cards, shared out among the hidden cards and the pack.

    This is iterative proportional fitting: scale the weights by turns so that each hidden card
    is one card in all, and so that each rank adds up to its unplaced cards.
    """

    def __init__(self, unplaced: list[int], hands: list[_Hand], pack_size: int) -> None:
        cards = [card for hand in hands for card in hand.open_weights()]
        self._columns = list(zip(*cards, strict=True))
        self._first_card = [0, *accumulate([len(hand.hidden) for hand in hands])]
        rank_scales: list[float] = list(unplaced)
        for _ in range(_SCALING_ROUNDS):
            card_scales = [1 / (sum(map(mul, card, rank_scales)) or 1) for card in cards]
            pack_scale = pack_size / sum(rank_scales)
            rank_scales = [
                count and count / (sum(map(mul, column, card_scales), pack_scale) or 1)
                for count, column in zip(unplaced, self._columns, strict=True)
            ]
        self._card_scales, self._rank_scales = card_scales, rank_scales

    def mean(self, seat: int, rank: int) -> float:
        """How many of the hidden cards at `seat` are of `rank`, on average."""
        own = slice(self._first_card[seat], self._first_card[seat + 1])
        weight: float = sum(map(mul, self._columns[rank][own], self._card_scales[own]))
        return weight * self._rank_scales[rank]


def _binomial_tail(tries: int, mean: float, needed: int) -> float:
    """The chance of `needed` successes or more."""
    success = min(max(mean / tries, 0.0), 1.0)
    if needed == tries:
        return success**tries
    if needed == 1:
        return 1 - (1 - success) ** tries
    return sum(
        comb(tries, hits) * success**hits * (1 - success) ** (tries - hits)
        for hits in range(needed, tries + 1)
    )
