"""A host's games of a Python agent: forks of a child that has loaded it, or else new loads."""

import copy
import os
from collections.abc import Callable
from typing import Any

from cardhall.agents import system
from cardhall.agents.host.children import EXIT_SECONDS, Child, Children, Process
from cardhall.agents.host.lane import HostedGame
from cardhall.agents.host.link import FORKS, RESTS, first_frame, framed
from cardhall.protocol.codec import FromAgent, Reader, pack
from cardhall.protocol.envelopes import End, Failure, Hello, Reply, Request, Start, Welcome
from cardhall.protocol.faults import Cause, Fault, ProtocolError
from cardhall.protocol.games import GAMES
from cardhall.protocol.limits import MAX_FRAME_BYTES

_PLAYER = "cardhall.agents.host.player"


class PythonGames:
    """The source of a Python agent's games. Making it loads the agent in a first child."""

    def __init__(
        self,
        children: Children,
        source: bytes,
        folder: str,
        first: Child | None,
        fork: Callable[[], Process] | None,
    ) -> None:
        self.reader = Reader()
        self.resting: list[Child] = []
        """The children that have forgotten their last game, and can load the agent again."""
        self._children = children
        self._source = source
        self._folder = folder
        self._fork = fork
        self.first = first or self._new_child()
        self.hello = self._load_in(self.first)
        self._is_first_unused = True

    def leave_to_first_child(self) -> int:
        """Let the first child speak to the dealer itself, and return its exit status."""
        self.first.tell(framed(b""))
        status = self.first.await_end() or 0
        self.first.close()
        return status

    def welcome(self, welcome: Welcome) -> None:
        game = GAMES[welcome.game]
        self.reader, self._welcome = Reader(game.moves + game.answers), pack([welcome])
        self.first.only_forks = _ask(self.first, self._welcome) == FORKS
        if not self.first.only_forks:
            self._fork = None

    def start(self, start: Start) -> HostedGame:
        if self._fork:
            # It begins with the files as loading has left them.
            with self._children.workplace_for_start(self.first.workplace) as workplace:
                child = self._new_fork(self._fork)
            child.workplace = workplace
            child.tell(framed(os.fsencode(workplace)))
        elif self._is_first_unused:
            child, self._is_first_unused = self.first, False
        else:
            child = self.resting.pop() if self.resting else self._new_child()
            self._load_in(child)
            _ask(child, self._welcome)
        child.tell(framed(pack([start])))
        return _PythonGame(child, self)

    def look_after(self) -> None:
        """End this host if the process that forks the games has died."""
        if self._fork and (status := self.first.process.poll()) is not None:
            self.first.close()
            system.end_as(status)

    def for_lane(self, children: Children) -> "PythonGames":
        twin = copy.copy(self)
        twin._children, twin.resting, twin._is_first_unused = children, [], False
        return twin

    def _new_fork(self, fork: Callable[[], Process]) -> Child:
        try:
            return Child(fork(), self._children)
        except EOFError:
            system.end_as(self.first.process.wait())
        except OSError as error:
            raise Fault(Cause.NO_START, f"cannot start a process: {error.strerror}") from None

    def _new_child(self) -> Child:
        python, variables = system.python_command()
        words = [python, "-P", "-m", _PLAYER]
        return self._children.start(words, os.curdir, os.environ | variables)

    def _load_in(self, child: Child) -> Hello:
        child.workplace = self._children.new_workplace(self._folder)
        child.tell(framed(os.fsencode(child.workplace)))
        hello = _read(child, self.reader, _ask(child, self._source))
        assert isinstance(hello, Hello)
        if hello.problem:
            child.close(EXIT_SECONDS)
            raise Fault(Cause.NO_START, hello.problem, hello.detail)
        return hello


class _PythonGame:
    """One game's child."""

    def __init__(self, child: Child, games: PythonGames) -> None:
        self._child = child
        self._games = games

    def answer(self, request: Request[Any]) -> Reply[Any] | Failure:
        answer = _read(self._child, self._games.reader, _ask(self._child, pack([request])))
        if not isinstance(answer, Reply | Failure):
            raise self._child.give_up(Cause.PROTOCOL, "its process sent something but a reply")
        # Whatever the agent has done to its process, that can speak only for its own game.
        answer.table, answer.request = request.table, request.request
        return answer

    def end(self, end: End[Any]) -> None:
        child, games = self._child, self._games
        if games.first.only_forks:
            child.tell(framed(pack([end])))
        elif _ask(child, pack([end])) == RESTS:
            child.leave_workplace()
            games.resting.append(child)
            return
        child.await_end()  # Python waits for the agent's threads, and runs its exit handlers.
        child.close()


def _ask(child: Child, frame: bytes) -> bytes:
    """The child's answer to a frame. Raises a `Fault` if it ends first, or runs out of time."""
    child.tell(framed(frame))
    is_running = True
    while (found := first_frame(child.unread)) is None:
        if len(child.unread) > 2 * MAX_FRAME_BYTES:
            raise child.give_up(Cause.PROTOCOL, "its process sent a frame far over the limit")
        if not is_running:
            if (status := child.await_end(EXIT_SECONDS)) is None:
                raise child.give_up(Cause.EXITED, "its process closed its pipe to the dealer")
            ending = system.ending_of(status)
            raise child.give_up(ending.cause, ending.summary, status)
        is_running = child.listen()
    answer, child.unread = found
    return answer


def _read(child: Child, reader: Reader, frame: bytes) -> FromAgent:
    try:
        [message] = reader.from_agent(frame)
    except (ProtocolError, ValueError) as error:
        raise child.give_up(Cause.PROTOCOL, f"it sent an invalid message: {error}") from None
    return message
