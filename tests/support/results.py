"""Compare contests."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from cardhall.dealer import match


def untimed(result):
    """All of a result that must not depend on how it was run."""

    def lasting(fields):
        return {k: v for k, v in fields if not k.endswith("seconds") and k != "trusted"}

    return asdict(result, dict_factory=lasting)


def assert_same_standings(stored, folder):
    """A later release may add keys and word the verdict otherwise, but change no figure."""
    expected, found = (json.loads(Path(f, "standings.json").read_text()) for f in (stored, folder))
    for before, now in zip(expected.pop("agents"), found["agents"], strict=True):
        assert {key: now[key] for key in before} == before
    assert expected.pop("verdict") in found["verdict"]
    assert {key: found[key] for key in expected} == expected


def games_of(agent, games=24, **options):
    """The stored games of a match against `random`."""
    folder = f"out{len(list(Path().glob('out*')))}"
    match(f"A={agent}", "random", games=games, seed=1, out=folder, **{"workers": 1} | options)
    return stored_games(folder)


def stored_games(folder):
    path = Path(folder, "games.sqlite")
    if not path.exists():
        return []
    with closing(sqlite3.connect(path, timeout=60)) as database:
        return database.execute(
            "SELECT number, seating, scores, winners, moves, cause "
            "FROM games LEFT JOIN forfeits ON game = number ORDER BY number, seat"
        ).fetchall()
