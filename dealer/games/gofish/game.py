"""Go Fish as the dealer sets it up."""

from collections.abc import Sequence
from itertools import pairwise

from cardhall.dealer.errors import InputError
from cardhall.dealer.games.base import Case, Game, Options, Setup
from cardhall.dealer.games.gofish.deck import Deck
from cardhall.dealer.games.gofish.engine import GoFishEngine
from cardhall.dealer.games.gofish.scene import SCENE
from cardhall.protocol.gofish import GOFISH, Asked, Booked, Drew, Missed
from cardhall.protocol.gofish.cards import spell
from cardhall.protocol.gofish.rules import CLASSIC, PAIRS, RULE_SETS
from cardhall.protocol.message import Event


def _plays_on_after_empty_hand(history: Sequence[Event]) -> bool:
    emptied = False
    for event in history:
        emptied |= isinstance(event, Drew) and event.seat == 0 and event.empty_handed
        if emptied and isinstance(event, Asked) and event.seat == 0:
            return True
    return False


def _misses_with_empty_pack(history: Sequence[Event]) -> bool:
    return any(
        isinstance(event, Missed) and event.seat == 0 and not isinstance(following, Drew)
        for event, following in pairwise(history)
    )


def _is_dealt_a_book(history: Sequence[Event]) -> bool:
    first = next(event for event in history if isinstance(event, Booked | Asked))
    return isinstance(first, Booked) and first.seat == 0


class GoFish(Game):
    public = GOFISH
    scene = SCENE
    option_names = ("rules",)
    default_agents = ("Alice=expert", "Bob=memory")
    cases = (
        Case("pairs rules", 2, {"rules": PAIRS.name}),
        Case("classic rules", 2, {"rules": CLASSIC.name}),
        Case("a book in the deal", 2, {"rules": PAIRS.name}, _is_dealt_a_book),
        Case("empty hand, pairs", 3, {"rules": PAIRS.name}, _plays_on_after_empty_hand),
        Case("empty hand, classic", 2, {"rules": CLASSIC.name}, _plays_on_after_empty_hand),
        Case("empty pack", 4, {"rules": CLASSIC.name}, _misses_with_empty_pack),
        Case("six players, pairs", 6, {"rules": PAIRS.name}),
        Case("six players, classic", 6, {"rules": CLASSIC.name}),
    )

    def _options(self, players: int, rules: object = PAIRS.name) -> Options:
        if str(rules).lower() not in RULE_SETS:
            raise InputError(f"unknown rules '{rules}': choose {' or '.join(RULE_SETS)}")
        return {"rules": str(rules).lower()}

    def read_deck(self, text: str, source: str, players: int, options: Options) -> str:
        return spell(Deck.parse(text, source))

    def engine(self, setup: Setup, *, watched: bool = False) -> GoFishEngine:
        return GoFishEngine(setup, watched=watched)
