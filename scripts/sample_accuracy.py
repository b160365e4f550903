"""Compare Go Fish's samples with the truth, in endgames small enough to list every deal.

Each order of the hidden cards is played through the rules, and kept for as long as it gives seat 0
the same events as the true one. The distance is total variation: the share of the samples that
would have to change for their distribution to be exact.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random
from statistics import mean
from typing import NamedTuple

from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.cards import ALL_CARDS, Card
from cardhall.protocol.faults import Fault
from cardhall.protocol.gofish import GOFISH
from cardhall.protocol.gofish.rules import RULE_SETS
from cardhall.protocol.gofish.state import GoFishState
from cardhall.protocol.message import Move
from cardhall.protocol.state import Events

CARDS_IN_PLAY = 12
Hands = tuple[frozenset[Card], ...]


class Comparison(NamedTuple):
    """The truth and the samples at one prompt of seat 0."""

    exact: Counter[Hands]
    sampled: Counter[Hands]

    @property
    def distance(self) -> float:
        exact, sampled = self.exact.total(), self.sampled.total()
        keys = self.exact | self.sampled
        return sum(abs(self.exact[k] / exact - self.sampled[k] / sampled) for k in keys) / 2


def comparisons(
    rules: str, sizes: Sequence[int], hidden: int, samples: int, rng: Random
) -> Iterator[Comparison]:
    """Play one endgame at random. `sizes` are the opponents' hands; the pack has the rest."""
    cards = rng.sample(ALL_CARDS[:CARDS_IN_PLAY], CARDS_IN_PLAY)
    own = [*ALL_CARDS[CARDS_IN_PLAY:], *cards[hidden:]]
    worlds = [_deal(rules, own, order, sizes) for order in permutations(cards[:hidden])]
    true = worlds[0]
    while not true.state.over:
        worlds = [world for world in worlds if world.pending_events[0] == true.pending_events[0]]
        exact = Counter(_hands(world.state) for world in worlds)
        if true.state.seat == 0 and len(exact) > 1:
            sampler = GOFISH.sampler(true.pending_events[0])
            yield Comparison(exact, Counter(_hands(sampler(rng)) for _ in range(samples)))
        move = rng.choice(true.state.legal_moves)
        worlds = [world for world in worlds if _accepts(world, move)]


def _deal(rules: str, own: list[Card], order: Sequence[Card], sizes: Sequence[int]) -> Referee:
    cards = iter(order)
    hands = [own, *([next(cards) for _ in range(size)] for size in sizes)]
    events: Events = []
    state = GoFishState(tuple("ABCDEF"[: len(hands)]), RULE_SETS[rules], hands, [*cards], events)
    referee = Referee(GOFISH, (state, events))
    for seat in range(1, len(hands)):
        referee.mute(seat)
    return referee


def _accepts(world: Referee, move: Move) -> bool:
    try:
        world.play(move)
    except Fault:
        return False
    return True


def _hands(state: object) -> Hands:
    assert isinstance(state, GoFishState)
    return tuple(map(frozenset, state.hands[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=8, help="for each table: %(default)s")
    parser.add_argument("--hidden", type=int, default=8, help="cards: %(default)s")
    parser.add_argument("--samples", type=int, default=10_000, help="each time: %(default)s")
    given, rng = parser.parse_args(), Random(1)
    for rules in RULE_SETS:
        for sizes in ((4,), (3, 3), (2, 2, 2)):
            found = [
                each
                for _ in range(given.games)
                for each in comparisons(rules, sizes, given.hidden, given.samples, rng)
            ]
            perfect = [
                Comparison(e, Counter(rng.choices(list(e), list(e.values()), k=given.samples)))
                for e, _ in found
            ]
            print(
                f"{rules}, {len(sizes) + 1} players, {len(found)} positions: "
                f"distance {mean(each.distance for each in found):.3f} "
                f"(at worst {max(each.distance for each in found):.3f}); "
                f"an exact sampler's {mean(each.distance for each in perfect):.3f} "
                f"({max(each.distance for each in perfect):.3f}); "
                f"impossible hands {sum(len(s.keys() - e.keys()) for e, s in found)}, "
                f"never drawn {sum(len(e.keys() - s.keys()) for e, s in found)}"
            )


if __name__ == "__main__":
    main()
