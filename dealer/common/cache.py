"""The user's cache: builds, unpacked submissions, and the seats that are waiting."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

KEPT_DAYS = 30
"""What has not played for this long is removed when something of its kind is added."""

_SECONDS_A_DAY = 24 * 3600


def cache_folder() -> Path:
    """The user's cache folder for cardhall, which may not exist yet."""
    from platformdirs import user_cache_path  # Most runs need no cache.

    return user_cache_path("cardhall", appauthor=False).resolve()


def make_room_in(folder: Path) -> None:
    """Create a folder of the cache, or clear it of what has not been used."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    for path in folder.iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > KEPT_DAYS * _SECONDS_A_DAY:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
