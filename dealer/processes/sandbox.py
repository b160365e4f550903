"""Confine an agent. docs/safety.md says what that does and does not protect."""

import getpass
import os
import secrets
import shutil
import site
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cardhall.dealer import system
from cardhall.dealer.common.cache import cache_folder
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.hiding import HiddenPaths
from cardhall.dealer.entrants.programs import Command
from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.processes.bubblewrap import (
    KILLED_FIRST,
    MEMORY_BYTES,
    SCRATCH_FOLDERS,
    TEMP_BYTES,
    Mounts,
    find_bubblewrap,
    max_tasks,
)
from cardhall.dealer.processes.compilers import BUILD_VARIABLES
from cardhall.dealer.system.interface import users_environment
from cardhall.protocol.games import GAMES

_SOCKET_INSIDE = "/run/dealer"
_OFFLINE = (sys.executable, "-I", "-S", str(Path(__file__).with_name("offline.py")))
_BUILD_INSIDE = Path("/run/build")
"""Where a program sees the folder of its build. It may write there only while it is built."""
_OPEN_FOLDER = 0o755
_FORK_SERVER = str(Path(__file__).parents[1] / "system" / "posix" / "fork_server.py")
_SYSTEM = (
    "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime "
    "/etc/ssl/openssl.cnf /sys/devices/system/cpu"
).split()
_KEPT_VARIABLES = (
    *"PATH LANG LC_ALL TZ PYTHONHASHSEED PYENV_VERSION JAVA_HOME JAVA_TOOL_OPTIONS".split(),
    *("OPENBLAS_CORETYPE", *BUILD_VARIABLES),
)


def settle_sandbox(options: RunOptions, entrants: Iterable[Entrant]) -> RunOptions:
    """Unless the user has chosen, handed-in code runs in the sandbox or not at all."""
    if options.sandbox is not None:
        return options
    if not any(entrant.is_handed_in for entrant in entrants):
        return replace(options, sandbox=False)
    try:
        if options.in_process:
            raise CardhallError("--in-process has none")
        find_bubblewrap()
    except CardhallError as error:
        raise InputError(
            f"students' code runs in the sandbox, but {error}. "
            "Or add --no-sandbox (sandbox=False in Python), which runs it with all your rights"
        ) from None
    return replace(options, sandbox=True, spares_named=True)


class ScratchFolder:
    """A private temporary folder. Except on Windows, it is removed even if we are killed."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="cardhall-"))
        self._guard = system.Guard(remove=self.path)

    def close(self) -> None:
        self._guard.close()
        shutil.rmtree(self.path, ignore_errors=True)


class Sandbox(ABC):
    """The confinement of a run's agents."""

    endpoint_inside: str
    """Where agents find the dealer. They have no network, so it is a local socket."""
    endpoint_outside: str
    """The same socket, as the dealer binds it."""
    scratch_folders: Sequence[str] = ()
    """The folders that each sandbox has to itself, and that are emptied after each agent."""

    def __init__(self, entrants: Iterable[Entrant], options: RunOptions) -> None:
        self._run_options = options
        self._scratch = ScratchFolder()
        self.hidden = HiddenPaths(entrants, [*options.private, self._scratch.path.resolve()])

    @staticmethod
    def of(entrants: Iterable[Entrant], options: RunOptions) -> "Sandbox":
        return (_OtherUser if options.user else _Namespaces)(entrants, options)

    def holds(self, entrant: Entrant) -> bool:
        """Whether the entrant runs in the sandbox. No person does, as no browser could reach in."""
        is_wanted = self._run_options.confines(is_handed_in=entrant.is_handed_in)
        return is_wanted and not entrant.is_person

    @abstractmethod
    def confine(
        self, entrant: Entrant, command: Command | None, *, is_build: bool = False
    ) -> tuple[list[str], dict[str, str]]:
        """The words that go before the entrant's command, or before Python; and the environment."""

    def seen_as(self, built: Path) -> Path:
        """The path by which a program knows the folder of its build."""
        return built

    def close(self) -> None:
        self._scratch.close()


class _OtherUser(Sandbox):
    """Root runs each agent as another user, in a container that allows no namespaces."""

    def __init__(self, entrants: Iterable[Entrant], options: RunOptions) -> None:
        self._user = require_user(options.user or "")
        super().__init__(entrants, options)
        # A name with @ is no file, so the other user needs no way into our folders.
        self.endpoint_inside = self.endpoint_outside = f"ipc://@cardhall-{secrets.token_hex()}"

    def confine(
        self, entrant: Entrant, command: Command | None, *, is_build: bool = False
    ) -> tuple[list[str], dict[str, str]]:
        if is_build and command and command.built:  # It holds only what we have copied there.
            for path in (command.built, *command.built.rglob("*")):
                shutil.chown(path, self._user[0])
        for place in filter(None, [entrant.folder, command and command.built]):
            for folder in (place, *place.parents):  # Our copies are private at first.
                if folder.is_relative_to(cache_folder()):
                    folder.chmod(_OPEN_FOLDER)
        user, group = self._user
        rights = [f"--reuid={user}", f"--regid={group}", "--clear-groups", "--no-new-privs"]
        limits = [f"--nproc={max_tasks()}", f"--data={MEMORY_BYTES}", f"--fsize={TEMP_BYTES}"]
        return [*_OFFLINE, *KILLED_FIRST, "setpriv", *rights, "prlimit", *limits], _environment()


def require_user(name: str) -> tuple[int, int]:
    """The ids of a user, and of their group, as whom we can run agents."""
    if sys.platform == "linux" and os.geteuid() == 0 and shutil.which("setpriv"):
        import pwd

        probe = subprocess.run([*_OFFLINE, "true"], capture_output=True, text=True, check=False)
        if probe.returncode:
            raise InputError(f"--user needs libseccomp to cut the network: {probe.stderr.strip()}")
        with suppress(KeyError):
            if (user := pwd.getpwnam(name)).pw_uid:
                return user.pw_uid, user.pw_gid
    raise InputError(f"--user {name} needs Linux with setpriv, root, and another user of that name")


class _Namespaces(Sandbox):
    """Under bubblewrap, each agent sees its runtime and its own folder, and no more."""

    endpoint_inside = f"ipc://{_SOCKET_INSIDE}"
    scratch_folders = SCRATCH_FOLDERS

    def __init__(self, entrants: Iterable[Entrant], options: RunOptions) -> None:
        self._bubblewrap = find_bubblewrap()
        super().__init__(entrants, options)
        self._options: dict[tuple[str, Command | None], list[str]] = {}
        """By the entrant's name and command."""
        self._mounts = Mounts(self._scratch.path)
        # A socket's path has at most 107 bytes, which TMPDIR alone may pass. This one is short.
        self._scratch_descriptor = os.open(self._scratch.path, os.O_RDONLY)
        self.endpoint_outside = f"ipc:///proc/self/fd/{self._scratch_descriptor}/dealer"

    def confine(
        self, entrant: Entrant, command: Command | None, *, is_build: bool = False
    ) -> tuple[list[str], dict[str, str]]:
        if (entrant.name, command) not in self._options:
            self._options[entrant.name, command] = self._file_options(entrant, command, is_build)
        bubblewrap = self._bubblewrap
        options = [*bubblewrap.options(), *self._options[entrant.name, command]]
        limits = bubblewrap.limits(is_build=is_build)
        return [bubblewrap.program, *options, "--", *limits], _environment()

    def seen_as(self, built: Path) -> Path:
        return _BUILD_INSIDE

    def close(self) -> None:
        os.close(self._scratch_descriptor)
        super().close()

    def _file_options(self, entrant: Entrant, command: Command | None, is_build: bool) -> list[str]:
        hidden, folder = self.hidden.from_entrant(entrant), entrant.folder
        workplace = command.folder if command else str(folder or "/tmp")
        runtime = _runtime(command.words if command else ())
        libraries = [path for path in _python_path() if not _is_within(path.resolve(), hidden)]

        options = []
        for path in (shown := _outermost([*runtime, *libraries, *filter(None, [folder])])):
            is_shared = path in (folder, *libraries)
            options += self._mounts.show(path, hidden, shown, always_filter=is_shared)
        if command and command.built:
            options += [
                "--bind" if is_build else "--ro-bind",
                str(command.built),
                str(_BUILD_INSIDE),
            ]
        if not is_build:
            socket = str(self._scratch.path / "dealer")
            options += ["--ro-bind", socket, _SOCKET_INSIDE]
        options += ["--dir", workplace, "--chdir", workplace]
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/"]


def _environment() -> dict[str, str]:
    environment = {"HOME": "/tmp", "USER": "agent"}
    with suppress(KeyError, OSError):
        environment["USER"] = getpass.getuser()
    # Java sizes its heap by the machine's memory, and would reserve more than the cap at once.
    # Its performance data would be a file in /tmp, and pass for one that a game has left.
    java = f"-XX:MaxRAM={MEMORY_BYTES} -XX:MaxRAMPercentage=60 -XX:-UsePerfData"
    environment["JAVA_TOOL_OPTIONS"] = java
    if libraries := _python_path():
        environment["PYTHONPATH"] = os.pathsep.join(map(str, libraries))
    users = users_environment()
    return environment | {name: users[name] for name in _KEPT_VARIABLES if name in users}


def _python_path() -> list[Path]:
    """The folders of `PYTHONPATH`, less empty entries, which would expose the current folder."""
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return [Path(entry).resolve() for entry in entries]


def _runtime(words: Sequence[str]) -> Iterator[Path]:
    """The system, our Python and cardhall itself, and the installations of a command's programs."""
    layers = [Path(__file__).parents[2] / layer for layer in ("agents", "protocol")]
    python = [sys.prefix, sys.base_prefix, site.getusersitepackages(), _FORK_SERVER]
    yield from (*map(Path, (*_SYSTEM, *python)), *layers)
    yield from _plug_ins()
    yield from Path("/etc").glob("java*")
    yield from _links_from(Path(sys.executable))
    # The interpreter need not be the first word, as in `env FLAG=1 python bot.py`.
    for word in words:
        is_relative_path = os.sep in word and not Path(word).is_absolute()
        if not is_relative_path and (found := shutil.which(word)):
            yield from _installation(Path(found).absolute())


def _plug_ins() -> Iterator[Path]:
    """The code of the games in use, which after an editable install lies outside our Python."""
    for game in GAMES.plug_ins_in_use():
        package = sys.modules[type(game).__module__.partition(".")[0]]
        yield from map(Path, getattr(package, "__path__", [package.__file__]))


def _installation(program: Path) -> Iterator[Path]:
    for path in (program, *_links_from(program)):
        yield path
        home = path.parent.parent
        is_installed = path.parent.name == "bin" and (home / "lib").is_dir()
        is_shim = path.parent.name == "shims"  # Beside these, pyenv keeps its versions.
        if (is_installed or is_shim) and home not in (
            Path("/"),
            Path.home(),
            Path.home() / ".local",
        ):
            yield home


def _links_from(link: Path) -> Iterator[Path]:
    """A virtual environment may reach its interpreter through links in other folders."""
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        yield link
    yield link.resolve()


def _is_within(path: Path, folders: set[Path]) -> bool:
    return path in folders or not folders.isdisjoint(path.parents)


def _outermost(paths: Iterable[Path]) -> list[Path]:
    """The paths that need a mount, parents first. One inside a system folder needs none."""
    present = {path for path in paths if path.exists()}
    system = {Path(path) for path in _SYSTEM}
    return [
        path
        for path in sorted(present)
        if system.isdisjoint(path.parents) and (path.is_dir() or present.isdisjoint(path.parents))
    ]
