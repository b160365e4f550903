"""Skip-Bo between agents: the rules of the board, with the drawing done for the players."""

from collections.abc import Sequence
from typing import Self

from cardhall.protocol.common import TURN, Stalemate
from cardhall.protocol.message import Move
from cardhall.protocol.skipbo.board import Board
from cardhall.protocol.skipbo.messages import (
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
from cardhall.protocol.skipbo.rules import STALEMATE_MOVES, legal_moves
from cardhall.protocol.skipbo.view import View
from cardhall.protocol.state import UNHEARD, Events, Private, State


class SkipBoState(State):
    """A `Board`, on which a hand is filled when its turn starts and whenever it runs out."""

    def __init__(self, names: tuple[str, ...], board: Board, events: Events) -> None:
        """Begin on a board that has just been dealt, and add the events of that to `events`."""
        self.names, self.board = names, board
        self.seat, self.prompt = board.current, TURN
        self._stock = len(board.player.stock)
        self._moves_since_stock_card = 0
        for seat in range(len(names)):
            events.append(Private(seat, Started(seat, names, self._stock, len(board.draw)), None))
        events += [TurnedUp(seat, player.stock[-1]) for seat, player in enumerate(board.players)]
        self._fill_hand(events)

    @property
    def legal_moves(self) -> Sequence[Move]:
        if self.prompt is None:
            return ()
        player, builds = self.board.player, list(map(len, self.board.builds))
        return legal_moves(player.stock[-1], player.discards, player.hand, builds)

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(self._stock - len(player.stock) for player in self.board.players)

    def view(self, seat: int) -> View:
        board, players = self.board, self.board.players
        hand, builds = players[seat].hand, tuple(map(len, board.builds))
        tops = tuple([player.stock[-1] if player.stock else None for player in players])
        return View(
            seat,
            self.names,
            tuple(hand),
            builds,
            tops,
            tuple([len(player.stock) for player in players]),
            tuple([tuple(map(tuple, player.discards)) for player in players]),
            tuple([len(player.hand) for player in players]),
            len(board.draw),
            len(board.aside),
            legal_moves(tops[seat], players[seat].discards, hand, builds),
        )

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), board=self.board.copy())
        return twin

    def step(self, move: Move, events: Events = UNHEARD) -> None:
        board, seat = self.board, self.seat
        if isinstance(move, Build):
            self._build(move, events)
        elif isinstance(move, Discard):
            events.append(Discarded(seat, move.index, move.pile, board.discard(move)))
        else:
            board.pass_turn()
            events.append(Passed(seat))
        scored = isinstance(move, Build) and move.source == "stock"
        self._moves_since_stock_card = 0 if scored else self._moves_since_stock_card + 1

        if not board.players[seat].stock:
            self.prompt = None
        elif board.stalemate:
            events.append(Stalemate("no card moved for a whole round"))
            self.prompt = None
        elif self._moves_since_stock_card >= STALEMATE_MOVES:
            events.append(Stalemate(f"{STALEMATE_MOVES:,} moves in a row without a stock card"))
            self.prompt = None
        elif board.current != seat or not board.player.hand:
            self.seat = board.current
            self._fill_hand(events)

    def _build(self, move: Build, events: Events) -> None:
        card = self.board.build(move)
        events.append(Built(self.seat, move.source, move.index, move.pile, card))
        if not self.board.builds[move.pile]:
            events.append(Completed(move.pile))
        if move.source == "stock" and (stock := self.board.player.stock):
            events.append(TurnedUp(self.seat, stock[-1]))

    def _fill_hand(self, events: Events) -> None:
        aside, seat = len(self.board.aside), self.seat
        drawn = tuple(self.board.fill_hand())
        if aside and not self.board.aside:
            events.append(Recycled(aside))
        if drawn:
            events.append(Private(seat, Drew(seat, len(drawn), drawn), Drew(seat, len(drawn))))
