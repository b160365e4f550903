"""The slow half of `scripts/setup`: create .venv and install cardhall in it."""

import fcntl
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LEVELS = ("base", "test", "dev")
"""Each level includes those before it."""


def run(*command: str | Path, failure: str) -> None:
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"cardhall set-up: {failure}")


def install(level: str) -> None:
    place = f"{ROOT}\n".encode()
    wanted = place + (ROOT / "pyproject.toml").read_bytes()
    stamps = {path.name: path.read_bytes() for path in VENV.glob("installed-*") if PYTHON.exists()}
    if stamps.get(f"installed-{level}") == wanted:
        return  # Another run did it while we waited for the lock.

    print(f"Setting up {VENV} ...", flush=True)
    if not any(stamp.startswith(place) for stamp in stamps.values()):
        hint = "cannot create .venv (on Debian and Ubuntu: apt install python3-venv)"
        run(sys.executable, "-m", "venv", "--clear", VENV, failure=hint)
    project = str(ROOT) if level == "base" else f"{ROOT}[{level}]"
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    run(*pip, "--editable", project, failure="pip could not install the dependencies")
    layers = [ROOT / layer for layer in ("agents", "dealer", "protocol")]
    run(PYTHON, "-m", "compileall", "-q", "-x", "node_modules", *layers, failure="broken source")

    # Type checkers cannot follow the editable install; through this link they see `cardhall`.
    link = VENV / "src" / "cardhall"
    link.parent.mkdir(exist_ok=True)
    if not link.is_symlink():
        link.symlink_to("../..")
    for included in LEVELS[: LEVELS.index(level) + 1]:
        (VENV / f"installed-{included}").write_bytes(wanted)


def main(level: str) -> None:
    if level not in LEVELS:
        sys.exit(f"cardhall set-up: the level must be one of {', '.join(LEVELS)}")
    with (ROOT / ".venv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        install(level)


if __name__ == "__main__":
    main(sys.argv[1])
