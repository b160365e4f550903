"""Test a bot with pytest. docs/guide/debugging.md shows how.

Bots run in the test's own process, so a failed `assert` or an exception in one fails the test.
"""

from cardhall.dealer.testing.games import PlayedGame, check, decide, play, scripted
from cardhall.dealer.testing.invariants import check_game
from cardhall.dealer.testing.positions import Position, position

__all__ = [
    "PlayedGame",
    "Position",
    "check",
    "check_game",
    "decide",
    "play",
    "position",
    "scripted",
]
