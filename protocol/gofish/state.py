"""The rules of Go Fish."""

from collections.abc import Sequence
from functools import cache
from typing import Self

from cardhall.protocol.cards import ACE, ALL_CARDS, KING, Card, rank_plural, spell
from cardhall.protocol.common import TURN, Stalemate
from cardhall.protocol.faults import Cause, Fault, illegal
from cardhall.protocol.gofish import messages
from cardhall.protocol.gofish.hand import Hand
from cardhall.protocol.gofish.messages import (
    FISH,
    Ask,
    Asked,
    Dealt,
    Drew,
    Fish,
    Give,
    Missed,
    Passed,
    Question,
    Started,
)
from cardhall.protocol.gofish.rules import STALEMATE_MISSES, Rules, answer_with
from cardhall.protocol.gofish.view import PublicFacts, View
from cardhall.protocol.message import Move
from cardhall.protocol.state import UNHEARD, Events, Private, State

# A game has few distinct events, and they are immutable. Making each of them anew would cost
# in-process play nearly a third of its speed.
_booked = cache(messages.Booked)
_dealt = cache(Dealt)
_drew = cache(Drew)
_gave = cache(messages.Gave)


@cache
def _messages_of_ask(seat: int, target: int, rank: int) -> tuple[Asked, Question, Missed]:
    return Asked(seat, target, rank), Question(seat, rank), Missed(seat, target, rank)


@cache
def _drew_unseen(seat: int, card: Card, empty_handed: bool) -> Private:
    return Private(seat, Drew(seat, card, empty_handed), Drew(seat, None, empty_handed))


class GoFishState(State):
    """The pack, every hand and the books. An ask takes two steps: the ask, and its answer."""

    _asked: Asked
    """The ask that is being answered."""
    _if_missed: Missed

    def __init__(
        self,
        names: tuple[str, ...],
        rules: Rules,
        dealt: Sequence[Sequence[Card]],
        pack: Sequence[Card],
        events: Events,
        first_seat: int = 0,
    ) -> None:
        """Deal each seat its cards, and add the events of that to `events`. `pack` is top first."""
        self.names = names
        self.facts = PublicFacts(names, rules)
        self.hands = [Hand() for _ in names]
        self._books_left = len(ALL_CARDS) // rules.book_size
        self._misses_with_empty_pack = 0

        self.pack = list(pack[::-1])
        """From bottom to top."""
        self.facts.pack_size = len(pack)
        seats = range(len(names))
        events += [Private(seat, Started(seat, names, rules.name), None) for seat in seats]
        for seat, cards in enumerate(dealt):
            size = len(cards)
            events.append(Private(seat, Dealt(seat, size, tuple(cards)), _dealt(seat, size)))
        for seat, cards in enumerate(dealt):
            for card in cards:
                self._receive(seat, (card,), events)
        self._give_turn(first_seat, events)

    @classmethod
    def resumed(cls, facts: PublicFacts, hands: list[Hand], seat: int, misses: int) -> Self:
        """A game at the turn of `seat`, whose pack the caller has yet to fill."""
        state = object.__new__(cls)
        state.names, state.facts, state.hands, state.pack = facts.names, facts, hands, []
        state._books_left = len(ALL_CARDS) // facts.rules.book_size - sum(map(len, facts.books))
        state._misses_with_empty_pack = misses
        state.seat, state.prompt = seat, TURN if state._books_left else None
        return state

    @property
    def legal_moves(self) -> Sequence[Move]:
        if type(self.prompt) is Question:
            return (self.answer,)
        return self.facts.legal_asks(self.seat, self.hands[self.seat]) if self.prompt else ()

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(map(len, self.facts.books))

    def view(self, seat: int) -> View:
        return self.facts.view(seat, self.hands[seat])

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), facts=self.facts.copy(), pack=self.pack.copy())
        twin.hands = [hand.copy() for hand in self.hands]
        return twin

    def step(self, move: Move, events: Events = UNHEARD) -> None:
        if self.prompt is TURN:
            self._ask(move, events)
        elif move is not self.answer and not _same_answer(move, self.answer):
            raise _false_answer(move, self.answer, self._asked.rank)
        elif type(self.answer) is Give:
            self._hand_over(self.answer.cards, events)
        else:
            self._go_fish(events)

    def _ask(self, move: Move, events: Events) -> None:
        if type(move) is not Ask:
            raise illegal(f"replied {move.tag} on its turn, when it must ask")
        seat, target, rank, hands = self.seat, move.target, move.rank, self.hands
        if not 0 <= target < len(hands):
            raise illegal(f"asked seat {target}, but the seats are 0 to {len(hands) - 1}")
        if target == seat:
            raise illegal(f"asked itself (seat {seat})")
        if not ACE <= rank <= KING:
            raise illegal(f"asked for rank {rank}, but ranks are 1 (ace) to 13 (king)")
        if not hands[seat].by_rank[rank]:
            raise illegal(f"asked for {rank_plural(rank)} without holding one")
        if not (self.facts.hand_sizes[target] or self.facts.rules.may_ask_empty_hand):
            raise illegal(f"asked {self.names[target]}, who has no cards")
        self._asked, self.prompt, self._if_missed = _messages_of_ask(seat, target, rank)
        events.append(self._asked)
        held = hands[target].by_rank[rank]
        self.seat, self.answer = target, answer_with(held) if held else FISH

    def _hand_over(self, held: tuple[Card, ...], events: Events) -> None:
        giver, asker = self.seat, self._asked.seat
        self._misses_with_empty_pack = 0
        self.hands[giver].remove_unchecked(held)
        self.facts.hand_sizes[giver] -= len(held)
        if events is not UNHEARD:
            events.append(_gave(giver, asker, held))
        self._receive(asker, held, events)
        goes_again = self.facts.rules.hit_goes_again
        self._give_turn(asker if goes_again else (asker + 1) % len(self.names), events)

    def _go_fish(self, events: Events) -> None:
        rules, miss = self.facts.rules, self._if_missed
        asker = miss.seat
        following = self.seat if rules.miss_gives_turn_to_target else (asker + 1) % len(self.names)
        events.append(miss)
        if self.pack:
            card = self.pack.pop()
            self.facts.pack_size -= 1
            if rules.lucky_draw_goes_again and card.rank == miss.rank:
                events.append(_drew(asker, card, False))  # The card is shown, to prove the luck.
                following = asker
            elif events is not UNHEARD:
                events.append(_drew_unseen(asker, card, False))
            self._receive(asker, (card,), events)
        else:
            self._misses_with_empty_pack += 1
            if self._misses_with_empty_pack == STALEMATE_MISSES:
                events.append(Stalemate(f"{STALEMATE_MISSES} misses in a row with the pack empty"))
                self.prompt = None
                return
        self._give_turn(following, events)

    def _receive(self, seat: int, cards: tuple[Card, ...], events: Events) -> None:
        """Put cards of one rank into a hand, and lay the book that they may complete."""
        facts, hand = self.facts, self.hands[seat]
        facts.hand_sizes[seat] += len(cards)
        held = hand.add_unchecked(cards)
        if len(held) == facts.rules.book_size:
            hand.remove_unchecked(held)
            facts.lay(seat, held)
            self._books_left -= 1
            if events is not UNHEARD:
                events.append(_booked(seat, held))

    def _give_turn(self, seat: int, events: Events) -> None:
        """Go round the table from `seat`, until somebody can ask or the game is over."""
        sizes = self.facts.hand_sizes
        while self._books_left:
            if sizes[seat] or self._draw_with_empty_hand(seat, events):
                if (
                    0 not in sizes
                    or self.facts.rules.may_ask_empty_hand
                    or sum(sizes) > sizes[seat]
                ):
                    self.seat, self.prompt = seat, TURN
                    return
                events.append(Passed(seat, "nobody to ask"))
            seat = (seat + 1) % len(sizes)
        self.prompt = None

    def _draw_with_empty_hand(self, seat: int, events: Events) -> bool:
        """Whether the player goes on to ask."""
        if not self.pack:
            events.append(Passed(seat, "no cards"))
            return False
        card = self.pack.pop()
        self.facts.pack_size -= 1
        events.append(_drew_unseen(seat, card, True))
        self._receive(seat, (card,), events)
        return self.facts.rules.asks_after_empty_draw


def _same_answer(move: Move, right: Move) -> bool:
    if type(move) is Give and type(right) is Give:
        return move.cards == right.cards or sorted(move.cards) == sorted(right.cards)
    return type(move) is type(right)


def _false_answer(move: Move, right: Move, rank: int) -> Fault:
    wanted, held = rank_plural(rank), right.cards if isinstance(right, Give) else ()
    if isinstance(move, Fish):
        return Fault(Cause.FALSE_ANSWER, f"said go fish while holding {wanted}")
    if not isinstance(move, Give):
        return illegal(f"replied {move.tag} when asked for {wanted}: it must give or fish")
    duty = f"must give {spell(held)}" if held else "has none and must fish"
    given = spell(move.cards) or "no cards"
    return Fault(Cause.FALSE_ANSWER, f"gave {given} when asked for {wanted}, but {duty}")
