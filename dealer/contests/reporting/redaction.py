"""Keep out of a page what is not its readers' business."""

import re
from collections.abc import Sequence
from pathlib import Path

from cardhall.dealer.entrants.agent_files import main_paths
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause

_FOLDERS = re.compile(
    r"""
      (?<=['"]) [A-Za-z]:[\\/] [^'"<>]* [\\/]  # on Windows, in quotes
    | (?<=['"]) \\\\ [^'"<>]* \\             # on a network share
    | \b [A-Za-z]:[\\/]+ (?:[^\s\\/'"<>]+ (?:[ ][^\s\\/'"<>]+)?? [\\/]+)*
    | (?<=['"]) ~?/ [^'"<>]* /               # in quotes, where a name may have spaces
    | (?<![\w/:<.]) (?:~|\.\.?)?/ (?:[^\s/'"<>]+ (?:[ ][^\s/'"<>]+)?? /)+
    """,
    re.VERBOSE,
)
_LONG_NUMBER = re.compile(r"(?<![\d.])\d{3,}")
_FRAME = re.compile(r'^(  File "(?P<file>[^"\n]+)", line \d+.*\n)(?:    .*\n)*', re.MULTILINE)
"""In a traceback, the place of a call, and then its source."""
_ERROR_TYPE = re.compile(r"[A-Z][A-Za-z]*(?:Error|Exception)\b")
_DEALERS_CAUSES = (Cause.TIMEOUT, Cause.WITHDRAWN)
"""Their summaries quote neither a card nor the agent."""
_SECRET_FRAMES = 5


def without_folders(text: str) -> str:
    """Cut each path down to its last part."""
    return _FOLDERS.sub("", text)


def without_cards(forfeit: Forfeit) -> Forfeit:
    """Only the kind and the place of a fault. Its message and its output may show the deal."""
    frames = "".join([frame[0] for frame in _FRAME.finditer(forfeit.detail)][-_SECRET_FRAMES:])
    if forfeit.cause in _DEALERS_CAUSES:
        return forfeit._replace(detail=frames)
    error = _ERROR_TYPE.match(forfeit.summary)
    summary = f"{error[0] if error else forfeit.cause} (no more is shown of a rated game)"
    return forfeit._replace(summary=summary, detail=frames)


class Redactor:
    """The remover of folders, student numbers and rivals' code from the texts of a contest."""

    def __init__(self, entrants: Sequence[Entrant]) -> None:
        self._students = {entrant.student for entrant in entrants}
        self._owners: dict[Path, set[str]] = {}
        for entrant in entrants:
            for path in main_paths(entrant):
                self._owners.setdefault(path, set()).add(entrant.name)

    def public(self, text: str) -> str:
        return _LONG_NUMBER.sub(self._unless_a_student, without_folders(text))

    def for_author(self, name: str, text: str) -> str:
        """An agent may build on a rival's file, whose lines its tracebacks then quote."""

        def unless_a_rivals(frame: re.Match[str]) -> str:
            file = Path(frame["file"])
            owners = next(filter(None, map(self._owners.get, (file, *file.parents))), {name})
            return frame[0] if name in owners else frame[1]

        return self.public(_FRAME.sub(unless_a_rivals, text))

    def _unless_a_student(self, number: re.Match[str]) -> str:
        return "…" if number[0] in self._students else number[0]
