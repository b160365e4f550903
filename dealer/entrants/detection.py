"""Tell agents from helper files without running either."""

import ast
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from cardhall.agents.hosting import all_players
from cardhall.dealer.common.files import decode
from cardhall.dealer.entrants.ancestry import subclasses_an_agent
from cardhall.dealer.entrants.python_files import is_notebook, modules_imported, parse_python

AgentTest = Callable[[Path], bool]


def defines_agent(file: Path) -> bool:
    """True also for a file that tries to and is broken, so that its author hears of it."""
    if is_notebook(file) and file.is_file():
        return parse_python(file) is None or subclasses_an_agent(file)
    if not _may_enter(file):
        return False
    return subclasses_an_agent(file) or (looks_like_agent(file) and not _is_helper(file))


def looks_like_agent(file: Path) -> bool:
    """Judges by the one file: it does not parse, or has a subclass with `choose` or of an `Agent`.

    The first release used this test alone, and the runs that it stored resume by it.
    """
    if not _may_enter(file):
        return False
    tree = parse_python(file)
    if tree is None:
        return True
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    return any(
        any(ast.unparse(base).endswith("Agent") for base in found.bases)
        or any(isinstance(item, ast.FunctionDef) and item.name == "choose" for item in found.body)
        for found in classes
        if found.bases
    )


def is_starter(file: Path) -> bool:
    """Whether a file is as `cardhall new` wrote it, but for its spacing."""
    try:
        if not (starters := _starters(file.suffix.lower())) or not file.is_file():
            return False
        text = "".join(decode(file.read_bytes()).split())
    except OSError:
        return False
    return any(starter.fullmatch(text) for starter in starters)


@cache
def _starters(suffix: str) -> list[re.Pattern[str]]:
    files = filter(None, (players.starters().get(suffix) for players in all_players().values()))
    texts = ("".join(file.read_text("utf-8").split()) for file in files)
    # These are the blanks in the starter for any game.
    return [re.compile(re.sub("GAME|OPPONENTS", r"[\\w-]+", re.escape(text))) for text in texts]


def _may_enter(file: Path) -> bool:
    return file.suffix.lower() == ".py" and file.is_file() and not file.name.startswith("test_")


def _is_helper(file: Path) -> bool:
    """A sound module that does without cardhall, and that an agent beside it imports."""
    if parse_python(file) is None or "cardhall" in modules_imported(file):
        return False
    users = (other for other in file.parent.glob("*.py") if file.stem in modules_imported(other))
    return any(_may_enter(user) and subclasses_an_agent(user) for user in users)
