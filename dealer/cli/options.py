"""Options that several commands share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from cardhall.agents.hosting import ANY_GAME, PEOPLE, all_players
from cardhall.dealer.common.log import LogStyle
from cardhall.dealer.common.options import OptionGroup, RunOptions, flag_for
from cardhall.dealer.referee.games import find_game
from cardhall.protocol.games import DEFAULT_GAME, GAMES

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

_BUILTINS = "".join(
    f"  {', '.join(name for name in players.builtins if name not in PEOPLE):<34}"
    f"built in for {'every game' if game == ANY_GAME else GAMES[game].title}\n"
    for game, players in all_players().items()
)
AGENT_HELP = f"""\b
AGENT is [NAME=]SPEC, and SPEC is one of:
{_BUILTINS}\
  mybot.py, mybot.ipynb             your Python agent
  mybot.py:Class, module:Class      one class of a file or a module
  "mybot.py(depth=3)"               any of these, with parameters
  mybot.cpp, .c, .java, .js         a program that reads and prints lines
  "stdio:ruby bot.rb"               any command that does
  "cmd:node agent.js"               a command that speaks ZeroMQ
  folder/, mybot.zip                its agent, makefile or cmd.txt
  remote                            a seat for `cardhall agent`
  browser, human                    you, in a web page or at the terminal"""
FIELD_HELP = f"""FIELD is any mix of AGENTs, folders or zips of them, and a course's download.

{AGENT_HELP}"""


def combined(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def with_default_text(text: str, *names: str) -> Callable[[click.Command], click.Command]:
    """Say in a command's help what it does without these shared options, where that differs."""

    def decorate(command: click.Command) -> click.Command:
        for each in command.params:
            if isinstance(each, click.Option) and each.help and each.name in names:
                each.help = re.sub(r"(?<=\[default: )[^]]*", text, each.help)
        return command

    return decorate


def without(*names: str) -> Callable[[click.Command], click.Command]:
    """Take from a command those of the shared options that mean nothing to it."""

    def decorate(command: click.Command) -> click.Command:
        command.params = [each for each in command.params if each.name not in names]
        return command

    return decorate


game_option = click.option(
    "--game",
    metavar="|".join(GAMES),
    callback=lambda _context, _flag, name: find_game(name).name,
    default=DEFAULT_GAME,
    show_default=True,
    help="The game to play.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def flags_of(group: type[OptionGroup]) -> Callable[[F], F]:
    flags = []
    for each in group.declared():
        kind, flag = each.metadata["kind"], flag_for(each.name)
        is_undecided = kind is bool and each.default is None
        flags.append(
            click.option(
                f"{flag}/{flag_for(f'no_{each.name}')}" if is_undecided else flag,
                type=PATH if kind is Path else kind,
                is_flag=kind is bool,
                default=each.default,
                show_default=bool(each.default),
                metavar=each.metadata["metavar"],
                help=each.metadata["help"],
            )
        )
    return combined(*flags)


running_options = combined(
    flags_of(RunOptions),
    click.option("-v", "--verbose", count=True, help="Log to stderr; twice for every frame."),
    click.option("--log-json", is_flag=True, help="Log to stderr as JSON lines."),
)


RULE_OPTIONS = [option for game in GAMES.values() for option in game.options]


def _rule_flags() -> Iterator[Callable[[F], F]]:
    """Games that have an option of the same name share its flag."""
    for name in dict.fromkeys(option.name for option in RULE_OPTIONS):
        first, *_ = sharing = [option for option in RULE_OPTIONS if option.name == name]
        metavar = "|".join(dict.fromkeys(option.metavar for option in sharing))
        text = "\n\n".join(dict.fromkeys(option.help for option in sharing))
        yield click.option(flag_for(name), type=first.kind, metavar=metavar, help=text)


rule_options = combined(game_option, *_rule_flags())

table_options = combined(
    rule_options,
    click.option("--seed", metavar="TEXT", help="Repeat the same deals and choices."),
    running_options,
    json_option,
)


def take_run_options(values: dict[str, Any]) -> RunOptions:
    """Remove the values of `running_options` from a command's, and set up logging."""
    log_style = LogStyle(values.pop("verbose"), values.pop("log_json"))
    log_style.apply()
    return replace(RunOptions.take(values), log_style=log_style)
