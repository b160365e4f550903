"""When a process that was not forked had loaded Python and the kit, and began its agent's start.

The process adds that time to the end of its progress file. All processes share `perf_counter`.
"""

import os
import struct
from time import perf_counter

_TIME = struct.Struct("d")


def note_ready(file: int) -> None:
    os.lseek(file, 0, os.SEEK_END)
    os.write(file, _TIME.pack(perf_counter()))


def ready_at(added: bytes) -> float | None:
    """What the addition to the file says."""
    return _TIME.unpack(added)[0] if len(added) == _TIME.size else None
