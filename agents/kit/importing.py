"""Import an agent's file, whatever its name and wherever it lies."""

import itertools
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from cardhall.agents.kit.tracebacks import remember_lines, split_lines

_PACKAGE_PREFIX = "_cardhall_agent_"
_package_numbers = itertools.count(1)


def import_file(path: Path, text: str, *, own_process: bool) -> ModuleType:
    """Run the file's text as a fresh module that can import the modules beside it.

    It lives in a package of its own, so that it may be called `random.py` or `my bot.py`, and
    so that relative imports work.
    """
    importer = _FileImporter(f"{_PACKAGE_PREFIX}{next(_package_numbers)}", path, text)
    for spec in importer.specs.values():
        sys.modules[spec.name] = module_from_spec(spec)
    _import_shadowed_modules(path.parent)
    sys.path.insert(0, _AgentFolder.of(importer))
    module = sys.modules[importer.name]
    importer.run(module, own_process=own_process)
    return module


def import_by_name(name: str, folder: Path, *, own_process: bool) -> ModuleType:
    """Import a module with `folder` first on the import path, as Python has it for a script."""
    _import_shadowed_modules(folder)
    sys.path.insert(0, str(folder))
    with _standing_in_for_main(name, for_good=own_process):
        return import_module(name)


class _FileImporter(SourceFileLoader):
    """The finder and loader of one agent file, and of the package that is made up for it."""

    def __init__(self, package: str, file: Path, text: str) -> None:
        super().__init__(f"{package}.{file.stem.replace('.', '_')}", str(file))
        self.package, self.file, self.text = package, file, text
        home, own = ModuleSpec(package, None), ModuleSpec(self.name, self, origin=self.path)
        home.submodule_search_locations = [str(file.parent)]
        own.has_location = True
        self.specs = {package: home, self.name: own}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self.specs.get(name)

    def get_code(self, fullname: str | None) -> CodeType:
        return compile(self.text, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        """Python calls this in a child process of the agent, which is the agent's alone."""
        self.run(module, own_process=True)

    def run(self, module: ModuleType, *, own_process: bool) -> None:
        remember_lines(self.path, dict(enumerate(split_lines(self.text), start=1)))
        with _standing_in_for_main(self.name, for_good=own_process):
            super().exec_module(module)


class _AgentFolder(str):
    """The entry of `sys.path` for an agent's folder, which carries the agent to its children.

    A child that `multiprocessing` starts afresh must import the agent's module by its made-up
    name. It gets a pickled copy of `sys.path` first, and unpickling this entry teaches it how.
    """

    importer: _FileImporter

    @classmethod
    def of(cls, importer: _FileImporter) -> "_AgentFolder":
        entry = cls(importer.file.parent)
        entry.importer = importer
        return entry

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_importable, (self.importer.package, self.importer.file, self.importer.text)


def _make_importable(package: str, file: Path, text: str) -> _AgentFolder:
    importer = _FileImporter(package, file, text)
    _import_shadowed_modules(file.parent)
    sys.meta_path.insert(0, importer)
    return _AgentFolder.of(importer)


@contextmanager
def _standing_in_for_main(name: str, *, for_good: bool) -> Iterator[None]:
    """Let `__main__` answer with the names of the module `name`, and then with its own.

    A pickle that the agent's file wrote when it ran as a script looks for its classes there.
    """
    real = sys.modules["__main__"]

    def look_up(attribute: str) -> Any:
        own = vars(sys.modules.get(name, real))
        return own[attribute] if attribute in own else getattr(real, attribute)

    # With this spec, a child process does not run the file a second time as its main module.
    stand_in = module_from_spec(ModuleSpec("__main__", None))
    vars(stand_in)["__getattr__"] = look_up
    sys.modules["__main__"] = stand_in
    try:
        yield
    finally:
        if not for_good:
            sys.modules["__main__"] = real


def _import_shadowed_modules(folder: Path) -> None:
    """Import the real `copy` first if the folder has a bot called copy.py, and likewise others."""
    for file in folder.glob("*.py"):
        if file.stem in sys.stdlib_module_names:
            with suppress(ImportError, OSError):
                if b"cardhall.agents" in file.read_bytes():
                    import_module(file.stem)


class PrivateImports:
    """One agent's folders and modules, which Python knows only within a `with` block of this.

    Agents that share a process may each have a `helper.py` of their own.
    """

    def __init__(self, working_folder: str | None = None) -> None:
        """With a `working_folder`, that is the current one meanwhile."""
        self._working_folder = working_folder
        self._folders: list[str] = []
        self._modules: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        """Other agents' modules of the same names, which are put aside meanwhile."""

    def __enter__(self) -> None:
        if self._working_folder:
            self._outer_folder = os.getcwd()  # noqa: PTH109 - pathlib would slow every move
            os.chdir(self._working_folder)
        self._outer_path = sys.path
        sys.path = self._folders + sys.path
        if self._modules:
            self._hidden = {
                name: sys.modules[name] for name in self._modules if name in sys.modules
            }
            sys.modules.update(self._modules)
        self._known = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        if self._working_folder:
            os.chdir(self._outer_folder)
        inner_path, sys.path = sys.path, self._outer_path
        if len(inner_path) != len(sys.path) + len(self._folders):
            surplus = Counter(inner_path) - Counter(sys.path)
            self._folders = [each for each in dict.fromkeys(inner_path) if each in surplus]
        if len(sys.modules) > self._known:  # The new modules stand last in the dict.
            new = list(sys.modules.items())[self._known :]
            self._modules |= {name: module for name, module in new if self._is_own(name, module)}
        if self._modules:
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update(self._hidden)

    def _is_own(self, name: str, module: ModuleType) -> bool:
        homes = [Path(folder, name.partition(".")[0]).absolute() for folder in self._folders]
        return any(
            place == home.with_suffix(".py") or place.is_relative_to(home)
            for place in map(Path, places_of(module))
            for home in homes
        )


def places_of(module: ModuleType) -> list[str]:
    """The module's file, or the folders of a package that has no file."""
    names = getattr(module, "__dict__", {})  # A lazy module would import something for `getattr`.
    return [names["__file__"]] if names.get("__file__") else list(names.get("__path__", ()))
