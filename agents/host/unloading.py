"""Forget an author's modules after a game, so that they run afresh where nothing can be forked."""

import atexit
import gc
import os
import signal
import sys
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from cardhall.agents import system
from cardhall.agents.kit.importing import places_of
from cardhall.agents.kit.loader import AgentSource
from cardhall.agents.kit.tracebacks import is_library
from cardhall.protocol.game import Game


class Unloader:
    """The remover of an author's modules. It must be made before the agent loads.

    Installed libraries stay loaded, since they may be slow to import.
    """

    def __init__(self) -> None:
        self.has_exit_handlers = False
        """Whether the author's code has asked to be called when the process ends."""
        self._modules = dict(sys.modules)
        self._search_path = list(sys.path)
        self._folder = Path.cwd()
        self._environment: dict[str, str] | None = None
        self._agent_class: Callable[[], object] = lambda: None
        self._own_package = self._game_package = ""
        register = atexit.register

        def note_and_register(function: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
            self.has_exit_handlers |= not is_library(sys._getframe(1).f_code.co_filename)
            return register(function, *given, **named)

        vars(atexit)["register"] = note_and_register
        gc.freeze()  # The collection after each game need not look at what is here already.

    def note_loaded(self, source: AgentSource, agent_class: type, game: Game) -> None:
        self._environment = self._environment or dict(os.environ)
        self._game_package = _package(type(game).__module__)
        # An agent may itself be installed, or be one of ours under another name.
        self._own_package = _package(source.location if source.kind == "module" else "")
        if _package(agent_class.__module__) != "cardhall":
            self._own_package = self._own_package or _package(agent_class.__module__)
            self._agent_class = weakref.ref(agent_class)

    def unload(self) -> bool:
        """Drop the author's modules.

        False if the game has left something, so the process must end.
        """
        own = [name for name, module in sys.modules.copy().items() if self._is_own(name, module)]
        is_native = any(_is_extension(sys.modules[name]) for name in own)
        has_threads = threading.active_count() > 1
        if self.has_exit_handlers or is_native or has_threads or system.has_children():
            return False
        _remove_log_handlers(own)
        for name in reversed(own):
            # The collector might close a file before its buffer, and so lose what was written.
            getattr(sys.modules.pop(name), "__dict__", {}).clear()
        sys.modules["__main__"] = self._modules["__main__"]
        sys.path[:] = [each for each in sys.path if each in self._search_path or is_library(each)]
        os.chdir(self._folder)
        if self._environment and os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        gc.collect()
        gc.freeze()
        return self._agent_class() is None

    def _is_own(self, name: str, module: ModuleType) -> bool:
        if name in self._modules or _package(name) in ("cardhall", self._game_package):
            return False
        is_installed = all(map(is_library, places_of(module)))
        return _package(name) == self._own_package or not is_installed


def _package(module_name: str) -> str:
    return module_name.partition(".")[0]


def _is_extension(module: ModuleType) -> bool:
    """Whether the module is compiled code, which cannot be loaded twice in one process."""
    return any(place.endswith((".so", ".pyd")) for place in places_of(module))


def _remove_log_handlers(own_modules: list[str]) -> None:
    """Remove the author's handlers. Each load adds them anew, which would repeat every line."""
    if logging := sys.modules.get("logging"):
        named, libraries = logging.root.manager.loggerDict, sys.modules.keys() - own_modules
        own = [logger for name, logger in named.items() if _package(name) not in libraries]
        for logger in (logging.root, *own):
            for handler in list(getattr(logger, "handlers", ())):
                logger.removeHandler(handler)
                handler.close()
