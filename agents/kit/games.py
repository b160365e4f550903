"""The games that the kit can play. A new game registers here."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from cardhall.agents.gofish.agent import GoFishAgent, GoFishSitting
from cardhall.agents.kit.agent import Agent
from cardhall.agents.kit.sitting import Sitting
from cardhall.agents.skipbo.agent import SkipBoAgent, SkipBoSitting
from cardhall.protocol.game import PublicGame
from cardhall.protocol.gofish import GOFISH
from cardhall.protocol.skipbo import SKIPBO

HUMAN = "human"


class GameKit(NamedTuple):
    """A game's agent side, which lives in the folder that is named after the game."""

    public: PublicGame
    base: type
    sitting: Callable[[Any, str, Any], Sitting]
    """From an agent class, a seed, and a tracker or `None` for the usual one."""
    builtins: dict[str, str]
    """`module:Class` by name. Each is imported only when it plays."""

    def builtin(self, name: str) -> type[Agent[Any]]:
        module, _, class_name = self.builtins[name].partition(":")
        home = import_module(f"cardhall.agents.{self.public.name}.{module}")
        found: type[Agent[Any]] = getattr(home, class_name)
        return found

    def starter(self) -> str:
        """The text of a new agent file."""
        return (Path(__file__).parents[1] / self.public.name / "starter.py").read_text("utf-8")


KITS = {
    kit.public.name: kit
    for kit in (
        GameKit(
            GOFISH,
            GoFishAgent,
            GoFishSitting,
            {
                "random": "baselines:Random",
                "memory": "baselines:Memory",
                "expert": "expert:Expert",
                HUMAN: "human:Human",
            },
        ),
        GameKit(
            SKIPBO,
            SkipBoAgent,
            SkipBoSitting,
            {
                "random": "baselines:Random",
                "greedy": "baselines:Greedy",
                "expert": "expert:Expert",
                HUMAN: "human:Human",
            },
        ),
    )
}
