"""The rules engine of Go Fish."""

from collections.abc import Sequence
from functools import cache

from cardhall.dealer.games.base import Engine, Setup
from cardhall.dealer.games.gofish.deck import Deck
from cardhall.protocol.common import TURN, Stalemate
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.gofish import messages
from cardhall.protocol.gofish.cards import ALL_CARDS, RANKS, Card, rank_plural, spell
from cardhall.protocol.gofish.messages import Ask, Dealt, Fish, Give, Passed, Started
from cardhall.protocol.gofish.player import Player
from cardhall.protocol.gofish.rules import (
    RULE_SETS,
    STALEMATE_MISSES,
    answer_with,
    cards_dealt,
    legal_asks,
)
from cardhall.protocol.message import Move

# These are immutable and few, and looking one up is far cheaper than making it.
_asked = cache(messages.Asked)
_booked = cache(messages.Booked)
_drew = cache(messages.Drew)
_gave = cache(messages.Gave)
_missed = cache(messages.Missed)
_question = cache(messages.Question)

_RANKS = frozenset(RANKS)


class GoFishEngine(Engine):
    """Owns the deck, and keeps a copy of every `Player` to check each ask and answer."""

    def __init__(self, setup: Setup, *, watched: bool = False) -> None:
        super().__init__(setup, watched=watched)
        self.rules = RULE_SETS[str(setup.options["rules"])]
        self.deck = Deck.parse(setup.deck) if setup.deck else Deck.shuffled(setup.seed)
        self.players = [Player() for _ in setup.names]
        self._seats = len(self.players)
        self._books_left = len(ALL_CARDS) // self.rules.book_size
        self._asker = 0
        self._rank = 0
        self._dry_misses = 0
        for seat, news in enumerate(self.news):
            news.append(Started(seat, setup.names, self.rules.name))
        self._deal()
        self._give_turn(0)

    def apply(self, move: Move) -> None:
        if self.prompt is TURN:
            self._ask(move)
        else:
            self._answer(move)

    def legal_moves(self) -> Sequence[Move]:
        hand = self.players[self.seat].hand
        if self.prompt is TURN:
            sizes = [len(player.hand) for player in self.players]
            return legal_asks(self.rules, self.seat, hand.rank_bits, sizes)
        return (answer_with(hand.by_rank[self._rank]),)

    def scores(self) -> tuple[int, ...]:
        return tuple([len(player.books) for player in self.players])

    def _deal(self) -> None:
        seats = self._seats
        dealt = tuple([self.deck.draw() for _ in range(seats * cards_dealt(seats))])
        hands = [dealt[seat::seats] for seat in range(seats)]
        for seat, cards in enumerate(hands):
            self._confide(seat, Dealt(seat, len(cards), cards), Dealt(seat, len(cards)))
        for seat, cards in enumerate(hands):
            for card in cards:
                self._receive(seat, (card,))

    def _ask(self, move: Move) -> None:
        if type(move) is not Ask:
            raise _illegal(f"replied {move.tag} on its turn, when it must ask")
        seat, target, rank, players = self.seat, move.target, move.rank, self.players
        if not 0 <= target < self._seats:
            raise _illegal(f"asked seat {target}, but the seats are 0 to {self._seats - 1}")
        if target == seat:
            raise _illegal(f"asked itself (seat {seat})")
        if rank not in _RANKS:
            raise _illegal(f"asked for rank {rank}, but ranks are 1 (ace) to 13 (king)")
        if not players[seat].hand.by_rank[rank]:
            raise _illegal(f"asked for {rank_plural(rank)} without holding one")
        if not (players[target].hand.rank_bits or self.rules.may_ask_empty_hand):
            raise _illegal(f"asked {self.names[target]}, who has no cards")
        self._announce(_asked(seat, target, rank))
        self._asker, self._rank = seat, rank
        self.seat, self.prompt = target, _question(seat, rank)

    def _answer(self, move: Move) -> None:
        target, asker = self.seat, self._asker
        hand = self.players[target].hand
        held = hand.by_rank[self._rank]
        if not held and type(move) is Fish:
            self._go_fish(asker, target)
        elif (
            held
            and type(move) is Give
            and (move.cards == held or sorted(move.cards) == sorted(held))
        ):
            self._dry_misses = 0
            hand.remove(held)
            self._announce(_gave(target, asker, held))
            self._receive(asker, held)
            self._give_turn(asker)
        else:
            raise self._false_answer(move, held)

    def _false_answer(self, move: Move, held: tuple[Card, ...]) -> Fault:
        wanted = rank_plural(self._rank)
        if isinstance(move, Fish):
            return Fault(Cause.FALSE_ANSWER, f"said go fish while holding {wanted}")
        if not isinstance(move, Give):
            return _illegal(f"replied {move.tag} when asked for {wanted}: it must give or fish")
        duty = f"must give all {len(held)} that it holds" if held else "has none and must fish"
        given = spell(move.cards) or "no cards"
        return Fault(Cause.FALSE_ANSWER, f"gave {given} when asked for {wanted}, but {duty}")

    def _go_fish(self, asker: int, target: int) -> None:
        self._announce(_missed(asker, target, self._rank))
        following = target if self.rules.miss_gives_turn_to_target else (asker + 1) % self._seats
        if not self.deck:
            self._dry_misses += 1
        else:
            card = self.deck.draw()
            if card.rank == self._rank and self.rules.lucky_draw_goes_again:
                self._announce(_drew(asker, card, False))
                following = asker
            else:
                self._confide(asker, _drew(asker, card, False), _drew(asker, None, False))
            self._receive(asker, (card,))
        if self._dry_misses < STALEMATE_MISSES:
            self._give_turn(following)
        else:
            self._announce(Stalemate(f"{STALEMATE_MISSES} misses in a row with the pack empty"))
            self.prompt = None

    def _receive(self, seat: int, cards: tuple[Card, ...]) -> None:
        player = self.players[seat]
        held = player.hand.add(cards)
        if len(held) == self.rules.book_size:
            player.lay(held)
            self._books_left -= 1
            self._announce(_booked(seat, held))

    def _give_turn(self, seat: int) -> None:
        """Go round the table from `seat`, until somebody can ask or the game is over."""
        while self._books_left:
            hand = self.players[seat].hand
            if hand.rank_bits or self._draw_with_empty_hand(seat):
                if self.rules.may_ask_empty_hand or self._has_somebody_to_ask(seat):
                    self.seat, self.prompt = seat, TURN
                    return
                self._announce(Passed(seat, "nobody to ask"))
            seat = (seat + 1) % self._seats
        self.prompt = None

    def _draw_with_empty_hand(self, seat: int) -> bool:
        """Whether the player goes on to ask."""
        if not self.deck:
            self._announce(Passed(seat, "no cards"))
            return False
        card = self.deck.draw()
        self._confide(seat, _drew(seat, card, True), _drew(seat, None, True))
        self._receive(seat, (card,))
        return self.rules.asks_after_empty_draw

    def _has_somebody_to_ask(self, seat: int) -> bool:
        me = self.players[seat]
        for player in self.players:  # noqa: SIM110 - a generator would cost more than the test
            if player.hand.rank_bits and player is not me:
                return True
        return False


def _illegal(summary: str) -> Fault:
    return Fault(Cause.ILLEGAL_MOVE, summary)
