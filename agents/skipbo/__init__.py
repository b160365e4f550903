"""Skip-Bo agents: the base class and the built-in players."""

from cardhall.agents.kit.players import HUMAN, Builtin, Players
from cardhall.agents.skipbo.agent import SkipBoAgent

PLAYERS = Players(
    package="cardhall.agents.skipbo",
    base=SkipBoAgent,
    builtins={
        "random": Builtin("baselines", "Random"),
        "greedy": Builtin("baselines", "Greedy"),
        "expert": Builtin("expert", "Expert"),
        HUMAN: Builtin("human", "Human"),
    },
    default_table=("Alice=expert", "Bob=greedy"),
)
