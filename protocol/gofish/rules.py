"""The rule sets of Go Fish, and the moves that a hand allows."""

from dataclasses import dataclass
from functools import cache

from cardhall.protocol.cards import RANKS, Card
from cardhall.protocol.game import MAX_PLAYERS
from cardhall.protocol.gofish.messages import FISH, Ask, Fish, Give

STALEMATE_MISSES = 100
"""Misses in a row, with the pack empty, that end the game."""


@dataclass(frozen=True, slots=True)
class Rules:
    """The points in which the rule sets differ."""

    name: str
    book_size: int
    may_ask_empty_hand: bool
    miss_gives_turn_to_target: bool
    lucky_draw_goes_again: bool
    asks_after_empty_draw: bool


PAIRS = Rules(
    name="pairs",
    book_size=2,
    may_ask_empty_hand=True,
    miss_gives_turn_to_target=True,
    lucky_draw_goes_again=False,
    asks_after_empty_draw=False,
)
CLASSIC = Rules(
    name="classic",
    book_size=4,
    may_ask_empty_hand=False,
    miss_gives_turn_to_target=False,
    lucky_draw_goes_again=True,
    asks_after_empty_draw=True,
)
RULE_SETS = {rules.name: rules for rules in (PAIRS, CLASSIC)}

ALL_ASKS = tuple(Ask(target, rank) for target in range(MAX_PLAYERS) for rank in RANKS)


def cards_dealt(players: int) -> int:
    """The size of each first hand."""
    return 7 if players == 2 else 5


@cache
def asks_for(seat: int, players: int, rank_bits: int) -> tuple[Ask, ...]:
    """The asks of all other seats for the ranks in a hand's `rank_bits`, by target and by rank."""
    held = [rank - RANKS.start for rank in RANKS if rank_bits >> rank & 1]
    firsts = [target * len(RANKS) for target in range(players) if target != seat]
    return tuple([ALL_ASKS[first + offset] for first in firsts for offset in held])


@cache
def answer_with(cards: tuple[Card, ...]) -> Give | Fish:
    """The reply that hands over `cards`, which may be none."""
    return Give(cards) if cards else FISH
