"""An exception or a hang in an agent's code as its author needs to see it, with advice on slips."""

import errno
import io
import linecache
import re
import sys
import traceback
from collections.abc import Iterable, Mapping
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from types import FrameType

_STANDARD_LIBRARY = (
    traceback.__file__.removesuffix("traceback.py"),
    str(Path(sys.base_prefix, "DLLs")),  # On Windows its compiled modules lie apart.
)
_PUBLIC_MODULES = ("cardhall.protocol", "cardhall.protocol.gofish", "cardhall.protocol.skipbo")
_MISSING_NAME = re.compile(r"(?:cannot import )?name '(\w+)' (?:is not defined|from 'cardhall)")
_LIKENESS = 0.75

WHERE_TO_WRITE = (
    "In the sandbox, write by a plain name into the working folder, or into /tmp. "
    "Other folders and large files are read-only"
)


def describe_error(error: BaseException) -> str:
    """`KeyError: 9 (mybot.py, line 12)`: the author's own line, even if a library raised it."""
    report = _report(error)
    what = f"{type(error).__name__}: {report}".removesuffix(": ")
    if "Did you mean" not in what and (hint := hint_for(error)):  # Newer Pythons have their own.
        what = f"{what.rstrip('.')}. {hint}"
    if not report.stack:
        return what
    authors = [frame for frame in report.stack if not is_library(frame.filename)]
    last = (authors or report.stack)[-1]
    return f"{what} ({Path(last.filename).name}, line {last.lineno})"


def hint_for(error: BaseException) -> str:
    """Advice on a beginner's slip where Python's own message gives none, or else ""."""
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "An agent has no keyboard: leave out input()"
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return WHERE_TO_WRITE
    if isinstance(error, AttributeError) and error.name:
        meant = closest(error.name, dir(type(error.obj)))
        return meant and f"Did you mean: '{meant}'?"
    if isinstance(error, NameError | ImportError) and (missing := _MISSING_NAME.match(str(error))):
        homes = [name for name in _PUBLIC_MODULES if missing[1] in import_module(name).__all__]
        return f"Import it from {' or '.join(homes)}" if homes else ""
    return ""


def closest(name: str, known: Iterable[str]) -> str:
    """The known name that `name` may be a misspelling of, or "" if there is none."""
    from difflib import get_close_matches  # An agent that makes no mistake need not import it.

    others = [each for each in known if each != name]
    return "".join(get_close_matches(name, others, n=1, cutoff=_LIKENESS))


def own_traceback(error: BaseException) -> str:
    """The traceback without cardhall's frames, which would only distract the author."""
    return "".join(_report(error).format())


def own_stack(innermost: FrameType, outermost: FrameType) -> str:
    """The agent's calls between these frames, in the form of a traceback."""
    calls = takewhile(lambda call: call[0] is not outermost, traceback.walk_stack(innermost))
    own = [(frame, line) for frame, line in calls if not _is_ours(frame)]
    return "".join(traceback.StackSummary.extract(reversed(own)).format())


def split_lines(text: str) -> list[str]:
    """The lines as Python numbers them. `str.splitlines` would also split at a form feed."""
    return io.StringIO(text, newline=None).readlines()


def remember_lines(filename: str, lines: Mapping[int, str]) -> None:
    """Give tracebacks these lines, by number, of a file that Python cannot read for itself.

    That is so for a notebook's cell, a file on another machine, or one that is not in UTF-8.
    """
    linecache.cache.pop(filename, None)
    if not linecache.getlines(filename):
        text = [lines.get(number, "\n") for number in range(1, max(lines, default=0) + 1)]
        linecache.cache[filename] = (0, None, text, filename)


def _report(error: BaseException) -> traceback.TracebackException:
    report = traceback.TracebackException.from_exception(error)
    calls = traceback.walk_tb(error.__traceback__)
    report.stack[:] = [
        summary
        for summary, (frame, _) in zip(report.stack, calls, strict=False)
        if not _is_ours(frame)
    ]
    return report


def _is_ours(frame: FrameType) -> bool:
    """Whether a frame is cardhall's. Its path would not tell, since a bot may lie in a clone."""
    package = str(frame.f_globals.get("__package__"))
    return package.startswith("cardhall.") or frame.f_code.co_filename.startswith("<frozen")


def is_library(file: str) -> bool:
    return file.startswith(_STANDARD_LIBRARY) or "site-packages" in file or "dist-packages" in file
