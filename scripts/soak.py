"""A long match whose agents are killed at random. It fails if a game or a resource is lost.

Usage: .venv/bin/python scripts/soak.py [GAMES]
"""

import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

CARDHALL = str(Path(sys.executable).with_name("cardhall"))
SECONDS_BETWEEN_KILLS = (5, 25)
Rows = list[tuple[int, str, bytes]]


def games_in(folder: Path) -> tuple[Rows, set[int]]:
    """All games, and the numbers of those that were forfeited."""
    with closing(sqlite3.connect(folder / "games.sqlite")) as database:
        games = database.execute("SELECT number, scores, moves FROM games ORDER BY 1").fetchall()
        return games, {number for (number,) in database.execute("SELECT game FROM forfeits")}


def torment(dealer: psutil.Popen) -> set[psutil.Process]:
    """Kill an agent now and then, and print what the dealer holds. Returns all processes seen."""
    seen: set[psutil.Process] = set()
    began, kills = time.monotonic(), 0
    while True:
        with suppress(psutil.TimeoutExpired):
            dealer.wait(random.uniform(*SECONDS_BETWEEN_KILLS))
            return seen
        with suppress(psutil.Error, IndexError):
            family = dealer.children(recursive=True)
            seen.update(family)
            workers = [each for each in family if "contests.worker" in " ".join(each.cmdline())]
            sizes = [
                f"{p.memory_info().rss / 1e6:.0f} MB, {p.num_fds()} fds" for p in (dealer, *workers)
            ]
            random.choice([each for each in family if "cardhall.agents" in each.cmdline()]).kill()
            kills += 1
            print(
                f"{time.monotonic() - began:5.0f} s, kill {kills}: {' | '.join(sizes)}", flush=True
            )


def main(games: int) -> None:
    match = [CARDHALL, "match", "memory", "random", "--games", str(games), "--seed", "soak"]
    with tempfile.TemporaryDirectory() as name:
        folder, temp = Path(name), Path(name, "temp")
        temp.mkdir()
        dealer = psutil.Popen(
            [*match, "--out", folder / "rough"], env=os.environ | {"TMPDIR": str(temp)}
        )
        seen = torment(dealer)
        subprocess.run(
            [*match, "--out", folder / "calm", "--in-process", "--workers", "2"], check=True
        )

        (rough, forfeited), (calm, _) = games_in(folder / "rough"), games_in(folder / "calm")
        changed = {ours[0] for ours, theirs in zip(rough, calm, strict=True) if ours != theirs}
        left = [process for process in seen if process.is_running()]
        # A kill that hits a game while it is played again alone rightly forfeits that game.
        print(f"{len(rough):,} games, {len(forfeited)} of them forfeited")
        print(f"{len(changed - forfeited)} others differ from those of an undisturbed match")
        print(f"{len(left)} processes and {len(list(temp.iterdir()))} temporary files left")
        sys.exit(bool(changed - forfeited or left or list(temp.iterdir()) or dealer.wait()))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200_000)
