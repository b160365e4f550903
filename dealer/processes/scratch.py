"""A temporary folder for the files of one run."""

import shutil
import tempfile
from pathlib import Path

from cardhall.dealer import system


class ScratchFolder:
    """A private temporary folder. Except on Windows, it is removed even if we are killed."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="cardhall-"))
        self._guard = system.Guard(remove=self.path)

    def close(self) -> None:
        self._guard.close()
        shutil.rmtree(self.path, ignore_errors=True)
