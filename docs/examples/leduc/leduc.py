"""One hand of Leduc hold'em, a small poker for two. What counts is the chips, not who wins."""

from collections.abc import Callable, Sequence
from copy import copy
from random import Random
from typing import Any, NamedTuple, Self

from cardhall.protocol import TURN, UNHEARD, Event, Game, Move, Pile, Private, Scene, State, illegal
from cardhall.protocol.cards import Card, face

SEATS = range(2)
CARDS = tuple(Card(rank, suit) for rank in (11, 12, 13) for suit in "HS")
ANTE, BET_SIZES, MAX_RAISES = 1, (2, 4), 2
MAX_STAKE = ANTE + MAX_RAISES * sum(BET_SIZES)
HOW_TO_PLAY = (
    "The deck has two jacks, two queens and two kings. Each player puts in 1 chip and gets one "
    "card. After a round of betting, a card is turned up, and a second round follows. Call to "
    "match the other's stake, or to check. Raise to top it by 2, or by 4 in the second round; a "
    "round has at most two raises. Fold, and you lose your stake. At the showdown, a pair with the "
    "open card wins, or else the higher card. Win as many chips as you can."
)


class Fold(Move, tag="fold"):
    pass


class Call(Move, tag="call"):
    pass


class Raise(Move, tag="raise"):
    pass


class Started(Event, tag="started"):
    seat: int
    names: tuple[str, ...]


class Dealt(Event, tag="dealt"):
    seat: int
    card: Card | None = None


class Acted(Event, tag="acted"):
    seat: int
    action: str


class TurnedUp(Event, tag="turned_up"):
    card: Card


class Showed(Event, tag="showed"):
    seat: int
    card: Card


class View(NamedTuple):
    seat: int
    names: tuple[str, ...]
    card: Card
    board: Card | None
    stakes: tuple[int, ...]
    raises: int
    """In this round."""
    legal_moves: tuple[Move, ...]


FOLD, CALL, RAISE = Fold(), Call(), Raise()
MOVES = {move.tag: move for move in (FOLD, CALL, RAISE)}


class LeducState(State):
    def __init__(self, names: tuple[str, ...], deck: Sequence[Card]) -> None:
        self.names, self.seat, self.prompt = names, 0, TURN
        self.hands, self.pack = tuple(deck[:2]), tuple(deck[2:])
        self.board: Card | None = None
        self.stakes = (ANTE,) * len(SEATS)
        self.raises = 0
        self.is_showdown = False

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        if self.over:
            return ()
        return (FOLD,) * (self.raises > 0) + (CALL,) + (RAISE,) * (self.raises < MAX_RAISES)

    @property
    def scores(self) -> tuple[int, ...]:
        """Before a showdown they are as if the seat to move folded, so a forfeit gains nothing."""
        loser = self.seat
        if self.is_showdown:
            assert self.board
            first, second = ((card.rank == self.board.rank, card.rank) for card in self.hands)
            if first == second:
                return 0, 0
            loser = int(first > second)
        return tuple(self.stakes[loser] * (-1 if seat == loser else 1) for seat in SEATS)

    def view(self, seat: int) -> View:
        moves = self.legal_moves if seat == self.seat else ()
        return View(seat, self.names, self.hands[seat], self.board, self.stakes, self.raises, moves)

    def copy(self) -> Self:
        return copy(self)

    def step(self, move: Any, events: Any = UNHEARD) -> None:
        if move not in self.legal_moves:
            raise illegal(f"may not {move.tag} now")
        events.append(Acted(self.seat, move.tag))
        if move == FOLD:
            self.prompt = None
            return
        stake = max(self.stakes) + (BET_SIZES[bool(self.board)] if move == RAISE else 0)
        self.stakes = tuple(stake if seat == self.seat else self.stakes[seat] for seat in SEATS)
        self.raises += move == RAISE
        if move == CALL and (self.raises or self.seat == 1):
            self._end_round(events)
        else:
            self.seat = 1 - self.seat

    def _end_round(self, events: Any) -> None:
        if self.board:
            self.prompt, self.is_showdown = None, True
            events.extend(Showed(seat, self.hands[seat]) for seat in SEATS)
        else:
            self.board, self.pack = self.pack[0], self.pack[1:]
            self.seat = self.raises = 0
            events.append(TurnedUp(self.board))


def piles(state: LeducState) -> dict[Pile, Sequence[Card]]:
    found: dict[Pile, Sequence[Card]] = {
        Pile("Pack", "stack", "to nobody"): state.pack[::-1],
        Pile("Board", "fan", "to all"): [state.board] if state.board else [],
    }
    for seat, card in enumerate(state.hands):
        found[Pile("Hand", "fan", "to owner", seat)] = [] if state.is_showdown else [card]
        found[Pile("Shown", "fan", "to all", seat)] = [card] if state.is_showdown else []
    return found


class Leduc(Game):
    name, title, score_label = "leduc", "Leduc hold'em", "Chips"
    metric = "payoff"
    seats = range(2, 3)
    cards = CARDS
    events = (Started, Dealt, Acted, TurnedUp, Showed)
    moves = (Fold, Call, Raise)
    actions = tuple(MOVES.values())
    scene = Scene(piles, face, how_to_play=HOW_TO_PLAY)

    def deal(self, names: Any, options: Any, deck: Any, shuffle: Any) -> tuple[State, Any]:
        events = [Private(seat, Started(seat, names), None) for seat in SEATS]
        events += [Private(seat, Dealt(seat, deck[seat]), Dealt(seat)) for seat in SEATS]
        return LeducState(names, deck), events

    def sampler(self, events: Sequence[Any]) -> Callable[[Random], LeducState]:
        """Deal the cards that the seat has not seen at random, and play the bets again."""
        known = {e.seat: e.card for e in events if type(e) in (Dealt, Showed) and e.card}
        known |= {len(SEATS): e.card for e in events if type(e) is TurnedUp}
        hidden = [card for card in CARDS if card not in known.values()]

        def sample(rng: Random) -> LeducState:
            rest = rng.sample(hidden, len(hidden))
            deck = [known.get(place) or rest.pop() for place in range(len(CARDS))]
            state = LeducState(events[0].names, deck)
            for event in events:
                if type(event) is Acted:
                    state.step(MOVES[event.action])
            return state

        return sample

    def extra_numbers(self, view: View) -> Sequence[float]:
        own, other = view.stakes[view.seat], view.stakes[1 - view.seat]
        return own / MAX_STAKE, other / MAX_STAKE, view.raises / MAX_RAISES, view.seat

    def describe_play(self, event: Event, names: Sequence[str]) -> str | None:
        match event:
            case Dealt(seat, card):
                return f"{names[seat]} is dealt {card or 'a card'}"
            case Acted(seat, action):
                return f"{names[seat]} {action}s"
            case TurnedUp(card):
                return f"The board is {card}"
            case Showed(seat, card):
                return f"{names[seat]} shows {card}"
        return None
