"""The public rules of Go Fish: the rule sets and who may ask for what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from cardhall.protocol.game import MAX_PLAYERS
from cardhall.protocol.gofish.cards import RANKS, Card
from cardhall.protocol.gofish.messages import Ask, Fish, Give

STALEMATE_MISSES = 100
"""Misses in a row, with the pack empty, that end the game."""

_REMEMBERED_HANDS = 2**15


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


def legal_asks(
    rules: Rules, seat: int, rank_bits: int, hand_sizes: Sequence[int]
) -> tuple[Ask, ...]:
    """Every ask open to `seat`, by target and then by rank."""
    asks = _asks_of_all(seat, len(hand_sizes), rank_bits)
    if 0 in hand_sizes and not rules.may_ask_empty_hand:
        return tuple([ask for ask in asks if hand_sizes[ask.target]])
    return asks


@lru_cache(_REMEMBERED_HANDS)
def _asks_of_all(seat: int, players: int, rank_bits: int) -> tuple[Ask, ...]:
    held = [rank - RANKS.start for rank in RANKS if rank_bits >> rank & 1]
    firsts = [target * len(RANKS) for target in range(players) if target != seat]
    return tuple([ALL_ASKS[first + offset] for first in firsts for offset in held])


@cache
def answer_with(cards: tuple[Card, ...]) -> Give | Fish:
    """The reply that hands over `cards`, which may be none."""
    return Give(cards) if cards else Fish()
