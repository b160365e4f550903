"""The benchmark's yardstick: random games of OpenSpiel's `go_fish`, driven from Python.

Drawing from a shuffled deck is faster than sampling `chance_outcomes()`, and just as right.
"""

import json
import random
import sys

import pyspiel

RANKS, SUITS = 13, 4


def play(games: int) -> int:
    """Returns the number of decisions."""
    game, rng = pyspiel.load_game("go_fish"), random.Random(1)
    chance, terminal = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
    decisions = 0
    for _ in range(games):
        deck = list(range(RANKS)) * SUITS
        rng.shuffle(deck)
        state = game.new_initial_state()
        while (player := state.current_player()) != terminal:
            if player == chance:
                state.apply_action(deck.pop())
            else:
                state.apply_action(rng.choice(state.legal_actions()))
                decisions += 1
    return decisions


if __name__ == "__main__":
    print(json.dumps({"decisions": play(int(sys.argv[1]))}))
