"""The zip that students get and the one that Gradescope gets, each with a wheel of cardhall."""

import base64
import csv
import hashlib
import io
import re
import shlex
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from string import Template

from cardhall.agents.hosting import players_of
from cardhall.dealer.common.files import file_stem
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.wording import options_in_words
from cardhall.dealer.entrants.archives import zipped
from cardhall.dealer.entrants.copies import AgentBundle, File, Files
from cardhall.dealer.entrants.detection import starter_text
from cardhall.dealer.errors import InputError
from cardhall.dealer.grading.assignment import Assignment, Criterion
from cardhall.dealer.referee import seeds
from cardhall.protocol.game import Game
from cardhall.protocol.games import BUILT_IN, GAMES

SEED_FILE = "seed.txt"
"""Lies beside the assignment in an autograder. A seed in a command could be read by any user."""

_QUOTED_SECTIONS = {
    "A bot in Python": ("agents", "The class", "The view", "When it goes wrong"),
    "A bot in C, C++, Java or JavaScript": ("languages", "The lines", "When it goes wrong"),
}
"""By their heading in the handout: a page of the manual, and its sections."""
_LINK = re.compile(r"\[([^\]]+)\]\([\w./#-]+\)")
_LAYERS = ("agents", "dealer", "protocol")
_NOT_PACKAGED = ("__pycache__", "javascript")
_TAG = "py3-none-any"
_WHEEL = f"Wheel-Version: 1.0\nGenerator: cardhall\nRoot-Is-Purelib: true\nTag: {_TAG}\n"


def handout(assignment: Assignment) -> Files:
    """The files for students. The instructor's opponents stay out, as they may be the solution."""
    for spec, opponent in assignment.opponents().items():
        if not opponent.is_built_in:
            notify(f"The opponent {spec} is not in the handout. Add it, unless it is a secret.")
    name, data = wheel()
    game = assignment.game.name
    stem = f"starters/{file_stem(Path(assignment.entry).stem or 'bot')}"
    texts = {stem + suffix: starter_text(game, suffix) for suffix in players_of(game).starters()}
    texts["README.md"] = _readme(assignment, name, starter=f"{stem}.py")
    return _files(texts) | _basics(assignment, name, data)


def autograder(assignment: Assignment) -> Files:
    """The files for Gradescope. They hold a new seed, so that all bots play the same deals."""
    name, data = wheel()
    blanks = {"wheel": name, "assignment": shlex.quote(assignment.file.name)}
    scripts = {"setup.sh": "setup.sh", "run_autograder": "run_autograder.sh"}
    files = {
        PurePosixPath(name): File(_filled(source, blanks).encode(), is_executable=True)
        for name, source in scripts.items()
    }
    folder = assignment.file.resolve().parent
    for spec, opponent in assignment.opponents().items():
        own, content = AgentBundle.of(opponent)
        if own and content:
            if opponent.origins or Path(spec).is_absolute() or not own.is_relative_to(folder):
                raise InputError(
                    f"for Gradescope, the opponent {spec} must be a file or a folder beside "
                    f"{assignment.file.name} or below it, and be named from there"
                )
            inner = PurePosixPath(own.relative_to(folder).as_posix())
            files |= {inner / path: file for path, file in content.items()}
    return files | _files({SEED_FILE: seeds.resolve(None)}) | _basics(assignment, name, data)


def _basics(assignment: Assignment, wheel_name: str, wheel_data: bytes) -> Files:
    if assignment.game.name not in BUILT_IN:
        notify(f"The package of {assignment.game.title} is not in the zip: add its wheel.")
    return {
        PurePosixPath(assignment.file.name): File(assignment.file.read_bytes()),
        PurePosixPath(wheel_name): File(wheel_data),
    }


def _files(texts: Mapping[str, str]) -> Files:
    return {PurePosixPath(name): File(text.encode()) for name, text in texts.items()}


def _filled(template: str, blanks: Mapping[str, object]) -> str:
    """Fill the blanks of a template. Other `$` names, such as a script's variables, stay."""
    return Template(Path(__file__).with_name(template).read_text("utf-8")).safe_substitute(blanks)


def _readme(assignment: Assignment, wheel_name: str, starter: str) -> str:
    game, name = assignment.game, assignment.file.name
    blanks = {
        "title": assignment.title,
        "game": game.title,
        "terms": options_in_words(assignment.options),
        "seats": assignment.seats,
        "timeout": f"{assignment.timeout:g}",
        "games": assignment.games,
        "criteria": "\n".join(map(_criterion_row, assignment.criteria)),
        "late": f" Late work loses {assignment.late_penalty:.0%} of its points."
        * bool(assignment.late_penalty),
        "wheel": wheel_name,
        "assignment": f'"{name}"' if " " in name else name,
        "starter": starter,
        "others": " random" * (assignment.seats - 1),
        "flags": assignment.flags,
    }
    parts = [_filled("readme.txt", blanks)]
    if game.name in BUILT_IN:
        parts.append("## The rules\n" + _sections(game.name)[""])
    for heading, (page, *wanted) in _QUOTED_SECTIONS.items():
        sections = _sections(page)
        parts += [f"## {heading}\n", *(f"### {title}\n{sections[title]}" for title in wanted)]
    return _without_other_games("\n".join(parts), game)


def _without_other_games(page: str, game: Game) -> str:
    """Leave out each table that is headed by another game's title, or by its agents' class."""
    others = [name for name in BUILT_IN if name not in game.lineage]
    headings = [GAMES[name].title for name in others]
    headings += [f"`{players_of(name).base.__name__}`" for name in others]
    unwanted = tuple(f"| {heading} |" for heading in headings)
    return "\n\n".join(part for part in page.split("\n\n") if not part.startswith(unwanted))


def _criterion_row(criterion: Criterion) -> str:
    how = "It makes no mistake in a set of games that lead into the corners of the rules."
    if criterion.against:
        how = (
            f"Its score against `{criterion.against}`: no points at {criterion.zero_at:g}, "
            f"rising evenly to all at {criterion.full_at:g}."
        )
    return f"| {criterion.name} | {criterion.points:g} | {how} |"


def _sections(page: str) -> dict[str, str]:
    """A page's sections by title; the opening has none. Links go, as students have no manual."""
    text = (place_of("manual") / f"{page}.md").read_text("utf-8").partition("\n")[2]
    opening, *rest = re.split(r"(?m)^## (.*)\n", _LINK.sub(r"\1", text))
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def place_of(part: str) -> Path:
    """The file or the folder of `cardhall.PART`."""
    spec = find_spec(f"cardhall.{part}")
    assert spec
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))


def wheel() -> tuple[str, bytes]:
    """The name and the content of a wheel of the cardhall that is running.

    It is put together here, since a build tool would need the source tree and the network.
    """
    installed = distribution("cardhall")
    info = f"cardhall-{installed.version}.dist-info"
    files = {f"cardhall/{name}": file.read_bytes() for name, file in _packaged_files()}
    for name, text in (
        ("METADATA", installed.read_text("METADATA") or installed.read_text("PKG-INFO")),
        ("entry_points.txt", installed.read_text("entry_points.txt")),
        ("WHEEL", _WHEEL),
    ):
        files[f"{info}/{name}"] = (text or "").encode()
    record = io.StringIO()
    rows = [(name, f"sha256={_digest(data)}", len(data)) for name, data in files.items()]
    csv.writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    files[f"{info}/RECORD"] = record.getvalue().encode()
    contents = {PurePosixPath(name): File(data) for name, data in files.items()}
    return f"cardhall-{installed.version}-{_TAG}.whl", zipped(contents)


def _packaged_files() -> Iterator[tuple[str, Path]]:
    yield "__main__.py", place_of("__main__")
    yield from ((f"manual/{page.name}", page) for page in sorted(place_of("manual").glob("*.md")))
    for layer in _LAYERS:
        top = place_of(layer)
        for file in sorted(top.rglob("*")):
            parts = file.relative_to(top).parts
            if file.is_file() and not any(p in _NOT_PACKAGED or p[0] == "." for p in parts):
                yield "/".join([layer, *parts]), file


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
