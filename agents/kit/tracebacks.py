"""An exception out of an agent's code, as its author needs to see it."""

import traceback
from pathlib import Path

_STANDARD_LIBRARY = Path(traceback.__file__).parent


def describe_error(error: BaseException) -> str:
    """`KeyError: 9 (mybot.py, line 12)`: the author's own line, even if a library raised it."""
    report = _without_our_frames(error)
    what = f"{type(error).__name__}: {report}".removesuffix(": ")
    if not report.stack:
        return what
    authors = [frame for frame in report.stack if not _is_library(Path(frame.filename))]
    last = (authors or report.stack)[-1]
    return f"{what} ({Path(last.filename).name}, line {last.lineno})"


def own_traceback(error: BaseException) -> str:
    """The traceback without cardhall's frames, which would only distract the author."""
    return "".join(_without_our_frames(error).format())


def _without_our_frames(error: BaseException) -> traceback.TracebackException:
    """Ours are known by their package, since an author's file may lie anywhere in a clone."""
    report = traceback.TracebackException.from_exception(error)
    frames = traceback.walk_tb(error.__traceback__)
    packages = [frame.f_globals.get("__package__") for frame, _ in frames]
    report.stack[:] = [
        frame
        for frame, package in zip(report.stack, packages, strict=False)
        if not str(package).startswith("cardhall.") and not frame.filename.startswith("<frozen")
    ]
    return report


def _is_library(file: Path) -> bool:
    return file.is_relative_to(_STANDARD_LIBRARY) or "site-packages" in file.parts
