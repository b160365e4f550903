"""Tell an author which of an entrant's files plays, and what of a notebook does not."""

from pathlib import Path

from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.detection import defines_agent, is_starter
from cardhall.dealer.entrants.folders import files_under, outermost, programs_under
from cardhall.dealer.entrants.languages import is_for_tools, language_of
from cardhall.dealer.entrants.python_files import PYTHON_SUFFIXES, read_python
from cardhall.dealer.errors import InputError
from cardhall.protocol.text import printable


def remark_on(main: Path, folder: Path) -> str:
    """It goes after the entrant's name, and is empty if there was no choice."""
    try:
        rivals = outermost(list(filter(defines_agent, files_under(folder))))
        if language_of(main) or main.suffix.lower() in PYTHON_SUFFIXES:
            rivals += programs_under(folder)  # Otherwise a makefile or a command chooses one.
    except InputError:  # It can play without a sub-folder that nobody may read.
        rivals = []
    paths = [file.relative_to(folder) for file in rivals if file != main]
    others = [path.as_posix() for path in paths if not is_for_tools(path)]
    left_out = left_out_of(main) if main.suffix.lower() in PYTHON_SUFFIXES else ""
    if not (others or left_out or is_starter(main)):
        return ""
    plays = (
        f"plays {main.relative_to(folder).as_posix()}{', an untouched starter' * is_starter(main)}"
    )
    choice = printable(f"{plays}, and not {listed(others)}." if others else f"{plays}.")
    return f"{choice} It {left_out}" if left_out else choice


def left_out_of(file: Path) -> str:
    """What of a notebook does not run. It goes after the entrant's name, and may be empty."""
    parts = read_python(file).left_out
    return printable(f"leaves out {'; '.join(parts)}.") if parts else ""
