"""Read Python files without running them."""

import ast
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

from cardhall.dealer.common.files import decode
from cardhall.dealer.entrants.magics import parse_source
from cardhall.dealer.entrants.notebooks import (
    NOTEBOOK_SUFFIX,
    Translation,
    translate_notebook,
    translate_script,
)

PYTHON_SUFFIXES = (".py", NOTEBOOK_SUFFIX)


def is_notebook(file: Path) -> bool:
    return file.suffix.lower() == NOTEBOOK_SUFFIX


def read_python(file: Path) -> Translation:
    """Raises `OSError`, or `ValueError` for a damaged notebook."""
    data = file.read_bytes()
    if is_notebook(file):
        return translate_notebook(decode(data))
    try:
        text = decode_source(data)  # As Python reads it, which heeds a `coding:` comment.
    except (SyntaxError, ValueError, LookupError):
        text = decode(data)
    return translate_script(text)


def parse_python(file: Path) -> ast.Module | None:
    try:
        return parse_source(read_python(file).code)
    except (OSError, ValueError):
        return None


def imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the dotted name that it stands for.

    A relative import keeps its leading dots, and `from a import *` gives `("*", "a.*")`.
    """
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            parent = "." * node.level + (f"{node.module}." if node.module else "")
            for alias in node.names:
                yield alias.asname or alias.name, parent + alias.name


def modules_imported(file: Path) -> set[str]:
    """The outermost names of the modules that a file imports."""
    tree = parse_python(file)
    return {dotted.lstrip(".").partition(".")[0] for _, dotted in imports(tree)} if tree else set()
