"""The entrants that are graded. All count as handed in, wherever they come from."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cardhall.dealer.common.log import notify
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.field import Field, is_one_agent
from cardhall.dealer.entrants.folders import files_under
from cardhall.dealer.entrants.names import name_from
from cardhall.dealer.entrants.specs import UnusablePath, parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.grading.assignment import Assignment
from cardhall.protocol.text import printable


def whole_class(specs: Sequence[str], assignment: Assignment, out: Path) -> list[Entrant]:
    field = Field(specs, assignment.game.name, out, assignment.entry)
    remarks = {entrant.choice for entrant in field.entrants}  # The gauntlet tells these.
    for note in field.notes:
        if note not in remarks:
            notify(note)
    return [_handed_in(entrant) for entrant in field.entrants]


def one_bot(spec: str, assignment: Assignment, *, is_one: bool) -> Entrant:
    """Unless it `is_one` for sure, what looks like a class's work is refused."""
    try:
        return _handed_in(parse_entrant(spec, assignment.game.name, assignment.entry))
    except UnusablePath as error:
        if not (is_one or is_one_agent(spec, assignment.game.name)):
            raise InputError(f"{error}. To grade a whole class, add --out DIR") from None
        home = Path(spec).resolve()
        return _handed_in(Entrant(name_from(home.stem), spec, home, printable(str(error))))


def _handed_in(entrant: Entrant) -> Entrant:
    """A repository may hold a link to any file of the grader's, which an error would quote."""
    home = entrant.home
    for file in files_under(home) if home and home.is_dir() and os.access(home, os.R_OK) else ():
        if home not in Path(os.path.realpath(file)).parents:
            reason = f"its file {file.name} is a link that leads out of its folder"
            entrant = entrant.absent(printable(reason))
    return replace(entrant, student=entrant.student or entrant.name)
