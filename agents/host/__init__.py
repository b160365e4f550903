"""The host, which gives each game of an agent a process of its own, and the code of those."""
