"""The standings as files: `standings.csv` for a spreadsheet, and `standings.json` for a program."""

import csv
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from cardhall.agents.hosting import builtins_of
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

_COMPARED_WITH_ALL = 10
"""`standings.json` compares everybody with so many of the best, and with their two neighbours."""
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


def standings_json(result: ContestResult) -> str:
    """The result, less the timings and `played`, which differ from run to run."""
    if isinstance(result, GauntletResult):
        places = {name: place for place, name in enumerate(result.differences)}
        differences = {
            name: {
                other: lead
                for other, lead in leads.items()
                if places[other] < _COMPARED_WITH_ALL or abs(places[other] - places[name]) == 1
            }
            for name, leads in result.differences.items()
        }
        result = replace(result, differences=differences)

    def lasting(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            key: each for key, each in fields if key != "played" and not key.endswith("seconds")
        }

    return json.dumps(asdict(result, dict_factory=lasting), indent=2, ensure_ascii=False) + "\n"


def with_students(manifest: Manifest, old_csv: str) -> Manifest:
    """Add to an earlier release's manifest the facts that only its `standings.csv` holds."""
    rows = {row.get("name"): row for row in csv.DictReader(old_csv.splitlines(), restval="")}
    students = {each.name: each.student for each in manifest.history.versions}
    entries = [
        entry._replace(
            student=row.get("student") or students.get(entry.name, ""),
            late=bool(row.get("late")),
            remark=row.get("note", ""),
            built_in=entry.spec.partition("(")[0] in builtins_of(manifest.terms.game),
        )
        for entry in manifest.entries
        for row in [rows.get(entry.name) or rows.get(f"'{entry.name}") or {}]
    ]
    return replace(manifest, entries=tuple(entries))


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
