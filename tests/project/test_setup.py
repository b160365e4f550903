"""`scripts/setup` replaces only a .venv that it made itself."""

import os
import runpy
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support.bots import write
from tests.support.commands import PATIENCE, ROOT
from tests.support.system import IS_WINDOWS, not_on_windows

PRECIOUS = ".venv/precious.txt"


@pytest.fixture(autouse=True)
def clone():
    """The scripts, in a folder of their own and with nothing to install."""
    shutil.copytree(ROOT / "scripts", "scripts")
    write("pyproject.toml", "")


def setup():
    return subprocess.run(
        [Path("scripts/setup.cmd" if IS_WINDOWS else "scripts/setup")],
        env=os.environ | {"PYTHON": sys.executable},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def users_venv():
    """Its pip only notes what it is asked to do."""
    venv.create(".venv", symlinks=not IS_WINDOWS)
    packages = next(Path(".venv").rglob("site-packages"))
    write(packages / "pip.py", "import sys; print(*sys.argv, file=open('pip.log', 'a'))")
    write(PRECIOUS, "mine")


def test_a_users_venv_is_installed_into_and_stays_theirs_after_a_move(monkeypatch):
    users_venv()
    assert setup().returncode == 0
    assert f"--editable {Path.cwd().resolve()}" in Path("pip.log").read_text()
    os.renames(".venv", "moved/.venv")
    for name in ("scripts", "pyproject.toml"):
        shutil.move(name, "moved")
    monkeypatch.chdir("moved")
    assert setup().returncode == 0
    assert Path(PRECIOUS).read_text() == "mine"


@pytest.mark.parametrize("file", [PRECIOUS, ".venv"])
def test_a_users_venv_that_cannot_serve_is_left_as_it_is(file):
    write(file, "mine")
    before = sorted(Path().glob(".venv/*"))
    done = setup()
    assert (done.returncode, "Move it away" in done.stderr) == (1, True)
    assert (Path(file).read_text(), sorted(Path().glob(".venv/*"))) == ("mine", before)


def test_our_own_venv_is_made_anew_after_a_move():
    write(".venv/installed-base", "/where/it/was\n")
    write(".venv/stale", "")
    script = runpy.run_path("scripts/make_venv.py")
    commands = []
    script["install"].__globals__["run"] = lambda *command, failure: commands.append(command)
    script["install"]("base")
    assert not Path(".venv/stale").exists()
    assert commands[0][1:3] == ("-m", "venv")


@not_on_windows("cannot remove a Python that is running")
def test_our_own_venv_is_made_anew_while_it_is_activated(monkeypatch):
    venv.create(".venv", symlinks=True)
    write(".venv/installed-nothing", "")
    monkeypatch.setattr("sys.executable", str(Path(".venv/bin/python").absolute()))
    script = runpy.run_path("scripts/make_venv.py")
    exists = []
    script["create"].__globals__["run"] = lambda python, *_, failure: exists.append(python.exists())
    script["create"]()
    assert exists == [True]
