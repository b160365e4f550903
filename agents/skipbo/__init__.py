"""Skip-Bo agents: the base class and the built-in players."""
