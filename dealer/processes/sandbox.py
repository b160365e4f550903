"""Confine an agent with bubblewrap. docs/safety.md says what that does and does not protect."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cardhall.dealer.entrants.belongings import folder_of, main_paths
from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.errors import CardhallError, StartError
from cardhall.protocol.ticket import Ticket

MEMORY_BYTES = 2 * 1024**3
TEMP_BYTES = 256 * 1024**2
MAX_FOLDER_ENTRIES = 2000
"""Each entry beside a hidden one takes a mount, and bubblewrap takes only so many."""

_SYSTEM = (
    "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime "
    "/etc/ssl/openssl.cnf /sys/devices/system/cpu"
).split()
_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "TZ", "PYTHONPATH", "PYTHONHASHSEED")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_PROBE_SECONDS = 20


def require_bubblewrap() -> str:
    """The path of a `bwrap` that works here."""
    program = shutil.which("bwrap")
    if program is None:
        raise CardhallError(
            "--sandbox needs bubblewrap, which is for Linux: "
            "install it with 'sudo apt install bubblewrap' or your system's like"
        )
    trial = [program, *_ISOLATION, "--ro-bind", "/", "/", "--size", "4096", "--tmpfs", "/tmp"]
    probe = subprocess.run(
        [*trial, "/bin/sh", "-c", ":"], capture_output=True, timeout=_PROBE_SECONDS, check=False
    )
    if probe.returncode:
        why = probe.stderr.decode(errors="replace").strip()
        raise CardhallError(f"--sandbox needs bubblewrap 0.7 or later with user namespaces: {why}")
    return program


class Sandbox:
    """Shows each agent its runtime and its own folder, and nothing of the others or of us."""

    def __init__(self, entrants: Iterable[Entrant], private: Iterable[Path]) -> None:
        self._bwrap = require_bubblewrap()
        self._entrant_paths = {path for entrant in entrants for path in main_paths(entrant)}
        self._private = set(private)

    def confine(
        self, entrant: Entrant, command: Sequence[str], ticket: Ticket
    ) -> tuple[list[str], dict[str, str]]:
        """The command and the environment that run `command` inside the sandbox."""
        own = main_paths(entrant)
        rivals = {
            path for path in self._entrant_paths if not any(p.is_relative_to(path) for p in own)
        }
        hidden = rivals | self._private
        folder = folder_of(entrant)
        program = entrant.program
        workplace = program.folder if isinstance(program, Command) else str(folder or "/tmp")
        socket = ticket.endpoint.removeprefix("ipc://")

        arguments = [self._bwrap, *_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
        for scratch in ("/tmp", "/dev/shm"):
            arguments += ["--size", str(TEMP_BYTES), "--tmpfs", scratch]
        shown = _outermost([*_runtime(entrant), *filter(None, [folder])])
        mounts = [word for path in shown for word in _show(path, hidden, is_own=path == folder)]
        arguments += [
            *mounts,
            "--ro-bind",
            socket,
            socket,
            "--dir",
            workplace,
            "--chdir",
            workplace,
        ]
        stand_ins = [path for option, path in pairwise(mounts) if option == "--tmpfs"]
        for path in (*stand_ins, "/dev", "/"):
            arguments += ["--remount-ro", path]
        # A limit on address space would break node and NumPy; one on data does not.
        limited = ["/bin/sh", "-c", f'ulimit -d {MEMORY_BYTES // 1024} && exec "$@"', "sh"]
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        return [*arguments, "--", *limited, *command], environment | {"HOME": "/tmp"}


def _runtime(entrant: Entrant) -> Iterator[Path]:
    """The system, our Python and cardhall itself, and the installation of a command's program."""
    layers = [Path(__file__).parents[2] / layer for layer in ("agents", "protocol")]
    python = [sys.prefix, sys.base_prefix, site.getusersitepackages()]
    yield from (*map(Path, (*_SYSTEM, *python)), *layers)
    yield from Path("/etc").glob("java*")
    # A virtual environment may reach its interpreter through links in other folders.
    link = Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        yield link
    if isinstance(entrant.program, Command) and (found := shutil.which(entrant.program.words[0])):
        program = Path(found).absolute()
        home = program.resolve().parent.parent
        installed = program.resolve().parent.name == "bin" and (home / "lib").is_dir()
        yield from (program, program.resolve())
        if installed and home not in (Path("/"), Path.home(), Path.home() / ".local"):
            yield home


def _outermost(paths: Sequence[Path]) -> list[Path]:
    """Parents first. A path inside a system folder needs no mount of its own."""
    present = sorted({path for path in paths if path.exists()})
    system = {Path(path) for path in _SYSTEM}
    return [
        path
        for path in present
        if not system.intersection(path.parents)
        and not (path.is_file() and set(present).intersection(path.parents))
    ]


def _show(path: Path, hidden: set[Path], *, is_own: bool) -> list[str]:
    """Mount `path` read-only, without the hidden paths in it.

    Listing what may be seen also keeps out files that appear later, such as the results.
    """
    real = path.resolve()
    inside = {secret for secret in hidden if real in secret.parents}
    if not path.is_dir() or not (inside or is_own):
        return ["--ro-bind-try", str(path), str(path)]
    # Caches, version control and backups (bot.py~, bot.py.bak) hold copies of hidden files.
    copies = tuple(
        f"{secret.name}{mark}" for secret in inside if secret.parent == real for mark in ".~"
    )
    entries = [
        entry
        for entry in path.iterdir()
        if real / entry.name not in inside
        and not entry.name.startswith((".", "__pycache__", *copies))
    ]
    if len(entries) > MAX_FOLDER_ENTRIES:
        raise StartError(
            f"{path} has too many files to sandbox: move the agents to their own folder"
        )
    arguments = ["--dir", str(path)] if path == Path("/tmp") else ["--tmpfs", str(path)]
    for entry in entries:
        if entry.is_symlink():
            arguments += ["--symlink", str(entry.readlink()), str(entry)]
        elif entry.is_dir() or entry.is_file():
            arguments += _show(entry, inside, is_own=False)
    return arguments
