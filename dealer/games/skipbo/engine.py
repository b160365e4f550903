"""Skip-Bo between agents: the dealer draws for them, and tells each what it may see."""

import itertools
from collections.abc import Sequence

from cardhall.dealer import seeds
from cardhall.dealer.games.base import Engine, Setup
from cardhall.dealer.games.skipbo.board import Board, Shuffle
from cardhall.protocol.common import Stalemate
from cardhall.protocol.message import Move
from cardhall.protocol.skipbo import (
    Build,
    Built,
    Completed,
    Discard,
    Discarded,
    Drew,
    Passed,
    Recycled,
    Started,
    TurnedUp,
)
from cardhall.protocol.skipbo.rules import STALEMATE_MOVES, STANDARD_DECK, legal_moves


def seeded_shuffle(seed: str) -> Shuffle:
    """A shuffle that gives a new order each time that it is used."""
    rounds = itertools.count()
    return lambda cards: seeds.shuffled(cards, seed, next(rounds))


class SkipBoEngine(Engine):
    def __init__(self, setup: Setup, *, watched: bool = False) -> None:
        super().__init__(setup, watched=watched)
        self._stock = int(setup.options["stock"])
        deck = [int(card) for card in setup.deck.split()] if setup.deck else STANDARD_DECK
        shuffle = None if setup.deck else seeded_shuffle(setup.seed)
        self.board = Board.deal(deck, len(setup.names), self._stock, shuffle)
        self._moves_since_stock_card = 0
        for seat, news in enumerate(self.news):
            news.append(Started(seat, setup.names, self._stock, len(self.board.draw)))
        for seat, player in enumerate(self.board.players):
            self._announce(TurnedUp(seat, player.stock[-1]))
        self._fill_hand()

    def apply(self, move: Move) -> None:
        board, seat = self.board, self.seat
        if isinstance(move, Build):
            self._build(move)
        elif isinstance(move, Discard):
            self._announce(Discarded(seat, move.index, move.pile, board.discard(move)))
        else:
            board.pass_turn()
            self._announce(Passed(seat))
        scored = isinstance(move, Build) and move.source == "stock"
        self._moves_since_stock_card = 0 if scored else self._moves_since_stock_card + 1

        if not board.players[seat].stock:
            self.prompt = None
        elif board.stalemate:
            self._call_stalemate("no card moved for a whole round")
        elif self._moves_since_stock_card >= STALEMATE_MOVES:
            self._call_stalemate(f"{STALEMATE_MOVES:,} moves in a row without a stock card")
        elif board.current != seat or not board.player.hand:
            self.seat = board.current
            self._fill_hand()

    def legal_moves(self) -> Sequence[Move]:
        player = self.board.player
        heights = [len(pile) for pile in self.board.builds]
        return legal_moves(player.stock[-1], player.discards, player.hand, heights)

    def scores(self) -> tuple[int, ...]:
        return tuple(self._stock - len(player.stock) for player in self.board.players)

    def _build(self, move: Build) -> None:
        card = self.board.build(move)
        self._announce(Built(self.seat, move.source, move.index, move.pile, card))
        if not self.board.builds[move.pile]:
            self._announce(Completed(move.pile))
        if move.source == "stock" and (stock := self.board.player.stock):
            self._announce(TurnedUp(self.seat, stock[-1]))

    def _fill_hand(self) -> None:
        aside = len(self.board.aside)
        drawn = tuple(self.board.fill_hand())
        if aside and not self.board.aside:
            self._announce(Recycled(aside))
        if drawn:
            seat = self.seat
            self._confide(seat, Drew(seat, len(drawn), drawn), Drew(seat, len(drawn)))

    def _call_stalemate(self, reason: str) -> None:
        self._announce(Stalemate(reason))
        self.prompt = None
