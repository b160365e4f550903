"""The rule sets of Go Fish, and the moves that a hand allows."""

from dataclasses import dataclass
from functools import cache

from cardhall.protocol.cards import RANKS, Card
from cardhall.protocol.game import MAX_PLAYERS
from cardhall.protocol.gofish.hand import require_book_size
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
    hit_goes_again: bool = True
    hand_size: int | None = None
    """How many cards each player is dealt. `None` means 7 for two players, and 5 for more."""

    def __post_init__(self) -> None:
        require_book_size(self.book_size)
        if self.hand_size is not None and self.hand_size < 1:
            raise ValueError(f"a first hand has at least one card, not {self.hand_size}")

    def cards_dealt(self, players: int) -> int:
        return self.hand_size or (7 if players == 2 else 5)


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
"""By the name that `Started` tells. A variant adds its own when it is loaded."""

ALL_ASKS = tuple(Ask(target, rank) for target in range(MAX_PLAYERS) for rank in RANKS)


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


def in_words(rules: Rules) -> str:
    """For a language model."""
    return "\n".join(
        [
            f"A book is {rules.book_size} cards of one rank, and is laid down at once. "
            "The most books win.",
            "On your turn, ask another player"
            f"{'' if rules.may_ask_empty_hand else ' who has cards'} for a rank that you hold.",
            "If they have any, they give you all of them, and "
            f"{'you go again' if rules.hit_goes_again else 'your turn ends'}.",
            "If not, you draw a card from the pack, and the turn goes to "
            f"{'the player you asked' if rules.miss_gives_turn_to_target else 'the next seat'}."
            + " If you draw the rank that you asked for, you go again instead."
            * rules.lucky_draw_goes_again,
            "With no cards on your turn, you draw one and "
            f"{'ask' if rules.asks_after_empty_draw else 'your turn ends'}.",
            "A card is its rank and then its suit. A move is `ask SEAT RANK`, "
            "where the rank is a number: A is 1, J is 11, Q is 12 and K is 13.",
        ]
    )
