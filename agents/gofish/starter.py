"""A Go Fish agent for cardhall. With this file saved as mybot.py:

cardhall play mybot.py random     watch one game
cardhall check mybot.py           try the corner cases
cardhall match mybot.py random    find out which is better
"""

from cardhall.agents import GoFishAgent
from cardhall.protocol import Event
from cardhall.protocol.gofish import Ask, Asked, View


class MyAgent(GoFishAgent):
    """Each game gets a new instance."""

    def __init__(self) -> None:
        self.asked_for: set[tuple[int, int]] = set()  # (seat, rank)

    def observe(self, event: Event) -> None:
        """Called with everything that you may see. Try print(event)."""
        if isinstance(event, Asked):
            # Players may only ask for a rank that they hold, so an ask gives it away.
            self.asked_for.add((event.seat, event.rank))
        # To do better, import Gave and Booked too: after either, event.seat has no more cards of
        # event.cards[0].rank, so discard that pair.
        # After that: a rank that you have just asked for in vain is unlikely to be there now.

    def choose(self, view: View) -> Ask:
        """Called on your turn. Return one of view.legal_moves. Try print(view).

        view.hand holds your cards, each with a .rank from 1 (ace) to 13 (king).
        A move has a .target (the seat to ask) and a .rank.
        """
        likely = [move for move in view.legal_moves if (move.target, move.rank) in self.asked_for]
        # With self.rng in place of the random module, --seed repeats a game exactly.
        return self.rng.choice(likely or view.legal_moves)


if __name__ == "__main__":
    print(__doc__)  # cardhall runs this file for you, so Python alone only shows the commands.
