"""Bots at a test's table: classes, instances and specs, whose mistakes are raised."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias

from cardhall.agents.hosting import (
    ANY_GAME,
    Agent,
    AgentDriver,
    AgentMaker,
    SeatHistory,
    games_of,
    prepare,
)
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import name_from
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.runner.in_process import host_here, source_in_process
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.lines import read_move
from cardhall.protocol.message import Event, Move, Prompt

Bot: TypeAlias = "AgentSpec | Agent[Any]"


def scripted(*moves: Move | str) -> Agent[Any]:
    """An opponent for one game. It makes these moves, and after them always its first legal one.

    A move may be written as a line, such as `"ask 0 9"`.

    >>> from cardhall.dealer.testing import decide, position
    >>> decide(scripted("ask 1 9"), at=position("3H 9S", "KC"))
    Ask(target=1, rank=9)
    """
    return _Scripted(moves)


class _Scripted(Agent[Any]):
    """The agent that `scripted` returns."""

    game: Game

    def __init__(self, moves: Iterable[Move | str]) -> None:
        self._moves = deque(moves)

    def choose(self, view: Any) -> Move:
        move: Move | str = self._moves.popleft() if self._moves else view.legal_moves[0]
        if read := read_move(self.game, move) if isinstance(move, str) else move:
            return read
        raise InputError(f"'{move}' in the script is no move of {self.game.title}")


def game_of(bots: Iterable[Bot]) -> str | None:
    """The game of the first bot whose class tells it."""
    for bot in bots:
        given = bot.func if isinstance(bot, partial) else bot
        agent_class = given if isinstance(given, type) else type(given)
        if (game := games_of(agent_class)[0]) != ANY_GAME:
            return game
    return None


def entrant_for(bot: Bot, game: Game) -> Entrant:
    if isinstance(bot, Agent):
        return Entrant(name_from(type(bot).__name__.lstrip("_")), "", None)
    return parse_entrant(bot, game.name)


class _GivenInstance(AgentMaker):
    """A maker that hands out the instance that the test has made."""

    def __init__(self, agent: Agent[Any]) -> None:
        super().__init__(type(agent))
        self._agent = agent

    def make(self, seed: str, history: SeatHistory) -> Agent[Any]:
        prepare(self._agent, seed, history)
        return self._agent


class BotSeat:
    """A seat that keeps what it is told, and lets its bot's exceptions through to the test."""

    def __init__(self, bot: Bot, entrant: Entrant, game: Game, seed: str) -> None:
        self.events: list[Event] = []
        if isinstance(bot, _Scripted):
            bot.game = game
        elif (own := game_of([bot])) not in (None, *game.lineage):
            raise InputError(f"{entrant.name} plays {own}, but this game is {game.name}")
        if isinstance(bot, Agent):
            self.driver = AgentDriver(game, _GivenInstance(bot), seed, game.tracker())
        else:
            host = host_here(entrant.name, source_in_process(entrant), game.name)
            self.driver = host.driver(seed, game.tracker())

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move:
        __tracebackhide__ = True
        self.events += events
        try:
            return self.driver.respond(events, prompt)
        except Fault as fault:
            error = fault.__context__
            if error is None or isinstance(error, Fault):
                raise
        raise error

    def leave(self, events: Sequence[Event]) -> None:
        self.events += events
        if not self.driver.has_failed:
            self.driver.tell(events)
