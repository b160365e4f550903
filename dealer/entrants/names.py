"""Entrants' names: which are valid, how they are made distinct, and which one a user means."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.errors import InputError
from cardhall.protocol.limits import MAX_NAME_LENGTH
from cardhall.protocol.text import printable

_NOT_IN_NAMES = ",:="


def with_distinct_names(entrants: list[Entrant]) -> list[Entrant]:
    """Equal names get `-2`, `-3`, passing over any that is in use."""
    given = {entrant.name for entrant in entrants}
    distinct: dict[str, Entrant] = {}
    for entrant in entrants:
        name, number = entrant.name, 1
        while name in distinct or (number > 1 and name in given):
            number += 1
            suffix = f"-{number}"
            name = entrant.name[: MAX_NAME_LENGTH - len(suffix)] + suffix
        distinct[name] = replace(entrant, name=name)
    return list(distinct.values())


def name_problem(name: str) -> str | None:
    if not name:
        return "is empty"
    if len(name) > MAX_NAME_LENGTH:
        return f"is longer than {MAX_NAME_LENGTH} characters"
    if not name.isprintable() or name.startswith("#") or set(name) & set(_NOT_IN_NAMES):
        return "must be printable, without a comma, a colon, an equals sign or a leading #"
    return None


def checked_name(name: str) -> str:
    if problem := name_problem(name):
        raise InputError(f"the name '{name[:MAX_NAME_LENGTH]}' {problem}")
    return name


def name_from(text: str) -> str:
    """A valid name from a file's or a class's name, which was not chosen with us in mind."""
    plain = re.sub(f"[{_NOT_IN_NAMES}]|^#", "_", printable(text).strip())
    return plain[:MAX_NAME_LENGTH] or "agent"


def find_name(names: Sequence[str], wanted: str) -> int:
    """The place of a name, in whatever case it was typed."""
    if wanted in names:
        return names.index(wanted)
    folded = str(wanted).casefold()
    alike = [place for place, name in enumerate(names) if name.casefold() == folded]
    if len(alike) != 1:
        raise InputError(f"nobody is called '{wanted}' here: choose from {', '.join(names)}")
    return alike[0]
