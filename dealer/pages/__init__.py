"""Self-contained HTML pages: the viewer of one game, and the report of a contest."""
