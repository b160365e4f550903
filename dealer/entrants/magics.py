"""Turn a cell of IPython into Python, line for line.

IPython's own transformer would bring a dozen packages, and gives calls that need its shell.
"""

import ast
import re
import warnings

_SPECIAL_LINE = re.compile(
    r"^(?P<indent>[ \t]*)(?:(?P<target>[\w.]+(?:, *[\w.]+)*) *= *)?"
    r"(?:(?P<sign>!|%+)(?P<word>\w*)(?P<rest>(?:.*\\\n)*.*)|\?*[\w.]+\?\??|\?\??[\w.]+)$",
    re.MULTILINE,
)
_RUN_THEIR_REST = ("time", "prun")


def parse_source(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def as_python(cell: str) -> tuple[str, bool]:
    """With whether a shell command, or a magic that may matter, was left out."""
    if parse_source(cell):
        return cell, False
    # IPython takes the indentation of the first line off all lines that have it.
    if indent := re.match(r"(?:[ \t]*\n)*([ \t]*)", cell)[1]:  # type: ignore[index]
        cell = re.sub(f"(?m)^{indent}", "", cell)
    left_out = []

    def translate(line: re.Match[str]) -> str:
        code = _python_for(line["word"], line["rest"].strip()) if line["sign"] == "%" else None
        if code is None:
            left_out.append(line["sign"] == "!" or line["word"] == "cd" or bool(line["target"]))
            code = "[]" if line["target"] else "pass"
        assignment = f"{line['target']} = " if line["target"] else ""
        return line["indent"] + assignment + code + "\n" * (line[0].count("\n") - code.count("\n"))

    return (
        (cell, False) if parse_source(cell) else (_SPECIAL_LINE.sub(translate, cell), any(left_out))
    )


def _python_for(magic: str, rest: str) -> str | None:
    if magic in _RUN_THEIR_REST and rest:
        return rest
    if magic == "run" and rest.endswith(".py"):
        return f"_notebook.run({rest.split()[-1]!r})"
    if magic == "env" and (setting := re.fullmatch(r"(\w+)[= ](.*)", rest)):
        return f"__import__('os').environ[{setting[1]!r}] = {setting[2]!r}"
    return None
