"""Wait until the files of a field have changed."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from cardhall.dealer.common.waiting import wait_in_steps
from cardhall.dealer.entrants.parameters import split_parameters
from cardhall.dealer.entrants.specs import split_name
from cardhall.dealer.errors import CardhallError, why

QUIET_SECONDS = 1.0
"""Files count as arrived once nothing has changed for this long."""
LOOK_SECONDS = 30.0
"""A network file system does not report what another machine writes, so we also just look."""

_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class FieldWatcher(events.FileSystemEventHandler):
    """A watch on the folders that some specs name, or that hold the files which they name."""

    def __init__(self, specs: Iterable[str], out: Path) -> None:
        self._out = out.resolve()
        self._changed = threading.Event()
        self._observer = Observer()
        for spec in specs:
            path = Path(split_parameters(split_name(spec)[1])[0]).resolve()
            if path.exists():
                folder = path if path.is_dir() else path.parent
                self._observer.schedule(
                    self, str(folder), recursive=path.is_dir(), event_filter=_CHANGES
                )
        try:
            self._observer.start()
        except OSError as error:
            raise CardhallError(f"cannot watch the field: {why(error)}") from None

    def wait(self) -> bool:
        """True after a change, also one since the last call. False when it is time to look."""
        if not wait_in_steps(self._changed.wait, LOOK_SECONDS):
            return False
        for _ in range(int(LOOK_SECONDS / QUIET_SECONDS)):  # Some file may never come to rest.
            self._changed.clear()
            if not self._changed.wait(QUIET_SECONDS):
                break
        return True

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if not Path(os.fsdecode(event.src_path)).is_relative_to(self._out):
            self._changed.set()
