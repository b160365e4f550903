"""`cardhall check`, as one call in a test."""

import warnings

from cardhall.dealer.checking.cases import DEFAULT_SEED, Check, cases_for
from cardhall.dealer.common.options import DEFAULT_TIMEOUT, RunOptions
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrant
from cardhall.dealer.referee.games import find_game
from cardhall.dealer.testing.seats import game_of
from cardhall.protocol.games import DEFAULT_GAME


def check(agent: AgentSpec, *, game: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> None:
    """Take the agent through the corner cases, in its own processes. A failed case fails the test.

    A method whose name looks misspelt is a warning.
    """
    __tracebackhide__ = True
    played = find_game(game or game_of([agent]) or DEFAULT_GAME)
    entrant = parse_entrant(agent, played.name)
    checking = Check(
        played, cases_for(played, (), {}), entrant, DEFAULT_SEED, RunOptions(timeout=timeout)
    )
    failed = [each for each in checking.run() if each.failure]
    for warning in checking.warnings:
        warnings.warn(f"{entrant.name} {warning}", stacklevel=2)
    if failed:
        lines = [f"{each.title} (seed {each.game.seed}): {each.failure}" for each in failed]
        raise AssertionError("\n".join([f"{entrant.name} fails:", *lines, failed[0].detail]))
