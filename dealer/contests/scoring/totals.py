"""The running totals of one entrant, and of its games with one opponent."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from cardhall.dealer.contests.scheduling.terms import WINS
from cardhall.dealer.contests.scoring.statistics import Estimate, Payoffs, Samples
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause

KEPT_LOSSES = 3
_WHOLE_WIN = 60
"""Any number of winners up to six can share this evenly."""
_PLACE_OF_A_CALL = re.compile(r'^  File ".*", (line \d+.*)', re.MULTILINE)


def whole_deal(seats: int) -> int:
    """The shares that all rotations of one deal give out."""
    return _WHOLE_WIN * seats


def shares_of(winners: Sequence[int], seats: int) -> list[int]:
    """Each seat's share of one game's win."""
    return [_WHOLE_WIN // len(winners) if seat in winners else 0 for seat in range(seats)]


def samples_for(metric: str, seats: int) -> Samples:
    """Empty ones, to which each deal adds an entrant's sum over the rotations."""
    return Samples(whole_deal(seats)) if metric == WINS else Payoffs(seats)


class Measure(NamedTuple):
    """An entrant's results by one metric."""

    samples: Samples
    sums_by_deal: list[int]
    """Over all of its lineups. Empty unless those get the same deals."""

    def estimate(self) -> Estimate:
        return self.samples.estimate(self.sums_by_deal)


class FaultGroup(NamedTuple):
    """An entrant's forfeits of one kind."""

    first_game: int
    first: Forfeit
    games: int


FaultKind = tuple[Cause, str]
"""Exceptions are of one kind only if they are of one class, and come from one line."""


@dataclass(slots=True)
class Results:
    """An entrant's results in some games."""

    samples: Samples
    """By the contest's metric."""
    wins: int = 0
    ties: int = 0
    losses: int = 0
    finished: int = 0
    """Games in which nobody forfeited."""
    first_losses: list[int] = field(default_factory=list)
    """The numbers of a few games that it lost, in which nobody forfeited."""

    @property
    def games(self) -> int:
        return self.wins + self.ties + self.losses

    def add_game(self, number: int, seat: int, played: PackedOutcome) -> None:
        self.finished += not played.forfeits
        if seat not in played.winners:
            self.losses += 1
            if len(self.first_losses) < KEPT_LOSSES and not played.forfeits:
                self.first_losses.append(number)
        elif len(played.winners) == 1:
            self.wins += 1
        else:
            self.ties += 1


@dataclass(slots=True, kw_only=True)
class Totals(Results):
    """All that is counted of one entrant."""

    by_metric: dict[str, Measure]
    played_out: Samples
    """Like `samples`, but only of the deals without a forfeit."""
    against: dict[int, Results] = field(default_factory=dict)
    """By the opponent, for the games in which both sat at the table."""
    lead: int = 0
    """How many shares of the win it is ahead of its opponents in all, which is exact."""
    faults: dict[FaultKind, FaultGroup] = field(default_factory=dict)
    numbers: dict[str, Fraction] = field(default_factory=lambda: defaultdict(Fraction))
    """The sums of those in its notes. Fractions make them the same in any order of play."""
    decisions: int = 0
    seconds: float = 0.0
    slowest: float = 0.0
    waiting: float = 0.0
    """The seconds of its decisions that it spent asleep, in the games of this run."""

    @property
    def first_forfeit(self) -> tuple[int, Forfeit] | None:
        return min((group[:2] for group in self.faults.values()), default=None)

    @property
    def forfeits(self) -> Counter[Cause]:
        """In the order in which the causes first occur."""
        counts: Counter[Cause] = Counter()
        for _, first, games in sorted(self.faults.values()):
            counts[first.cause] += games
        return counts

    def add_forfeit(self, number: int, forfeit: Forfeit) -> None:
        where = ""
        if forfeit.cause is Cause.EXCEPTION:
            last_call = _PLACE_OF_A_CALL.findall(forfeit.detail)[-1:]
            where = " ".join([forfeit.summary.partition(":")[0], *last_call])
        known = self.faults.get((forfeit.cause, where), FaultGroup(number, forfeit, 0))
        first = min(known[:2], (number, forfeit))
        self.faults[forfeit.cause, where] = FaultGroup(*first, known.games + 1)
