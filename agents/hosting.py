"""The kit's entry points: all that the dealer may use of this package."""

from cardhall.agents.generic.browser.opening import follow_invitation
from cardhall.agents.kit.agent import ANY_GAME, Agent, AgentMaker, games_of, prepare
from cardhall.agents.kit.client import Listener, collect_garbage_rarely, decline, serve
from cardhall.agents.kit.coaching import Habit, Mistake, Review
from cardhall.agents.kit.connection import KEEPALIVE, DealerGone, wait_beside
from cardhall.agents.kit.driver import AgentDriver
from cardhall.agents.kit.generators import GlobalGenerators
from cardhall.agents.kit.history import SeatHistory
from cardhall.agents.kit.importing import PrivateImports
from cardhall.agents.kit.labels import (
    KEPT_OUTPUT_LENGTH,
    LONGEST_LINE,
    TABLE_MARK,
    LineLabels,
    output_detail,
    remarks_in,
    table_mark,
)
from cardhall.agents.kit.loader import AgentClass, AgentSource, load, maker_for, wrong_game
from cardhall.agents.kit.players import (
    EXPERT,
    FIRST_REVISION,
    HUMAN,
    PEOPLE,
    RANDOM,
    SEARCH,
    Builtin,
    all_players,
    builtins_of,
    coach_of,
    players_of,
)
from cardhall.agents.kit.tracebacks import closest, is_library, own_stack, own_traceback

__all__ = [
    "ANY_GAME",
    "EXPERT",
    "FIRST_REVISION",
    "HUMAN",
    "KEEPALIVE",
    "KEPT_OUTPUT_LENGTH",
    "LONGEST_LINE",
    "PEOPLE",
    "RANDOM",
    "SEARCH",
    "TABLE_MARK",
    "Agent",
    "AgentClass",
    "AgentDriver",
    "AgentMaker",
    "AgentSource",
    "Builtin",
    "DealerGone",
    "GlobalGenerators",
    "Habit",
    "LineLabels",
    "Listener",
    "Mistake",
    "PrivateImports",
    "Review",
    "SeatHistory",
    "all_players",
    "builtins_of",
    "closest",
    "coach_of",
    "collect_garbage_rarely",
    "decline",
    "follow_invitation",
    "games_of",
    "is_library",
    "load",
    "maker_for",
    "output_detail",
    "own_stack",
    "own_traceback",
    "players_of",
    "prepare",
    "remarks_in",
    "serve",
    "table_mark",
    "wait_beside",
    "wrong_game",
]
