"""The rules engine of Go Fish."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial

from cardhall.dealer.games.base import Engine, Setup
from cardhall.dealer.games.gofish.deck import Deck
from cardhall.protocol.common import TURN, Stalemate
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.gofish import messages
from cardhall.protocol.gofish.cards import ALL_CARDS, RANKS, Card, rank_plural, spell
from cardhall.protocol.gofish.messages import Ask, Dealt, Fish, Give, Passed
from cardhall.protocol.gofish.player import Counts, Player
from cardhall.protocol.gofish.rules import (
    RULE_SETS,
    STALEMATE_MISSES,
    answer_with,
    cards_dealt,
    legal_asks,
)
from cardhall.protocol.message import Event, Move

# These are immutable and few, and looking one up is far cheaper than making it.
_asked = cache(messages.Asked)
_booked = cache(messages.Booked)
_dealt = cache(messages.Dealt)
_drew = cache(messages.Drew)
_gave = cache(messages.Gave)
_missed = cache(messages.Missed)
_question = cache(messages.Question)
_started = lru_cache(messages.Started)

_RANKS = frozenset(RANKS)


class GoFishEngine(Engine):
    """Owns the deck, and keeps a copy of every `Player` to check each ask and answer.

    Matches spend most of their time here, so the common events are made only if somebody listens.
    """

    def __init__(self, setup: Setup, *, watched: bool = False) -> None:
        super().__init__(setup, watched=watched)
        self.rules = RULE_SETS[str(setup.options["rules"])]
        self.deck = Deck.parse(setup.deck) if setup.deck else Deck.shuffled(setup.seed)
        self.players = [Player() for _ in setup.names]
        self.counts = Counts(setup.names, self.rules)
        self._seats = len(self.players)
        self._books_left = len(ALL_CARDS) // self.rules.book_size
        self._asker = 0
        self._rank = 0
        self._dry_misses = 0
        for seat, news in enumerate(self.news):
            news.append(_started(seat, setup.names, self.rules.name))
        self._deal()
        self._give_turn(0)

    def apply(self, move: Move) -> None:
        seat = self.seat
        hand = self.players[seat].hand
        if self.prompt is not TURN:
            held = hand.by_rank[self._rank]
            if not held and type(move) is Fish:
                self._go_fish(self._asker, seat)
            elif (
                held
                and type(move) is Give
                and (move.cards == held or _same_cards(move.cards, held))
            ):
                self._hand_over(seat, self._asker, held)
            else:
                raise self._false_answer(move, held)
        elif (
            type(move) is Ask
            and (rank := move.rank) in _RANKS
            and hand.by_rank[rank]
            and 0 <= (target := move.target) < self._seats
            and target != seat
            and (self.counts.hand_sizes[target] or self.rules.may_ask_empty_hand)
        ):
            if self._audience:
                self._announce(_asked(seat, target, rank))
            self._asker, self._rank = seat, rank
            self.seat, self.prompt = target, _question(seat, rank)
        else:
            raise _illegal(self._why_not(move))

    def legal_moves(self) -> Sequence[Move]:
        hand = self.players[self.seat].hand
        if self.prompt is TURN:
            return legal_asks(self.rules, self.seat, hand.rank_bits, self.counts.hand_sizes)
        return (answer_with(hand.by_rank[self._rank]),)

    def scores(self) -> tuple[int, ...]:
        return tuple(map(len, self.counts.books))

    def window(self, seat: int) -> "Window":
        return Window(seat, self.players[seat], self.counts)

    def _deal(self) -> None:
        seats, size = self._seats, cards_dealt(self._seats)
        dealt = self.deck.deal(seats * size)
        self.counts.pack_size -= len(dealt)
        hands = [dealt[seat::seats] for seat in range(seats)]
        for seat, cards in enumerate(hands):
            self._confide(seat, Dealt(seat, size, cards), _dealt(seat, size))
        for seat, cards in enumerate(hands):
            for card in cards:
                self._receive(seat, (card,))

    def _why_not(self, move: Move) -> str:
        if not isinstance(move, Ask):
            return f"replied {move.tag} on its turn, when it must ask"
        if not 0 <= move.target < self._seats:
            return f"asked seat {move.target}, but the seats are 0 to {self._seats - 1}"
        if move.target == self.seat:
            return f"asked itself (seat {self.seat})"
        if move.rank not in RANKS:
            return f"asked for rank {move.rank}, but ranks are 1 (ace) to 13 (king)"
        if not self.players[self.seat].hand.by_rank[move.rank]:
            return f"asked for {rank_plural(move.rank)} without holding one"
        return f"asked {self.names[move.target]}, who has no cards"

    def _false_answer(self, move: Move, held: tuple[Card, ...]) -> Fault:
        wanted = rank_plural(self._rank)
        if isinstance(move, Fish):
            return Fault(Cause.FALSE_ANSWER, f"said go fish while holding {wanted}")
        if not isinstance(move, Give):
            return _illegal(f"replied {move.tag} when asked for {wanted}: it must give or fish")
        duty = f"must give all {len(held)} that it holds" if held else "has none and must fish"
        given = spell(move.cards) or "no cards"
        return Fault(Cause.FALSE_ANSWER, f"gave {given} when asked for {wanted}, but {duty}")

    def _hand_over(self, giver: int, asker: int, cards: tuple[Card, ...]) -> None:
        self._dry_misses = 0
        self.players[giver].hand.remove(cards)
        self.counts.hand_sizes[giver] -= len(cards)
        if self._audience:
            self._announce(_gave(giver, asker, cards))
        self._receive(asker, cards)
        self._give_turn(asker)

    def _go_fish(self, asker: int, target: int) -> None:
        rules, counts = self.rules, self.counts
        following = target if rules.miss_gives_turn_to_target else (asker + 1) % self._seats
        if self._audience:
            self._announce(_missed(asker, target, self._rank))
        if counts.pack_size:
            counts.pack_size -= 1
            card = self.deck.draw()
            if rules.lucky_draw_goes_again and card.rank == self._rank:
                self._announce(_drew(asker, card, False))
                following = asker
            elif self._audience:
                self._confide(asker, _drew(asker, card, False), _drew(asker, None, False))
            self._receive(asker, (card,))
        else:
            self._dry_misses += 1
            if self._dry_misses == STALEMATE_MISSES:
                self._announce(Stalemate(f"{STALEMATE_MISSES} misses in a row with the pack empty"))
                self.prompt = None
                return
        self._give_turn(following)

    def _receive(self, seat: int, cards: tuple[Card, ...]) -> None:
        player, counts = self.players[seat], self.counts
        counts.hand_sizes[seat] += len(cards)
        held = player.hand.add(cards)
        if len(held) == self.rules.book_size:
            player.lay(held)
            counts.hand_sizes[seat] -= len(held)
            counts.books[seat] = player.books
            self._books_left -= 1
            if self._audience:
                self._announce(_booked(seat, held))

    def _give_turn(self, seat: int) -> None:
        """Go round the table from `seat`, until somebody can ask or the game is over."""
        sizes = self.counts.hand_sizes
        while self._books_left:
            if sizes[seat] or self._draw_with_empty_hand(seat):
                if 0 not in sizes or self.rules.may_ask_empty_hand or sum(sizes) > sizes[seat]:
                    self.seat, self.prompt = seat, TURN
                    return
                self._announce(Passed(seat, "nobody to ask"))
            seat = (seat + 1) % self._seats
        self.prompt = None

    def _draw_with_empty_hand(self, seat: int) -> bool:
        """Whether the player goes on to ask."""
        if not self.counts.pack_size:
            self._announce(Passed(seat, "no cards"))
            return False
        self.counts.pack_size -= 1
        card = self.deck.draw()
        self._confide(seat, _drew(seat, card, True), _drew(seat, None, True))
        self._receive(seat, (card,))
        return self.rules.asks_after_empty_draw


class Window:
    """A seat's view of the dealer's own copy, in place of a `Tracker`."""

    def __init__(self, seat: int, player: Player, counts: Counts) -> None:
        self.player = player
        self.view = partial(counts.view, seat, player.hand)

    def follow(self, events: Iterable[Event]) -> None:
        """The engine is ahead of them already."""


def _same_cards(given: Iterable[Card], held: Iterable[Card]) -> bool:
    return sorted(given) == sorted(held)


def _illegal(summary: str) -> Fault:
    return Fault(Cause.ILLEGAL_MOVE, summary)
