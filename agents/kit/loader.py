"""Find the agent class that a source stands for."""

import inspect
import os
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NamedTuple

from cardhall.agents.kit.agent import ANY_GAME, Agent, AgentMaker, games_of
from cardhall.agents.kit.importing import import_by_name, import_file
from cardhall.agents.kit.players import BROWSER, all_players
from cardhall.agents.kit.tracebacks import closest, describe_error, own_traceback, remember_lines
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES

AgentClass = type[Agent[Any]]


class AgentSource(NamedTuple):
    """Where an agent comes from: a Python class, or a program that speaks in lines."""

    kind: Literal["builtin", "file", "module", "class", "program"]
    location: str
    """The built-in's name, the file's absolute path, the module's name or the class's name."""
    class_name: str = ""
    folder: str = ""
    """Where the agent's own modules lie, or where its program runs."""
    search_path: tuple[str, ...] = ()
    agent_class: AgentClass | None = None
    text: str = ""
    """A file's text. The dealer decodes it, which spares each agent process a slow import."""
    parameters: tuple[tuple[str, Any], ...] = ()
    """The keyword arguments for `__init__`."""
    runs_in_folder: bool = False
    """Whether a process of its own makes `folder` the current one."""
    command: tuple[str, ...] = ()
    input_file: str = ""
    """Where all that a program is told is copied to, for a debugger."""

    def with_pickled_class(
        self, pickled: bytes, lines: Mapping[str, Mapping[int, str]]
    ) -> "AgentSource":
        """Unpickle the class and its parameters, with the modules that it needs in reach.

        `lines` holds its source, by file and line number.
        """
        self.extend_search_path()
        for filename, numbered in lines.items():
            remember_lines(filename, numbered)
        agent_class, parameters = pickle.loads(pickled)  # noqa: S301 - the user's own
        return self._replace(agent_class=agent_class, parameters=parameters)

    def extend_search_path(self) -> None:
        sys.path.extend(entry for entry in self.search_path if entry not in sys.path)


def load(source: AgentSource, *, own_process: bool = False) -> dict[str, AgentMaker]:
    """The agent that `source` offers for each game that it plays, or for `ANY_GAME`.

    This runs the agent's own code. Whatever goes wrong is raised as a `Fault`. With
    `own_process`, the agent takes the place of `__main__` for good, not only while it loads.
    """
    with start_faults():
        if source.kind == "program":
            from cardhall.agents.adapter import LineAgentMaker, Program
            from cardhall.agents.host.children import Children

            program = Program(Children(), source.command, source.folder, source.input_file)
            return {ANY_GAME: LineAgentMaker(program)}
        if own_process and source.runs_in_folder:
            os.chdir(source.folder)
        classes, parameters = _load_classes(source, own_process), dict(source.parameters)
        for agent_class in classes.values() if parameters else ():
            _check_parameters(agent_class, parameters)
        if (source.kind, source.location) == ("builtin", BROWSER):
            from cardhall.agents.generic.browser.agent import BrowserMaker

            return {ANY_GAME: BrowserMaker()}
        return {game: AgentMaker(found, parameters) for game, found in classes.items()}


@contextmanager
def start_faults() -> Iterator[None]:
    """Turn whatever an agent's code raises while it is imported into a `Fault`."""
    try:
        yield
    except (Fault, KeyboardInterrupt):
        raise
    except SyntaxError as error:
        place = f" ({Path(error.filename).name}, line {error.lineno})" if error.filename else ""
        summary = f"{type(error).__name__}: {error.msg}{place}"
        raise Fault(Cause.NO_START, summary, own_traceback(error)) from None
    except BaseException as error:
        raise Fault(Cause.NO_START, describe_error(error), own_traceback(error)) from None


def maker_for(makers: Mapping[str, AgentMaker], game: Game) -> AgentMaker:
    """The maker for `game`, or else for the game that it is a variant of. Raises a `Fault`."""
    for name in (*game.lineage, ANY_GAME):
        if name in makers:
            return makers[name]
    raise wrong_game(tuple(makers), game.name)


def wrong_game(games: tuple[str, ...], wanted: str) -> Fault:
    """The fault of an agent that plays `games` at a table of another."""
    offered = " and ".join(games) or "no game"
    is_installed = not games or any(game in GAMES for game in games)
    advice = "--game chooses" if is_installed else f"{offered} is not installed here"
    return Fault(Cause.NO_START, f"it plays {offered}, but this game is {wanted} ({advice})")


def _check_parameters(agent_class: AgentClass, given: Mapping[str, Any]) -> None:
    has_init = agent_class.__init__ is not object.__init__
    signature = inspect.signature(agent_class.__init__ if has_init else lambda self: None)
    known = [
        each.replace(annotation=each.empty)
        for each in list(signature.parameters.values())[1:]
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    ]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    unknown = [name for name in given if name not in {each.name for each in known}]
    missing = [each.name for each in known if each.default is each.empty and each.name not in given]
    if unknown and not takes_any:
        problem = f"has no parameter {unknown[0]}"
    elif missing:
        problem = f"needs a value for {missing[0]}"
    else:
        return
    takes = ", ".join(map(str, known)) or "none"
    raise Fault(Cause.NO_START, f"{agent_class.__name__} {problem} (its parameters: {takes})")


def _load_classes(source: AgentSource, own_process: bool) -> dict[str, AgentClass]:
    if source.kind == "builtin":
        name = source.location
        return {
            game: players.builtin(name)
            for game, players in all_players().items()
            if name in players.builtins
        }
    source.extend_search_path()
    if source.agent_class:
        return _by_game([source.agent_class], source.agent_class.__module__)
    if source.kind == "file":
        file = Path(source.location)
        module, label = import_file(file, source.text, own_process=own_process), file.name
    else:
        label = source.location
        module = import_by_name(label, Path(source.folder), own_process=own_process)
    if not source.class_name:
        # A notebook keeps its author's earlier attempts above the last one.
        candidates = _candidates(module)
        if not candidates:
            _require_base(module, label)
        return _by_game(candidates[-1:] if label.endswith(".ipynb") else candidates, label)
    if not hasattr(module, source.class_name):
        names = ", ".join(found.__name__ for found in _candidates(module)) or "none"
        raise Fault(
            Cause.NO_START, f"{label} has no class {source.class_name} (its agents: {names})"
        )
    return _by_game([getattr(module, source.class_name)], label)


def _candidates(module: ModuleType) -> list[AgentClass]:
    """The agents that a file defines; failing that, those that it imports."""
    classes = [
        value
        for value in dict.fromkeys(v for v in vars(module).values() if isinstance(v, type))
        if issubclass(value, Agent) and not value.__module__.startswith("cardhall.")
    ]
    own = [found for found in classes if found.__module__ == module.__name__] or classes
    finished = [found for found in own if not inspect.isabstract(found)] or own[-1:]
    return [found for found in finished if not found.__name__.startswith("_")] or finished


def _require_base(module: ModuleType, label: str) -> None:
    for found in vars(module).values():
        if isinstance(found, type) and "choose" in vars(found) and not issubclass(found, Agent):
            raise Fault(
                Cause.NO_START,
                f"{label} defines no agent class: {found.__name__} needs a base class, "
                f"as in class {found.__name__}(GoFishAgent)",
            )


def _by_game(classes: list[AgentClass], label: str) -> dict[str, AgentClass]:
    *bases, last = [players.base.__name__ for players in all_players().values()]
    wanted = f"{' or '.join(bases)} (or {last}, for any other game)"
    if not classes:
        raise Fault(Cause.NO_START, f"{label} defines no agent class: subclass {wanted}")
    by_game: dict[str, list[AgentClass]] = {}
    for found in classes:
        if not (isinstance(found, type) and issubclass(found, Agent)):
            name = getattr(found, "__name__", "that")
            raise Fault(Cause.NO_START, f"{name} in {label} is not a subclass of {wanted}")
        for game in dict.fromkeys(games_of(found)):
            by_game.setdefault(game, []).append(found)
    for fitting in by_game.values():
        if len(fitting) > 1:
            names = ", ".join(found.__name__ for found in fitting)
            raise Fault(
                Cause.NO_START,
                f"{label} defines several agents ({names}): "
                f"pick one, as in {label}:{fitting[-1].__name__}",
            )
    return {game: _finished(found, label) for game, [found] in by_game.items()}


def _finished(agent_class: AgentClass, label: str) -> AgentClass:
    if missing := ", ".join(sorted(agent_class.__abstractmethods__)):
        summary = f"{agent_class.__name__} in {label} has no method {missing}"
        if misspelt := closest(missing, vars(agent_class)):
            summary += f", only {misspelt}"
        elif hasattr(sys.modules.get(agent_class.__module__), missing):
            summary += ": indent it, so that it is inside the class"
        raise Fault(Cause.NO_START, summary)
    return agent_class
