"""`cardhall new`."""

import os
from pathlib import Path

import click

from cardhall.agents.hosting import RANDOM, players_of
from cardhall.dealer.cli.options import PATH, game_option
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.cli.suggestions import command_line, play_command
from cardhall.dealer.common.files import require_writable, write_whole
from cardhall.dealer.entrants.detection import starter_text
from cardhall.dealer.entrants.languages import is_source, language_of
from cardhall.dealer.errors import InputError
from cardhall.dealer.grading import assignment
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import printable


@click.command()
@click.argument("file", type=PATH, metavar="FILE")
@game_option
def new(file: Path, game: str) -> None:
    """Write a working starter agent, or an assignment.

    The file's suffix chooses Python, C, C++, Java or JavaScript, and .toml an assignment. An
    existing file is never replaced.

    \b
    Examples:
      cardhall new mybot.py
      cardhall new mybot.cpp
      cardhall new --game skipbo stacker.py
      cardhall new hw.toml
    """
    if file.suffix.lower() == assignment.SUFFIX:
        _write_new(file, assignment.template(GAMES[game]), "assignment")
        show(printable(f"Wrote {file}. Edit it, and try: {command_line('grade', file, RANDOM)}"))
        return
    starters = players_of(game).starters()
    by_language = {language_of(starter): starter for starter in starters.values()}
    if is_source(file) and (language_of(file) or "") not in by_language:
        others = f"choose one of {', '.join(starters)}"
        if len(starters) == 1:
            others = f"{GAMES[game].title} has one only in Python"
        raise InputError(
            f"there is no starter for {file.suffix}: {others}. "
            "docs/languages.md tells how to play in any other language"
        )
    if not is_source(file) and file.suffix.lower() != ".py":
        file = Path(f"{file}.py")
    _write_new(file, starter_text(game, by_language[language_of(file)].suffix), "agent")
    opponents = [RANDOM] * (GAMES[game].seats[0] - 1)
    show(printable(f"Wrote {file}. Try it: {play_command([str(file), *opponents], game)}"))


def _write_new(file: Path, text: str, what: str) -> None:
    if os.path.lexists(file):
        raise InputError(f"{file} exists already: choose another name")
    require_writable(file, what)
    write_whole(file, text)
