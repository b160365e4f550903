"""Pins all that users' programs may rely on. The list may grow, but never shrink."""

import dataclasses
import inspect
from importlib import import_module
from pathlib import Path

import click

from cardhall.agents.hosting import KITS
from cardhall.dealer.cli import cardhall
from cardhall.dealer.contests.standings import MatchResult, RatedStanding, TournamentResult
from cardhall.dealer.single_game import GameResult
from cardhall.protocol.envelopes import FROM_AGENT, FROM_DEALER
from cardhall.protocol.faults import Cause

MODULES = (
    "agents",
    "agents.gofish.knowledge",
    "dealer",
    "dealer.envs",
    "protocol",
    "protocol.gofish",
    "protocol.gofish.encoding",
    "protocol.skipbo",
    "protocol.skipbo.encoding",
)


def fields(kind):
    return [field.name for field in dataclasses.fields(kind) if field.init]


def members(value):
    if inspect.isfunction(value):
        return list(inspect.signature(value).parameters)
    if not inspect.isclass(value):
        return []
    ours = [base for base in value.__mro__ if base.__module__.startswith("cardhall")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names - {"tag", "type"} if not name.startswith("_"))


def surface():
    for name in MODULES:
        module = import_module(f"cardhall.{name}")
        for exported in module.__all__:
            yield f"cardhall.{name}.{exported}", members(getattr(module, exported))
    for kind in (GameResult, MatchResult, TournamentResult, RatedStanding):
        yield f"result {kind.__name__}", fields(kind)
    context = click.Context(cardhall)
    for name in cardhall.list_commands(context):
        options = [
            p for p in cardhall.get_command(context, name).params if isinstance(p, click.Option)
        ]
        yield f"command {name}", [flag for option in options for flag in option.opts]
    for kind in (*FROM_AGENT, *FROM_DEALER):
        yield f"message {kind.tag}", fields(kind)
    for game, kit in KITS.items():
        yield f"{game} agents", list(kit.builtins)
        for kind in kit.public.messages:
            yield f"{game} message {kind.tag}", fields(kind)
    yield "causes", [cause.value.replace(" ", "_") for cause in Cause]


def test_the_public_names_flags_and_messages():
    found = [f"{name}: {' '.join(parts)}".removesuffix(": ") for name, parts in surface()]
    Path("found.txt").write_text("\n".join(found) + "\n")
    assert found == Path(__file__).with_name("public_surface.txt").read_text().splitlines()
