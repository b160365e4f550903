"""An agent for cardhall. With this file saved as mybot.py:

cardhall check --game GAME mybot.py
cardhall play --game GAME mybot.py OPPONENTS
cardhall match --game GAME mybot.py OPPONENTS
"""

from typing import Any

from cardhall.agents import Agent
from cardhall.protocol import Event


class MyAgent(Agent[Any], game="GAME"):
    """Each game gets a new instance."""

    def observe(self, event: Event) -> None:
        """Called with everything that you may see. Try print(event)."""

    def choose(self, view: Any) -> Any:
        """Called on your turn. Return one of view.legal_moves. Try print(view).

        To look ahead, self.sample() gives you one way in which the hidden cards may lie.
        """
        # With self.rng in place of the random module, --seed repeats a game exactly.
        return self.rng.choice(view.legal_moves)


if __name__ == "__main__":
    print(__doc__)  # cardhall runs this file for you, so Python alone only shows the commands.
