"""A person at the keyboard, as an agent. Each game adds its picture and its way to type a move."""

import sys
from abc import abstractmethod
from typing import Any, ClassVar

from cardhall.agents.kit.agent import Agent, Resignation, ViewT
from cardhall.protocol.common import GameOver
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event, Move

_CLEAR_SCREEN = "\x1b[2J\x1b[3J\x1b[H"


class NotUnderstood(Exception):
    """What was typed is no legal move. The text says why."""


class Person(Agent[ViewT]):
    """The base of each game's `human`. It talks on stderr, since stdout is for results."""

    how_to_move: ClassVar[str]

    _at_keyboard: ClassVar["Person[object] | None"] = None

    def __init__(self) -> None:
        self._names: tuple[str, ...] = ()
        self._name = ""
        self._unread: list[Event] = []
        self._knows_how = False

    @abstractmethod
    def picture(self, view: ViewT) -> str:
        """The table as this seat sees it."""

    @abstractmethod
    def interpret(self, words: str, view: ViewT) -> Move:
        """The legal move that the lower-case `words` mean, or raise `NotUnderstood`."""

    @property
    def game(self) -> Game:
        assert self._seat_history
        return self._seat_history.game

    def observe(self, event: Event) -> None:
        if not self._names:
            first: Any = event
            self._names, self._name = first.names, first.names[first.seat]
        if not isinstance(event, GameOver):
            self._unread.append(event)
        elif Person._at_keyboard is self:
            self._tell_news()
            Person._at_keyboard = None

    def _await_move_of(self, seat: int) -> None:
        """Whoever has the keyboard reads each move as it is made. The others read it later."""
        if Person._at_keyboard in (self, None):
            self._take_keyboard()
            self._tell_news()

    def choose(self, view: ViewT) -> Move:
        try:
            return self._converse(view)
        except KeyboardInterrupt:
            Person._at_keyboard = None
            raise

    def _converse(self, view: ViewT) -> Move:
        self._take_keyboard()
        self._tell_news()
        _say(f"\n{self.picture(view)}")
        if not self._knows_how:
            self._knows_how = True
            _say(f"{self.how_to_move} Type quit to give up.")
        while True:
            words = _ask(f"{self._name}> ").lower()
            if words in ("quit", "exit", "resign"):
                raise Resignation
            if words in ("", "?", "h", "help"):
                _say(f"{self.how_to_move} Type quit to give up.")
                continue
            try:
                return self.interpret(words, view)
            except NotUnderstood as why:
                _say(str(why))

    def _take_keyboard(self) -> None:
        """Become the person who types. If another was, first wipe their cards off the screen."""
        previous, Person._at_keyboard = Person._at_keyboard, self  # type: ignore[assignment]
        if previous not in (self, None):
            if sys.stderr.isatty():
                sys.stderr.write(_CLEAR_SCREEN)
            _ask(f"Pass the keyboard to {self._name}, then press Enter. ")

    def _tell_news(self) -> None:
        for event in self._unread:
            for line in self.game.describe(event, self._names):
                _say(f"  {line}")
        self._unread.clear()


def _say(text: str) -> None:
    sys.stderr.write(text + "\n")


def _ask(prompt: str) -> str:
    sys.stderr.write(prompt)
    sys.stderr.flush()
    line = sys.stdin.readline()
    if not line:
        _say("")
        raise Resignation("the input ended")
    return line.strip()
