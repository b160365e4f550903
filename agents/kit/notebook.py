"""What a notebook's code finds in place of IPython, under the name `_notebook`."""

import importlib
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from cardhall.agents.kit.labels import remark
from cardhall.agents.kit.tracebacks import describe_error


class Notebook:
    """One loading of a notebook, whose module has these `names`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._modules: tempfile.TemporaryDirectory[str] | None = None
        names.setdefault("display", self.display)

    @staticmethod
    def display(*values: object, **_: object) -> None:
        sys.stdout.write("".join(f"{value!r}\n" for value in values))

    @staticmethod
    def nothing(*_: object, **__: object) -> None:
        """Stands in for the rest of `IPython.display`."""

    def attempt(self, code: str, cell: int) -> None:
        """A statement that may fail, as a cell may in Jupyter, without stopping the later ones."""
        try:
            exec(compile(code, f"cell {cell}", "exec"), self._names)  # noqa: S102 - the agent's own
        except (Exception, SystemExit) as error:
            remark(f"skips a statement of cell {cell} that fails: {describe_error(error)}.")

    def run(self, name: str) -> None:
        """`%run`."""
        places = [Path(self._modules.name)] if self._modules else []
        places += [Path(self._names["__file__"]).parent]
        file = next((place / name for place in places if (place / name).exists()), Path(name))
        exec(compile(file.read_bytes(), file, "exec"), self._names)  # noqa: S102

    def write_file(self, name: str, text: str) -> None:
        """`%%writefile`, which never replaces a file: the current folder may be the user's."""
        file = Path(name)
        if file.suffix == ".py":
            if self._modules is None:
                self._modules = tempfile.TemporaryDirectory()
                sys.path.insert(0, self._modules.name)
            file = Path(self._modules.name, *(part for part in file.parts if part.strip("/\\.")))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            importlib.invalidate_caches()
        with suppress(FileExistsError), file.open("x", encoding="utf-8") as stream:
            stream.write(text)
