"""A game as it is kept: its setup, its moves and its result.

A record is one JSON object. Later releases must open version 1 as it is:

    format, version   "cardhall record" and 1
    game, options     such as "gofish" and {"rules": "pairs"}
    names, agents     each seat's name and spec
    seed, deck        the seed; a stacked deck as the text of a deck file, or null
    moves             every accepted reply in order, answers too, as in docs/protocol.md
    forfeits          each with seat, cause, summary and detail
    scores, winners   by seat; the winning seats
    interrupted       true after Ctrl-C; then there are no winners
    notes             only if there are any: each with move (its place in moves, from 0), seat,
                      text and numbers
    checksum          SHA-256 of the JSON of all other keys but format and version, with sorted
                      keys, no spaces and only ASCII
"""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cardhall.dealer.common.files import MAX_TEXT_FILE_BYTES, read_input
from cardhall.dealer.entrants.names import name_problem
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.deck import Deck
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import Forfeit, Note
from cardhall.dealer.referee.referee import Setup
from cardhall.dealer.referee.seeds import resolve
from cardhall.protocol.codec import Reader
from cardhall.protocol.faults import Cause, Fault, ProtocolError
from cardhall.protocol.game import MAX_PLAYERS, Options
from cardhall.protocol.limits import MAX_NAME_LENGTH
from cardhall.protocol.message import Move
from cardhall.protocol.notes import Numbers
from cardhall.protocol.text import one_line

FORMAT = "cardhall record"
VERSION = 1
MAX_RECORD_BYTES = 32 * 1024 * 1024

_NOT_IN_CHECKSUM = ("format", "version", "checksum")
_LONG_LISTS = ("moves", "notes")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_MAX_VALUES = 1_000_000
"""A parsed value takes far more memory than its text. The longest game has 750,000 of them."""
_MAX_QUOTE = 150
_NOT_A_RECORD = "this is not a cardhall record (play --record writes one)"

_Word = Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)]
_ONE_A_SEAT = msgspec.Meta(max_length=MAX_PLAYERS)


@dataclass(frozen=True)
class Record:
    """One game as it is kept: enough to replay it, and the result that it claims."""

    game: str
    options: Options
    names: tuple[str, ...]
    agents: tuple[str, ...]
    """Each seat's spec."""
    seed: str
    deck: str | None
    moves: tuple[Move, ...]
    forfeits: tuple[Forfeit, ...]
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    interrupted: bool
    notes: tuple[Note, ...] = ()

    @property
    def setup(self) -> Setup:
        return Setup(self.names, self.options, self.seed, self.deck)


def format_record(record: Record) -> str:
    """JSON, with one move to a line."""
    fields = _fields(record)
    document = {"format": FORMAT, "version": VERSION, **fields, "checksum": _checksum(fields)}
    lines = [
        f'  "{name}": ' + (_one_to_a_line(value) if name in _LONG_LISTS and value else _json(value))
        for name, value in document.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_record(path: Path) -> tuple[Record, bool]:
    """The record, and whether its checksum holds. Its moves are not yet verified."""
    text = read_input(path, "record", MAX_RECORD_BYTES)
    try:
        return parse_record(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_record(text: str) -> tuple[Record, bool]:
    document = _document(text)
    try:
        stored = msgspec.convert(document, _Stored)
    except msgspec.ValidationError as error:
        raise InputError(one_line(str(error), _MAX_QUOTE)) from None
    game = find_game(stored.game)
    reader = Reader(game.moves + game.answers)
    moves = []
    for number, fields in enumerate(stored.moves, start=1):
        try:
            moves.append(reader.from_map(fields))
        except ProtocolError as error:
            raise InputError(
                f"move {number} is unreadable: {one_line(str(error), _MAX_QUOTE)}"
            ) from None

    seats = len(stored.names)
    options = settle_options(game, seats, stored.options)
    offenders = [forfeit.seat for forfeit in stored.forfeits]
    if (
        any(map(name_problem, stored.names))
        or not len(set(stored.names)) == len(stored.agents) == seats
    ):
        raise InputError("the names and agents are not one valid name and one spec to a seat")
    if not (set(offenders) <= set(range(seats)) and len(set(offenders)) == len(offenders)):
        raise InputError("a forfeit names no seat, or the same seat as another")
    deck = (
        None
        if stored.deck is None
        else str(Deck.parse(stored.deck, "its deck", game, seats, options))
    )
    forfeits = [Forfeit.of(f.seat, Fault(f.cause, f.summary, f.detail)) for f in stored.forfeits]
    record = Record(
        game=game.name,
        options=options,
        names=stored.names,
        agents=stored.agents,
        seed=resolve(stored.seed),
        deck=deck,
        moves=tuple(moves),
        forfeits=tuple(forfeits),
        scores=stored.scores,
        winners=stored.winners,
        interrupted=stored.interrupted,
        notes=tuple(Note(**vars(note)).made_safe() for note in stored.notes),
    )
    return record, stored.checksum == _checksum(document)


@dataclass
class _StoredForfeit:
    """A forfeit as a record's JSON has it."""

    seat: int
    cause: Cause
    summary: str
    detail: str


@dataclass
class _StoredNote:
    """A note as a record's JSON has it."""

    move: int
    seat: int
    text: str | None
    numbers: Numbers


@dataclass
class _Stored:
    """The fields of a record's JSON.

    The limits keep a bloated field from being worked on, or quoted in an error.
    """

    game: _Word
    options: dict[_Word, _Word | int]
    names: tuple[str, ...]
    agents: tuple[str, ...]
    seed: str
    deck: Annotated[str, msgspec.Meta(max_length=MAX_TEXT_FILE_BYTES)] | None
    moves: list[Any]
    forfeits: Annotated[list[_StoredForfeit], _ONE_A_SEAT]
    scores: Annotated[tuple[int, ...], _ONE_A_SEAT]
    winners: Annotated[tuple[int, ...], _ONE_A_SEAT]
    interrupted: bool
    checksum: str
    notes: list[_StoredNote] = field(default_factory=list)


def _document(text: str) -> dict[str, Any]:
    # The marks within the notes' texts do not count, but taking those out is slow.
    if _has_too_many_values(text) and _has_too_many_values(_STRING.sub("", text)):
        too_large = "the record holds more than any game can"
        raise InputError(too_large if FORMAT in text else _NOT_A_RECORD)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if FORMAT not in text:
            raise InputError(_NOT_A_RECORD) from None
        state = "damaged" if text.rstrip().endswith("\n}") else "cut short or damaged"
        raise InputError(f"the record is {state} at line {error.lineno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(_NOT_A_RECORD) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(_NOT_A_RECORD)
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError("the record has no valid version")
    if version > VERSION:
        raise InputError(
            f"the record is of version {version}, newer than {VERSION}: upgrade cardhall"
        )
    return document


def _has_too_many_values(text: str) -> bool:
    """Bound the number of JSON values without parsing: each follows a comma or a bracket."""
    return sum(map(text.count, ",[{")) > _MAX_VALUES


def _checksum(fields: dict[str, Any]) -> str:
    """A digest of the content, whatever the layout. It shows an edit, but is no signature."""
    content = {key: value for key, value in fields.items() if key not in _NOT_IN_CHECKSUM}
    try:
        canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    except RecursionError:
        raise InputError(_NOT_A_RECORD) from None
    return hashlib.sha256(canonical.encode()).hexdigest()


def _fields(record: Record) -> dict[str, Any]:
    fields = vars(record) | {
        "moves": [vars(move) for move in record.moves],
        "forfeits": [forfeit._asdict() for forfeit in record.forfeits],
        "notes": [note._asdict() for note in record.notes],
    }
    if not record.notes:
        del fields["notes"]
    return fields


def _one_to_a_line(items: list[Any]) -> str:
    return "[\n" + ",\n".join(f"    {_json(item)}" for item in items) + "\n  ]"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
