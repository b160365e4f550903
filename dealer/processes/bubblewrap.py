"""Work bubblewrap: learn by trying what it can do here, and have it show only some of a folder."""

import itertools
import os
import platform
import re
import secrets
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from cardhall.dealer.entrants.hiding import copy_names
from cardhall.dealer.errors import CardhallError, StartError
from cardhall.dealer.processes.usage import usable_cores

MEMORY_BYTES = 2 * 1024**3
TEMP_BYTES = 256 * 1024**2
SCRATCH_FOLDERS = ("/tmp", "/dev/shm")
KILLED_FIRST = ("choom", "-n", "1000", "--")
"""No limit covers shared memory. Should memory run out, the kernel ends an agent and not us."""

_BASE_TASKS, _TASKS_PER_CORE = 64, 4
_ISOLATION = (
    "--unshare-ipc --unshare-pid --unshare-net --unshare-uts --unshare-cgroup-try --as-pid-1 "
    "--die-with-parent --new-session --cap-drop ALL --proc /proc --dev /dev"
).split()
_COUNTS_TASKS_BY_NAMESPACE = (5, 14)
"""An older kernel would count all of the user's processes against a sandbox's limit."""
_UNUSED_USER_IDS = range(2**30, 2**31 - 1)
_PROBE_SECONDS = 20
MAX_FOLDER_ENTRIES = 20_000
MAX_MOUNTS_IN_A_FOLDER = 2000
"""bubblewrap takes only so many. Each large file or sub-folder beside a hidden one needs one."""

_MAX_COPIED_BYTES = 256 * 1024


def max_tasks() -> int:
    """Processes and threads together. Runtimes and pools start a few for each core."""
    return _BASE_TASKS + _TASKS_PER_CORE * usable_cores()


class Bubblewrap(NamedTuple):
    """One way to run bubblewrap, given what it and this machine can do."""

    program: str
    sizes_tmpfs: bool
    """Version 0.6, which Ubuntu 22.04 has, cannot."""
    leaves_root: bool
    """The kernel exempts root from the limit on processes, so root's agents get other ids."""

    @property
    def limits_tasks(self) -> bool:
        kernel = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
        return self.leaves_root or (not _is_real_root() and kernel >= _COUNTS_TASKS_BY_NAMESPACE)

    def options(self) -> list[str]:
        """Those that every sandbox has."""
        words = list(_ISOLATION)
        for folder in SCRATCH_FOLDERS:
            words += ["--size", str(TEMP_BYTES)] if self.sizes_tmpfs else []
            words += ["--perms", "1777", "--tmpfs", folder]
        if not self.leaves_root:
            return [*words, "--unshare-user-try"]
        needed_by_setpriv = ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP", "CAP_DAC_OVERRIDE")
        return words + [word for name in needed_by_setpriv for word in ("--cap-add", name)]

    def limits(self, *, is_build: bool = False) -> list[str]:
        """What goes before the command in the sandbox."""
        # A limit on address space would break node and NumPy; one on data does not.
        words = ["prlimit", f"--data={MEMORY_BYTES}"]
        words += [f"--nproc={max_tasks()}"] if self.limits_tasks else []
        # This stops a runaway file wherever the size of its folder is not capped.
        words += [f"--fsize={TEMP_BYTES}"] if is_build or not self.sizes_tmpfs else []
        if not self.leaves_root:
            return [*KILLED_FIRST, *words]
        # The agent may still read the files that root has put in its sandbox, all read-only.
        user = secrets.choice(_UNUSED_USER_IDS)
        identity = [f"--reuid={user}", f"--regid={user}", "--clear-groups", "--pdeathsig=keep"]
        reading = ["--inh-caps=-all,+dac_override", "--ambient-caps=+dac_override"]
        reading += ["--securebits=+no_setuid_fixup"]  # Or access(2) would deny what open(2) allows.
        return [*KILLED_FIRST, "setpriv", *identity, *reading, *words]


def find_bubblewrap() -> Bubblewrap:
    """The strictest way to run it that works here."""
    if platform.system() != "Linux":
        raise CardhallError("--sandbox needs Linux, or WSL on Windows")
    program = shutil.which("bwrap")
    if program is None:
        raise CardhallError(
            "--sandbox needs bubblewrap: "
            "install it with 'sudo apt install bubblewrap' or your system's like"
        )
    complaint = ""
    for leaves_root, sizes_tmpfs in product([True] * _is_real_root() + [False], [True, False]):
        way = Bubblewrap(program, sizes_tmpfs, leaves_root)
        words = [program, "--ro-bind", "/", "/", *way.options(), "--", *way.limits(), "true"]
        probe = subprocess.run(words, capture_output=True, timeout=_PROBE_SECONDS, check=False)
        if probe.returncode == 0:
            return way
        complaint = probe.stderr.decode(errors="replace").strip()
    raise CardhallError(f"--sandbox does not work here ({complaint}). {_remedy(complaint)}")


def _is_real_root() -> bool:
    """Root in a user namespace, as in a rootless container, is an ordinary user to the kernel."""
    is_root = b"\nUid:\t0\t" in _read_proc("self/status")
    return is_root and _read_proc("self/uid_map").split()[:2] in ([], [b"0", b"0"])


def _read_proc(path: str) -> bytes:
    with suppress(OSError):
        return Path("/proc", path).read_bytes()
    return b""


def _remedy(complaint: str) -> str:
    if "mount proc" in complaint:
        return (
            "A container must leave /proc unmasked for it: "
            "with Docker, add --security-opt systempaths=unconfined"
        )
    apparmor_is_strict = _read_proc("sys/kernel/apparmor_restrict_unprivileged_userns") == b"1\n"
    if apparmor_is_strict or "RTM_NEWADDR" in complaint or "uid map" in complaint:
        return (
            "AppArmor blocks it, as on Ubuntu 24.04: "
            "enable its profile bwrap-userns-restrict, as docs/safety.md shows"
        )
    return "It needs bubblewrap 0.5 or later, util-linux, and the right to make user namespaces"


class Mounts:
    """The mounts that show folders to a sandbox without their hidden files.

    Such a folder gets a stand-in that has only what may be seen, and so none of the files that
    appear later, such as the results. bubblewrap reads the whole mount table for every mount, so
    small files are copied into the stand-in instead of mounted.
    """

    def __init__(self, scratch: Path) -> None:
        self._new_paths = (scratch / str(number) for number in itertools.count())
        self._copies: dict[Path, Path] = {}
        """The first copy of each file. Other stand-ins get a hard link to it."""

    def show(
        self, path: Path, hidden: set[Path], later: Sequence[Path], *, always_filter: bool = False
    ) -> list[str]:
        """The options that mount `path` read-only, with room for the `later` mounts within it."""
        # Comparing texts is much quicker than comparing paths, and a class has hundreds.
        beginning = str(path.resolve()).rstrip(os.sep) + os.sep
        inside = {secret for secret in hidden if str(secret).startswith(beginning)}
        if not path.is_dir() or not (inside or always_filter):
            return ["--ro-bind-try", str(path), str(path)]
        entries = _visible_entries(path, inside)
        if path == Path("/tmp"):  # The sandbox's own /tmp must stay writable.
            links = [entry for entry in entries if entry.is_symlink()]
            options = [w for link in links for w in ("--symlink", str(link.readlink()), str(link))]
            mounted = [entry for entry in entries if entry not in links]
        else:
            stand_in = next(self._new_paths)
            stand_in.mkdir()
            options = ["--ro-bind", str(stand_in), str(path)]
            mounted = [entry for entry in entries if not self._place(entry, stand_in / entry.name)]
            for inner in later:  # Such as the .venv that the dealer itself runs from.
                if path in inner.parents and set(entries).isdisjoint([inner, *inner.parents]):
                    place = stand_in / inner.relative_to(path)
                    place.parent.mkdir(parents=True, exist_ok=True)
                    place.mkdir(exist_ok=True) if inner.is_dir() else place.touch()
        _require_at_most(MAX_MOUNTS_IN_A_FOLDER, mounted, path)
        return options + [word for entry in mounted for word in self.show(entry, inside, later)]

    def _place(self, entry: Path, place: Path) -> bool:
        """Put an entry into a stand-in. Returns False if it still has to be mounted there."""
        if entry.is_symlink():
            place.symlink_to(entry.readlink())
        elif entry.is_dir():
            place.mkdir()
            return False
        elif not self._copy(entry, place):
            place.touch()
            return False
        return True

    def _copy(self, file: Path, place: Path) -> bool:
        with suppress(OSError):
            if file in self._copies:
                os.link(self._copies[file], place)
                return True
            if file.stat().st_size <= _MAX_COPIED_BYTES:
                self._copies[file] = Path(shutil.copy2(file, place))
                return True
        return False


def _visible_entries(folder: Path, hidden: set[Path]) -> list[Path]:
    real = folder.resolve()
    copies = copy_names(real, hidden)
    entries = [
        entry
        for entry in folder.iterdir()
        if real / entry.name not in hidden and not entry.name.startswith(copies)
    ]
    _require_at_most(MAX_FOLDER_ENTRIES, entries, folder)
    return [entry for entry in entries if entry.is_symlink() or entry.is_dir() or entry.is_file()]


def _require_at_most(limit: int, entries: list[Path], folder: Path) -> None:
    if len(entries) > limit:
        raise StartError(
            f"{folder} has too many files to sandbox: move the agents to their own folder"
        )
