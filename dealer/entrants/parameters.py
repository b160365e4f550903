"""An agent's parameters, as in `bot.py(depth=3)` or `functools.partial(Mine, depth=3)`."""

import ast
import hashlib
import inspect
import os
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

from cardhall.agents.hosting import AgentClass
from cardhall.dealer.errors import InputError
from cardhall.protocol.limits import MAX_NAME_LENGTH
from cardhall.protocol.text import one_line

Parameters = tuple[tuple[str, Any], ...]

_WITH_PARAMETERS = re.compile(r"(.+?)\s*(\(\s*(?:\w+\s*=.*)?\))\s*", re.DOTALL)
_LITERAL_TYPES = (type(None), bool, int, float, complex, str, bytes)
_MAX_VALUES = 1000
"""A parameter may hold a large table, or even itself."""
_QUOTE_LENGTH = 80
_DIGEST_LENGTH = 6


def split_parameters(spec: str) -> tuple[str, Parameters]:
    """The spec without its parameters, and those. They are literals, so no code runs."""
    found = _WITH_PARAMETERS.fullmatch(spec)
    if found is None:
        return spec, ()
    bare, brackets = found.groups()
    problem = f"cannot read the parameters of {one_line(spec, _QUOTE_LENGTH)}"
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"agent{brackets}", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        call = None
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)) or call.args:
        raise InputError(f"{problem}: write them as in {bare}(depth=3, style='bold')")
    values: dict[str, Any] = {}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg in values:
            raise InputError(f"{problem}: name each of them once")
        try:
            values[keyword.arg] = ast.literal_eval(keyword.value)
        except (ValueError, TypeError, RecursionError):
            raise InputError(
                f"{problem}: {keyword.arg} must be a number, a text in quotes, "
                "True, False, None, or a list or dict of those"
            ) from None
    return bare, tuple(values.items())


def split_partial(agent: "partial[Any]") -> tuple[AgentClass, Parameters]:
    """Arguments that were given by position get their names."""
    if not isinstance(agent.func, type):
        raise InputError("functools.partial needs an agent class, as in partial(Mine, depth=3)")
    agent_class: AgentClass = agent.func
    _, *known = inspect.signature(agent_class.__init__).parameters.values()
    names = [each.name for each in known if each.kind is each.POSITIONAL_OR_KEYWORD]
    by_position = dict(zip(names, agent.args, strict=False))
    if len(by_position) < len(agent.args) or by_position.keys() & agent.keywords.keys():
        raise InputError(f"give each parameter of {agent_class.__name__} once, by its keyword")
    return agent_class, tuple((by_position | agent.keywords).items())


def texts_in(parameters: Parameters) -> Iterator[str]:
    """The texts and paths among the values, each of which may name a file."""
    values = [value for _, value in parameters]
    for value in values:
        if isinstance(value, str | os.PathLike):
            yield str(value)
        elif isinstance(value, list | tuple | dict) and len(values) < _MAX_VALUES:
            values += value.values() if isinstance(value, dict) else value


def as_written(parameters: Parameters) -> str:
    """`(depth=3)`, or nothing."""
    text = ", ".join(f"{name}={_shown(value)}" for name, value in parameters)
    return f"({text})" if text else ""


def variant_name(name: str, parameters: Parameters) -> str:
    """`bot-depth_3`: a name cannot hold `=` or `,`, and this one needs no quotes in a shell."""
    values = (re.findall(r"[\w.+-]+", _shown(value)) for _, value in parameters)
    parts = ("_".join([key, *words]) for (key, _), words in zip(parameters, values, strict=True))
    whole = "-".join([name, *parts])
    if len(whole) <= MAX_NAME_LENGTH:
        return whole
    digest = hashlib.sha256(whole.encode()).hexdigest()[:_DIGEST_LENGTH]
    return f"{whole[: MAX_NAME_LENGTH - _DIGEST_LENGTH - 1]}-{digest}"


def _shown(value: Any) -> str:
    """A value as text that is the same in every run, unlike the `repr` of an object or a set."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_shown(key)}: {_shown(item)}' for key, item in value.items())}}}"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(_shown, value)))}}}"
    if getattr(value, "shape", None) == ():  # One of NumPy's numbers.
        return repr(value.item())
    if isinstance(value, _LITERAL_TYPES):
        return repr(value)
    return str(getattr(value, "__name__", type(value).__name__))
