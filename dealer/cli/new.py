"""`cardhall new`."""

import os
import re
from pathlib import Path

import click

from cardhall.agents.hosting import RANDOM, players_of
from cardhall.dealer.cli.options import PATH, game_option
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.cli.suggestions import play_command
from cardhall.dealer.common.files import require_writable, write_whole
from cardhall.dealer.entrants.languages import is_source, language_of
from cardhall.dealer.errors import InputError
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import printable


@click.command()
@click.argument("file", type=PATH, metavar="FILE")
@game_option
def new(file: Path, game: str) -> None:
    """Write a working starter agent.

    The file's suffix chooses Python, C++, Java or JavaScript. An existing file is never replaced.

    \b
    Examples:
      cardhall new mybot.py
      cardhall new mybot.cpp
      cardhall new --game skipbo stacker.py
    """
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
    if os.path.lexists(file):
        raise InputError(f"{file} exists already: choose another name")
    require_writable(file, "agent")
    opponents = [RANDOM] * (GAMES[game].seats[0] - 1)
    text = by_language[language_of(file)].read_text("utf-8")
    for blank, words in (("GAME", game), ("OPPONENTS", " ".join(opponents))):
        text = re.sub(rf"\b{blank}\b", words, text)
    write_whole(file, text)
    show(printable(f"Wrote {file}. Try it: {play_command([str(file), *opponents], game)}"))
