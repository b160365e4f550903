"""Go Fish: its cards, moves and events, and what a seat sees."""

from cardhall.protocol.cards import Card
from cardhall.protocol.gofish.game import GOFISH as GOFISH
from cardhall.protocol.gofish.game import GoFish
from cardhall.protocol.gofish.hand import Hand, Player
from cardhall.protocol.gofish.messages import (
    Ask,
    Asked,
    Booked,
    Dealt,
    Drew,
    Gave,
    Missed,
    Passed,
    Question,
    Started,
)
from cardhall.protocol.gofish.messages import Fish as Fish
from cardhall.protocol.gofish.messages import Give as Give
from cardhall.protocol.gofish.rules import CLASSIC, PAIRS
from cardhall.protocol.gofish.view import View

__all__ = [
    "CLASSIC",
    "PAIRS",
    "Ask",
    "Asked",
    "Booked",
    "Card",
    "Dealt",
    "Drew",
    "Gave",
    "GoFish",
    "Hand",
    "Missed",
    "Passed",
    "Player",
    "Question",
    "Started",
    "View",
]
