"""`cardhall games` and `cardhall replay`, which list kept games and show one."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from cardhall.dealer.cli.commentary import Commentary
from cardhall.dealer.cli.options import PATH, combined, json_option
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.cli.suggestions import command_line
from cardhall.dealer.common.files import require_outputs, write_whole
from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive, is_out_folder, open_archive
from cardhall.dealer.data import game_row
from cardhall.dealer.entrants.names import find_name
from cardhall.dealer.errors import InputError
from cardhall.dealer.pages.viewer import viewer_page
from cardhall.dealer.records.game_result import explain_forfeits, results_text
from cardhall.dealer.records.record import Record, format_record
from cardhall.dealer.records.replay import open_record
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


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--losses", is_flag=True, help="Only games that the first NAME lost.")
@click.option("--forfeits", is_flag=True, help="Only forfeits; with NAME, only those of the first.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line, for each game.")
def games(
    folder: Path, names: tuple[str, ...], losses: bool, forfeits: bool, as_json: bool
) -> None:
    """List the games of an --out folder.

    With names, only those in which they all played.

    \b
    Examples:
      cardhall games contest alice --losses
      cardhall games contest alice bob
      cardhall games contest --forfeits
    """
    if losses and not names:
        raise InputError("say whose losses, as in: cardhall games DIR alice --losses")
    with open_archive(folder) as archive:
        entrants = [find_name(archive.manifest.terms.names, name) for name in names]
        found = False
        for number, record in _selected(archive, entrants, losses, forfeits):
            found = True
            show(
                json.dumps(game_row(number, record))
                if as_json
                else f"{number:>7}  {_summary(record)}"
            )
    if not found:
        notify("No such games.")


def _selected(
    archive: Archive, entrants: list[int], losses: bool, forfeits: bool
) -> Iterator[tuple[int, Record]]:
    for number, played in archive.games():
        seating = archive.schedule.seating(number)
        if not set(entrants) <= set(seating):
            continue
        seats = {seating.index(entrants[0])} if entrants else set(range(len(seating)))
        if losses and seats.intersection(played.winners):
            continue
        if forfeits and seats.isdisjoint(forfeit.seat for forfeit in played.forfeits):
            continue
        yield number, archive.verified(number, played)


def _summary(played: Record) -> str:
    names = played.names
    scores = ", ".join(f"{name} {score}" for name, score in zip(names, played.scores, strict=True))
    if played.forfeits:
        ending = "; ".join(f"{names[f.seat]} forfeits: {f.reason}" for f in played.forfeits)
    else:
        ending = f"{names[played.winners[0]]} wins" if len(played.winners) == 1 else "tie"
    return f"{scores}  ({ending})"
