"""Throwaway working folders, in which an agent may write while its own files stay as they are."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_PREFIX = ".workplace-"
_MAX_COPIED_FILE_BYTES = 256 * 1024
_MAX_COPIED_BYTES = 2 * 1024**2
_MAX_COPIED_ENTRIES = 200
"""Copying takes time in every game, so past these limits whatever is read-only is only linked."""
_TOOL_FOLDERS = (".git", ".venv")
"""These are large, and no game writes there, so they are always linked."""
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs")
"""Scripts are always linked: they find their modules from where the link leads."""


def new_workplace(original: str, parent: str, home: str = "") -> str:
    """The twin of `original` in a new folder within `parent`. Raises `OSError`.

    If `original` lies in `home`, or in another workplace, all of that is there around it.
    """
    root = _root_of(original) or (
        home if home and Path(original).is_relative_to(home) else original
    )
    workplace = tempfile.mkdtemp(prefix=_PREFIX, dir=parent)
    _fill(workplace, root, parent)
    return str(workplace / Path(original).relative_to(root))


def _root_of(workplace: str) -> str:
    found = re.match(rf".*{re.escape(_PREFIX)}\w+", workplace)
    return found[0] if found else ""


def _fill(workplace: str, original: str, parent: str) -> None:
    entries_left, bytes_left = _MAX_COPIED_ENTRIES, _MAX_COPIED_BYTES
    waiting = deque([(original, workplace)])
    while waiting:
        source, target = waiting.popleft()
        for entry in _entries(source, parent):
            copy, size = os.path.join(target, entry.name), entry.stat(follow_symlinks=False).st_size  # noqa: PTH118 - pathlib triples the cost
            is_small = size <= min(_MAX_COPIED_FILE_BYTES, bytes_left)
            entries_left -= 1
            is_for_tools = entry.name in _TOOL_FOLDERS
            is_costly = entries_left < 0 or not (is_small or entry.is_dir())
            is_spared = is_costly and not os.access(entry, os.W_OK)  # Or a game could change it.
            if is_spared or is_for_tools or entry.is_symlink() or not os.access(entry, os.R_OK):
                _link(entry, copy)
            elif entry.is_dir():
                os.mkdir(copy)  # noqa: PTH102
                waiting.append((entry.path, copy))
            elif entry.is_file() and not entry.name.endswith(_SCRIPT_SUFFIXES):
                bytes_left -= size
                shutil.copyfile(entry, copy)
                os.chmod(copy, entry.stat().st_mode | stat.S_IRUSR | stat.S_IWUSR)  # noqa: PTH101
            else:
                _link(entry, copy)


def in_workplace(words: Sequence[str], folder: str, parent: str) -> tuple[list[str], str]:
    """A command and its folder; with a `parent`, as they run in a new workplace within that."""
    if not parent:
        return list(words), folder
    return words_in_workplace(words, folder), new_workplace(folder, parent)


def words_in_workplace(words: Sequence[str], folder: str) -> list[str]:
    """Make the paths that begin with `..` absolute, since a copy of the folder lies elsewhere."""
    leads_out = os.pardir + os.sep
    return [f"{folder}{os.sep}{word}" if word.startswith(leads_out) else word for word in words]


def remove_workplace(workplace: str) -> None:
    if workplace:
        shutil.rmtree(_root_of(workplace), ignore_errors=True)


def files_outside_workplaces(parent: str) -> set[tuple[str, int]]:
    """The writable files that all games share, each with its path in `parent` and its time."""
    found = set()
    for folder, inner, names in os.walk(parent):
        # A read-only folder is one that the sandbox shows, and may be large.
        inner[:] = [
            name
            for name in inner
            if not name.startswith(_PREFIX) and os.access(Path(folder, name), os.W_OK)
        ]
        for file in (Path(folder, name) for name in names):
            with suppress(OSError):
                if os.access(file, os.W_OK):
                    found.add((str(file.relative_to(parent)), file.lstat().st_mtime_ns))
    return found


def _entries(folder: str, parent: str) -> list[os.DirEntry[str]]:
    """The folder's entries, sorted so that the same files are copied on every machine."""
    with os.scandir(folder) as entries:
        wanted = [
            each for each in entries if not each.name.startswith(_PREFIX) and each.path != parent
        ]
    return sorted(wanted, key=lambda entry: entry.name)


def _link(entry: os.DirEntry[str], link: str) -> None:
    """Link to the entry. On Windows, where few users may make links, copy it instead."""
    if sys.platform != "win32":
        os.symlink(entry.path, link)  # noqa: PTH211
    elif entry.is_dir():
        shutil.copytree(entry, link)
    else:
        shutil.copy(entry, link)
