"""The wheel, the scripts and the layout."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from cardhall.protocol.games import GAMES
from tests.support.commands import PATIENCE, ROOT
from tests.support.system import IS_WINDOWS, needs_links

LAYERS = ("agents", "dealer", "protocol")
NOT_PACKAGED = shutil.ignore_patterns("__pycache__", "javascript")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def test_the_wheel_holds_every_file_under_the_cardhall_namespace():
    for layer in (*LAYERS, "docs", "scripts"):
        shutil.copytree(ROOT / layer, layer, ignore=NOT_PACKAGED)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, name)
    expected = {
        f"cardhall/{f.as_posix()}"
        for layer in LAYERS
        for f in Path(layer).rglob("*")
        if f.is_file()
    }
    expected |= {f"cardhall/manual/{page.name}" for page in Path("docs").glob("*.md")}
    expected.add("cardhall/__main__.py")
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], check=True, capture_output=True, timeout=PATIENCE)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == expected
    assert {f"cardhall/{layer}/py.typed" for layer in LAYERS} <= expected


@needs_links
def test_type_checkers_see_all_three_layers():
    assert PROJECT["tool"]["mypy"]["packages"] == [f"cardhall.{layer}" for layer in LAYERS]
    for layer in LAYERS:
        assert (ROOT / ".venv" / "src" / "cardhall" / layer).resolve() == ROOT / layer


def test_python_runs_the_package_as_the_command():
    words = [sys.executable, "-m", "cardhall", "--version"]
    assert subprocess.check_output(words, text=True, timeout=PATIENCE).startswith("cardhall 0.")


def test_the_play_script_plays_in_the_callers_folder():
    script = ROOT / "scripts" / ("play.cmd" if IS_WINDOWS else "play")
    subprocess.run([script, "--seed", "1"], check=True, timeout=PATIENCE)
    assert "# seed: 1\n" in Path("gofish_results.txt").read_text()


def test_the_table_loop_and_the_transport_name_no_game():
    any_game = re.compile("|".join([*GAMES, *(g.title for g in GAMES.values())]), re.IGNORECASE)
    files = [
        file
        for part in ("runner", "transport", "processes", "contests")
        for file in (ROOT / "dealer" / part).rglob("*.py")
    ]
    assert len(files) > 20
    assert [file.name for file in files if any_game.search(file.read_text("utf-8"))] == []
