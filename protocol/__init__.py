"""What the dealer and the agents share: messages, the codec and each game's public rules.

Nothing in this package touches a socket, a clock or a file.
"""

from cardhall.protocol.common import TURN, GameOver, Stalemate
from cardhall.protocol.faults import illegal
from cardhall.protocol.game import Game, Option, SetupError
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Carry, Face, Gesture, Pile, Scene, Speech
from cardhall.protocol.state import UNHEARD, Private, State

__all__ = [
    "TURN",
    "UNHEARD",
    "Carry",
    "Event",
    "Face",
    "Game",
    "GameOver",
    "Gesture",
    "Move",
    "Option",
    "Pile",
    "Private",
    "Scene",
    "SetupError",
    "Speech",
    "Stalemate",
    "State",
    "illegal",
]
