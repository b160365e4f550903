"""A contest's result in one plain sentence."""

from collections.abc import Sequence

from cardhall.dealer.contests.statistics import ERROR_RATE
from cardhall.dealer.contests.tally import Tally
from cardhall.protocol.text import counted


def match_verdict(tally: Tally) -> str:
    margin = tally.schedule.terms.margin
    verdict = _sequential_verdict(tally, margin) if margin else _fixed_verdict(tally)
    if forfeits := sum(totals.forfeits.total() for totals in tally.totals.values()):
        verdict += f" That counts {counted(forfeits, 'forfeit')} in {tally.games:,} games."
    return verdict


def _fixed_verdict(tally: Tally) -> str:
    terms = tally.schedule.terms
    best, second = sorted(tally.totals, key=lambda number: -tally.totals[number].shares.mean)[:2]
    low, high = tally.head_to_head[min(best, second), max(best, second)].interval()
    leader, runner_up = terms.names[best], terms.names[second]
    if low <= 0.5 <= high:
        return f"No clear difference between {leader} and {runner_up}: more games may show one."
    if terms.seats == 2:
        return f"{leader} is better than {runner_up}, with 95 % confidence."
    return f"{leader} is the best at this table, ahead of {runner_up} with 95 % confidence."


def _sequential_verdict(tally: Tally, margin: float) -> str:
    first, *others = tally.schedule.terms.names
    rest = others[0] if len(others) == 1 else "the others on average"
    test = f"(SPRT, margin {margin:g}, error rates {ERROR_RATE * 100:g} %)"
    return {
        "better": f"{first} is better than {rest} {test}.",
        "worse": f"{first} is worse than {rest} {test}.",
        "level": f"{first} is level with {rest}, to within the margin {test}.",
        None: f"No answer after {tally.games:,} games {test}: raise --games or --margin.",
    }[tally.finding]


def tournament_verdict(top_two: Sequence[tuple[str, tuple[float, float, float]]]) -> str:
    """From the names and the ratings, with their intervals, of the first and the second."""
    (winner, (_, winner_low, _)), (second, (_, _, second_high)) = top_two
    if winner_low > second_high:
        return f"{winner} wins, clearly ahead of {second}."
    return f"{winner} comes first, but its rating's interval overlaps that of {second}."
