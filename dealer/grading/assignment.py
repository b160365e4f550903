"""An assignment: the rules under which students and graders play, and what earns points."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import chdir
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from cardhall.agents.hosting import RANDOM, builtins_of
from cardhall.dealer.common.files import has_folder, read_input
from cardhall.dealer.common.options import DEFAULT_TIMEOUT, flag_for
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.protocol.game import Game, Options
from cardhall.protocol.games import DEFAULT_GAME

SUFFIX = ".toml"
DEFAULT_GAMES = 500
POINT_DIGITS = 2


class Criterion(NamedTuple):
    """Something that earns points: passing the check, or a score against an opponent."""

    name: str
    points: float
    against: str | None = None
    """The opponent's spec. Without one, this is the check."""
    zero_at: float = 0.0
    full_at: float = 1.0

    def points_for(self, score: float) -> float:
        """The points, which rise evenly from `zero_at` to `full_at`. A passed check scores 1."""
        share = (score - self.zero_at) / (self.full_at - self.zero_at)
        return round(self.points * min(max(share, 0.0), 1.0), POINT_DIGITS)


class Assignment(NamedTuple):
    """The content of an assignment's file."""

    file: Path
    title: str
    game: Game
    options: Options
    seats: int
    timeout: float
    games: int
    entry: str
    late_penalty: float
    criteria: list[Criterion]

    @property
    def max_points(self) -> float:
        return round(sum(criterion.points for criterion in self.criteria), POINT_DIGITS)

    @property
    def flags(self) -> str:
        """The flags that give another command the same rules."""
        values = {"game": self.game.name, **self.options, "timeout": f"{self.timeout:g}"}
        return " ".join(f"{flag_for(name)} {value}" for name, value in values.items())

    def opponents(self, *, skips_missing: bool = False) -> dict[str, Entrant]:
        """The opponents by their specs. A file is looked for in the assignment's folder."""
        found = {}
        for spec in dict.fromkeys(each.against for each in self.criteria if each.against):
            try:
                with chdir(self.file.parent):
                    found[spec] = opponent = parse_entrant(spec, self.game.name)
                if opponent.is_person or opponent.is_remote:
                    raise InputError("it must be a program")
            except InputError as error:
                is_file = has_folder(spec) or "." in spec
                if not (skips_missing and is_file):
                    raise InputError(f'{self.file}: against = "{spec}": {error}') from None
        return found


class _Kind(NamedTuple):
    """What a key's value may be."""

    allowed: str
    fits: Callable[[Any], object]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


_ONE_LINE = re.compile(r" *[^\0- \x7f][^\0-\x1f\x7f]*")
_TEXT = _Kind("a text in quotes", lambda value: type(value) is str and _ONE_LINE.fullmatch(value))
_COUNT = _Kind("a whole number above 0", lambda value: type(value) is int and value > 0)
_SHARE = _Kind("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1)
_KEYS = {
    "title": _TEXT,
    "game": _TEXT,
    "seats": _COUNT,
    "timeout": _Kind("a number of seconds above 0", lambda value: _is_number(value) and value > 0),
    "games": _COUNT,
    "entry": _TEXT,
    "late_penalty": _SHARE,
    "criterion": _Kind(
        "one or more tables, each under the heading [[criterion]]",
        lambda value: value and isinstance(value, list) and all(type(v) is dict for v in value),
    ),
}
_CRITERION_KEYS = {
    "name": _TEXT,
    "points": _Kind("a number from 0 up", lambda value: _is_number(value) and value >= 0),
    "check": _Kind("true", lambda value: value is True),
    "against": _TEXT,
    "zero_at": _SHARE,
    "full_at": _SHARE,
}


def read_assignment(file: Path) -> Assignment:
    """Raises `InputError`, which names the key that is wrong and what is allowed."""
    if file.suffix.lower() != SUFFIX:
        raise InputError(f"{file} is no assignment: name a {SUFFIX} file first")
    text = read_input(file, "assignment")
    try:
        return _assignment(file, tomllib.loads("\n".join(text.splitlines())))
    except (tomllib.TOMLDecodeError, InputError) as error:
        advice = r" (\ begins an escape here, so write / in a path)" if "\\" in text else ""
        raise InputError(f"{file}: {error}{advice}") from None


def template(game: Game) -> str:
    """A commented assignment that works as it is."""
    options = settle_options(game, game.seats[0], {})
    lines = [
        f"{each.name} = {options[each.name]!r}".replace("'", '"')
        + (f"  # {' or '.join(map(str, each.choices))}" if each.choices else "")
        for each in game.options
    ]
    # It is one that an untouched starter does not beat.
    opponent = "greedy" if "greedy" in builtins_of(game.name) else RANDOM
    return Template(Path(__file__).with_name("assignment.txt").read_text("utf-8")).substitute(
        title=game.title,
        game="\n".join([f'"{game.name}"', *lines]),
        seats=game.seats[0],
        games=DEFAULT_GAMES,
        opponent=opponent,
        zero_at=round(1 / game.seats[0], 2),
        full_at=round(1.3 / game.seats[0], 2),
    )


def _assignment(file: Path, table: dict[str, Any]) -> Assignment:
    name = table.get("game", DEFAULT_GAME)
    game = find_game(name if _TEXT.fits(name) else DEFAULT_GAME)
    own = {each.name: _COUNT if each.kind is int else _TEXT for each in game.options}
    _require(table, _KEYS | own, needed=("title", "criterion"))
    if (seats := table.get("seats", game.seats[0])) not in game.seats:
        raise InputError(f"seats must be {game.seats[0]} to {game.seats[-1]}, not {seats}")
    criteria = [_criterion(each, number) for number, each in enumerate(table["criterion"], start=1)]
    if len({each.name for each in criteria}) < len(criteria):
        raise InputError("each criterion needs a name of its own")
    return Assignment(
        file,
        table["title"].strip(),
        game,
        settle_options(game, seats, {name: table.get(name) for name in own}),
        seats,
        float(table.get("timeout", DEFAULT_TIMEOUT)),
        table.get("games", DEFAULT_GAMES),
        table.get("entry", ""),
        table.get("late_penalty", 0),
        criteria,
    )


def _criterion(table: dict[str, Any], number: int) -> Criterion:
    try:
        _require(table, _CRITERION_KEYS, needed=("name", "points"))
        if ("check" in table) == ("against" in table):
            raise InputError(
                'it needs either check = true or an opponent, as in against = "random"'
            )
        if table.pop("check", False):
            if extra := table.keys() & {"zero_at", "full_at"}:
                raise InputError(f"{min(extra)} goes with against, and not with check")
        else:
            _require(table, _CRITERION_KEYS, needed=("zero_at", "full_at"))
            if table["zero_at"] >= table["full_at"]:
                raise InputError("full_at must be above zero_at")
    except InputError as error:
        raise InputError(f"in criterion {number}, {error}") from None
    return Criterion(**table)


def _require(table: Mapping[str, Any], kinds: Mapping[str, _Kind], needed: tuple[str, ...]) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"there is no key {key}: the keys are {', '.join(kinds)}")
        if not kinds[key].fits(value):
            raise InputError(f"{key} must be {kinds[key].allowed}, not {value!r}")
    for key in needed:
        if key not in table:
            raise InputError(f"{key} is missing: it must be {kinds[key].allowed}")
