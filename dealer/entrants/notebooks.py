"""The code of a Jupyter notebook, as a module that defines its agent and runs no contest."""

import ast
import re
import warnings
from collections.abc import Iterator

import msgspec

NOTEBOOK_SUFFIX = ".ipynb"

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_MAGICS_OF_PYTHON = ("capture", "file", "prun", "time", "writefile")
"""After any other, the cell is not Python, or is not run as a part of the module."""
_LINE_MAGIC = re.compile(r"^([ \t]*)([%!].*|[\w.]+\?\??)$", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:class|def) ", re.MULTILINE)
_NOTEBOOK_NAMES = ("display", "get_ipython")
_NOTEBOOK_MODULES = re.compile(r"IPython\b|google\.colab\b|cardhall\.dealer\b(?!\.Deck$)")
"""These serve the author's own experiments, and never the agent."""


class _Cell(msgspec.Struct):
    """One cell of a notebook's file."""

    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    """A notebook's file, in format 4."""

    cells: list[_Cell]


def notebook_code(text: str) -> str:
    """The code cells in their order. Raises `ValueError` if the text is no notebook."""
    experiments = set(_NOTEBOOK_NAMES)
    cells = {}
    for number, cell in enumerate(msgspec.json.decode(text, type=_Notebook).cells, start=1):
        source = re.sub(r"\r\n?", "\n", "".join(cell.source))
        magic = _CELL_MAGIC.match(source)
        if cell.cell_type == "code" and (not magic or magic[1] in _MAGICS_OF_PYTHON):
            cells[number] = _cell_code(source, experiments)
    last_definition = max((n for n, code in cells.items() if _DEFINITION.search(code)), default=0)
    return "\n".join(
        f"# Cell {number}\n{code if number <= last_definition else _optional(code)}\n"
        for number, code in cells.items()
    )


def _optional(code: str) -> str:
    """Cells after the last definition mostly plot results, and may fail as they do in Jupyter."""
    return f"try:\n    exec({code!r})\nexcept Exception:\n    pass"


def _cell_code(source: str, experiments: set[str]) -> str:
    """Without the statements that use a name in `experiments`. What those bind is added to it."""
    if parse_source(source) is None:
        source = _LINE_MAGIC.sub(
            lambda line: f"{line[1]}{'pass  ' * bool(line[1])}# {line[2]}", source
        )
    tree = parse_source(source)
    if tree is None:  # A scrap is left out, but the author must hear of an error in the agent.
        return source if _DEFINITION.search(source) else ""
    lines = source.split("\n")
    for statement in tree.body:
        if _is_experiment(statement, experiments):
            span = slice(statement.lineno - 1, statement.end_lineno)
            lines[span] = [f"# {line}" for line in lines[span]]
    return "\n".join(lines)


def _is_experiment(statement: ast.stmt, experiments: set[str]) -> bool:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        bound = dict(_imported(statement))
        unwanted = {name for name, dotted in bound.items() if _NOTEBOOK_MODULES.match(dotted)}
        experiments |= unwanted
        return unwanted == bound.keys()
    if isinstance(statement, ast.ClassDef):
        return False
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name | ast.Subscript):
        return True  # It only shows a value, or is a magic without its sign, such as `ls`.
    assigned = _stored_in(statement)
    if experiments.isdisjoint(_names_used(statement)):
        if isinstance(statement, ast.Assign):
            experiments -= assigned
        return False
    if isinstance(statement, ast.FunctionDef):
        experiments.add(statement.name)
        return False
    experiments |= assigned
    return True


def _names_used(statement: ast.stmt) -> set[str]:
    """The names that it needs from earlier statements: not its own arguments or loop variables."""
    used: set[str] = set()
    own = _stored_in(statement) if isinstance(statement, ast.FunctionDef) else set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            used.add(node.id)
        elif isinstance(node, ast.AugAssign):
            used |= _stored_in(node.target)
        elif isinstance(node, ast.For | ast.comprehension):
            own |= _stored_in(node.target)
        elif isinstance(node, ast.arg):
            own.add(node.arg)
    return used - own


def _stored_in(tree: ast.AST) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that it binds, with the dotted name that it imports."""
    parent = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
    for alias in statement.names:
        yield alias.asname or alias.name.partition(".")[0], parent + alias.name


def parse_source(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
