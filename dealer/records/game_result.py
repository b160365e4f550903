"""A game's result as an object, whose fields are the keys of `--json`."""

from dataclasses import dataclass, field
from typing import Any, Literal

from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import verify
from cardhall.dealer.records.results import closing_lines, plays
from cardhall.protocol.common import Stalemate

Ending = Literal["played out", "stalemate", "forfeit", "interrupted"]


@dataclass(frozen=True)
class GameResult:
    """How a game ended. Scores are in seat order."""

    seed: str
    winners: list[str]
    scores: dict[str, int]
    forfeits: dict[str, str]
    """The reason, by the offender's name."""
    ending: Ending
    plays: list[str] = field(repr=False)
    """The lines of the results file, without its heading."""


def game_result(record: Record) -> GameResult:
    return GameResult(**result_fields(record), plays=plays(record) + closing_lines(record))


def result_fields(record: Record) -> dict[str, Any]:
    """The fields of a `GameResult` except `plays`, which takes longest to make."""
    names = record.names
    return {
        "seed": record.seed,
        "winners": [names[seat] for seat in record.winners],
        "scores": dict(zip(names, record.scores, strict=True)),
        "forfeits": {names[forfeit.seat]: forfeit.reason for forfeit in record.forfeits},
        "ending": ending_of(record),
    }


def ending_of(record: Record) -> Ending:
    if record.interrupted:
        return "interrupted"
    if record.forfeits:
        return "forfeit"
    return "stalemate" if isinstance(verify(record).history[-1], Stalemate) else "played out"
