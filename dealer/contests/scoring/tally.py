"""The running totals of a contest. They keep no single game."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

from cardhall.dealer.contests.scheduling.lineups import Lineup
from cardhall.dealer.contests.scheduling.schedule import Part, Schedule
from cardhall.dealer.contests.scoring.comparisons import Comparisons
from cardhall.dealer.contests.scoring.statistics import Finding, Samples, sequential_test
from cardhall.dealer.contests.scoring.totals import Results, Totals, share_of_each, whole_deal
from cardhall.dealer.contests.scoring.withdrawal import Streaks
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.dealer.referee.outcome import Forfeit, Outcome
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.games import GAMES


class Tally:
    """The running totals of a contest, from play or from a folder.

    It takes the deals in their order. Lineups that share their deals may come in any order.
    """

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, terms = schedule, schedule.terms
        self.whole_deal = whole = whole_deal(terms.seats)
        self.deals = 0
        shared_deals = terms.deals if terms.shares_deals else 0
        self.totals = {
            number: Totals(Samples(whole), sums_by_deal=[0] * shared_deals)
            for number in schedule.present
        }
        self.all_deals = Comparisons(whole)
        self.played_out = Comparisons(whole)
        """The deals without a forfeit."""
        self._tested = Samples(whole)
        self.tested_played_out = Samples(whole)
        """What the sequential test takes of the first entrant, in the deals without a forfeit."""
        self.finding: Finding | None = None
        """What the sequential test found of the first entrant, once it has."""
        self.written: dict[int, str] = {}
        """By entrant, a file of its own that changed while it played."""
        self._counted: Counter[Lineup] = Counter()
        self._streaks: dict[Lineup, Streaks] = defaultdict(Streaks)

    @property
    def games(self) -> int:
        return self.deals * self.schedule.terms.seats

    @property
    def forfeits(self) -> int:
        return sum(totals.forfeits.total() for totals in self.totals.values())

    @property
    def is_complete(self) -> bool:
        return self.deals == self.schedule.deals or self.finding is not None

    @property
    def withdrawn(self) -> set[int]:
        """From the contest, or from any one lineup if those share their deals."""
        return set().union(*(streaks.withdrawn for streaks in self._streaks.values()))

    def seats_withdrawn(self, lineup: Lineup) -> bool:
        return not self._streaks_of(lineup).withdrawn.isdisjoint(lineup)

    def missing(self) -> list[Part]:
        deals = self.schedule.terms.deals
        parts = (
            Part(each, range(self._counted[each], deals), self.schedule.first_game(each))
            for each in self.schedule.lineups
        )
        return [part for part in parts if part.deals]

    def add_played(self, part: Part, games: Sequence[PackedOutcome]) -> list[PackedOutcome]:
        """Count a lineup's next deals. Returns the games as they count: withdrawals go first."""
        terms, streaks = self.schedule.terms, self._streaks_of(part.lineup)
        counted: list[PackedOutcome] = []
        for deal in part.deals:
            seatings = [terms.seating(part.lineup, deal, each) for each in range(terms.seats)]
            for number, seating in enumerate(seatings, self.schedule.first_game(part.lineup, deal)):
                forfeits = streaks.withdrawn and streaks.forfeits(seating)
                game = self._unplayed(number, forfeits) if forfeits else games[len(counted)]
                streaks.note(seating, game.forfeits)
                counted.append(game)
            self._add_deal(part.lineup, seatings, counted[-terms.seats :])
            if self.is_complete:
                break
        return counted

    def add_stored(self, first_number: int, rotations: Sequence[PackedOutcome]) -> None:
        """Count a lineup's next deal as it stands."""
        lineup, deal, _ = self.schedule.locate(first_number)
        terms, streaks = self.schedule.terms, self._streaks_of(lineup)
        seatings = [terms.seating(lineup, deal, each) for each in range(terms.seats)]
        for seating, game in zip(seatings, rotations, strict=True):
            streaks.note(seating, game.forfeits)
        self._add_deal(lineup, seatings, rotations)

    def _streaks_of(self, lineup: Lineup) -> Streaks:
        return self._streaks[lineup if self.schedule.terms.shares_deals else ()]

    def _add_deal(
        self, lineup: Lineup, seatings: Sequence[Lineup], rotations: Sequence[PackedOutcome]
    ) -> None:
        deal = self._counted[lineup]
        self._counted[lineup] += 1
        self.deals += 1
        if deal == 0:
            for entrant, opponent in permutations(lineup, 2):
                self.totals[entrant].against.setdefault(opponent, Results(Samples(self.whole_deal)))
        shares = dict.fromkeys(lineup, 0)
        first_number = self.schedule.first_game(lineup, deal)
        for rotation, (seating, played) in enumerate(zip(seatings, rotations, strict=True)):
            self._add_game(first_number + rotation, seating, played)
            for seat in played.winners:
                shares[seating[seat]] += share_of_each(len(played.winners))
        for entrant, share in shares.items():
            totals = self.totals[entrant]
            totals.shares.add(share)
            if totals.sums_by_deal:
                totals.sums_by_deal[deal] += share
            for opponent in lineup:
                if opponent != entrant:
                    totals.against[opponent].shares.add(share)
        self._compare(lineup, shares, is_played_out=not any(each.forfeits for each in rotations))

    def _compare(self, lineup: Lineup, shares: Mapping[int, int], *, is_played_out: bool) -> None:
        whole, seats = self.whole_deal, len(lineup)
        # A game that all forfeit has no winner, and puts none of them behind another.
        unclaimed = (whole - sum(shares.values())) // seats
        evened = [share + unclaimed for share in shares.values()]
        self.all_deals.add(lineup, evened)
        if is_played_out:
            self.played_out.add(lineup, evened)
        if margin := self.schedule.terms.margin:
            self._tested.add(evened[0])
            if is_played_out:
                self.tested_played_out.add(evened[0])
            self.finding = sequential_test(self._tested, 1 / seats, margin)

    def _unplayed(self, number: int, forfeits: Sequence[Forfeit]) -> PackedOutcome:
        terms, scheduled_game = self.schedule.terms, self.schedule.scheduled_game(number)
        setup = scheduled_game.setup(
            tuple(terms.names[entrant] for entrant in scheduled_game.lineup)
        )
        state = Referee(GAMES[terms.game], setup).state
        return PackedOutcome.of(Outcome.unplayed(state, forfeits), b"")

    def _add_game(self, number: int, seating: Lineup, played: PackedOutcome) -> None:
        for seat, (decisions, seconds, slowest) in enumerate(played.timings):
            totals = self.totals[seating[seat]]
            totals.add_game(number, seat, played)
            for opponent in seating:
                if opponent != seating[seat]:
                    totals.against[opponent].add_game(number, seat, played)
            totals.finished += not played.forfeits
            totals.decisions += decisions
            totals.seconds += seconds
            totals.slowest = max(totals.slowest, slowest)
        for forfeit in played.forfeits:
            self.totals[seating[forfeit.seat]].add_forfeit(number, forfeit)
