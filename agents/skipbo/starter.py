"""A Skip-Bo agent for cardhall. With this file saved as mybot.py:

cardhall play --game skipbo mybot.py random     watch one game
cardhall check --game skipbo mybot.py           try the corner cases
cardhall match --game skipbo mybot.py greedy    find out which is better
"""

from cardhall.agents import SkipBoAgent
from cardhall.protocol.skipbo import Build, Discard, Pass, View


class MyAgent(SkipBoAgent):
    """Each game gets a new instance. Add observe(self, event) to see every play."""

    def choose(self, view: View) -> Build | Discard | Pass:
        """Called for each card that you play. Return one of view.legal_moves. Try print(view).

        Cards are 1 to 12, and 0 is wild. view.card(move) is the card that a move plays.
        A Build keeps your turn going; a Discard ends it.
        """
        builds = [move for move in view.legal_moves if isinstance(move, Build)]
        from_stock = [move for move in builds if move.source == "stock"]
        # Only stock cards score. To do better: save wilds for reaching view.stock_top, and
        # keep each of view.discards in falling order.
        if builds:
            return (from_stock or builds)[0]
        # With self.rng in place of the random module, --seed repeats a game exactly.
        return self.rng.choice(view.legal_moves)


if __name__ == "__main__":
    print(__doc__)  # cardhall runs this file for you, so Python alone only shows the commands.
