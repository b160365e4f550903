"""Write an agent: subclass the base class of your game and define `choose`."""

from cardhall.agents.gofish.agent import GoFishAgent
from cardhall.agents.kit.agent import Agent
from cardhall.agents.skipbo.agent import SkipBoAgent

__all__ = ["Agent", "GoFishAgent", "SkipBoAgent"]
