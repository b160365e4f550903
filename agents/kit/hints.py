"""Advice on the slips that beginners make, where Python's own message gives none."""

import errno
import re
from collections.abc import Iterable
from importlib import import_module

_PUBLIC_MODULES = ("cardhall.protocol", "cardhall.protocol.gofish", "cardhall.protocol.skipbo")
_MISSING_NAME = re.compile(r"(?:cannot import )?name '(\w+)' (?:is not defined|from 'cardhall)")
_LIKENESS = 0.75

WHERE_TO_WRITE = (
    "In the sandbox, write by a plain name into the working folder, or into /tmp. "
    "Other folders and large files are read-only"
)


def hint_for(error: BaseException) -> str:
    """A sentence, or nothing."""
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "An agent has no keyboard: leave out input()"
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return WHERE_TO_WRITE
    if isinstance(error, AttributeError) and error.name:
        meant = closest(error.name, dir(type(error.obj)))
        return meant and f"Did you mean: '{meant}'?"
    if isinstance(error, NameError | ImportError) and (missing := _MISSING_NAME.match(str(error))):
        homes = [name for name in _PUBLIC_MODULES if missing[1] in import_module(name).__all__]
        return f"Import it from {' or '.join(homes)}" if homes else ""
    return ""


def closest(name: str, known: Iterable[str]) -> str:
    """The other name that `name` may be a misspelling of, or nothing."""
    from difflib import get_close_matches  # An agent that makes no mistake need not import it.

    others = [each for each in known if each != name]
    return "".join(get_close_matches(name, others, n=1, cutoff=_LIKENESS))
