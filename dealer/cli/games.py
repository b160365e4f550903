"""`cardhall games`."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from cardhall.dealer.cli.options import PATH
from cardhall.dealer.cli.stdout import show
from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.storing.archive import Archive, open_archive
from cardhall.dealer.data import game_row
from cardhall.dealer.entrants.names import find_name
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.record import Record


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
