"""One hand of Hearts: pass three cards to the left, then play 13 tricks. The low score wins."""

from collections.abc import Sequence
from copy import copy
from random import Random
from typing import Any, NamedTuple, Self

from cardhall.protocol import TURN, UNHEARD, Event, Game, Move, Pile, Private, Scene, State, illegal
from cardhall.protocol.cards import ALL_CARDS, Card, face
from cardhall.protocol.sampling import random_piles

PLAYERS, HAND_SIZE, CARDS_PASSED, ALL_POINTS = 4, 13, 3, 26
SEATS = range(PLAYERS)
TWO_OF_CLUBS = Card(2, "C")
POINTS = {card: 1 for card in ALL_CARDS if card.suit == "H"} | {Card(12, "S"): 13}
HEIGHT = {card: (card.suit, (card.rank - 2) % 13) for card in ALL_CARDS}  # The ace is high.
HOW_TO_PLAY = (
    "Pass three cards, then follow suit if you can. The highest card of the suit that was led "
    "takes the trick. Each heart that you take costs 1, and the queen of spades 13. Take them all, "
    "and the others get the 26 instead."
)

Cards = tuple[Card, ...]


class Pass(Move, tag="pass"):
    card: Card


class Play(Move, tag="play"):
    card: Card


class Started(Event, tag="started"):
    seat: int
    names: tuple[str, ...]


class Received(Event, tag="received"):
    """`seat` takes up the deal, or the cards passed to it. Only that seat is told the `cards`."""

    seat: int
    cards: Cards = ()


class Passed(Event, tag="passed"):
    seat: int
    card: Card | None = None


class Played(Event, tag="played"):
    seat: int
    card: Card


class Took(Event, tag="took"):
    seat: int
    points: int


class View(NamedTuple):
    seat: int
    names: tuple[str, ...]
    hand: Cards
    trick: Cards
    taken: tuple[Cards, ...]
    scores: tuple[int, ...]
    legal_moves: tuple[Move, ...]


PASSES = {card: Pass(card) for card in ALL_CARDS}
PLAYS = {card: Play(card) for card in ALL_CARDS}


class HeartsState(State):
    low_score_wins = True

    def __init__(self, names: tuple[str, ...], hands: Sequence[Sequence[Card]]) -> None:
        self.names, self.seat, self.prompt = names, 0, TURN
        self.hands = [in_order(hand) for hand in hands]
        self.passed: list[Cards] = [()] * PLAYERS
        self.taken: list[Cards] = [()] * PLAYERS
        self.trick: Cards = ()
        self.is_passing, self.hearts_broken = True, False

    def playable(self, hand: Cards) -> Cards:
        """The cards of this hand that may go on the trick."""
        is_first_trick = not any(self.taken)
        if self.trick:
            allowed = [card for card in hand if card.suit == self.trick[0].suit]
            allowed = allowed or [card for card in hand if is_first_trick and card not in POINTS]
        elif is_first_trick:
            allowed = [card for card in hand if card == TWO_OF_CLUBS]
        else:
            allowed = [card for card in hand if self.hearts_broken or card.suit != "H"]
        return tuple(allowed) or hand

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        hand = self.hands[self.seat]
        if self.is_passing:
            return tuple([PASSES[card] for card in hand])
        return tuple([PLAYS[card] for card in self.playable(hand)])

    @property
    def scores(self) -> tuple[int, ...]:
        points = tuple(map(points_in, self.taken))
        has_shot_the_moon = ALL_POINTS in points
        return tuple(ALL_POINTS - each for each in points) if has_shot_the_moon else points

    def view(self, seat: int) -> View:
        moves, taken = self.legal_moves if seat == self.seat else (), tuple(self.taken)
        return View(seat, self.names, self.hands[seat], self.trick, taken, self.scores, moves)

    def copy(self) -> Self:
        twin = copy(self)
        twin.hands, twin.passed, twin.taken = self.hands[:], self.passed[:], self.taken[:]
        return twin

    def step(self, move: Any, events: Any = UNHEARD) -> None:
        if move not in self.legal_moves:
            raise illegal(f"may not {move.tag} {move.card} now")
        self.hands[self.seat] = tuple([card for card in self.hands[self.seat] if card != move.card])
        (self._pass if self.is_passing else self.play)(move.card, events)

    def _pass(self, card: Card, events: Any) -> None:
        self.passed[self.seat] += (card,)
        events.append(Private(self.seat, Passed(self.seat, card), Passed(self.seat)))
        self.seat = sum(map(len, self.passed)) // CARDS_PASSED
        if self.seat == PLAYERS:
            for seat in SEATS:
                cards = self.passed[seat - 1]
                self.hands[seat] = in_order(self.hands[seat] + cards)
                events.append(Private(seat, Received(seat, cards), Received(seat)))
            self.passed, self.is_passing = [()] * PLAYERS, False
            self.seat = next(seat for seat in SEATS if TWO_OF_CLUBS in self.hands[seat])

    def play(self, card: Card, events: Any) -> None:
        events.append(Played(self.seat, card))
        self.trick += (card,)
        self.hearts_broken |= card in POINTS
        self.seat = (self.seat + 1) % PLAYERS
        if len(self.trick) == PLAYERS:  # The seat is the leader's again.
            following = [card for card in self.trick if card.suit == self.trick[0].suit]
            self.seat = (self.seat + self.trick.index(in_order(following)[-1])) % PLAYERS
            events.append(Took(self.seat, points_in(self.trick)))
            self.taken[self.seat] += self.trick
            self.trick = ()
            self.prompt = TURN if sum(map(len, self.taken)) < len(ALL_CARDS) else None


def in_order(cards: Sequence[Card]) -> Cards:
    return tuple(sorted(cards, key=HEIGHT.__getitem__))


def points_in(cards: Cards) -> int:
    return sum([POINTS[card] for card in cards if card in POINTS])


class Sampler:
    """One seat's events, and the states that fit them."""

    def __init__(self, events: Sequence[Any]) -> None:
        self.me, self.known = events[0].seat, HeartsState(events[0].names, [()] * PLAYERS)
        self.sizes, self.passes = [HAND_SIZE] * PLAYERS, [0] * PLAYERS
        mine = [card for event in events if type(event) is Received for card in event.cards]
        self.given = tuple(event.card for event in events if type(event) is Passed and event.card)
        played = [event.card for event in events if type(event) is Played]
        hidden = [card for card in ALL_CARDS if card not in played]
        self.possible = {card: set(SEATS) - {self.me} for card in hidden}
        self.possible |= {card: {self.me} for card in hidden if card in mine}
        self.known.is_passing = len(mine) == HAND_SIZE
        for card in () if self.known.is_passing else set(self.given) - set(played):
            self.possible[card] = {(self.me + 1) % PLAYERS}
        for event in events:
            self._follow(event)
        self.deal = random_piles(hidden, self.sizes, lambda seat, card: seat in self.possible[card])

    def _follow(self, event: Event) -> None:
        if type(event) is Passed:
            self.passes[event.seat] += 1
        elif type(event) is Played:
            for card, seats in self.possible.items():
                if event.card not in self.known.playable((event.card, card)):
                    seats.discard(event.seat)  # With that card, the play would have been illegal.
            self.sizes[event.seat] -= 1
            self.known.seat = event.seat
            self.known.play(event.card, [])

    def __call__(self, rng: Random) -> HeartsState:
        state, hands = self.known.copy(), self.deal(rng)
        if state.is_passing:
            state.seat = sum(self.passes) // CARDS_PASSED
            state.passed = [tuple(hands[seat][: self.passes[seat]]) for seat in SEATS]
            state.passed[self.me] = self.given
        elif sum(self.sizes) == len(ALL_CARDS):
            state.seat = next(seat for seat in SEATS if TWO_OF_CLUBS in hands[seat])
        for seat in SEATS:
            state.hands[seat] = in_order([c for c in hands[seat] if c not in state.passed[seat]])
        return state


def piles(state: HeartsState) -> dict[Pile, Cards]:
    # A full trick stays in the middle until its winner leads, or nobody would see its last card.
    trick = state.trick or state.taken[state.seat][-PLAYERS:]
    found = {Pile("Trick", "fan", "to all"): trick}
    for seat in SEATS:
        taken = [card for card in state.taken[seat] if card not in trick]
        found[Pile("Hand", "fan", "to owner", seat)] = state.hands[seat]
        found[Pile("Passing", "fan", "to owner", seat)] = state.passed[seat]
        found[Pile("Tricks", "stack", "to all", seat)] = tuple(taken)
    return found


class Hearts(Game):
    name, title, score_label = "hearts", "Hearts", "Points"
    seats = range(PLAYERS, PLAYERS + 1)
    cards = ALL_CARDS
    events = (Started, Received, Passed, Played, Took)
    moves = (Pass, Play)
    actions = (*PASSES.values(), *PLAYS.values())
    scene = Scene(piles, face, how_to_play=HOW_TO_PLAY)

    def deal(self, names: Any, options: Any, deck: Any, shuffle: Any) -> tuple[State, Any]:
        state = HeartsState(names, [deck[seat::PLAYERS] for seat in SEATS])
        events = [Private(seat, Started(seat, names), None) for seat in SEATS]
        events += [Private(s, Received(s, state.hands[s]), Received(s)) for s in SEATS]
        return state, events

    def sampler(self, events: Sequence[Event]) -> Sampler:
        return Sampler(events)

    def describe_play(self, event: Event, names: Sequence[str]) -> str | None:
        match event:
            case Received(seat, cards):
                return f"{names[seat]} takes up {' '.join(map(str, cards)) or 'cards'}"
            case Passed(seat, card):
                return f"{names[seat]} passes {card or 'a card'}"
            case Played(seat, card):
                return f"{names[seat]} plays {card}"
            case Took(seat, points):
                return f"{names[seat]} takes the trick, for {points}"
        return None
