"""States of Go Fish that fit one seat's events.

Each card that an opponent took face down is a *place*, and so is each card of the pack. Play tells
which ranks a place may have had. Cards that have come to light since still count: they filled some
of those places, and so narrow down what can be in the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from random import Random

from cardhall.protocol.cards import ALL_CARDS, RANKS, Card
from cardhall.protocol.gofish.hand import Hand
from cardhall.protocol.gofish.messages import Ask, Asked, Booked, Dealt, Drew, Gave, Missed, Started
from cardhall.protocol.gofish.state import GoFishState
from cardhall.protocol.gofish.view import GoFishTracker
from cardhall.protocol.message import Event
from cardhall.protocol.sampling import Kind, Layouts, piles_of

_THIRD_OF_A_KIND = 1 / 3
"""The weight of a dealt card whose rank was booked in the deal.

Such a hand held three of a kind, which could have made three pairs, and we saw only one of them.
"""


@dataclass(slots=True)
class _Holding:
    """What is known of a player's cards of one rank, since the player last had none."""

    excluded: int = 0
    """The places that are not of this rank, as a mask."""
    needed: int = 0
    """If the player has asked for the rank, the places of which one must be of it."""
    shown: list[tuple[Card, int]] = field(default_factory=list)
    """The cards that came face up, each with the number of places that there were by then."""


@dataclass(slots=True)
class _Revealed:
    """Cards of one rank that came face down, and have since left the hand."""

    rank: int
    cards: int
    places: int
    needed: int


class _Opponent:
    """The clues about one hand. Its places are numbered in the order in which it took them."""

    def __init__(self, dealt: int, booked_in_deal: set[int]) -> None:
        self.places = self._dealt = dealt
        self.holdings = {rank: _Holding() for rank in RANKS}
        self.revealed: list[_Revealed] = []
        self._booked_in_deal = booked_in_deal

    def open_places(self, rank: int) -> int:
        return ((1 << self.places) - 1) & ~self.holdings[rank].excluded

    def weights(self, rank: int, places: int) -> list[float]:
        weights = [float(places >> place & 1) for place in range(self.places)]
        for place in range(self._dealt) if rank in self._booked_in_deal else ():
            weights[place] *= _THIRD_OF_A_KIND
        return weights

    def ask(self, rank: int) -> None:
        holding = self.holdings[rank]
        holding.needed = holding.needed or self.open_places(rank)

    def receive(self, cards: Sequence[Card]) -> None:
        self.holdings[cards[0].rank].shown += [(card, self.places) for card in cards]

    def give_up(self, rank: int, cards: Sequence[Card]) -> None:
        """Note that the hand has lost all its cards of `rank`, which are given oldest first."""
        places, holding = self.open_places(rank), self.holdings[rank]
        arrivals, needed, hidden = dict(holding.shown), holding.needed, 0
        for card in (*cards, None) if cards else ():
            if card and card not in arrivals:
                hidden += 1
                continue
            earlier = places & ((1 << arrivals[card]) - 1) if card else places
            if hidden:
                self.revealed.append(_Revealed(rank, hidden, earlier, needed))
            places, needed, hidden = places & ~earlier, 0, 0
        self.holdings[rank] = _Holding(excluded=(1 << self.places) - 1)


class GoFishSampler:
    """Called with a random generator, it returns a state that fits the events."""

    def __init__(self, events: Sequence[Event]) -> None:
        tracker = GoFishTracker()
        tracker.follow(events)
        self._seat, facts = tracker.view().seat, tracker.facts
        opponents = _read_clues(events, self._seat, facts.rules.lucky_draw_goes_again)

        hands = [Hand() for _ in facts.names]
        hands[self._seat] = tracker.player.hand
        for seat, opponent in opponents.items():
            for holding in opponent.holdings.values():
                for card, _ in holding.shown:
                    hands[seat].add_unchecked((card,))
        self._known = GoFishState.resumed(facts, hands, self._seat, _misses_in_a_row(events))
        last = events[-1]
        self._question = last if type(last) is Asked and last.target == self._seat else None

        placed = {*chain(*hands), *chain.from_iterable(chain(*facts.books))}
        self._unseen: dict[int, list[Card]] = {}
        for card in ALL_CARDS:
            if card not in placed:
                self._unseen.setdefault(card.rank, []).append(card)
        piles = piles_of([*(each.places for each in opponents.values()), facts.pack_size])
        self._piles = dict(zip(opponents, piles, strict=False))
        seated = [(opponents[seat], pile) for seat, pile in self._piles.items()]
        kinds = [self._unseen_kind(rank, seated) for rank in self._unseen]
        self._layouts = Layouts(kinds + _revealed_kinds(seated, piles[-1].stop), piles)

    def __call__(self, rng: Random) -> GoFishState:
        state, layout = self._known.copy(), self._layouts.draw(rng)
        unseen = [cards.copy() for cards in self._unseen.values()]
        for seat, pile in self._piles.items():
            for kind in layout[pile.start : pile.stop]:
                if kind < len(unseen):
                    cards = unseen[kind]
                    state.hands[seat].add_unchecked((cards.pop(int(rng.random() * len(cards))),))
        state.pack = sorted(chain(*unseen), key=lambda _: rng.random())
        if question := self._question:
            state.seat = question.seat
            state.step(Ask(question.target, question.rank))
        return state

    def _unseen_kind(self, rank: int, seated: list[tuple[_Opponent, range]]) -> Kind:
        facts, cards = self._known.facts, len(self._unseen[rank])
        weights, needs, caps = [], [], []
        for opponent, pile in seated:
            holding, places = opponent.holdings[rank], opponent.open_places(rank)
            room = facts.rules.book_size - 1 - len(holding.shown)  # One more would be a book.
            weights += opponent.weights(rank, places)
            if holding.needed:
                needs.append(holding.needed << pile.start)
            if room < min(cards, places.bit_count()):
                caps.append((places << pile.start, room))
        return Kind(cards, weights + [1.0] * facts.pack_size, needs, caps)


def _revealed_kinds(seated: list[tuple[_Opponent, range]], places: int) -> list[Kind]:
    kinds = []
    for opponent, pile in seated:
        for each in opponent.revealed:
            weights = [0.0] * places
            weights[pile.start : pile.stop] = opponent.weights(each.rank, each.places)
            kinds.append(Kind(each.cards, weights, [each.needed << pile.start] * bool(each.needed)))
    return kinds


def _read_clues(events: Sequence[Event], seat: int, shows_luck: bool) -> dict[int, _Opponent]:
    deal = list(takewhile(lambda event: isinstance(event, Started | Dealt | Booked), events))
    opponents = {}
    for dealt in deal:
        if isinstance(dealt, Dealt) and dealt.seat != seat:
            books = [e.cards for e in deal if isinstance(e, Booked) and e.seat == dealt.seat]
            kept = dealt.count - sum(map(len, books))
            opponents[dealt.seat] = _Opponent(kept, {book[0].rank for book in books})

    # Comparing types is several times faster than `match`, and this runs for every event.
    for previous, event in zip(events[len(deal) - 1 :], events[len(deal) :], strict=False):
        if type(event) is Asked and event.seat != seat:
            opponents[event.seat].ask(event.rank)
        elif type(event) is Missed and event.target != seat:
            opponents[event.target].give_up(event.rank, ())
        elif type(event) is Gave:
            _follow_gift(opponents, event)
        elif type(event) is Drew and event.seat != seat:
            unlucky = previous.rank if shows_luck and type(previous) is Missed else None
            _follow_draw(opponents[event.seat], event.card, unlucky)
        elif type(event) is Booked and event.seat != seat:
            opponent, cards = opponents[event.seat], event.cards
            if type(previous) is Drew and previous.card is None:
                _take_back_draw(opponent)
                cards = cards[:-1]
            opponent.give_up(cards[0].rank, cards)
    return opponents


def _follow_gift(opponents: dict[int, _Opponent], gift: Gave) -> None:
    if giver := opponents.get(gift.seat):
        giver.give_up(gift.cards[0].rank, gift.cards)
    if taker := opponents.get(gift.target):
        taker.receive(gift.cards)


def _follow_draw(opponent: _Opponent, shown: Card | None, unlucky_rank: int | None) -> None:
    if shown:
        opponent.receive([shown])
        return
    if unlucky_rank:  # A card of that rank would have been shown.
        opponent.holdings[unlucky_rank].excluded |= 1 << opponent.places
    opponent.places += 1


def _take_back_draw(opponent: _Opponent) -> None:
    """The card that was just drawn made a book, so it is known and needs no place."""
    opponent.places -= 1
    for holding in opponent.holdings.values():
        holding.excluded &= ~(1 << opponent.places)


def _misses_in_a_row(events: Sequence[Event]) -> int:
    """The number of misses since a card last moved. There are some only if the pack is empty."""
    recent = takewhile(lambda event: type(event) not in (Gave, Drew), reversed(events))
    return sum(type(event) is Missed for event in recent)
