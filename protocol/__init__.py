"""What the dealer and the agents share: messages, the codec and each game's public rules.

Nothing in this package touches a socket, a clock or a file.
"""

from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.message import Event

__all__ = ["Event", "GameOver", "Stalemate"]
