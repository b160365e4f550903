"""Go Fish agents: the base class and the built-in players."""

from cardhall.agents.gofish.agent import GoFishAgent
from cardhall.agents.kit.players import HUMAN, Builtin, Players

PLAYERS = Players(
    package="cardhall.agents.gofish",
    base=GoFishAgent,
    builtins={
        "random": Builtin("baselines", "Random"),
        "memory": Builtin("baselines", "Memory"),
        "expert": Builtin("expert", "Expert"),
        HUMAN: Builtin("human", "Human"),
    },
    default_table=("Alice=expert", "Bob=memory"),
)
