"""The definition of Go Fish. Start here: it leads to every other part of the game."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from cardhall.protocol.cards import ALL_CARDS, Card, rank_plural, read_cards, spell
from cardhall.protocol.game import Case, Game, Option, Options, SetupError, Shuffle
from cardhall.protocol.gofish import position
from cardhall.protocol.gofish.encoding import Encoder
from cardhall.protocol.gofish.messages import (
    Ask,
    Asked,
    Booked,
    Dealt,
    Drew,
    Fish,
    Gave,
    Give,
    Missed,
    Passed,
    Question,
    Started,
)
from cardhall.protocol.gofish.rules import ALL_ASKS, CLASSIC, PAIRS, RULE_SETS, cards_dealt
from cardhall.protocol.gofish.scene import SCENE
from cardhall.protocol.gofish.state import GoFishState
from cardhall.protocol.gofish.view import GoFishTracker
from cardhall.protocol.message import Event
from cardhall.protocol.state import Events
from cardhall.protocol.text import Word

_MISSING_CARDS_SHOWN = 8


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
    """Players ask each other for ranks, and collect books. docs/gofish.md has the rules."""

    name = "gofish"
    title = "Go Fish"
    score_label = "Books"
    seats = range(2, 7)
    options = (Option("rules", str, "pairs|classic", "Go Fish's rule set.  [default: pairs]"),)
    cards = ALL_CARDS

    events = (Started, Dealt, Asked, Gave, Missed, Drew, Booked, Passed)
    talk = (Asked, Missed)
    moves = (Ask,)
    prompts = (Question,)
    answers = (Give, Fish)
    actions = ALL_ASKS

    tracker = GoFishTracker
    view_lines = ("seat", "hand", "hand_sizes", "scores", "all_books", "pack_size")
    encoder = Encoder
    scene = SCENE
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

    def complete_options(self, players: int, chosen: dict[str, Any]) -> Options:
        rules = chosen.get("rules", PAIRS.name)
        if str(rules).lower() not in RULE_SETS:
            raise SetupError(f"unknown rules '{rules}': choose {' or '.join(RULE_SETS)}")
        return {"rules": str(rules).lower()}

    def read_deck(self, words: Iterable[Word], players: int, options: Options) -> list[Card]:
        """It lists each card once, top first."""
        cards = read_cards(words)
        if missing := [card for card in ALL_CARDS if card not in cards]:
            more = " ..." if len(missing) > _MISSING_CARDS_SHOWN else ""
            raise SetupError(
                f"has {len(cards)} of the {len(ALL_CARDS)} cards; "
                f"missing: {spell(missing[:_MISSING_CARDS_SHOWN])}{more}"
            )
        return cards

    def deal(
        self,
        names: tuple[str, ...],
        options: Options,
        deck: Sequence[Card],
        shuffle: Shuffle | None,
    ) -> tuple[GoFishState, Events]:
        events: Events = []
        seats, rules = len(names), RULE_SETS[str(options["rules"])]
        end = seats * cards_dealt(seats)
        dealt = [deck[seat:end:seats] for seat in range(seats)]
        return GoFishState(names, rules, dealt, deck[end:], events), events

    def players_in(self, lines: Sequence[Word]) -> tuple[str, ...]:
        return position.players_in(lines)

    def deck_in(self, lines: Sequence[Word], options: Options) -> tuple[list[Card], None]:
        return position.deck_in(lines), None

    def describe_play(self, event: Event, names: Sequence[str]) -> str | None:
        match event:
            case Dealt(seat, count, cards):
                return f"{names[seat]} is dealt {spell(cards) or f'{count} cards'}"
            case Asked(seat, target, rank):
                return f"{names[seat]} asks {names[target]}: do you have any {rank_plural(rank)}?"
            case Gave(seat, target, cards):
                return f"{names[seat]} gives {names[target]} {spell(cards)}"
            case Missed(_, target, _):
                return f"{names[target]} says: go fish"
            case Drew(seat, card, empty_handed):
                verb = "has no cards and draws" if empty_handed else "draws"
                return f"{names[seat]} {verb} {card or 'a card'}"
            case Booked(seat, cards):
                return f"{names[seat]} books {spell(cards)}"
            case Passed(seat, reason):
                return f"{names[seat]} has {reason} and passes"
        return None


GOFISH = GoFish()
