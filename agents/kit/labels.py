"""Begin each line that an agent prints with the game that it was playing.

All of an agent's games print to the same stream.
"""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from threading import get_ident

TABLE_MARK = re.compile(rb"\x1f(\d{1,12})\x1f")
"""An agent marks its lines with its table's number, and the dealer puts the game's in its place."""

OVERRUN_HEADING = "Out of time, and still at:"
KEPT_OUTPUT_LENGTH = 2000
"""So much of a process's last output goes with its fault."""
LONGEST_LINE = 4096

_LINE = re.compile(r".*\n|.+")
_REMARK_OPENING = "cardhall: this agent "
_REMARK = re.compile(rf"{_REMARK_OPENING}(.{{1,300}})")
_MAX_REMARKS = 3


def table_mark(table: int) -> str:
    return f"\x1f{table}\x1f"


def remark(words: str) -> None:
    """Print a warning that `check` and the pages pass on. The words follow the agent's name."""
    sys.stderr.write(f"{_REMARK_OPENING}{words}\n")


def remarks_in(output: str) -> list[str]:
    """The first few different remarks in an agent's output."""
    return list(dict.fromkeys(_REMARK.findall(output)))[:_MAX_REMARKS]


def output_detail(last_output: str) -> str:
    """The detail of a fault that ended a process."""
    has_printed = last_output.partition(OVERRUN_HEADING)[0].strip()
    return f"Its last output:\n{last_output}" if has_printed else last_output.strip()


class LineLabels:
    """The labelling of the streams of a process that plays many games by turns."""

    def __init__(self, label_for: Callable[[int], str]) -> None:
        self.current: int | None = None
        """The number of the table or game that is being played now."""
        self._label_for = label_for
        self._player = os.getpid(), get_ident()
        self._open_line: str | None = None
        """The label of the last line, if that is unfinished."""

    def labelled(self, text: str) -> str:
        # Another thread or a forked child may be working for any of the games.
        is_known = self.current is not None and (os.getpid(), get_ident()) == self._player
        label, pieces = self._label_for(self.current or 0) if is_known else "", []
        for line in _LINE.findall(text):
            if self._open_line != label:
                pieces.append(label if self._open_line is None else f"\n{label}")
            pieces.append(line)
            self._open_line = None if line.endswith("\n") else label
        return "".join(pieces)

    def label_standard_streams(self) -> None:
        """The streams stay the same objects, since the agent's log handlers may hold them."""
        for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
            vars(stream)["write"] = partial(self._write, stream.write)

    def _write(self, write: Callable[[str], int], text: str) -> int:
        write(self.labelled(text))
        return len(text)
