"""Skip-Bo: its moves and events, and what a seat sees."""

from cardhall.protocol.game import PublicGame
from cardhall.protocol.skipbo.messages import (
    Build,
    Built,
    Completed,
    Discard,
    Discarded,
    Drew,
    Pass,
    Passed,
    Recycled,
    Started,
    TurnedUp,
)
from cardhall.protocol.skipbo.rules import ALL_MOVES, WILD
from cardhall.protocol.skipbo.view import View
from cardhall.protocol.skipbo.words import describe_play

__all__ = [
    "WILD",
    "Build",
    "Built",
    "Completed",
    "Discard",
    "Discarded",
    "Drew",
    "Pass",
    "Passed",
    "Recycled",
    "Started",
    "TurnedUp",
    "View",
]

SKIPBO = PublicGame(
    name="skipbo",
    title="Skip-Bo",
    score_label="Stock cards played",
    events=(Started, TurnedUp, Drew, Built, Completed, Recycled, Discarded, Passed),
    prompts=(),
    moves=(Build, Discard, Pass),
    actions=ALL_MOVES,
    describe_play=describe_play,
)
