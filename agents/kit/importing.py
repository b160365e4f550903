"""Import an agent's file, whatever its name and wherever it lies."""

import codecs
import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

_PACKAGE_PREFIX = "_cardhall_agent_"
_package_numbers = itertools.count(1)


def read_source(path: Path) -> bytes | str:
    """Python source, ready for `compile`, however an editor encoded it."""
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    declares_encoding = any(b"coding" in line for line in data.splitlines()[:2])
    if not declares_encoding and data.decode(errors="ignore").encode() != data:
        return data.decode("cp1252", errors="replace")
    return data


def import_file(path: Path) -> ModuleType:
    """Run the file as a fresh module that can import the modules beside it.

    It lives in a package of its own, so that it may be called `random.py` or `my bot.py`, and
    so that relative imports work.
    """
    package_name = f"{_PACKAGE_PREFIX}{next(_package_numbers)}"
    package = module_from_spec(ModuleSpec(package_name, None, is_package=True))
    package.__path__.append(str(path.parent))
    name = f"{package_name}.{path.stem.replace('.', '_')}"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(path))))
    module.__file__ = str(path)
    sys.modules.update({package.__name__: package, module.__name__: module})
    search_first(path.parent)
    exec(compile(read_source(path), str(path), "exec", dont_inherit=True), vars(module))  # noqa: S102
    return module


def search_first(folder: Path) -> None:
    """Put `folder` first on the import path, as Python does for a script."""
    for file in folder.glob("*.py"):
        # A bot called copy.py, a classmate's perhaps, must not stand in for the real `copy`.
        if file.stem in sys.stdlib_module_names:
            with suppress(ImportError, OSError):
                if b"cardhall.agents" in file.read_bytes():
                    import_module(file.stem)
    sys.path.insert(0, str(folder))


@contextmanager
def private_imports(folder: Path) -> Iterator[None]:
    """Forget, on leaving, the modules that were imported from `folder` meanwhile.

    Agents that share a process may each have a `helper.py` of their own.
    """
    known = set(sys.modules)
    try:
        yield
    finally:
        for name in sys.modules.keys() - known:
            home = folder / name.partition(".")[0]
            file = getattr(sys.modules[name], "__file__", None)
            if file and (Path(file) == home.with_suffix(".py") or Path(file).is_relative_to(home)):
                del sys.modules[name]
