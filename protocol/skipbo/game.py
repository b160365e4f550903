"""The definition of Skip-Bo. Start here: it leads to every other part of the game."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cardhall.protocol.game import Case, Game, Option, Options, SetupError, Shuffle
from cardhall.protocol.message import Event
from cardhall.protocol.skipbo import position
from cardhall.protocol.skipbo.board import Board
from cardhall.protocol.skipbo.encoding import Encoder
from cardhall.protocol.skipbo.messages import (
    Build,
    Built,
    Completed,
    Discard,
    Discarded,
    Drew,
    Pass,
    Passed,
    Recycled,
    Started,
    TurnedUp,
)
from cardhall.protocol.skipbo.rules import (
    ALL_MOVES,
    BUILD_LETTERS,
    SEATS,
    STANDARD_DECK,
    card_face,
    max_stock,
    read_card,
)
from cardhall.protocol.skipbo.sampling import SkipBoSampler
from cardhall.protocol.skipbo.scene import SCENE
from cardhall.protocol.skipbo.state import SkipBoState
from cardhall.protocol.skipbo.view import SkipBoTracker
from cardhall.protocol.state import Events
from cardhall.protocol.text import Word, counted

_RULES = """\
The first to play all the cards of their stock wins. Only the top card of a stock is face up.
Cards are 1 to 12, and wilds. A wild is 0 in what you see, and SB in the game so far.
All share four build piles. A pile of height n takes the card n + 1 or a wild. At 12 it is emptied.
Your turn starts by filling your hand to five, and an emptied hand is refilled at once.
Build as often as you like: from your stock, your hand, or the top of one of your 4 discard piles.
A discard pile's top card is listed last. Discarding a card from your hand ends your turn.
A move is `build SOURCE INDEX PILE`, `discard INDEX PILE` or `pass`. INDEX is the place in your \
hand, or your discard pile.
In moves, places and piles count from 0. The game so far calls the build piles a to d, and the \
discard piles 1 to 4."""


def _shows(wanted: Callable[[Event], bool]) -> Callable[[Sequence[Event]], bool]:
    return lambda history: any(map(wanted, history))


class SkipBo(Game):
    """Players race to build their stocks onto shared piles. docs/skipbo.md has the rules."""

    name = "skipbo"
    title = "Skip-Bo"
    score_label = "Stock cards played"
    seats = SEATS
    options = (Option("stock", int, "N", "Skip-Bo's stock size.  [default: 30; 20 for 5 or 6]"),)
    cards = STANDARD_DECK

    events = (Started, TurnedUp, Drew, Built, Completed, Recycled, Discarded, Passed)
    reveals = (Built,)  # The card that completes a pile goes face down with it at once.
    moves = (Build, Discard, Pass)
    actions = ALL_MOVES

    view_lines = (
        *("seat", "hand", "stock_top", "discards", "builds", "stock_tops", "stock_sizes"),
        *("all_discards", "hand_sizes", "draw_size", "aside_size"),
    )
    scene = SCENE
    cases = (
        Case("two players", 2, {"stock": 30}),
        Case("a stock of one", 2, {"stock": 1}),
        Case("piles recycled", 3, {"stock": 30}, _shows(lambda e: isinstance(e, Recycled))),
        Case("empty hand and draw pile", 5, {"stock": 30}, _shows(lambda e: e == Passed(0))),
        Case("six players", 6, {"stock": 20}),
    )

    def complete_options(self, players: int, chosen: dict[str, Any]) -> Options:
        stock = chosen.get("stock", 30 if players < 5 else 20)
        if type(stock) is not int or not 1 <= stock <= max_stock(players):
            raise SetupError(
                f"with {players} players the stock is 1 to {max_stock(players)}, not {stock!r}"
            )
        return {"stock": stock}

    def tracker(self) -> SkipBoTracker:
        return SkipBoTracker()

    def encoder(self) -> Encoder:
        return Encoder()

    def sampler(self, events: Sequence[Event]) -> SkipBoSampler:
        return SkipBoSampler(events)

    def read_deck(self, words: Iterable[Word], players: int, options: Options) -> list[int]:
        """It lists any cards, bottom first, but enough of them for the stocks."""
        cards, stock = list(map(read_card, words)), int(options["stock"])
        if len(cards) < players * stock:
            raise SetupError(
                f"the deck ends after {counted(len(cards), 'card')}, "
                f"but {players} stocks of {stock} need {players * stock}"
            )
        return cards

    def deal(
        self, names: tuple[str, ...], options: Options, deck: Sequence[int], shuffle: Shuffle | None
    ) -> tuple[SkipBoState, Events]:
        events: Events = []
        board = Board.deal(deck, len(names), int(options["stock"]), shuffle)
        return SkipBoState(names, board, events), events

    def players_in(self, lines: Sequence[Word]) -> tuple[str, ...]:
        return position.players_in(lines)

    def deck_in(self, lines: Sequence[Word], options: Options) -> tuple[list[int], Shuffle]:
        return position.deck_in(lines, int(options["stock"]))

    def describe_rules(self, started: Started) -> str:
        return _RULES

    def describe_play(self, event: Event, names: Sequence[str]) -> str | None:
        match event:
            case TurnedUp(seat, card):
                return f"{names[seat]} turns up {card_face(card)} on the stock"
            case Drew(seat, count, cards):
                drawn = " ".join(map(card_face, cards)) or counted(count, "card")
                return f"{names[seat]} draws {drawn}"
            case Built(seat, source, index, pile, card):
                place = f"discard {index + 1}" if source == "discard" else source
                onto = BUILD_LETTERS[pile]
                return f"{names[seat]} plays {card_face(card)} from {place} on build {onto}"
            case Completed(pile):
                return f"Build {BUILD_LETTERS[pile]} is complete and set aside"
            case Recycled(count):
                return f"The {count} cards set aside return to the draw pile"
            case Discarded(seat, _, pile, card):
                return f"{names[seat]} discards {card_face(card)} on discard {pile + 1}"
            case Passed(seat):
                return f"{names[seat]} has no cards and passes"
        return None


SKIPBO = SkipBo()
