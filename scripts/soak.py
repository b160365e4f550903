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
from typing import NamedTuple

import psutil

CARDHALL = str(Path(sys.executable).with_name("cardhall"))
SECONDS_BETWEEN_KILLS = (2, 12)
ALLOWED_GROWTH = 1.25
"""Of a peak, from the first half to the second. Finished units may queue behind a disturbed one."""
MEGABYTE = 1e6

Rows = list[tuple[int, str, bytes]]


class Sample(NamedTuple):
    """The most that any one dealer process holds, and the size of the whole family."""

    megabytes: int
    descriptors: int
    processes: int


def games_in(folder: Path) -> tuple[Rows, set[int]]:
    """All games, and the numbers of those that were forfeited."""
    with closing(sqlite3.connect(folder / "games.sqlite")) as database:
        games = database.execute("SELECT number, scores, moves FROM games ORDER BY 1").fetchall()
        return games, {number for (number,) in database.execute("SELECT game FROM forfeits")}


def torment(dealer: psutil.Popen) -> tuple[list[Sample], set[psutil.Process]]:
    """Kill an agent now and then. Returns a sample from each kill, and all processes seen."""
    samples: list[Sample] = []
    seen: set[psutil.Process] = set()
    began = time.monotonic()
    while True:
        with suppress(psutil.TimeoutExpired):
            dealer.wait(random.uniform(*SECONDS_BETWEEN_KILLS))
            return samples, seen
        with suppress(psutil.Error, IndexError):
            family = dealer.children(recursive=True)
            seen.update(family)
            dealers = [dealer, *(p for p in family if "contests.worker" in " ".join(p.cmdline()))]
            memory = max(process.memory_info().rss for process in dealers)
            descriptors = max(process.num_fds() for process in dealers)
            random.choice([each for each in family if "cardhall.agents" in each.cmdline()]).kill()
            samples.append(Sample(round(memory / MEGABYTE), descriptors, len(family)))
            print(
                f"{time.monotonic() - began:5.0f} s, kill {len(samples)}: {samples[-1]}", flush=True
            )


def growth(samples: list[Sample]) -> list[str]:
    """The measures that grew."""
    half = len(samples) // 2
    if not half:
        return ["unknown, as the match was too short"]
    early, late = (map(max, zip(*part, strict=True)) for part in (samples[:half], samples[half:]))
    peaks = zip(Sample._fields, early, late, strict=True)
    return [name for name, before, after in peaks if after > before * ALLOWED_GROWTH]


def main(games: int) -> None:
    match = [CARDHALL, "match", "memory", "random", "--games", str(games), "--seed", "soak"]
    with tempfile.TemporaryDirectory() as name:
        folder, temp = Path(name), Path(name, "temp")
        temp.mkdir()
        environment = os.environ | {"TMPDIR": str(temp)}
        dealer = psutil.Popen([*match, "--out", folder / "rough"], env=environment)
        samples, seen = torment(dealer)
        calmly = ["--out", str(folder / "calm"), "--in-process", "--workers", "2"]
        subprocess.run([*match, *calmly], check=True)

        (rough, forfeited), (calm, _) = games_in(folder / "rough"), games_in(folder / "calm")
        changed = {ours[0] for ours, theirs in zip(rough, calm, strict=True) if ours != theirs}
        print(f"{len(rough):,} games, {len(samples)} kills, {len(forfeited)} forfeits")
        failures = {
            # A kill that hits a game while it is played again alone rightly forfeits that game.
            "games that differ from an undisturbed match": sorted(changed - forfeited),
            "processes left": [process for process in seen if process.is_running()],
            "temporary files left": list(temp.iterdir()),
            "growing": growth(samples),
        }
        for what, found in failures.items():
            print(f"{what}: {found or 'none'}")
        sys.exit(any(failures.values()) or dealer.wait())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200_000)
