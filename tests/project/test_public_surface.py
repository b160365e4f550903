"""What the manual shows keeps working, and so do the games' messages and the built-ins' classes."""

import dataclasses
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import click

from cardhall.agents import Agent
from cardhall.agents.hosting import builtins_of
from cardhall.dealer import cli, decisions, envs, games
from cardhall.protocol.envelopes import Envelope
from cardhall.protocol.faults import Cause
from cardhall.protocol.games import BUILT_IN
from cardhall.protocol.ticket import TICKET_VARIABLE

MODULES = (
    "agents",
    "agents.gofish.knowledge",
    "dealer",
    "dealer.envs",
    "dealer.testing",
    "protocol",
    "protocol.cards",
    "protocol.gofish",
    "protocol.gofish.encoding",
    "protocol.sampling",
    "protocol.skipbo",
    "protocol.skipbo.encoding",
)
BUILT_IN_MODULES = (
    "generic.search",
    "gofish.baselines",
    "gofish.expert",
    "skipbo.baselines",
    "skipbo.expert",
)


def parameters(function):
    found = inspect.signature(function).parameters.values()
    written = [str(each.replace(annotation=each.empty)) for each in found if each.name != "self"]
    return [re.sub(r"<function .*>", "<function>", each) for each in written]


def members(value):
    """Fields in their order, since callers may pass and match them by position; then the rest."""
    if inspect.isfunction(value):
        return parameters(value)
    if not inspect.isclass(value):
        return []
    ours = [base for base in value.__mro__ if base.__module__.startswith("cardhall")]
    made_of = dataclasses.is_dataclass(value) or issubclass(value, tuple | Exception)
    fields = (
        parameters(value.__init__ if issubclass(value, Exception) else value) if made_of else []
    )
    fields = [field for field in fields if not field.startswith("_")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    return fields + [
        f"{name}({','.join(parameters(member))})" if callable(member) else name
        for name in sorted(names - {field.partition("=")[0] for field in fields})
        for member in [getattr(value, name)]
    ]


def usage(parameter):
    name = (
        "/".join(parameter.opts) if isinstance(parameter, click.Option) else parameter.name.upper()
    )
    return f"{name}={parameter.default}" if getattr(parameter, "show_default", False) else name


def names_and_flags():
    for name in MODULES:
        module = import_module(f"cardhall.{name}")
        for exported in module.__all__:
            yield f"cardhall.{name}.{exported}", members(getattr(module, exported))
    for name in BUILT_IN_MODULES:
        module = import_module(f"cardhall.agents.{name}")
        classes = [each for each in vars(module).values() if inspect.isclass(each)]
        yield module.__name__, sorted(each.__name__ for each in classes if issubclass(each, Agent))
    context = click.Context(cli.cardhall)
    for name in cli.cardhall.list_commands(context):
        yield f"command {name}", map(usage, cli.cardhall.get_command(context, name).params)
    yield "environment", [TICKET_VARIABLE]


def messages():
    for kind in Envelope.__subclasses__():
        yield f"message {kind.__struct_config__.tag}", parameters(kind)
    for game, definition in BUILT_IN.items():
        yield f"{game} agents", builtins_of(game)
        for kind in definition.messages:
            yield f"{game} message {kind.tag}", parameters(kind)
    yield "causes", [repr(cause.value) for cause in Cause]


def outputs(cardhall):
    def keys(*arguments):
        return json.loads(cardhall(*arguments, "--json", "--in-process").out)

    def columns(file):
        return Path(file).read_text("utf-8-sig").split()[0].split(",")

    yield "play --json", keys("play")
    checked = keys("check", "random")
    yield "check --json", [*checked, *checked["cases"][0]]
    for kind in ("match", "tournament"):
        result = keys(kind, "random", "memory", "--games", 2, "--out", kind)
        yield f"{kind} --json", [*result, *result["agents"][0]]
        yield f"{kind} --out", sorted(path.name for path in Path(kind).iterdir())
        yield f"{kind} standings.csv", columns(f"{kind}/standings.csv")
    field = keys("check", "random", "memory", "--rules", "pairs", "--seats", 2, "--csv", "a.csv")
    yield "check --json of a field", [*field, *field["agents"][0]]
    yield "check --csv", columns("a.csv")
    pair = ("random", "memory", "--games", 2)
    gauntlet = keys(
        "tournament", *pair, "--against", "expert", "--against", "b=random", "--out", "gauntlet"
    )
    yield "a gauntlet's difference", gauntlet["differences"]["random"]["memory"]
    yield "a gauntlet's standings.csv", columns("gauntlet/standings.csv")
    yield "a ladder's version", keys("ladder", *pair, "--out", "ladder")["versions"]["random"][0]
    yield "ladder standings.csv", columns("ladder/standings.csv")
    yield "a row of games", next(games("match"))
    yield "a row of decisions", next(decisions("match"))
    env = envs.gofish()
    env.reset(seed=1)
    observation = env.last()[0]
    env.step(observation["action_mask"].argmin())
    yield "an environment's observation and info", [*observation, *env.last()[-1]]


def holds(promised, found):
    """More may be added anywhere. Only flags, which have no positions, may change their order."""
    remaining = iter(found)
    return all(word in (found if word.startswith("-") else remaining) for word in promised)


def test_the_public_names_flags_and_messages(cardhall):
    surface = {
        name: list(parts) for name, parts in (*names_and_flags(), *messages(), *outputs(cardhall))
    }
    found = [f"{name}: {' '.join(parts)}".removesuffix(": ") for name, parts in surface.items()]
    Path("found.txt").write_text("\n".join(found) + "\n")
    for line in Path(__file__).with_name("public_surface.txt").read_text().splitlines():
        name, _, promised = line.partition(": ")
        assert holds(promised.split(), " ".join(surface[name]).split()), line
