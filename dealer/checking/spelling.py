"""Find the methods of a Python agent that are never called because their names are misspelt."""

import ast
from collections.abc import Iterator

from cardhall.agents.hosting import closest
from cardhall.dealer.entrants.entrant import Entrant, PythonEntrant
from cardhall.dealer.entrants.python_files import parse_source

_OPTIONAL_METHODS = ("__init__", "observe")


def misspelt_methods(entrant: Entrant) -> Iterator[str]:
    """Warnings, in sentences that go after the agent's name."""
    text = entrant.code.text if isinstance(entrant, PythonEntrant) else ""
    nodes = list(ast.walk(parse_source(text) or ast.Pass()))
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for body in (node.body for node in nodes if isinstance(node, ast.ClassDef)):
        methods = [each.name for each in body if isinstance(each, ast.FunctionDef)]
        absent = [name for name in _OPTIONAL_METHODS if name not in methods]
        for name in methods if "choose" in methods else ():
            if name not in used and (meant := closest(name, absent)):
                yield f"has a method {name} that is never called: did you mean {meant}?"
