"""Go Fish: its cards, moves and events, and what a seat sees."""

from cardhall.protocol.game import PublicGame
from cardhall.protocol.gofish.cards import Card
from cardhall.protocol.gofish.messages import (
    Ask,
    Asked,
    Booked,
    Dealt,
    Drew,
    Fish,
    Gave,
    Give,
    Missed,
    Passed,
    Question,
    Started,
)
from cardhall.protocol.gofish.rules import ALL_ASKS
from cardhall.protocol.gofish.view import View
from cardhall.protocol.gofish.words import describe_play

__all__ = [
    "Ask",
    "Asked",
    "Booked",
    "Card",
    "Dealt",
    "Drew",
    "Gave",
    "Missed",
    "Passed",
    "Question",
    "Started",
    "View",
]

GOFISH = PublicGame(
    name="gofish",
    title="Go Fish",
    score_label="Books",
    events=(Started, Dealt, Asked, Gave, Missed, Drew, Booked, Passed),
    prompts=(Question,),
    moves=(Ask, Give, Fish),
    actions=ALL_ASKS,
    describe_play=describe_play,
)
