"""Open an archive to read it. A user may name its folder or the file itself."""

from contextlib import closing
from pathlib import Path

from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive


def is_out_folder(path: Path) -> bool:
    """If not, it may be a record."""
    return path.is_dir() or path.name == FILE_NAME


def open_archive(folder: Path) -> closing[Archive]:
    return closing(Archive(folder.parent if folder.name == FILE_NAME else folder))
