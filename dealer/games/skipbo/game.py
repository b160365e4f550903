"""Skip-Bo as the dealer sets it up."""

from collections.abc import Callable, Sequence

from cardhall.dealer.errors import InputError
from cardhall.dealer.games.base import Case, Game, Options, Setup
from cardhall.dealer.games.skipbo.board import max_stock
from cardhall.dealer.games.skipbo.engine import SkipBoEngine
from cardhall.dealer.games.skipbo.formats import parse_deck
from cardhall.dealer.games.skipbo.scene import SCENE
from cardhall.protocol.message import Event
from cardhall.protocol.skipbo import SKIPBO, Passed, Recycled


def _shows(wanted: Callable[[Event], bool]) -> Callable[[Sequence[Event]], bool]:
    return lambda history: any(map(wanted, history))


class SkipBo(Game):
    public = SKIPBO
    scene = SCENE
    option_names = ("stock",)
    default_agents = ("Alice=expert", "Bob=greedy")
    cases = (
        Case("two players", 2, {"stock": 30}),
        Case("a stock of one", 2, {"stock": 1}),
        Case("piles recycled", 3, {"stock": 30}, _shows(lambda e: isinstance(e, Recycled))),
        Case("empty hand and draw pile", 5, {"stock": 30}, _shows(lambda e: e == Passed(0))),
        Case("six players", 6, {"stock": 20}),
    )

    def _options(self, players: int, stock: object = None) -> Options:
        if stock is None:
            return {"stock": 30 if players < 5 else 20}
        if type(stock) is not int or not 1 <= stock <= max_stock(players):
            raise InputError(
                f"with {players} players the stock is 1 to {max_stock(players)}, not {stock!r}"
            )
        return {"stock": stock}

    def read_deck(self, text: str, source: str, players: int, options: Options) -> str:
        return " ".join(map(str, parse_deck(text, source, players, int(options["stock"]))))

    def engine(self, setup: Setup, *, watched: bool = False) -> SkipBoEngine:
        return SkipBoEngine(setup, watched=watched)
