"""Which files a sandboxed agent must not read, whether they are mounted or copied for it."""

from collections.abc import Iterable
from pathlib import Path

from cardhall.dealer.common.cache import cache_folder
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.entrant import Entrant


class HiddenPaths:
    """The files of a run's entrants, each hidden from the others, and those of the dealer."""

    def __init__(self, entrants: Iterable[Entrant], dealers_own: Iterable[Path] = ()) -> None:
        self._entrant_paths = {path for each in entrants for path in (*each.paths, *each.origins)}
        self._dealers_own = {*dealers_own, cache_folder()}

    def from_entrant(self, entrant: Entrant) -> set[Path]:
        own = {each for path in entrant.paths for each in (path, *path.parents)}
        return (self._entrant_paths - own) | self._dealers_own

    def visible_among(self, files: Iterable[Path], entrant: Entrant) -> list[Path]:
        """Those of the files that the entrant may read.

        We copy files with our own rights. So a link, an import or a quoted name must not bring a
        hidden file into its copy.
        """
        own, hidden = entrant.folder or Path(), self.from_entrant(entrant)
        named = set(entrant.paths)

        def is_visible(real: Path) -> bool:
            # Its own folder may lie in the cache or in an --out folder, which are hidden.
            inside = [path for path in (real, *real.parents) if own in path.parents]
            return real in named or (
                bool(inside)
                and not any(
                    path.name.startswith(copy_names(path.parent, hidden)) for path in inside
                )
                and hidden.isdisjoint(inside)
            )

        return [file for file in files if is_visible(file.resolve())]


def hidden_in_run(entrants: Iterable[Entrant], options: RunOptions) -> HiddenPaths | None:
    return HiddenPaths(entrants, options.private) if options.sandbox else None


def copy_names(folder: Path, hidden: set[Path]) -> tuple[str, ...]:
    """The prefixes of names that may hold copies of hidden files, such as `.git` and backups."""
    names = (secret.name for secret in hidden if secret.parent == folder)
    return (".", "__pycache__", *(f"{name}{mark}" for name in names for mark in ".~"))
