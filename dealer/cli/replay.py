"""`cardhall replay`, and how it and `debug` name a kept game."""

from pathlib import Path

import click

from cardhall.dealer.cli.commentary import Commentary
from cardhall.dealer.cli.options import PATH, combined, json_option
from cardhall.dealer.cli.suggestions import command_line
from cardhall.dealer.common.files import require_outputs, write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.storing.archive import FILE_NAME, is_out_folder, open_archive
from cardhall.dealer.errors import InputError
from cardhall.dealer.pages.viewer import viewer_page
from cardhall.dealer.records.record import Record, format_record
from cardhall.dealer.records.replay import open_record
from cardhall.dealer.records.results import explain_forfeits, results_text
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import counted, printable

kept_game_arguments = combined(
    click.argument("source", type=PATH, metavar="RECORD|DIR"),
    click.argument("number", type=int, required=False),
)


@click.command()
@kept_game_arguments
@click.option("--results", type=PATH, metavar="FILE", help="Write the game's results file.")
@click.option("--record", type=PATH, metavar="FILE", help="Write the game as a record of its own.")
@click.option("--html", type=PATH, metavar="FILE", help="Write a page that replays the game.")
@json_option
def replay(
    source: Path,
    number: int | None,
    results: Path | None,
    record: Path | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Verify a kept game move by move, and show it.

    \b
    Examples:
      cardhall replay game.json
      cardhall replay game.json --html game.html
      cardhall replay contest 1234 --results dispute.txt
    """
    game = kept_game(source, number)
    require_outputs(
        {"results file": results, "record": record, "page": html},
        dict.fromkeys((source, source / FILE_NAME), "the game itself"),
    )
    writers = ((results, results_text), (record, format_record), (html, viewer_page))
    wanted = {path: writer for path, writer in writers if path}
    for path, writer in wanted.items():
        write_whole(path, writer(game))

    explain_forfeits(game)
    commentary = Commentary(GAMES[game.game], game.names)
    if as_json:
        commentary.show_json(game)
    else:
        commentary.conclude(game, with_plays=not wanted)
    written = "".join(f" Wrote {printable(str(path))}." for path in wanted)
    notify(f"Verified {counted(len(game.moves), 'move')} and the result.{written}")
    if number is not None:
        first = number - (number - 1) % len(game.names)
        others = [str(other) for other in range(first, first + len(game.names)) if other != number]
        which = "game" if len(others) == 1 else "games"
        notify(f"The same deal with the seats rotated: {which} {', '.join(others)}.")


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
