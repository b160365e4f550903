"""Wait until the files of a field have changed.

We look at them, since a network file system does not report what another machine writes.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep

from cardhall.dealer.entrants.parameters import split_parameters
from cardhall.dealer.entrants.specs import split_name

QUIET_SECONDS = 1.0
"""Files count as arrived once nothing has changed for this long."""
LONGEST_WAIT_SECONDS = 30.0
"""A wait ends then, since an agent may use a file elsewhere, or a file may never come to rest."""

_LOOKING_SHARE = 0.1
"""The most of the time that is spent on looking at a large folder."""


class FieldWatcher:
    """A watch on the files and folders that some specs name."""

    def __init__(self, specs: Iterable[str], out: Path) -> None:
        self._paths = [Path(split_parameters(split_name(spec)[1])[0]).resolve() for spec in specs]
        self._out = out.resolve()
        self._seen = set(self._files())

    def wait(self) -> bool:
        """True after a change, also one since the last call. False if nothing came for long."""
        deadline, pause, has_changed = monotonic() + LONGEST_WAIT_SECONDS, QUIET_SECONDS, False
        while monotonic() < deadline:
            sleep(pause)
            began, before, self._seen = monotonic(), self._seen, set(self._files())
            pause = max(QUIET_SECONDS, (monotonic() - began) / _LOOKING_SHARE)
            if has_changed and self._seen == before:
                break
            has_changed |= self._seen != before
        return has_changed

    def _files(self) -> Iterator[tuple[Path, int, int]]:
        """Each watched file, with its size and the time of its last change."""
        files = [path for path in self._paths if not os.path.isdir(path)]  # noqa: PTH112 - never raises
        for folder, inner, names in (each for path in self._paths for each in os.walk(path)):
            inner[:] = [name for name in inner if Path(folder, name) != self._out]
            files += [Path(folder, name) for name in names]
        for file in files:
            with suppress(OSError, ValueError):
                status = file.stat()
                yield file, status.st_size, status.st_mtime_ns
