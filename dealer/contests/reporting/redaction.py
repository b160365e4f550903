"""Keep out of a page what is not its readers' business."""

import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath, PureWindowsPath

from cardhall import protocol
from cardhall.dealer.common.cache import cache_folder
from cardhall.dealer.contests.manifest import Entry
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause

_FRAME = re.compile(r'^(  File "(?P<file>[^"\n]+)", line \d+.*\n)(?:    .*\n)*', re.MULTILINE)
"""In a traceback, the place of a call, and then its source."""
_FOLDER_OF_A_FRAME = re.compile(r'(?<=File ")[^"\n]*[\\/](?=[^"\n]*", line \d)')
_IN_AN_UPLOADS_NAME = re.compile(r"(?<=_)\d+(?=_)")
_LONG_NUMBER = re.compile(r"\d{3,}")
_ERROR_TYPE = re.compile(r"[A-Z][A-Za-z]*(?:Error|Exception)\b")
_DEALERS_CAUSES = (Cause.TIMEOUT, Cause.WITHDRAWN)
"""The summary of such a forfeit quotes neither a card nor the agent."""
_SECRET_FRAMES = 5


def kind_of(forfeit: Forfeit) -> str:
    """What went wrong, in no words of the agent's."""
    if forfeit.cause in _DEALERS_CAUSES:
        return forfeit.summary
    error = _ERROR_TYPE.match(forfeit.summary)
    return error[0] if error else forfeit.cause.value


def without_cards(forfeit: Forfeit) -> Forfeit:
    """Only the kind and the place of a fault. Its message and its output may show the deal."""
    frames = "".join([frame[0] for frame in _FRAME.finditer(forfeit.detail)][-_SECRET_FRAMES:])
    if forfeit.cause is Cause.ILLEGAL_MOVE:
        # These are the referee's words for the rule. Only a long number could carry a message.
        summary = _LONG_NUMBER.sub("…", forfeit.summary)
    elif forfeit.cause in _DEALERS_CAUSES:
        summary = forfeit.summary
    else:
        summary = f"{kind_of(forfeit)} (no more is shown of a rated game)"
    return forfeit._replace(summary=summary, detail=frames)


def folder_pattern(folders: Iterable[PurePath]) -> re.Pattern[str]:
    """Finds these folders where a path begins with one, also as `repr` spells it on Windows."""
    spellings = {
        spelling
        for folder in folders
        if folder != folder.parent
        for spelling in (str(folder), folder.as_posix(), str(folder).replace("\\", "\\\\"))
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.compile(rf"(?<![\w/\\])(?:{'|'.join(map(re.escape, longest_first))})[\\/]+")


class Redactor:
    """The remover of our folders, student numbers and rivals' code from a contest's texts."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._students = {entry.student for entry in entries}
        self._paths = {entry.name: [_path(each) for each in entry.paths] for entry in entries}
        self._owners: dict[str, set[str]] = {}
        """The entrants that have a file or a folder of each name. A ladder's copy keeps it."""
        for entry in entries:
            for path in map(_path, entry.paths or [entry.spec]):
                self._owners.setdefault(path.name, set()).add(entry.name)
        known = [Path(each) for entry in entries for each in entry.paths]
        known += [path.parent for path in known]
        known += [Path.cwd(), Path.home(), cache_folder(), Path(tempfile.gettempdir())]
        known += [Path(sys.prefix), Path(sys.base_prefix), Path(protocol.__file__).parents[1]]
        self._folders = folder_pattern(known)

    def public(self, text: str) -> str:
        return _IN_AN_UPLOADS_NAME.sub(self._unless_a_student, self._without_folders(text))

    def for_author(self, name: str, text: str) -> str:
        """The text without our folders, and without lines that it quotes from a rival's file."""

        def unless_a_rivals(frame: re.Match[str]) -> str:
            file = _path(frame["file"])
            if any(map(file.is_relative_to, self._paths[name])):
                return frame[0]
            owners = next(filter(None, map(self._owners.get, reversed(file.parts))), {name})
            return frame[0] if name in owners else frame[1]

        return self._without_folders(_FRAME.sub(unless_a_rivals, f"{text}\n")).removesuffix("\n")

    def _without_folders(self, text: str) -> str:
        return self._folders.sub("", _FOLDER_OF_A_FRAME.sub("", text))

    def _unless_a_student(self, number: re.Match[str]) -> str:
        return "…" if number[0] in self._students else number[0]


def _path(text: str) -> PurePath:
    """A folder may come from another system, and this class splits at both kinds of slash."""
    return PureWindowsPath(text)
