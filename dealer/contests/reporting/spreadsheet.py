"""`standings.csv`, for the gradebook."""

from collections.abc import Mapping, Sequence

from cardhall.dealer.common.spreadsheets import as_text, csv_text
from cardhall.dealer.contests.standings import (
    ContestResult,
    GauntletResult,
    LadderResult,
    RatedStanding,
    Standing,
    TournamentResult,
)
from cardhall.dealer.entrants.entrant import Entrant

_DIGITS = 4

Row = dict[str, object]


def standings_csv(
    result: ContestResult,
    entrants: Sequence[Entrant] = (),
    pages: Mapping[str, str] = {},
    never_moved: Mapping[str, str] = {},
) -> str:
    """A row for every entrant, also for one that could not start.

    By name, `never_moved` has the first reason of each that forfeited without ever moving.
    """
    rows = {
        agent.name: _row(number, agent) | _against(result, agent.name)
        for number, agent in enumerate(result.agents, start=1)
    }
    absent = result.absent if isinstance(result, TournamentResult) else {}
    rows |= {name: {"name": as_text(name), "status": "cannot start"} for name in absent}
    by_name = {entrant.name: entrant for entrant in entrants}
    has_students = any(entrant.student for entrant in entrants)
    for name, row in rows.items():
        if has_students:
            entrant = by_name[name]
            row |= {"student": entrant.student, "feedback": pages[name]}
            row |= {"late": "late" * entrant.is_late, "note": as_text(entrant.remark)}
        if isinstance(result, LadderResult):
            versions = result.versions[name]
            row["version"] = next((each.number for each in versions if each.in_place), "")
            row["reason"] = as_text(versions[-1].problem or never_moved.get(name, ""))
        elif absent or has_students:
            row["reason"] = as_text(absent.get(name) or never_moved.get(name, ""))
    return csv_text(list(rows.values()))


def _row(number: int, agent: Standing) -> Row:
    row: Row = {
        "number": number,
        "name": as_text(agent.name),
        "status": "withdrawn" if agent.withdrawn else "played",
        "wins": agent.wins,
        "ties": agent.ties,
        "losses": agent.losses,
        "forfeits": agent.forfeits,
        **_with_interval("score", agent.score, agent.interval),
    }
    if isinstance(agent, RatedStanding):
        row |= _with_interval("rating", agent.rating, agent.rating_interval)
    return row | {"place": agent.place}


def _against(result: ContestResult, name: str) -> Row:
    row: Row = {}
    for opponent, score in (
        result.against[name].items() if isinstance(result, GauntletResult) else ()
    ):
        row |= _with_interval(as_text(f"against_{opponent}"), score.value, score.interval)
    return row


def _with_interval(column: str, value: float, interval: list[float]) -> Row:
    figures = {column: value, f"{column}_low": interval[0], f"{column}_high": interval[1]}
    return {name: round(figure, _DIGITS) for name, figure in figures.items()}
