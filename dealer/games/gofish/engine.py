"""The rules engine of Go Fish."""

from collections.abc import Sequence
from functools import cache, lru_cache

from cardhall.dealer.games.base import Engine, Setup
from cardhall.dealer.games.gofish.deck import Deck
from cardhall.protocol.common import TURN, Stalemate
from cardhall.protocol.faults import Cause, Fault, illegal
from cardhall.protocol.game import MAX_PLAYERS
from cardhall.protocol.gofish import messages
from cardhall.protocol.gofish.cards import ALL_CARDS, RANKS, Card, rank_plural, spell
from cardhall.protocol.gofish.messages import Ask, Dealt, Fish, Give, Passed, Question
from cardhall.protocol.gofish.player import Player
from cardhall.protocol.gofish.rules import (
    RULE_SETS,
    STALEMATE_MISSES,
    answer_with,
    cards_dealt,
)
from cardhall.protocol.gofish.view import Counts, Window
from cardhall.protocol.message import Move

# These are immutable and few, and looking one up is far cheaper than making it.
_asked = cache(messages.Asked)
_booked = cache(messages.Booked)
_dealt = cache(messages.Dealt)
_drew = cache(messages.Drew)
_gave = cache(messages.Gave)
_missed = cache(messages.Missed)
_started = lru_cache(messages.Started)

_QUESTIONS = [{rank: Question(seat, rank) for rank in RANKS} for seat in range(MAX_PLAYERS)]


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
        self._hands = [player.hand for player in self.players]
        self._sizes = self.counts.hand_sizes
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
        if self.prompt is TURN:
            self._ask(move)
        elif held := self._hands[self.seat].by_rank[self._rank]:
            self._hand_over(move, held)
        else:
            self._go_fish(move)

    def legal_moves(self) -> Sequence[Move]:
        if self.prompt is TURN:
            return self.window(self.seat).view().legal_moves
        return (answer_with(self._hands[self.seat].by_rank[self._rank]),)

    def scores(self) -> tuple[int, ...]:
        return tuple(map(len, self.counts.books))

    def window(self, seat: int) -> Window:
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

    def _ask(self, move: Move) -> None:
        if type(move) is not Ask:
            raise illegal(f"replied {move.tag} on its turn, when it must ask")
        seat, target, rank = self.seat, move.target, move.rank
        if not 0 <= target < self._seats:
            raise illegal(f"asked seat {target}, but the seats are 0 to {self._seats - 1}")
        if target == seat:
            raise illegal(f"asked itself (seat {seat})")
        if (question := _QUESTIONS[seat].get(rank)) is None:
            raise illegal(f"asked for rank {rank}, but ranks are 1 (ace) to 13 (king)")
        if not self._hands[seat].by_rank[rank]:
            raise illegal(f"asked for {rank_plural(rank)} without holding one")
        if not (self._sizes[target] or self.rules.may_ask_empty_hand):
            raise illegal(f"asked {self.names[target]}, who has no cards")
        if self._talk_audience:
            self._say(_asked(seat, target, rank))
        self._asker, self._rank = seat, rank
        self.seat, self.prompt = target, question

    def _hand_over(self, move: Move, held: tuple[Card, ...]) -> None:
        if type(move) is not Give or (move.cards != held and sorted(move.cards) != sorted(held)):
            raise self._false_answer(move, held)
        giver, asker = self.seat, self._asker
        self._dry_misses = 0
        self._hands[giver].remove(held)
        self._sizes[giver] -= len(held)
        if self._audience:
            self._announce(_gave(giver, asker, held))
        self._receive(asker, held)
        self._give_turn(asker)

    def _go_fish(self, move: Move) -> None:
        if type(move) is not Fish:
            raise self._false_answer(move, ())
        rules, counts, asker, target = self.rules, self.counts, self._asker, self.seat
        following = target if rules.miss_gives_turn_to_target else (asker + 1) % self._seats
        if self._talk_audience:
            self._say(_missed(asker, target, self._rank))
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

    def _false_answer(self, move: Move, held: tuple[Card, ...]) -> Fault:
        wanted = rank_plural(self._rank)
        if isinstance(move, Fish):
            return Fault(Cause.FALSE_ANSWER, f"said go fish while holding {wanted}")
        if not isinstance(move, Give):
            return illegal(f"replied {move.tag} when asked for {wanted}: it must give or fish")
        duty = f"must give {spell(held)}" if held else "has none and must fish"
        given = spell(move.cards) or "no cards"
        return Fault(Cause.FALSE_ANSWER, f"gave {given} when asked for {wanted}, but {duty}")

    def _receive(self, seat: int, cards: tuple[Card, ...]) -> None:
        self._sizes[seat] += len(cards)
        held = self._hands[seat].add(cards)
        if len(held) == self.rules.book_size:
            self.players[seat].lay(held)
            self.counts.lay(seat, held)
            self._books_left -= 1
            if self._audience:
                self._announce(_booked(seat, held))

    def _give_turn(self, seat: int) -> None:
        """Go round the table from `seat`, until somebody can ask or the game is over."""
        sizes = self._sizes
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
