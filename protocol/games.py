"""The registry: the games that come with cardhall, and those that other packages add.

A package adds one by naming its subclass of `Game` in the entry-point group `cardhall.games`.
Looking for those takes longer than the rest of an agent's start, so it waits until it is needed.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from functools import cached_property
from typing import TYPE_CHECKING

from cardhall.protocol.game import Game
from cardhall.protocol.gofish import GOFISH
from cardhall.protocol.skipbo import SKIPBO
from cardhall.protocol.text import one_line, quoted

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "cardhall.games"
BUILT_IN: dict[str, Game] = {game.name: game for game in (GOFISH, SKIPBO)}
DEFAULT_GAME = GOFISH.name

_PROBLEM_LENGTH = 200


class Registry(Mapping[str, Game]):
    """Every game that can be played, by its name. A plug-in that is broken is left out."""

    def __init__(self) -> None:
        self._loaded = dict(BUILT_IN)
        self._problems: dict[str, str] = {}

    def __getitem__(self, name: str) -> Game:
        if name not in self._loaded and name not in self._problems and name in self._entry_points:
            try:
                with redirect_stdout(sys.stderr):  # What it prints must not spoil `--json`.
                    self._loaded[name] = _load(name, self._entry_points[name])
            except (Exception, SystemExit) as error:
                self._problems[name] = one_line(f"{type(error).__name__}: {error}", _PROBLEM_LENGTH)
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in {**BUILT_IN, **self._entry_points} if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def plug_ins_in_use(self) -> list[Game]:
        return [game for name, game in self._loaded.items() if name not in BUILT_IN]

    def why_missing(self, name: str) -> str:
        """What to tell a user who wants a game that is not here."""
        if name not in self and name in self._problems:
            origin = self._entry_points[name][0].value
            return f"the game '{name}' is installed, but {origin} fails: {self._problems[name]}"
        if name.isdecimal():
            return f"--game names a game: for a number of games, write --games {name}"
        return (
            f"unknown game {quoted(name)}: choose {' or '.join(self)}, "
            "or install the package that adds it"
        )

    @cached_property
    def _entry_points(self) -> dict[str, list["EntryPoint"]]:
        from importlib.metadata import entry_points

        found: dict[str, list[EntryPoint]] = {}
        for each in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda e: (e.name, e.value)):
            found.setdefault(each.name.lower(), []).append(each)
        return found


def _load(name: str, entry_points: list["EntryPoint"]) -> Game:
    if len(entry_points) > 1:
        raise TypeError(f"{entry_points[1].value} has the same name, so uninstall one of them")
    definition = entry_points[0].load()
    if not (isinstance(definition, type) and issubclass(definition, Game)):
        raise TypeError("it is no subclass of Game")
    game = definition()
    if game.name != name:
        raise TypeError(f"its name must be '{name}', as in its entry point, not {game.name!r}")
    game.check_definition()
    return game


GAMES = Registry()
