"""Identify an entrant by its content: equal fingerprints mean that stored games still hold.

Its name and the place of its files do not count, and neither do installed packages. Stored ladders
hold the fingerprints of built-ins, modules and classes, so the order of the parts must stay.
"""

import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cardhall.agents.hosting import FIRST_REVISION, all_players
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.files import is_code
from cardhall.dealer.entrants.languages import text_of
from cardhall.dealer.entrants.python_files import is_notebook, read_python
from cardhall.protocol.text import printable

_MARK = "2:"
_LARGE_BYTES = 1024**2
"""A larger file is read again only if its size or its time changes."""
_LISTED_DIGITS = 16

_before_play: dict[str, set[str]] = {}
"""By a class's fingerprint after it has played in this process: the ones that it had before."""


def fingerprint(entrant: Entrant, dealers_own: Collection[Path] = ()) -> str:
    """A digest that is the same in every process, until the entrant's code or data change."""
    return fingerprint_with_files(entrant, dealers_own).partition("\n")[0]


def fingerprint_with_files(entrant: Entrant, dealers_own: Collection[Path] = ()) -> str:
    """The fingerprint, and then a line with the digest and the name of each file."""
    files, home = _digests(entrant.files(), dealers_own), entrant.home
    parts = [*entrant.settings(), repr(revisions(entrant)).encode()]
    if home:  # Elsewhere a file is found by its name in the code, which counts already.
        parts += [ascii(f.relative_to(home).parts).encode() for f in files if home in f.parents]
    digests = [*(hashlib.sha256(part).hexdigest() for part in parts), *files.values()]
    whole = bytes.fromhex("".join(digests))
    lines = [f"{each[:_LISTED_DIGITS]} {printable(file.name)}" for file, each in files.items()]
    return "\n".join([_MARK + hashlib.sha256(whole).hexdigest(), *lines])


def changed_files(stored: str, current: str) -> list[str]:
    """The names of those that differ between two fingerprints with files."""
    before, now = (set(each.split("\n")[1:]) for each in (stored, current))
    return sorted({line.partition(" ")[2] for line in before ^ now})


def is_unchanged(entrant: Entrant, stored: str, current: str) -> bool:
    """Whether two fingerprints, with or without files, are of the same agent."""
    before, now = (each.partition("\n")[0] for each in (stored, current))
    return before == now or (entrant.is_class and before in _before_play.get(now, ()))


def note_state_after_play(entrant: Entrant, before: str) -> None:
    """Remember that a class is still the same agent after play here has filled its caches."""
    after = fingerprint_with_files(replace(entrant))  # The new entrant reads the class anew.
    if after != before and not changed_files(before, after):
        before, after = (each.partition("\n")[0] for each in (before, after))
        _before_play.setdefault(after, set()).update({before}, _before_play.get(before, ()))


def data_of(entrant: Entrant, dealers_own: Collection[Path] = ()) -> dict[Path, str]:
    """The digests of its files other than code, which its own games might write."""
    return _digests([file for file in entrant.files() if not is_code(file)], dealers_own)


def revisions(entrant: Entrant) -> list[tuple[str, int]]:
    """The built-ins that the entrant is, or builds on, whose play has ever changed."""
    revised = [
        (players.package, builtin)
        for players in all_players().values()
        for builtin in players.builtins.values()
        if builtin.revision != FIRST_REVISION
    ]
    if not revised:
        return []
    text = " ".join([*entrant.builds_on(), *map(text_of, filter(is_code, entrant.files()))])
    return [
        (f"{package}.{builtin.class_name}", builtin.revision)
        for package, builtin in revised
        if package in text and re.search(rf"\b{builtin.class_name}\b", text)
    ]


def digest_of_file(file: Path) -> str:
    """A file's digest. That of a notebook covers only its code, since running a cell changes it."""
    status = file.stat()
    # A small file may be rewritten within one tick of the clock that stamps it.
    read = _digest if status.st_size > _LARGE_BYTES else _digest.__wrapped__
    return read(file, status.st_size, status.st_mtime_ns)


@lru_cache
def _digest(file: Path, size: int, changed_at: int) -> str:
    with suppress(ValueError):
        if is_notebook(file):
            return hashlib.sha256(read_python(file).code.encode(errors="replace")).hexdigest()
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _digests(files: list[Path], dealers_own: Collection[Path]) -> dict[Path, str]:
    found, hidden = {}, set(dealers_own)
    for file in files:
        with suppress(OSError):
            real = file.resolve()
            if hidden.isdisjoint([real, *real.parents]):
                found[file] = digest_of_file(file)
    return found
