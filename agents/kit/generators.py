"""Seed the global generators of `random` and `numpy.random`, so that games with them repeat."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_NUMPY = "numpy.random"
_WHILE_LOADING = "loading"
"""Stands in for a game's seed before there is a game."""
_NUMPY_SEED_BITS = 32


class GlobalGenerators:
    """The seeder of the global generators. It must be made before the agent loads.

    A generator that the author seeds while loading is left alone. This is also an import hook,
    which takes over NumPy's generator if the agent imports it. Importing it here would be slow.
    """

    def __init__(self) -> None:
        self._seeders: dict[str, Any] = {}
        """By the module's name, its own `seed` function."""
        self._seeded_by_author: set[str] = set()
        self._state_of_random: tuple[Any, ...] | None = None
        self._seed = _WHILE_LOADING
        for module in filter(None, (random, sys.modules.get(_NUMPY))):
            self._take_over(module)
        sys.meta_path.insert(0, self)

    def begin_loading(self) -> None:
        """Start again, because the agent is about to be loaded once more in this process."""
        self._seeded_by_author.clear()
        self.begin_game(_WHILE_LOADING)

    def before_forks(self) -> None:
        """Save the state that the author has seeded, since Python reseeds `random` in each fork."""
        if random.__name__ in self._seeded_by_author:
            self._state_of_random = random.getstate()
        # NumPy imports this part on first use, which would take each game 30 ms.
        getattr(sys.modules.get("numpy"), "random", None)

    def begin_game(self, seed: str) -> None:
        self._seed = seed
        if self._state_of_random:
            random.setstate(self._state_of_random)
        for name in self._seeders.keys() - self._seeded_by_author:
            self._reseed(name)

    def close(self) -> None:
        """Give the modules their own `seed` functions back."""
        sys.meta_path.remove(self)
        for name, real_seed in self._seeders.items():
            vars(sys.modules[name])["seed"] = real_seed

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _NUMPY else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_take_over(module: ModuleType) -> None:
                run(module)
                self._take_over(module)

            vars(spec.loader)["exec_module"] = run_and_take_over
        return spec

    def _take_over(self, module: ModuleType) -> None:
        name = module.__name__
        self._seeders[name] = real_seed = module.seed

        def seed(*arguments: Any, **keywords: Any) -> None:
            real_seed(*arguments, **keywords)
            is_given = next(iter([*arguments, *keywords.values()]), None) is not None
            if is_given and self._seed == _WHILE_LOADING:
                self._seeded_by_author.add(name)

        # Pickle finds a function by these names.
        seed.__module__, seed.__qualname__ = name, seed.__name__
        vars(module)["seed"] = seed
        self._reseed(name)

    def _reseed(self, name: str) -> None:
        text = f"{self._seed} {name}"  # `self.rng` has the bare seed, and must draw otherwise.
        seed = random.Random(text).getrandbits(_NUMPY_SEED_BITS) if name == _NUMPY else text
        self._seeders[name](seed)
