"""The definition of Go Fish. Start here: it leads to every other part of the game."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from cardhall.protocol.cards import ALL_CARDS, Card, rank_plural, read_cards, spell
from cardhall.protocol.game import Case, Game, Option, Options, SetupError, Shuffle, require_tuple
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
from cardhall.protocol.gofish.rules import ALL_ASKS, CLASSIC, PAIRS, RULE_SETS, Rules, in_words
from cardhall.protocol.gofish.sampling import GoFishSampler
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


def _corners(rules: Rules) -> list[Case | None]:
    """The cases of `cardhall check` for one rule set, and `None` for one that it seldom meets."""
    name, is_pairs = rules.name, rules.book_size == PAIRS.book_size
    options: Options = {"rules": name}
    return [
        Case(f"{name} rules", 2, options),
        Case("a book in the deal", 2, options, _is_dealt_a_book) if is_pairs else None,
        Case(f"empty hand, {name}", 3 if is_pairs else 2, options, _plays_on_after_empty_hand),
        None if is_pairs else Case("empty pack", 4, options, _misses_with_empty_pack),
        Case(f"six players, {name}", 6, options),
    ]


class GoFish(Game):
    """Players ask each other for ranks, and collect books. docs/gofish.md has the rules."""

    name = "gofish"
    title = "Go Fish"
    score_label = "Books"
    seats = range(2, 7)
    cards = ALL_CARDS

    events = (Started, Dealt, Asked, Gave, Missed, Drew, Booked, Passed)
    talk = (Asked, Missed)
    reveals = (Asked, Gave, Missed, Drew)
    moves = (Ask,)
    prompts = (Question,)
    answers = (Give, Fish)
    actions = ALL_ASKS

    view_lines = ("seat", "hand", "hand_sizes", "scores", "all_books", "pack_size")
    scene = SCENE

    rule_sets: ClassVar[tuple[Rules, ...]] = (PAIRS, CLASSIC)
    """The default first. A variant of the game names others here."""

    def __init__(self) -> None:
        require_tuple(self, "rule_sets")
        for rules in self.rule_sets:
            if RULE_SETS.setdefault(rules.name, rules) != rules:
                raise ValueError(f"other rules are called '{rules.name}': give these a new name")
        names = [rules.name for rules in self.rule_sets]
        described = f"{self.title}'s rule set.  [default: {names[0]}]"
        self.options = (Option("rules", str, "|".join(names), described, names),)
        self.cases = tuple(
            case
            for row in zip(*map(_corners, self.rule_sets), strict=True)
            for case in row
            if case and self._can_deal(RULE_SETS[str(case.options["rules"])], case.players)
        )

    def complete_options(self, players: int, chosen: dict[str, Any]) -> Options:
        options = super().complete_options(players, chosen)
        if not self._can_deal(rules := RULE_SETS[str(options["rules"])], players):
            raise SetupError(f"the deck is too small for {players} hands of {rules.hand_size}")
        return options

    def tracker(self) -> GoFishTracker:
        return GoFishTracker()

    def encoder(self) -> Encoder:
        return Encoder()

    def sampler(self, events: Sequence[Event]) -> GoFishSampler:
        return GoFishSampler(events)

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
        end = seats * rules.cards_dealt(seats)
        dealt = [deck[seat:end:seats] for seat in range(seats)]
        return GoFishState(names, rules, dealt, deck[end:], events), events

    def players_in(self, lines: Sequence[Word]) -> tuple[str, ...]:
        return position.players_in(lines)

    def deck_in(self, lines: Sequence[Word], options: Options) -> tuple[list[Card], None]:
        return position.deck_in(lines, RULE_SETS[str(options["rules"])]), None

    def describe_rules(self, started: Started) -> str:
        return in_words(RULE_SETS[started.rules])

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

    def _can_deal(self, rules: Rules, players: int) -> bool:
        return players in self.seats and players * rules.cards_dealt(players) <= len(self.cards)


GOFISH = GoFish()
