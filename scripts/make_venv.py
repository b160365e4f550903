"""The set-up behind `scripts/setup` and `scripts/setup.cmd`: create .venv and install cardhall.

It runs before anything is installed, so it cannot use cardhall's own interface to the system.
"""

import errno
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
LEVELS = ("base", "test", "dev")
"""Each level includes those before it."""
USERS_MARK = VENV / "made-by-the-user"
"""Tells a .venv that we only installed into from one that we made, and so may replace."""
NO_VENV = "cannot create .venv (on Debian and Ubuntu: apt install python3-venv)"


if sys.platform == "win32":
    import msvcrt

    PYTHON = VENV / "Scripts" / "python.exe"

    def wait_for_lock(descriptor: int) -> None:
        while True:
            try:
                return msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # This one only means: still locked after 10 s.
                    raise

    def link_for_type_checkers() -> None:
        """A link needs special rights here, and some ways to delete .venv would follow it."""

else:
    import fcntl

    PYTHON = VENV / "bin" / "python"

    def wait_for_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX)

    def link_for_type_checkers() -> None:
        """They cannot follow the editable install; through this link they see `cardhall`."""
        link = VENV / "src" / "cardhall"
        link.parent.mkdir(exist_ok=True)
        if not link.is_symlink():
            link.symlink_to("../..")


def run(*command: str | Path, failure: str) -> None:
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"cardhall set-up: {failure}")


def works(code: str) -> bool:
    """Whether the Python in .venv runs `code`."""
    try:
        return not subprocess.run([PYTHON, "-c", code], check=False, capture_output=True).returncode
    except OSError:
        return False


def is_ours() -> bool:
    if VENV.is_symlink() or USERS_MARK.exists() or VENV.is_file():
        return False
    return not any(VENV.glob("*")) or any(VENV.glob("installed-*"))


def create() -> None:
    python = Path(sys.executable).resolve()  # With .venv activated, ours is a link inside it.
    if VENV.exists():
        try:
            shutil.rmtree(VENV)
        except OSError as error:
            sys.exit(f"cardhall set-up: cannot replace {VENV}, which may be in use: {error}")
    VENV.mkdir()
    # Marked first, so that what an interrupted set-up leaves is not taken for the user's.
    (VENV / "installed-nothing").touch()
    run(python, "-m", "venv", VENV, failure=NO_VENV)


def adopt() -> None:
    """Get the user's own .venv ready to install into."""
    if not works("import sys; sys.exit(sys.version_info < (3, 11))"):
        sys.exit(
            f"cardhall set-up: {VENV} is your own, and holds no working Python 3.11 or later. "
            "Move it away or remove it, and run this again."
        )
    print("It is your own, so cardhall is added to what it holds.", flush=True)
    USERS_MARK.touch()
    if not works("import importlib.util as u, sys; sys.exit(not u.find_spec('pip'))"):
        run(PYTHON, "-m", "ensurepip", failure=f"{VENV} has no pip: install pip in it")


def install(level: str) -> None:
    place = f"{ROOT}\n".encode()
    wanted = place + (ROOT / "pyproject.toml").read_bytes()
    stamps = {path.name: path.read_bytes() for path in VENV.glob("installed-*") if PYTHON.exists()}
    if stamps.get(f"installed-{level}") == wanted:
        return  # It is up to date, perhaps by a run that held the lock before us.

    print(f"Setting up {VENV} ...", flush=True)
    if not is_ours():
        adopt()
    elif not any(stamp.startswith(place) for stamp in stamps.values()):
        create()
    project = str(ROOT) if level == "base" else f"{ROOT}[{level}]"
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    run(*pip, "--editable", project, failure="pip could not install the dependencies")
    layers = [ROOT / layer for layer in ("agents", "dealer", "protocol")]
    run(PYTHON, "-m", "compileall", "-q", "-x", "node_modules", *layers, failure="broken source")
    link_for_type_checkers()
    for included in LEVELS[: LEVELS.index(level) + 1]:
        (VENV / f"installed-{included}").write_bytes(wanted)


def main(level: str) -> None:
    if level not in LEVELS:
        sys.exit(f"cardhall set-up: the level must be one of {', '.join(LEVELS)}")
    with (ROOT / ".venv.lock").open("a") as lock:
        with suppress(OSError):  # Some network file systems have no locks.
            wait_for_lock(lock.fileno())
        install(level)


if __name__ == "__main__":
    main(sys.argv[1])
