"""Tell what is installed on this machine from what an entrant's author wrote."""

import os
import sys
from pathlib import Path

PROGRAM_FOLDERS = ("bin", "Scripts")
"""Where an environment keeps its programs. The second is for Windows."""

_PACKAGE_FOLDERS = frozenset({"site-packages", "dist-packages"})
_STANDARD_LIBRARY = Path(os.__file__).parent
_SYSTEM_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
"""One of these lies beside the programs' folder of a virtual environment."""


def is_installed_program(file: Path) -> bool:
    """Whether an executable file, or what it links to, lies where programs are installed."""
    on_path = [entry for entry in os.get_exec_path() if Path(entry).is_absolute()]
    places = {Path(entry).resolve() for entry in (*_SYSTEM_PROGRAMS, *on_path)}
    places |= {Path(sys.base_prefix, inner).resolve() for inner in ("", *PROGRAM_FOLDERS)}
    return any(
        folder in places
        or (
            folder.name in PROGRAM_FOLDERS
            and any((folder.parent / m).exists() for m in _ENVIRONMENT_MARKS)
        )
        for folder in (file.parent.resolve(), file.resolve().parent)
    )


def is_installed_file(file: Path) -> bool:
    """Whether a module's file belongs to the standard library or to an installed package."""
    return file.is_relative_to(_STANDARD_LIBRARY) or not _PACKAGE_FOLDERS.isdisjoint(file.parts)


def is_installed_module(name: str) -> bool:
    """The same for a module that is imported. Cardhall counts, wherever it lies."""
    top = name.partition(".")[0]
    if file := getattr(sys.modules.get(name), "__file__", None):
        return top == "cardhall" or (name != "__main__" and is_installed_file(Path(file)))
    return top == "cardhall" or top in sys.stdlib_module_names
