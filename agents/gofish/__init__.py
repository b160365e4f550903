"""Go Fish agents: the base class and the built-in players."""
