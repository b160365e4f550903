"""Learn Go Fish by self-play in the PettingZoo environment, and write the result as an agent.

    python scripts/train_example.py trained.py
    cardhall match trained.py random

With two players an action is a rank, and an observation starts with six rows of 13 ranks. The
policy scores each rank by its column, with six weights that REINFORCE learns.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cardhall.dealer import envs

Array = NDArray[np.float64]

ROWS = 6
RANKS = 13
GAMES = 1000
LEARNING_RATE = 0.3
EVEN_SHARE = 0.5
"""The mean reward in self-play. Only the difference from it says something about a move."""

AGENT = '''\
"""A Go Fish policy for two players, learned by self-play."""

import numpy as np

from cardhall.agents import GoFishAgent
from cardhall.protocol.gofish.encoding import Encoder

WEIGHTS = np.array({weights})


class Trained(GoFishAgent):
    def __init__(self):
        self.encoder = Encoder()

    def observe(self, event):
        self.encoder.observe(event)

    def choose(self, view):
        rows = np.reshape(self.encoder.observation()[: {rows} * {ranks}], ({rows}, {ranks}))
        scores = np.where(self.encoder.action_mask(), WEIGHTS @ rows, -np.inf)
        return self.encoder.move(scores.argmax())
'''


def explore(
    weights: Array, rows: Array, mask: Array, rng: np.random.Generator
) -> tuple[int, Array]:
    """Draw an action from the softmax policy; return it and the gradient of its log-chance."""
    scores = np.where(mask, weights @ rows, -np.inf)
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    action = int(rng.choice(RANKS, p=chances))
    return action, rows[:, action] - rows @ chances


def train(games: int, seed: int) -> Array:
    env = envs.gofish(players=2)
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    weights = np.zeros(ROWS)
    for _ in range(games):
        gradients = {agent: np.zeros(ROWS) for agent in env.agents}
        for agent in env.agent_iter():
            seen, reward, over, _, _ = env.last()
            assert seen is not None
            if over:
                weights += LEARNING_RATE * (reward - EVEN_SHARE) * gradients[agent]
                env.step(None)
            else:
                rows = seen["observation"][: ROWS * RANKS].reshape(ROWS, RANKS)
                action, gradient = explore(weights, rows, seen["action_mask"], rng)
                gradients[agent] += gradient
                env.step(action)
        env.reset()
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a Go Fish agent by self-play.")
    parser.add_argument("file", type=Path, help="the agent file to write")
    parser.add_argument("--games", type=int, default=GAMES, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    arguments = parser.parse_args()
    weights = train(arguments.games, arguments.seed).round(3).tolist()
    arguments.file.write_text(AGENT.format(weights=weights, rows=ROWS, ranks=RANKS), "utf-8")
    print(f"Wrote {arguments.file}. Try: cardhall match {arguments.file} random")


if __name__ == "__main__":
    main()
