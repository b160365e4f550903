"""`standings.csv`, for a spreadsheet."""

from collections.abc import Mapping

from cardhall.dealer.common.spreadsheets import as_text, csv_text
from cardhall.dealer.contests.manifest import Manifest
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import (
    ContestResult,
    GauntletResult,
    LadderResult,
    RatedStanding,
    Standing,
)
from cardhall.dealer.contests.storing.agent_logs import AgentLogs

_DIGITS = 4

Row = dict[str, object]


def standings_csv(
    result: ContestResult,
    tally: Tally,
    manifest: Manifest,
    pages: Mapping[str, str],
    logs: AgentLogs,
) -> str:
    """A row for every entrant, also for one that could not start. `pages` are by name."""
    rows = {
        agent.name: _row(number, agent) | _against(result, agent.name)
        for number, agent in enumerate(result.agents, start=1)
    }
    has_students = any(entry.student for entry in manifest.entries)
    for number in manifest.terms.contenders:
        entry, reason = manifest.entries[number], _reason(tally, manifest, number)
        row = rows.setdefault(entry.name, {"name": as_text(entry.name), "status": "cannot start"})
        if has_students:
            row |= {"student": entry.student, "feedback": pages[entry.name]}
            row |= {"late": "late" * entry.late, "note": as_text(logs.note_on(entry))}
        if isinstance(result, LadderResult):
            versions = result.versions[entry.name]
            row["version"] = next((each.number for each in versions if each.in_place), "")
            row["reason"] = as_text(versions[-1].problem or reason)
        elif manifest.absent or has_students:
            row["reason"] = as_text(reason)
        if manifest.terms.aliases:
            row["alias"] = as_text(manifest.public_names[number])
    for agent in result.agents:  # These come last, so that no earlier column has to move.
        rows[agent.name] |= _with_interval("payoff", agent.payoff, agent.payoff_interval)
    return csv_text(list(rows.values()))


def _reason(tally: Tally, manifest: Manifest, entrant: int) -> str:
    """Why it could not start, or why it forfeited if it never made a move."""
    if entrant in manifest.absent:
        return manifest.absent[entrant]
    totals = tally.totals[entrant]
    has_moved = totals.wins + totals.ties + totals.decisions
    return totals.first_forfeit[1].reason if totals.first_forfeit and not has_moved else ""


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
    if isinstance(agent, RatedStanding) and agent.rating is not None and agent.rating_interval:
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
