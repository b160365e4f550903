"""The built-in expert's verdict on recorded moves. Only our own code runs, in this process."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cardhall.agents.hosting import Habit, Mistake, Review, coach_of
from cardhall.dealer.common.wording import percent
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.protocol.common import TURN


class Lesson(NamedTuple):
    """One habit of a player, and how often it showed."""

    habit: Habit
    lapses: int
    occasions: int

    @property
    def finding(self) -> str:
        """As in "passed over a sure ask in 31 % of its chances (40 of 129)"."""
        share = percent(self.lapses / self.occasions) or "under 1"
        counts = f"{self.lapses:,} of {self.occasions:,}"
        return f"{self.habit.lapse} in {share} % of its {self.habit.occasions} ({counts})"


class Summary(NamedTuple):
    """The pattern in one player's games."""

    games: int
    decisions: int
    mistakes: int
    lessons: list[Lesson]
    """The habits that showed at all, the costliest first."""
    worst_game: int | None
    """The place, among the games that were given, of the one with the costliest mistake."""


def reviews(record: Record, seat: int) -> Iterator[tuple[int, Review]]:
    """For each decision of the seat: the number of moves before it, and the expert's review."""
    if (make_coach := coach_of(record.game)) is None:
        return
    coach = make_coach()
    for moves_made, (move, referee) in enumerate(zip(record.moves, steps(record), strict=False)):
        if referee.state.prompt is TURN and referee.state.seat == seat:
            for event in referee.pending_events[seat]:
                coach.observe(event)
            referee.pending_events[seat].clear()
            yield moves_made, coach.review(referee.state.view(seat), move)


def summarize(games: Iterable[tuple[Record, int]], most_decisions: int) -> Summary | None:
    """Judge the given seat of each record. No game is begun after `most_decisions` decisions.

    `None` if there was nothing to judge, as in a game that has no expert.
    """
    occasions, lapses, costs = Counter[Habit](), Counter[Habit](), dict[Habit, float]()
    played = decisions = 0
    mistakes: list[tuple[float, int]] = []
    for played, (record, seat) in enumerate(games, start=1):
        if not coach_of(record.game):
            return None
        for _, (mistake, habits) in reviews(record, seat):
            decisions += 1
            occasions.update(habits.keys())
            if mistake:
                mistakes.append((mistake.cost, played - 1))
                for habit in filter(habits.get, habits):
                    lapses[habit] += 1
                    costs[habit] = costs.get(habit, 0) + mistake.cost
        if decisions >= most_decisions:
            break
    if not decisions:
        return None
    costliest_first = sorted(costs, key=lambda habit: -costs[habit])
    lessons = [Lesson(habit, lapses[habit], occasions[habit]) for habit in costliest_first]
    _, worst_game = max(mistakes, key=lambda each: each[0], default=(0, None))
    return Summary(played, decisions, len(mistakes), lessons, worst_game)


def in_words(mistake: Mistake, player: str) -> tuple[str, str]:
    """A sentence on the player's move, and one on the expert's."""
    return f"{player} {mistake.did}.", f"The expert would {mistake.would}: {mistake.reason}."
