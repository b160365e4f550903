"""The built-in agents. A game's own stand in `agents/GAME/__init__.py`, and serve its variants."""

from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from cardhall.agents.kit.agent import ANY_GAME, Agent
from cardhall.agents.kit.coaching import Coach
from cardhall.protocol.games import BUILT_IN, GAMES

HUMAN = "human"
BROWSER = "browser"
PEOPLE = (HUMAN, BROWSER)
RANDOM = "random"
"""The opponent in checks."""
SEARCH = "search"
EXPERT = "expert"
FIRST_REVISION = 1


class Builtin(NamedTuple):
    """A built-in agent. Its module is imported only when it plays."""

    module: str
    class_name: str
    revision: int = FIRST_REVISION
    """Raise this when the agent's play changes, and only then: it outdates the stored games."""
    yields_to_path: bool = False
    """Whether a user's file or folder of the same name plays in place of the built-in."""


class Players(NamedTuple):
    """The agents that come with one game, or with all."""

    package: str
    base: type
    builtins: dict[str, Builtin]
    default_table: tuple[str, ...] = ()
    """The specs of those who play if the user names nobody."""

    def builtin(self, name: str) -> type[Agent[Any]]:
        module, class_name, *_ = self.builtins[name]
        found: type[Agent[Any]] = getattr(import_module(f"{self.package}.{module}"), class_name)
        return found

    def starters(self) -> dict[str, Path]:
        """The files that a new agent may begin as, by their suffixes."""
        folder = Path(import_module(self.package).__path__[0])
        return {file.suffix: file for file in sorted(folder.glob("starter.*"))}


_GENERIC = Players(
    package="cardhall.agents.generic",
    base=Agent,
    builtins={
        RANDOM: Builtin("baselines", "Random"),
        SEARCH: Builtin("search", "Search", yields_to_path=True),
        HUMAN: Builtin("human", "Human"),
        BROWSER: Builtin("browser.agent", "Browser", yields_to_path=True),
    },
)


def all_players() -> dict[str, Players]:
    """The players of each built-in game by its name, and last those for `ANY_GAME`."""
    own = {game: import_module(f"cardhall.agents.{game}").PLAYERS for game in BUILT_IN}
    return {**own, ANY_GAME: _GENERIC}


def players_of(game: str) -> Players:
    """The game's own players; or else those of the game it is a variant of, or the generic ones."""
    known, definition = all_players(), GAMES[game]
    players = next((known[name] for name in definition.lineage if name in known), _GENERIC)
    table = players.default_table or (SEARCH,)
    return players._replace(default_table=table + (RANDOM,) * (definition.seats[0] - len(table)))


def builtins_of(game: str) -> dict[str, Builtin]:
    """Every built-in that can play the game."""
    own = players_of(game).builtins
    return own | {name: each for name, each in _GENERIC.builtins.items() if name not in own}


def coach_of(game: str) -> type[Coach] | None:
    """The class that judges others' moves. A variant has none, since its rules may differ."""
    if game not in BUILT_IN:
        return None
    found: type[Coach] = import_module(f"cardhall.agents.{game}.coach").COACH
    return found
