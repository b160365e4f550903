"""The machinery that loads an agent and plays it, whatever the game."""
