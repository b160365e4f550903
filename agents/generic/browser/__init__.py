"""The built-in `browser`: an agent that serves a page, in which a person plays."""
