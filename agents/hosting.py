"""The kit's entry points: all that the dealer may use of this package."""

from cardhall.agents.generic.browser.opening import follow_invitation
from cardhall.agents.kit.agent import ANY_GAME, Agent, AgentMaker, games_of, prepare
from cardhall.agents.kit.client import Listener, collect_garbage_rarely, decline, serve
from cardhall.agents.kit.connection import KEEPALIVE, DealerGone
from cardhall.agents.kit.driver import AgentDriver
from cardhall.agents.kit.hints import closest
from cardhall.agents.kit.history import SeatHistory
from cardhall.agents.kit.importing import private_imports
from cardhall.agents.kit.labels import TABLE_MARK, LineLabels
from cardhall.agents.kit.loader import AgentClass, AgentSource, load, maker_for, wrong_game
from cardhall.agents.kit.players import (
    FIRST_REVISION,
    HUMAN,
    PEOPLE,
    RANDOM,
    SEARCH,
    all_players,
    builtins_of,
    players_of,
)
from cardhall.agents.kit.progress import NO_PROGRESS, table_in_progress
from cardhall.agents.kit.tracebacks import own_traceback
from cardhall.agents.kit.watchdog import OVERRUN_HEADING

__all__ = [
    "ANY_GAME",
    "FIRST_REVISION",
    "HUMAN",
    "KEEPALIVE",
    "NO_PROGRESS",
    "OVERRUN_HEADING",
    "PEOPLE",
    "RANDOM",
    "SEARCH",
    "TABLE_MARK",
    "Agent",
    "AgentClass",
    "AgentDriver",
    "AgentMaker",
    "AgentSource",
    "DealerGone",
    "LineLabels",
    "Listener",
    "SeatHistory",
    "all_players",
    "builtins_of",
    "closest",
    "collect_garbage_rarely",
    "decline",
    "follow_invitation",
    "games_of",
    "load",
    "maker_for",
    "own_traceback",
    "players_of",
    "prepare",
    "private_imports",
    "serve",
    "table_in_progress",
    "wrong_game",
]
