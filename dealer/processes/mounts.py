"""Show a folder in a sandbox without the files in it that must stay hidden."""

import itertools
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cardhall.dealer.entrants.hiding import copy_names
from cardhall.dealer.errors import StartError

MAX_FOLDER_ENTRIES = 20_000
MAX_MOUNTS_IN_A_FOLDER = 2000
"""Each large file or sub-folder beside a hidden entry takes one, and bubblewrap takes so many."""

_MAX_COPIED_BYTES = 256 * 1024


class Mounts:
    """The stand-ins for such folders, each of which lists only what may be seen.

    That also keeps out files that appear later, such as the results. bubblewrap reads the whole
    mount table for every mount, so small files are put into the stand-in instead of mounted.
    """

    def __init__(self, scratch: Path) -> None:
        self._new_paths = (scratch / str(number) for number in itertools.count())
        self._copies: dict[Path, Path] = {}
        """The first copy of each file. Other stand-ins get a hard link to it."""

    def show(
        self, path: Path, hidden: set[Path], later: Sequence[Path], *, always_filter: bool = False
    ) -> list[str]:
        """The options that mount `path` read-only, with room for the `later` mounts within it."""
        # Each of a class's sandboxes compares every student's folder, so this goes by text.
        beginning = str(path.resolve()).rstrip(os.sep) + os.sep
        inside = {secret for secret in hidden if str(secret).startswith(beginning)}
        if not path.is_dir() or not (inside or always_filter):
            return ["--ro-bind-try", str(path), str(path)]
        entries = _visible_entries(path, inside)
        if path == Path("/tmp"):  # The sandbox's own /tmp must stay writable.
            links = [entry for entry in entries if entry.is_symlink()]
            options = [w for link in links for w in ("--symlink", str(link.readlink()), str(link))]
            mounted = [entry for entry in entries if entry not in links]
        else:
            stand_in = next(self._new_paths)
            stand_in.mkdir()
            options = ["--ro-bind", str(stand_in), str(path)]
            mounted = [entry for entry in entries if not self._place(entry, stand_in / entry.name)]
            for inner in later:  # Such as the .venv that the dealer itself runs from.
                if path in inner.parents and set(entries).isdisjoint([inner, *inner.parents]):
                    place = stand_in / inner.relative_to(path)
                    place.parent.mkdir(parents=True, exist_ok=True)
                    place.mkdir(exist_ok=True) if inner.is_dir() else place.touch()
        _require_at_most(MAX_MOUNTS_IN_A_FOLDER, mounted, path)
        return options + [word for entry in mounted for word in self.show(entry, inside, later)]

    def _place(self, entry: Path, place: Path) -> bool:
        """False if `place` is only made ready for a mount."""
        if entry.is_symlink():
            place.symlink_to(entry.readlink())
        elif entry.is_dir():
            place.mkdir()
            return False
        elif not self._copy(entry, place):
            place.touch()
            return False
        return True

    def _copy(self, file: Path, place: Path) -> bool:
        with suppress(OSError):
            if file in self._copies:
                os.link(self._copies[file], place)
                return True
            if file.stat().st_size <= _MAX_COPIED_BYTES:
                self._copies[file] = Path(shutil.copy2(file, place))
                return True
        return False


def _visible_entries(folder: Path, hidden: set[Path]) -> list[Path]:
    real = folder.resolve()
    copies = copy_names(real, hidden)
    entries = [
        entry
        for entry in folder.iterdir()
        if real / entry.name not in hidden and not entry.name.startswith(copies)
    ]
    _require_at_most(MAX_FOLDER_ENTRIES, entries, folder)
    return [entry for entry in entries if entry.is_symlink() or entry.is_dir() or entry.is_file()]


def _require_at_most(limit: int, entries: list[Path], folder: Path) -> None:
    if len(entries) > limit:
        raise StartError(
            f"{folder} has too many files to sandbox: move the agents to their own folder"
        )
