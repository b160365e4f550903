"""How a game went, as an object and as the results file, which has a play to a line."""

from dataclasses import dataclass, field
from typing import Any, Literal

from cardhall.agents.hosting import RANDOM, SEARCH
from cardhall.dealer.common.log import notify
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import verify
from cardhall.dealer.referee.outcome import reasons_of
from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.faults import Cause
from cardhall.protocol.games import BUILT_IN, GAMES
from cardhall.protocol.text import printable

Ending = Literal["played out", "stalemate", "forfeit", "interrupted"]

INTERRUPTED = "Interrupted"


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


def heading(record: Record) -> list[str]:
    seats = ", ".join(f"{n}={spec}" for n, spec in zip(record.names, record.agents, strict=True))
    return [
        f"# game: {GAMES[record.game].title}",
        *(f"# {name}: {value}" for name, value in record.options.items()),
        *(["# deck: stacked"] if record.deck else []),
        f"# seed: {record.seed}",
        f"# agents: {printable(seats)}",
    ]


def plays(record: Record) -> list[str]:
    game = GAMES[record.game]
    return [line for event in verify(record).history for line in game.describe(event, record.names)]


def closing_lines(record: Record) -> list[str]:
    if record.interrupted:
        return [INTERRUPTED]
    result = GameOver(record.scores, record.winners, reasons_of(record.forfeits))
    return GAMES[record.game].describe(result, record.names)


def results_text(record: Record) -> str:
    return "\n".join([*heading(record), "", *plays(record), *closing_lines(record), ""])


def explain_forfeits(record: Record) -> None:
    """Print each forfeit's detail, such as a traceback, for the author of the agent."""
    for forfeit in record.forfeits:
        if forfeit.detail:
            notify(
                f"Why {record.names[forfeit.seat]} forfeited: {forfeit.summary}\n{forfeit.detail}"
            )
        if doubt := doubt_about_rules(record.game, record.agents[forfeit.seat], forfeit.cause):
            notify(doubt)


def doubt_about_rules(game: str, offender_spec: str, cause: Cause) -> str | None:
    """A warning for a plug-in's author, if a built-in that plays only legal moves forfeits."""
    agent = offender_spec.partition("(")[0]
    is_blameless = agent == RANDOM or (agent == SEARCH and cause is not Cause.TIMEOUT)
    if game in BUILT_IN or not is_blameless:
        return None
    return f"{agent} plays only legal moves, so suspect the code of '{game}': run check_game on it."
