"""How a command names a kept game: a record file, or an `--out` folder and a number."""

from pathlib import Path

import click

from cardhall.dealer.cli.options import PATH, combined
from cardhall.dealer.cli.suggestions import command_line
from cardhall.dealer.contests.storing.archive import is_out_folder, open_archive
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import open_record

kept_game_arguments = combined(
    click.argument("source", type=PATH, metavar="RECORD|DIR"),
    click.argument("number", type=int, required=False),
)


def kept_game(source: Path, number: int | None) -> Record:
    """The game, verified."""
    if not is_out_folder(source):
        if number is not None:
            raise InputError(f"{source} is no --out folder, so it takes no game number")
        return open_record(source)
    with open_archive(source) as archive:
        if number is None:
            raise InputError(f"add a game's number; '{command_line('games', source)}' lists them")
        return archive.record(number)
