"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import click

from cardhall.dealer.games import DEFAULT_GAME, GAMES
from cardhall.dealer.hall.conditions import (
    DEFAULT_TIMEOUT,
    LOCAL_START_SECONDS,
    REMOTE_START_SECONDS,
    Conditions,
)
from cardhall.dealer.log import LogStyle

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

AGENT_HELP = """\b
AGENT is [NAME=]SPEC, and SPEC is one of:
  random, expert, memory (Go Fish), greedy (Skip-Bo)    a built-in agent
  mybot.py, mybot.py:Class, module:Class                your Python agent
  "cmd:node bot.js"                                     any program
  folder/                                               its agent file, or its cmd.txt
  remote                                                a seat for `cardhall agent`
  human                                                 you"""


def combined(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


game_option = click.option(
    "--game",
    type=click.Choice(list(GAMES), case_sensitive=False),
    default=DEFAULT_GAME,
    show_default=True,
    help="The game to play.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

running_options = combined(
    click.option(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        show_default=True,
        metavar="SECONDS",
        help="Time for one decision.",
    ),
    click.option(
        "--start-timeout",
        type=float,
        metavar="SECONDS",
        help="Time to start and join.  "
        f"[default: {LOCAL_START_SECONDS:g}, remote {REMOTE_START_SECONDS:g}]",
    ),
    click.option("--sandbox", is_flag=True, help="Confine each agent with bubblewrap."),
    click.option(
        "--in-process", is_flag=True, help="Run trusted Python agents in the dealer, with no clock."
    ),
    click.option(
        "--listen",
        metavar="ENDPOINT",
        help="Where remote seats connect, such as tcp://0.0.0.0:5555.",
    ),
    click.option("-v", "--verbose", count=True, help="Log to stderr; twice for every frame."),
    click.option("--log-json", is_flag=True, help="Log to stderr as JSON lines."),
)

table_options = combined(
    game_option,
    click.option("--rules", metavar="pairs|classic", help="Go Fish's rule set.  [default: pairs]"),
    click.option(
        "--stock", type=int, metavar="N", help="Skip-Bo's stock size.  [default: 30; 20 for 5 or 6]"
    ),
    click.option("--seed", metavar="TEXT", help="Repeat the same deals and choices."),
    running_options,
    json_option,
)


class Running(NamedTuple):
    """The values of `running_options`."""

    conditions: Conditions
    log_style: LogStyle

    @classmethod
    def take(cls, values: dict[str, Any]) -> Self:
        """Remove them from a command's values, and set up logging."""
        names = ("timeout", "start_timeout", "in_process", "sandbox", "listen")
        conditions = Conditions(**{name: values.pop(name) for name in names})
        log_style = LogStyle(values.pop("verbose"), values.pop("log_json"))
        log_style.apply()
        return cls(conditions, log_style)
