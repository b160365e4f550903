"""Rebuild the experts' weights on the gauntlet, and compare them with those that they began as.

In each round, pairs of variants lie on opposite sides of the present weights. They all play the
same deals against the same opponents, and the weights move towards the variants that scored more.
This is an evolution strategy. Every game is seeded, so a second run prints the same weights.
"""

import argparse
from collections.abc import Sequence
from itertools import cycle
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from cardhall.agents.gofish import expert as gofish
from cardhall.agents.skipbo import judge as skipbo
from cardhall.dealer import GauntletResult, tournament

PAIRS_OF_VARIANTS = 10
STEP = 25.0
"""How many spreads a weight moves, for each unit of score that one spread of it gained."""
DIGITS = 3
UNSEEN_SEED = "unseen"

Vector = tuple[float, ...]


class Task(NamedTuple):
    """One set of weights, and how it is tuned."""

    options: dict[str, Any]
    seats: Sequence[int]
    baseline: str
    """An opponent beside the starting weights, so that the result does not suit only those."""
    start: Any
    spread: Vector
    """How far each weight varies within a round."""
    rounds: int
    games: int
    """For each variant in each round."""
    test_games: int
    """For each side, in each row of the comparison."""


def _gofish(rules: str, seats: Sequence[int], rounds: int, spread: float, **start: float) -> Task:
    spreads = gofish.Weights(*[spread] * len(gofish.Weights._fields))
    spreads = spreads._replace(leader=spread / 3, leak=spread / 2)
    weights, test_games = gofish.Weights(**start), 10_000 // len(seats)
    return Task({"rules": rules}, seats, "memory", weights, spreads, rounds, 240, test_games)


_SKIPBO_START = skipbo.Weights(
    134, -14, 51, -7, 4, 7, 6, -0.5, 7, 1, -4, 0, 28, 0.76, -160, 0.68, 0.17, 0.57, 0
)
_SKIPBO_SPREAD = (20, 3, 10, 3, 2, 2, 3, 0.3, 3, 2, 2, 0.5, 10, 0.05, 35, 0.05, 0.07, 0.15, 0.04)
TASKS = {
    "classic-table": _gofish("classic", (3, 4, 5, 6), 12, 0.25, leak=-0.3, rival=-0.5),
    "pairs-table": _gofish("pairs", (3, 4, 5, 6), 12, 0.12, leak=-0.16, rival=-0.08),
    "classic-duel": _gofish("classic", (2,), 8, 0.08),
    "pairs-duel": _gofish("pairs", (2,), 4, 0.1, last_card=0.2, leak=-0.001),
    "skipbo": Task(
        {"game": "skipbo", "stock": 10}, (2, 4), "greedy", _SKIPBO_START, _SKIPBO_SPREAD, 8, 24, 600
    ),
}


def spec(name: str, weights: Sequence[float]) -> str:
    return f"{name}=expert(weights={tuple(weights)})"


def gauntlet(task: Task, entrants: Sequence[str], against: str, **terms: Any) -> GauntletResult:
    result = tournament(*entrants, against=[against], in_process=True, **task.options, **terms)
    assert isinstance(result, GauntletResult)
    return result


def moved(weights: Vector, task: Task, by: Sequence[float], times: float) -> Vector:
    steps = zip(weights, task.spread, by, strict=True)
    return tuple(round(weight + times * spread * step, DIGITS) for weight, spread, step in steps)


def tune(task: Task) -> Vector:
    """The mean of the later rounds' weights, which has less noise than the last round's."""
    rng, found = Random(0), [tuple(task.start)]
    for number, seats in zip(range(task.rounds), cycle(task.seats)):
        directions = [[rng.choice((-1, 1)) for _ in task.spread] for _ in range(PAIRS_OF_VARIANTS)]
        entrants = [
            spec(f"{pair}{side:+}", moved(found[-1], task, direction, side))
            for pair, direction in enumerate(directions)
            for side in (1, -1)
        ]
        against = task.baseline if number % 3 == 2 else spec("start", task.start)
        result = gauntlet(task, entrants, against, seats=seats, games=task.games, seed=number)
        score = {agent.name: agent.score for agent in result.agents}
        gains = [(score[f"{pair}+1"] - score[f"{pair}-1"]) / 2 for pair in range(len(directions))]
        slopes = [
            fmean(gain * sign for gain, sign in zip(gains, signs, strict=True))
            for signs in zip(*directions, strict=True)
        ]
        found.append(moved(found[-1], task, slopes, STEP))
        print(
            f"  round {number + 1}: {fmean(score.values()):.3f} at {seats}, {found[-1]}", flush=True
        )
    later = found[len(found) // 2 :]
    return tuple(round(fmean(each), DIGITS) for each in zip(*later, strict=True))


def compare(task: Task, weights: Vector) -> None:
    entrants = [spec("new", weights), spec("old", task.start)]
    for seats in task.seats:
        for against in (spec("start", task.start), task.baseline):
            result = gauntlet(
                task, entrants, against, seats=seats, games=task.test_games, seed=UNSEEN_SEED
            )
            score = {agent.name: agent.score for agent in result.agents}
            gain = result.differences["new"]["old"]
            low, high = gain.interval
            print(
                f"  {seats} seats, against {against.partition('=')[0]}: new {score['new']:.3f}, "
                f"old {score['old']:.3f}, gain {gain.value:+.3f} ({low:+.3f} to {high:+.3f})",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}; default: all")
    names = parser.parse_args().tasks or TASKS
    if unknown := set(names) - set(TASKS):
        parser.error(f"no such task: {', '.join(unknown)}")
    for name in names:
        task = TASKS[name]
        print(name, flush=True)
        weights = tune(task)
        print(f"  {type(task.start)(*weights)}")
        compare(task, weights)


if __name__ == "__main__":
    main()
