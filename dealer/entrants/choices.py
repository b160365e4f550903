"""Where an entrant has several files that could play: which one does, and telling its author."""

import re
from collections.abc import Sequence
from pathlib import Path

from cardhall.agents.hosting import AgentSource
from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.detection import defines_agent
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.folders import files_under, outermost, programs_under
from cardhall.dealer.entrants.languages import is_for_tools, language_of
from cardhall.dealer.errors import InputError
from cardhall.protocol.text import printable

_REVISION_MARK = re.compile(r"(?:[ _-]?(?:fix|fixed|new|final|updated|v?\d++))*$", re.IGNORECASE)
"""What people add to a name when they hand in a file again."""


def superseded(folder: Path, uploads: Sequence[str]) -> list[str]:
    """Of these files, in the order of their upload, those that a later one is a new version of."""
    starts = {file.name for file in _start_files(folder) if file.parent == folder}
    bases = {
        name: _REVISION_MARK.sub("", Path(name).stem).lower() for name in uploads if name in starts
    }
    latest = {base: name for name, base in bases.items()}
    return [name for name, base in bases.items() if name != latest[base]]


def remark_on(entrant: Entrant, left_out: Sequence[str] = ()) -> str:
    """Which file plays, if others could have. It goes after the entrant's name."""
    program, home = entrant.program, entrant.home
    if program is None or home is None:
        return ""
    main = Path(
        program.location if isinstance(program, AgentSource) else "".join(program.words[-1:])
    )
    if not (isinstance(program, AgentSource) or language_of(main)):
        return ""  # A makefile or a command has made the choice.
    try:
        rivals = [file for file in _start_files(home) if file.resolve() != (home / main).resolve()]
    except InputError:  # It can play without a sub-folder that nobody may read.
        rivals = []
    others = [*left_out, *(file.name for file in rivals)]
    return printable(f"plays {main.name}, and not {listed(others)}.") if others else ""


def with_replaced(remark: str, replaced: Sequence[str]) -> str:
    if not replaced:
        return remark
    addition = printable(f"takes {listed(replaced)} from the latest upload that has it.")
    return f"{remark} It {addition}" if remark else addition


def _start_files(folder: Path) -> list[Path]:
    agents = outermost(list(filter(defines_agent, files_under(folder))))
    found = agents + programs_under(folder)
    return [file for file in found if not is_for_tools(file.relative_to(folder))]
