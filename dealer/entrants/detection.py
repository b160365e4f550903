"""Tell agents from helper files, by following classes' bases from file to file. Nothing is run."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from cardhall.agents.hosting import RANDOM, all_players, players_of
from cardhall.dealer.entrants.files import module_paths, modules_imported
from cardhall.dealer.entrants.languages import text_of
from cardhall.dealer.entrants.python_files import imports, is_notebook, parse_python
from cardhall.protocol.games import GAMES

_KIT_CLASSES = frozenset(
    name
    for players in all_players().values()
    for name in (players.base.__name__, *(each.class_name for each in players.builtins.values()))
)
_MAX_NAMES = 1000
"""Files that import one another can make ever longer names, so the search needs an end."""

_Name = tuple[Path, str]
"""A dotted name, and the file in which it is written."""


def defines_agent(file: Path) -> bool:
    """Whether a file defines an agent. A broken one counts, so that its author sees the error."""
    is_module = file.suffix.lower() == ".py" and not file.name.startswith("test_")
    if not ((is_module or is_notebook(file)) and file.is_file()):
        return False
    if (tree := parse_python(file)) is None or _has_agent(file, tree):
        return True
    return is_module and any(map(_is_meant_as_agent, _classes(tree))) and not _is_helper(file)


def starter_text(game: str, suffix: str) -> str:
    text = players_of(game).starters()[suffix].read_text("utf-8")
    opponents = " ".join([RANDOM] * (GAMES[game].seats[0] - 1))
    return re.sub(r"\bGAME\b", game, text).replace("OPPONENTS", opponents)


def is_starter(file: Path) -> bool:
    """Whether a file is as `cardhall new` wrote it, but for its spacing."""
    starters = _starters(file.suffix.lower())
    text = "".join(text_of(file).split()) if starters else ""
    return any(starter.fullmatch(text) for starter in starters)


@cache
def _starters(suffix: str) -> list[re.Pattern[str]]:
    files = filter(None, (players.starters().get(suffix) for players in all_players().values()))
    texts = ("".join(file.read_text("utf-8").split()) for file in files)
    # These are the blanks in the starter for any game.
    return [re.compile(re.sub("GAME|OPPONENTS", r"[\\w-]+", re.escape(text))) for text in texts]


def _classes(tree: ast.Module) -> list[ast.ClassDef]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]


def _is_meant_as_agent(node: ast.ClassDef) -> bool:
    """Whether a class looks like an agent, though its base is misspelt or cannot be found."""
    chooses = any(isinstance(item, ast.FunctionDef) and item.name == "choose" for item in node.body)
    return any(chooses or ast.unparse(base).endswith("Agent") for base in node.bases)


def _is_helper(file: Path) -> bool:
    """Whether an agent beside this module imports it, and the module does not import cardhall."""
    users = (other for other in file.parent.glob("*.py") if file.stem in modules_imported(other))
    return "cardhall" not in modules_imported(file) and any(
        (tree := parse_python(user)) and _has_agent(user, tree) for user in users
    )


def _has_agent(file: Path, tree: ast.Module) -> bool:
    """Whether one of its classes descends from the kit's agents. In agent.py, imports count too."""
    waiting = [(file, node.name) for node in _classes(tree)]
    waiting += [(file, bound) for bound, _ in imports(tree) if file.name == "agent.py"]
    seen: set[_Name] = set()
    while waiting and len(seen) < _MAX_NAMES:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        place, dotted = name
        if module := parse_python(place):
            waiting += [(place, base) for base in _defined_from(dotted, module)]
            for origin in _imported_from(dotted, module):
                if origin.startswith("cardhall.agents.") and origin.split(".")[-1] in _KIT_CLASSES:
                    return True
                waiting += _locate(origin, place, file.parent)
    return False


def _defined_from(dotted: str, tree: ast.Module) -> Iterator[str]:
    """The bases of the class of this name, or the name that is assigned to it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and node.name == dotted:
            yield from filter(None, map(_dotted_name, node.bases))
        elif isinstance(node, ast.Assign) and dotted in map(_dotted_name, node.targets):
            yield from filter(None, [_dotted_name(node.value)])


def _imported_from(dotted: str, tree: ast.Module) -> Iterator[str]:
    for bound, origin in imports(tree):
        if f"{dotted}.".startswith(f"{bound}."):
            yield origin + dotted.removeprefix(bound)
        elif bound == origin and dotted.partition(".")[0] == bound.partition(".")[0]:
            yield dotted  # `import a.b` binds all of `a`.
        elif bound == "*":
            yield origin.removesuffix("*") + dotted


def _locate(origin: str, importer: Path, folder: Path) -> Iterator[_Name]:
    """Each module along a dotted name, with the rest of the name."""
    parts = origin.lstrip(".").split(".")
    if level := len(origin) - len(origin.lstrip(".")):
        package = importer.parent.joinpath(*[".."] * (level - 1)).resolve()
        places = [str(package)]
        yield package / "__init__.py", ".".join(parts)
    else:
        is_known = parts[0] in sys.stdlib_module_names or parts[0] == "cardhall"
        installed = [] if is_known else module_paths(parts[0], sys.path, or_installed=True)
        places = [str(folder), *(str(path.parent) for path in installed)]
    for depth, part in enumerate(parts[:-1], start=1):
        found = PathFinder.find_spec(part, places)
        if found is None:
            return
        if found.origin and found.origin.endswith(".py"):
            yield Path(found.origin), ".".join(parts[depth:])
        places = list(found.submodule_search_locations or ())


def _dotted_name(node: ast.expr) -> str | None:
    """`a.B` for `a.B` and for `a.B[T]`."""
    if isinstance(node, ast.Subscript):
        node = node.value
    return ast.unparse(node) if isinstance(node, ast.Name | ast.Attribute) else None
