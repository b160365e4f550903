"""The `cardhall` command: its sub-commands, and how errors become exit statuses."""

import signal
from collections.abc import Sequence
from importlib import import_module

import click

from cardhall.dealer import system
from cardhall.dealer.cli.stdout import prepare_output
from cardhall.dealer.common.log import notify
from cardhall.dealer.errors import CardhallError, InputError
from cardhall.protocol.text import printable

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_MODULES = {
    "play": "play",
    "new": "new",
    "check": "check",
    "match": "contests",
    "debug": "debug",
    "replay": "replay",
    "games": "replay",
    "handout": "grade",
    "grade": "grade",
    "tournament": "contests",
    "ladder": "contests",
    "report": "contests",
    "agent": "agent",
}
_EVERYDAY_OPTIONS = frozenset(
    "game rules seed games out record timeout against seats sprt watch roster csv".split()
    + "agent_spec player decision html losses forfeits".split()
)
"""`--help` lists these first, after which the others keep the order of their declaration."""


class _Commands(click.Group):
    """The sub-commands, each imported only when it is wanted, so that `play` starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name
        )
        command.params.sort(
            key=lambda each: isinstance(each, click.Option) and each.name not in _EVERYDAY_OPTIONS
        )
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="cardhall", message="cardhall %(version)s")
def cardhall() -> None:
    """A referee for card-game agents.

    \b
    Examples:
      cardhall play browser expert                play Go Fish yourself
      cardhall new mybot.py                       write a starter agent
      cardhall match mybot.py random              find out which is better
      cardhall grade hw.toml class.zip --out hw   grade a class
    """


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_output()
    for number in system.INTERRUPTS:
        if signal.getsignal(number) is signal.SIG_DFL:  # Under nohup, a hang-up stays ignored.
            signal.signal(number, signal.default_int_handler)
    try:
        return cardhall.main(arguments, prog_name="cardhall", standalone_mode=False) or 0
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.ClickException as error:
        notify(f"cardhall: {printable(error.format_message())} (see --help)")
        return BAD_INPUT
    except CardhallError as error:
        if error.detail:
            notify(error.detail)
        notify(f"cardhall: {printable(str(error))}")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
