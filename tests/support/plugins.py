"""Install a game as pip would, into a folder that only the commands under test have on the path."""

import importlib.util
import sys
import tomllib
from functools import cache, partial
from pathlib import Path

from tests.support.bots import write
from tests.support.commands import ROOT

HEARTS = ROOT / "docs" / "examples" / "hearts"


def install(module, text, **games):
    """Returns the environment of a command that sees it."""
    write(f"site/{module}.py", text)
    write(f"site/{module}-1.0.dist-info/METADATA", f"Name: {module}\nVersion: 1.0\n")
    lines = ["[cardhall.games]", *(f"{name} = {target}" for name, target in games.items())]
    write(f"site/{module}-1.0.dist-info/entry_points.txt", "\n".join(lines))
    return {"PYTHONPATH": str(Path("site").resolve())}


def install_hearts(old="", new=""):
    project = tomllib.loads((HEARTS / "pyproject.toml").read_text("utf-8"))["project"]
    text = (HEARTS / "hearts.py").read_text("utf-8")
    assert old in text
    return install("hearts", text.replace(old, new), **project["entry-points"]["cardhall.games"])


@cache
def import_example(example, old="", new=""):
    """The example as a module, which is not installed; perhaps with one change to its text."""
    text = (HEARTS.with_name(example) / f"{example}.py").read_text("utf-8")
    assert old in text
    name = f"{example}_{abs(hash((old, new)))}"
    spec = importlib.util.spec_from_file_location(name, write(f"{name}.py", text.replace(old, new)))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


import_hearts = partial(import_example, "hearts")
