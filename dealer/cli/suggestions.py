"""Command lines that we offer the user to copy."""

from collections.abc import Sequence

from cardhall.dealer import system
from cardhall.dealer.common.options import DEFAULT_TIMEOUT, flag_for
from cardhall.dealer.runner.runner import ScheduledGame
from cardhall.protocol.games import DEFAULT_GAME
from cardhall.protocol.text import printable


def command_line(*words: object) -> str:
    return printable(system.join_command(["cardhall", *map(str, words)]))


def play_command(
    specs: Sequence[str],
    game: str,
    scheduled_game: ScheduledGame | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    sandbox: bool | None = None,
) -> str:
    """The command that plays these agents, and with `scheduled_game` that very game."""
    flags: dict[str, object] = {} if game == DEFAULT_GAME else {"game": game}
    if scheduled_game:
        flags |= {**scheduled_game.options, "seed": scheduled_game.seed}
    if timeout != DEFAULT_TIMEOUT:
        flags["timeout"] = f"{timeout:g}"
    words = [word for name, value in flags.items() for word in (flag_for(name), value)]
    if sandbox is not None:
        words.append("--sandbox" if sandbox else "--no-sandbox")
    return command_line("play", *specs, *words)
