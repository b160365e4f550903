"""An agent's first process where nothing is forked: on Windows and macOS."""

from cardhall.agents.host import starting

if __name__ == "__main__":
    starting.run(starting.read_briefing())
