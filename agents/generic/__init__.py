"""The built-in agents that play every game."""
