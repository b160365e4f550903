"""Find the entrant that a user means."""

from collections.abc import Sequence

from cardhall.dealer.errors import InputError


def find_name(names: Sequence[str], wanted: str) -> int:
    """The place of a name, in whatever case it was typed."""
    if wanted in names:
        return names.index(wanted)
    folded = str(wanted).casefold()
    alike = [place for place, name in enumerate(names) if name.casefold() == folded]
    if len(alike) != 1:
        raise InputError(f"nobody is called '{wanted}' here: choose from {', '.join(names)}")
    return alike[0]
