"""The running totals of a contest. They keep no single game."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import permutations
from typing import NamedTuple

from cardhall.dealer.contests.schedule import Lineup, Part, Schedule, Terms
from cardhall.dealer.contests.scoring.statistics import (
    Estimate,
    Finding,
    Payoffs,
    Samples,
    TableSamples,
    sequential_test,
)
from cardhall.dealer.contests.scoring.withdrawal import Streaks
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.dealer.referee.outcome import Forfeit, Outcome
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.faults import Cause
from cardhall.protocol.game import METRICS, PAYOFF, WINS
from cardhall.protocol.games import GAMES

KEPT_LOSSES = 3
_WHOLE_WIN = 60
"""Any number of winners up to six can share this evenly."""
_PLACE_OF_A_CALL = re.compile(r'^  File ".*", (line \d+.*)', re.MULTILINE)

_Sums = Mapping[str, Mapping[int, int]]
"""What each entrant got in all rotations of one deal, by metric and then by entrant."""


def whole_deal(seats: int) -> int:
    """The shares that all rotations of one deal give out."""
    return _WHOLE_WIN * seats


def shares_of(winners: Sequence[int], seats: int) -> list[int]:
    """Each seat's share of one game's win."""
    return [_WHOLE_WIN // len(winners) if seat in winners else 0 for seat in range(seats)]


def samples_for(metric: str, seats: int) -> Samples:
    """Empty samples, to which each deal will add an entrant's sum over the rotations."""
    return Samples(whole_deal(seats)) if metric == WINS else Payoffs(seats)


class ForfeitCharge:
    """What a forfeit costs in one lineup: the worst score that anybody has had there so far.

    Otherwise, a forfeit would be a cheap way out of a bad hand.
    """

    def __init__(self, terms: Terms) -> None:
        self._worse = max if GAMES[terms.game].low_score_wins else min
        self._worst: list[int] = []

    def payoffs(self, scores: Sequence[int], offenders: Sequence[int]) -> list[int]:
        """The next game's scores by seat, after the charge."""
        worst = self._worse(*self._worst, *scores)
        self._worst = [worst]
        return [worst if seat in offenders else score for seat, score in enumerate(scores)]


class Measure(NamedTuple):
    """An entrant's results by one metric."""

    samples: Samples
    sums_by_deal: list[int]
    """Its total on each deal, over all of its lineups. Empty unless those get the same deals."""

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
    """One for each deal, by the contest's metric."""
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
    """For each opponent, the results of the games in which both sat at the table."""
    lead: int = 0
    """How many shares of the win it is ahead of its opponents in all, which is exact."""
    faults: dict[FaultKind, FaultGroup] = field(default_factory=dict)
    numbers: dict[str, Fraction] = field(default_factory=lambda: defaultdict(Fraction))
    """The sums of the numbers in its notes. Fractions make them the same in any order of play."""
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
        """How many it has of each cause, in the order in which the causes first occur."""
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


class Tally:
    """The running totals of a contest, from play or from a folder.

    It takes the deals in their order. Lineups that share their deals may come in any order.
    """

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.terms = schedule, schedule.terms
        self.deals = 0
        self.totals = {number: self._no_totals() for number in schedule.present}
        self.signs = {WINS: 1, PAYOFF: -1 if GAMES[self.terms.game].low_score_wins else 1}
        """By metric, the factor that makes the greater figure the better one."""
        self._whole = whole = whole_deal(self.terms.seats)
        self.tables: Mapping[Lineup, TableSamples] = defaultdict(lambda: TableSamples(whole))
        """The shares of the win, from which ratings are made."""
        self.duels: dict[tuple[str, int, int], Samples] = {}
        """A match's samples of one entrant's lead over another, by the metric and the two.

        A lead in wins is kept as 0.5 + lead / 2, since such samples must lie between 0 and 1.
        """
        self.finding: Finding | None = None
        """What the sequential test found of the first entrant, once it has."""
        self.written: dict[int, str] = {}
        """By entrant, a file of its own that changed while it played."""
        self.learners: set[int] = set()
        self._tested = Samples(whole) if self.terms.metric == WINS else Payoffs(self.terms.seats**2)
        self._counted: Counter[Lineup] = Counter()
        self._streaks: dict[Lineup, Streaks] = defaultdict(Streaks)
        self._charges: dict[Lineup, ForfeitCharge] = defaultdict(partial(ForfeitCharge, self.terms))

    @property
    def games(self) -> int:
        return self.deals * self.terms.seats

    @property
    def forfeits(self) -> int:
        return sum(totals.forfeits.total() for totals in self.totals.values())

    @property
    def is_complete(self) -> bool:
        return self.deals == self.schedule.deals or self.finding is not None

    @property
    def withdrawn(self) -> set[int]:
        """Who is withdrawn from the contest; or from any one lineup, if it is one that grows."""
        return set().union(*(streaks.withdrawn for streaks in self._streaks.values()))

    def seats_withdrawn(self, lineup: Lineup) -> bool:
        return not self._streaks_of(lineup).withdrawn.isdisjoint(lineup)

    def missing(self) -> list[Part]:
        parts = (
            Part(each, range(self._counted[each], self.terms.deals), self.schedule.first_game(each))
            for each in self.schedule.lineups
        )
        return [part for part in parts if part.deals and not self.finding]

    def add_played(self, part: Part, games: Sequence[PackedOutcome]) -> list[PackedOutcome]:
        """Count a lineup's next deals, and return their games as they count.

        Once an entrant is withdrawn, it forfeits each game, whatever a worker has made of it.
        """
        seats, counted = self.terms.seats, list[PackedOutcome]()
        for deal in part.deals:
            if self.seats_withdrawn(part.lineup):
                rotations = [self._unplayed(part.lineup, deal, each) for each in range(seats)]
            else:
                rotations = list(games[len(counted) : len(counted) + seats])
            self.add_deal(part.lineup, rotations)
            counted += rotations
            if self.is_complete:
                break
        return counted

    def add_deal(self, lineup: Lineup, rotations: Sequence[PackedOutcome]) -> None:
        """Count the games of a lineup's next deal as they stand."""
        terms, deal = self.terms, self._counted[lineup]
        self._counted[lineup] += 1
        self.deals += 1
        for entrant, opponent in permutations(lineup, 2) if deal == 0 else ():
            no_results = Results(samples_for(terms.metric, terms.seats))
            self.totals[entrant].against.setdefault(opponent, no_results)
        shares, payoffs = dict.fromkeys(lineup, 0), dict.fromkeys(lineup, 0)
        first_number = self.schedule.first_game(lineup, deal)
        for rotation, played in enumerate(rotations):
            seating = terms.seating(lineup, deal, rotation)
            self._streaks_of(lineup).note(seating, played.forfeits)
            self._add_game(first_number + rotation, seating, played)
            gains = shares_of(played.winners, terms.seats), self._payoffs(lineup, played)
            for entrant, share, payoff in zip(seating, *gains, strict=True):
                shares[entrant] += share
                payoffs[entrant] += payoff
        sums = {WINS: shares, PAYOFF: payoffs}
        self._add_sums(deal, sums, is_played_out=not any(each.forfeits for each in rotations))
        # A game that all forfeit has no winner, and puts none of them behind another.
        unclaimed = (self._whole - sum(shares.values())) // terms.seats
        self.tables[lineup].add([share + unclaimed for share in shares.values()])
        if terms.has_one_table:
            self._add_duels(sums)
        if terms.margin and terms.metric == WINS:
            self._tested.add(shares[0] + unclaimed)
            self.finding = sequential_test(self._tested, 1 / terms.seats, terms.margin)
        elif terms.margin:
            above_the_mean = terms.seats * payoffs[0] - sum(payoffs.values())
            self._tested.add(self.signs[PAYOFF] * above_the_mean)
            self.finding = sequential_test(self._tested, 0, terms.margin)

    def _no_totals(self) -> Totals:
        terms = self.terms
        shared_deals = terms.deals if terms.grows else 0
        by_metric = {
            metric: Measure(samples_for(metric, terms.seats), [0] * shared_deals)
            for metric in METRICS
        }
        played_out = samples_for(terms.metric, terms.seats)
        return Totals(by_metric[terms.metric].samples, by_metric=by_metric, played_out=played_out)

    def _streaks_of(self, lineup: Lineup) -> Streaks:
        return self._streaks[lineup if self.terms.grows else ()]

    def _payoffs(self, lineup: Lineup, played: PackedOutcome) -> Sequence[int]:
        """The game's scores by seat, with forfeits charged if the contest goes by payoff."""
        if self.terms.metric != PAYOFF:
            return played.scores
        return self._charges[lineup].payoffs(played.scores, [each.seat for each in played.forfeits])

    def _add_sums(self, deal: int, sums: _Sums, *, is_played_out: bool) -> None:
        all_shares = sum(sums[WINS].values())
        for entrant, value in sums[self.terms.metric].items():
            totals = self.totals[entrant]
            totals.lead += self.terms.seats * sums[WINS][entrant] - all_shares
            for metric, (samples, sums_by_deal) in totals.by_metric.items():
                samples.add(sums[metric][entrant])
                if sums_by_deal:
                    sums_by_deal[deal] += sums[metric][entrant]
            if is_played_out:
                totals.played_out.add(value)
            for opponent in sums[WINS]:
                if opponent != entrant:
                    totals.against[opponent].samples.add(value)

    def _add_duels(self, sums: _Sums) -> None:
        for first, second in permutations(sums[WINS], 2):
            if (WINS, first, second) not in self.duels:
                self.duels[WINS, first, second] = Samples(2 * self._whole)
                self.duels[PAYOFF, first, second] = Payoffs(self.terms.seats)
            for metric, even in ((WINS, self._whole), (PAYOFF, 0)):
                lead = sums[metric][first] - sums[metric][second]
                self.duels[metric, first, second].add(even + lead)

    def _unplayed(self, lineup: Lineup, deal: int, rotation: int) -> PackedOutcome:
        scheduled_game = self.terms.scheduled_game(lineup, deal, rotation)
        forfeits = self._streaks_of(lineup).forfeits(scheduled_game.lineup)
        names = tuple(self.terms.names[entrant] for entrant in scheduled_game.lineup)
        state = Referee(GAMES[self.terms.game], scheduled_game.setup(names)).state
        return PackedOutcome.of(Outcome.unplayed(state, forfeits), b"")

    def _add_game(self, number: int, seating: Lineup, played: PackedOutcome) -> None:
        for seat, timing in enumerate(played.timings):
            totals = self.totals[seating[seat]]
            totals.add_game(number, seat, played)
            for opponent in seating:
                if opponent != seating[seat]:
                    totals.against[opponent].add_game(number, seat, played)
            totals.decisions += timing.decisions
            totals.seconds += timing.seconds
            totals.slowest = max(totals.slowest, timing.slowest)
        for forfeit in played.forfeits:
            self.totals[seating[forfeit.seat]].add_forfeit(number, forfeit)
        for entrant, seconds in zip(seating, played.waiting, strict=False):
            self.totals[entrant].waiting += seconds
        for note in played.notes:
            for name, value in note.numbers.items():
                self.totals[seating[note.seat]].numbers[name] += Fraction(value)
