"""Digest a live class: its code, and every value that the code can reach.

A pickle would not do, as its bytes vary with the process, the hash seed and the line numbers.
"""

import copyreg
import dis
import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple

from cardhall.agents.hosting import is_library

_PLAIN_TYPES = frozenset({type(None), bool, float, complex, str, range, type(...)})
_BOOKKEEPING = frozenset(
    "__module__ __doc__ __dict__ __weakref__ __firstlineno__ __slotnames__ _abc_impl "
    "__annotations__ __annotate_func__ __annotations_cache__".split()
)
"""Attributes of a class that Python adds, some of them only when they are first used."""
_HEAP_TYPE = 1 << 9
"""The flag of a class that was made while the program ran."""
_PICKLE_PROTOCOL = 4
_SORT_TOKENS = 64
_SORT_DEPTH = 3
"""A set's members are ordered by their first tokens, down to this depth of sets within sets."""

_Parts = tuple[str, Iterable[object]]
"""A label for a value, and the values in it."""


class ClassContent(NamedTuple):
    """What a live class consists of, in a form that can be compared."""

    digest: bytes
    modules: list[str]
    """The other modules that it uses, which its own process will import from their files."""
    installed: list[str]
    """The installed classes and functions that it uses, which count by their names alone."""


def class_content(agent_class: type, parameters: Iterable[tuple[str, object]] = ()) -> ClassContent:
    reader, digest = _Reader(agent_class.__module__), hashlib.sha256()
    for token in reader.tokens((agent_class, sorted(parameters))):
        digest.update(b"%d:" % len(token))
        digest.update(token)
    modules = sorted(reader.modules - {agent_class.__module__, "__main__"})
    return ClassContent(digest.digest(), modules, sorted(reader.installed))


class _Reader:
    """A walker that turns a value into tokens, and notes the modules that it meets."""

    def __init__(self, home: str) -> None:
        self.modules: set[str] = set()
        self.installed: set[str] = set()
        self._home = home

    def tokens(self, root: object, depth: int = 0) -> Iterator[bytes]:
        waiting: list[Any] = [root]
        seen: dict[int, tuple[int, object]] = {}  # It holds each value, so that no id is reused.
        while waiting:
            value = waiting.pop()
            if type(value) in _PLAIN_TYPES:
                yield ascii(value).encode()
            elif type(value) is int:
                yield hex(value).encode()  # Python refuses to print a very long one in decimal.
            elif type(value) is bytes:
                yield b"b" + value
            elif id(value) in seen:
                yield b"again %d" % seen[id(value)][0]
            else:
                # Whether equal constants are one object is up to the compiler.
                if type(value) not in (tuple, frozenset, CodeType):
                    seen[id(value)] = (len(seen), value)
                label, found = self._take_apart(value, depth)
                parts = list(found)
                yield f"{label} of {len(parts)}".encode()
                waiting += reversed(parts)

    def _take_apart(self, value: Any, depth: int) -> _Parts:
        kind = type(value)
        if kind in (tuple, list):
            return kind.__name__, value
        if kind in (dict, MappingProxyType):
            return "dict", chain.from_iterable(value.items())
        if isinstance(value, set | frozenset):
            return "set", self._in_order(value, depth)
        if kind is CodeType:
            return "code", _code_parts(value)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return f"module {value.__name__}", ()
        if name := self._installed_name(value):
            self.installed.add(name)
            return name, ()
        if isinstance(value, type):
            self.modules.add(value.__module__)
            own = sorted(item for item in vars(value).items() if item[0] not in _BOOKKEEPING)
            return f"class {value.__name__}", (kind, value.__bases__, *own)
        if kind is FunctionType:
            return "function", self._function_parts(value)
        return "object", (kind, *_state(value))

    def _in_order(self, members: Iterable[object], depth: int) -> list[object]:
        if depth == _SORT_DEPTH:
            return []
        return sorted(
            members, key=lambda each: [*islice(self.tokens(each, depth + 1), _SORT_TOKENS)]
        )

    def _installed_name(self, value: Any) -> str | None:
        """The name under which an installed module offers this very value, if one does."""
        with suppress(Exception):  # Looking up an attribute may run the author's code.
            # `random.choice` is a method of a hidden instance, whose state is never the same.
            owner = type(getattr(value, "__self__", None))
            for module in (getattr(value, "__module__", None), owner.__module__):
                if module and self._is_installed(module):
                    name = value.__name__
                    is_built_in = isinstance(value, type) and not value.__flags__ & _HEAP_TYPE
                    if is_built_in or getattr(sys.modules[module], name, None) is value:
                        return f"{module}.{name}"
        return None

    def _is_installed(self, module: str) -> bool:
        """Whether a module counts by its name alone. The agent's own module never does."""
        top = module.partition(".")[0]
        if module == self._home and top != "cardhall" and top not in sys.stdlib_module_names:
            return False
        return _is_installed_module(module)

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield vars(function)
        used = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable has no value yet.
                used.append(cell.cell_contents)
        module = function.__globals__.get("__name__") or "__main__"
        steps = list(_instructions(function.__code__))
        if not self._is_installed(module):  # A library's decorator brings its own globals.
            self.modules.add(module)
            imported = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
            self.modules.update(name or module.partition(".")[0] for name in imported)
            names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
            used += _values(function.__globals__, names)
        yield from used
        attributes = [step.argval for step in steps if step.opcode in dis.hasname]
        for value in used:
            if isinstance(value, ModuleType) and not self._is_installed(value.__name__):
                yield from _values(vars(value), attributes)


def _is_installed_module(name: str) -> bool:
    """Whether a module belongs to Python, to an installed package or to cardhall."""
    top = name.partition(".")[0]
    if file := getattr(sys.modules.get(name), "__file__", None):
        return top == "cardhall" or (name != "__main__" and is_library(file))
    return top == "cardhall" or top in sys.stdlib_module_names


def _values(namespace: dict[str, object], names: Iterable[str]) -> list[object]:
    """The values of these names, except `__file__` and `__name__`, which only give a place."""
    wanted = dict.fromkeys(name for name in names if name not in ("__file__", "__name__"))
    return [namespace[name] for name in wanted if name in namespace]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _code_parts(code: CodeType) -> tuple[object, ...]:
    """What the code does, without its file and its line numbers."""
    arguments = (code.co_argcount, code.co_kwonlyargcount, code.co_varnames)
    return code.co_code, code.co_consts, code.co_names, code.co_exceptiontable, arguments


def _state(value: Any) -> tuple[object, ...]:
    """The values from which a copy would be made. There are none for a lock or an open file."""
    if isinstance(value, property):
        return value.fget, value.fset, value.fdel
    if isinstance(value, cached_property):
        return (value.func,)
    with suppress(Exception):  # This runs the author's code, which may raise anything.
        if hasattr(type(value), "__torch_function__"):
            return (value.tolist(),)  # A tensor's pickle holds its address in memory.
        is_wrapper = hasattr(value, "__wrapped__") and _is_installed_module(type(value).__module__)
        if is_wrapper:  # Such as `staticmethod` or `functools.cache`.
            return (value.__wrapped__,)
        if reduce := copyreg.dispatch_table.get(type(value)):
            return tuple(reduce(value))
        recipe = value.__reduce_ex__(_PICKLE_PROTOCOL)
        if isinstance(recipe, str):
            return (recipe,)
        return tuple(list(part) if isinstance(part, Iterator) else part for part in recipe)
    with suppress(Exception):
        return (vars(value),)
    return ()
