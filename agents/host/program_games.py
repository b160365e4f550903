"""A host's games of a program: each is a new run of it, behind the adapter for lines."""

import copy
import pickle
from typing import Any

from cardhall.agents.adapter import LineAgentMaker, Program
from cardhall.agents.host.children import Children
from cardhall.agents.host.warming import reader_for
from cardhall.agents.kit.driver import AgentDriver
from cardhall.agents.kit.loader import AgentSource
from cardhall.protocol.codec import Reader
from cardhall.protocol.envelopes import VERSION, End, Failure, Hello, Reply, Request, Start, Welcome
from cardhall.protocol.games import GAMES


class ProgramGames:
    """The source of a program's games."""

    hello = Hello(VERSION, "", only_turns=True)

    def __init__(self, children: Children, pickled: bytes) -> None:
        source: AgentSource = pickle.loads(pickled)  # noqa: S301 - from our dealer
        self._maker = LineAgentMaker(Program(children, source.command, source.folder))

    def welcome(self, welcome: Welcome) -> None:
        self._game = GAMES[welcome.game]
        self._reader = reader_for(self._game)
        self._maker.timeout = welcome.timeout_ms / 1000

    def start(self, start: Start) -> "_ProgramGame":
        driver = AgentDriver(self._game, self._maker, start.seed, self._game.tracker())
        driver.tell(())  # That makes the agent, which takes a run of the program.
        return _ProgramGame(driver, self._reader)

    def look_after(self) -> None:
        """No process serves more than one game."""

    def for_lane(self, children: Children) -> "ProgramGames":
        twin = copy.copy(self)
        twin._maker = copy.copy(self._maker)
        twin._maker.program = self._maker.program.among(children)
        return twin


class _ProgramGame:
    """One game's adapter. Its run ends, at the latest, when this is dropped."""

    def __init__(self, driver: AgentDriver, reader: Reader) -> None:
        self._driver = driver
        self._reader = reader

    def answer(self, request: Request[Any]) -> Reply[Any] | Failure:
        return self._driver.answer(*self._reader.read_payloads([request]))

    def end(self, end: End[Any]) -> None:
        self._reader.read_payloads([end])
        self._driver.leave(end.events)
        self._driver.agent = None
