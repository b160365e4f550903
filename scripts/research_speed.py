"""The part `research` of the benchmark: processor time in this process, as medians of rounds."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from statistics import median
from time import process_time

import openspiel_games

from cardhall.dealer import envs
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.protocol import TURN, Event
from cardhall.protocol.game import Game, Options
from cardhall.protocol.gofish import GOFISH
from cardhall.protocol.skipbo import SKIPBO

ROUNDS = 7
SAMPLES_PER_DECISION = 32
STEPS = 5000
MICROSECONDS = 1e6

Work = Callable[[], int]
"""Returns how many things it did."""


def microseconds_each(*works: Work) -> list[float]:
    """They take turns, so that a slow moment of the machine hits them alike."""

    def timed(work: Work) -> float:
        began, count = process_time(), work()
        return (process_time() - began) / count * MICROSECONDS

    rounds = [list(map(timed, works)) for _ in range(ROUNDS)]
    return list(map(median, zip(*rounds, strict=True)))


class Games:
    """Some deals of one kind, and the work that is measured on them."""

    def __init__(self, game: Game, players: int, options: Options, count: int) -> None:
        self._game, self._rng = game, Random(1)
        self._setups = [Setup(tuple("ABCDEF"[:players]), options, str(n)) for n in range(count)]
        self._states = [Referee(game, setup).state for setup in self._setups]
        histories = list(self._histories_at_turns(count // 25 + 1))
        self._histories = self._rng.sample(histories, min(len(histories), count // 2))

    def decisions(self) -> int:
        choice, decisions = self._rng.choice, 0
        for start in self._states:
            state = start.copy()
            while not state.over:
                state.apply(choice(state.legal_moves))
                decisions += 1
        return decisions

    def playouts(self) -> int:
        self.decisions()
        return len(self._states)

    def first_samples(self) -> int:
        return self.samples(1)

    def samples(self, each_decision: int = SAMPLES_PER_DECISION) -> int:
        for events in self._histories:
            sampler = self._game.sampler(events)
            for _ in range(each_decision):
                sampler(self._rng)
        return len(self._histories) * each_decision

    def _histories_at_turns(self, games: int) -> Iterator[list[Event]]:
        for setup in self._setups[:games]:
            referee = Referee(self._game, setup)
            while not referee.state.over:
                if referee.state.prompt is TURN:
                    yield list(referee.pending_events[referee.state.seat])
                referee.play(self._rng.choice(referee.state.legal_moves))


def steps_of_all_seats(game: str) -> int:
    env, rng = envs.of_game(game), Random(1)
    env.reset(seed=1)
    for _ in range(STEPS):
        seen, _, is_over, *_ = env.last()
        if is_over:
            env.reset()
            seen = env.last()[0]
        env.step(rng.choice(seen["action_mask"].nonzero()[0]))
    return STEPS


def steps_of_one_seat(game: str) -> int:
    env, rng = envs.against("random", game=game), Random(1)
    _, info = env.reset(seed=1)
    for _ in range(STEPS):
        _, _, is_over, _, info = env.step(rng.choice(info["action_mask"].nonzero()[0]))
        if is_over:
            _, info = env.reset()
    return STEPS


def main() -> None:
    classic = Games(GOFISH, 2, {"rules": "classic"}, 1000)
    ours, theirs = microseconds_each(classic.decisions, lambda: openspiel_games.play(1000))
    rates = f"{MICROSECONDS / ours:,.0f} decisions/s, OpenSpiel {MICROSECONDS / theirs:,.0f}"
    print(f"playouts of classic: {rates}, {theirs / ours:.2f} of its rate")
    for title, games in {
        "pairs, 2 players": Games(GOFISH, 2, {"rules": "pairs"}, 200),
        "classic, 2 players": Games(GOFISH, 2, {"rules": "classic"}, 200),
        "classic, 6 players": Games(GOFISH, 6, {"rules": "classic"}, 200),
        "Skip-Bo, 2 players": Games(SKIPBO, 2, {"stock": 30}, 20),
    }.items():
        playout, first, each = microseconds_each(games.playouts, games.first_samples, games.samples)
        print(
            f"{title}: a playout {playout:,.0f} µs; a decision's first sample "
            f"{first / playout:.2f} of that, and each of {SAMPLES_PER_DECISION} "
            f"{each / playout:.2f}"
        )
    for game in (GOFISH.name, SKIPBO.name):
        works = (partial(steps_of_one_seat, game), partial(steps_of_all_seats, game))
        one, every = microseconds_each(*works)
        print(f"{game}: a step against random {one:.0f} µs, {one / every:.2f} PettingZoo steps")


if __name__ == "__main__":
    main()
