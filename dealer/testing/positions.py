"""A position of Go Fish, from hands and a pack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.games import settle_options
from cardhall.protocol.cards import cards_in
from cardhall.protocol.gofish import GOFISH, Card
from cardhall.protocol.gofish.position import Cards, arrange
from cardhall.protocol.gofish.rules import RULE_SETS, Rules
from cardhall.protocol.gofish.state import GoFishState
from cardhall.protocol.state import Events


@dataclass(frozen=True)
class Position:
    """What `position` returns, for `decide` and `play` to begin at."""

    _rules: Rules
    _dealt: list[Cards]
    _pack: Cards
    _turn: int

    @property
    def players(self) -> int:
        return len(self._dealt)

    def deal(self, names: tuple[str, ...]) -> tuple[GoFishState, Events]:
        events: Events = []
        return GoFishState(names, self._rules, self._dealt, self._pack, events, self._turn), events


def position(
    *hands: Iterable[Card] | str,
    pack: Iterable[Card] | str | None = None,
    scores: Sequence[int] | None = None,
    turn: int = 0,
    rules: str = "pairs",
) -> Position:
    """A game of Go Fish with these hands, in which it is the turn of seat `turn`.

    `pack` is top first. The cards that are named nowhere have been laid as books, which `scores`
    shares out. Without `pack`, it holds as many of them as a pack can.

    >>> from cardhall.dealer.testing import decide
    >>> decide("random", at=position("3H 9S", "KC", pack="3D 9D KD", turn=1))
    Ask(target=0, rank=13)
    """
    rule_set = RULE_SETS[str(settle_options(GOFISH, len(hands), {"rules": rules})["rules"])]
    try:
        if turn not in range(len(hands)):
            raise ValueError(f"turn is a seat from 0 to {len(hands) - 1}, not {turn!r}")
        held = [cards_in(hand) for hand in hands]
        dealt, rest = arrange(held, None if pack is None else cards_in(pack), scores, rule_set)
        if not (rest or any(held)):
            raise ValueError("no card is left, so the game is over")
    except ValueError as error:
        raise InputError(f"no game has this position: {error}") from None
    return Position(rule_set, dealt, rest, turn)
