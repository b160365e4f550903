"""Explain a failed import by the entrant's requirements.txt. Nothing is ever installed."""

import re
import sys
from pathlib import Path

from cardhall.dealer.common.files import read_text
from cardhall.dealer.common.wording import listed
from cardhall.dealer.entrants.entrant import Entrant, PythonEntrant
from cardhall.dealer.errors import InputError
from cardhall.protocol.faults import Fault

_FILE_NAME = "requirements.txt"
_PACKAGE = re.compile(r"^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:[<>=!~;@#\[(]|$)")


def with_missing_packages(fault: Fault, entrant: Entrant) -> Fault:
    """Add to a failed import which packages of the entrant's requirements.txt are missing.

    The file alone is no reason to refuse an entrant, since many list all that is on their machine.
    """
    if not (isinstance(entrant, PythonEntrant) and "ModuleNotFoundError" in fault.summary):
        return fault
    folders = [Path(each) for each in (entrant.code.folder, entrant.home) if each]
    listed_names = [name for folder in folders for name in _packages(folder / _FILE_NAME)]
    if not (missing := [name for name in dict.fromkeys(listed_names) if not _is_installed(name)]):
        return fault
    verb = "is" if len(missing) == 1 else "are"
    reason = f"its {_FILE_NAME} asks for {listed(missing)}, which {verb} not installed here"
    return Fault(fault.cause, f"{reason}: {fault.summary}", fault.detail)


def _packages(file: Path) -> list[str]:
    try:
        return [
            found[1] for line in read_text(file).splitlines() if (found := _PACKAGE.match(line))
        ]
    except (OSError, InputError):
        return []


def _is_installed(name: str) -> bool:
    from importlib.metadata import distributions  # It is slow to import, and rarely needed.

    return name in sys.stdlib_module_names or any(True for _ in distributions(name=name))
