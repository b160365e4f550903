"""Measure cardhall as whole commands, and OpenSpiel beside it. docs/performance.md has the figures.

Run it with `.venv/bin/python scripts/benchmark.py [play] [speed] [scale] [tournament]`, after
`scripts/setup dev`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CARDHALL = str(Path(sys.executable).with_name("cardhall"))
OPENSPIEL = [sys.executable, str(Path(__file__).with_name("openspiel_games.py"))]
RANDOM_MATCH = [CARDHALL, "match", "random", "random", "--rules", "classic", "--json"]
PLAY_RUNS = 15
ENTRANTS = 40
SAMPLE_SECONDS = 0.02
MEGABYTE = 1e6

ENTRANT = """\
from cardhall.agents import GoFishAgent

class Bot(GoFishAgent):
    def choose(self, view):
        return view.legal_moves[0] if self.rng.random() < {} else self.rng.choice(view.legal_moves)
"""


class Run(NamedTuple):
    seconds: float
    decisions: int


def timed(command: Sequence[str], folder: str) -> Run:
    began = time.perf_counter()
    output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    return Run(time.perf_counter() - began, json.loads(output).get("decisions", 0))


def peak_memory(command: Sequence[str], folder: str) -> tuple[Run, dict[str, float]]:
    """The highest resident memory, in MB, of any dealer process and of any agent process."""
    peaks = {"dealer": 0.0, "agent": 0.0}
    began = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        dealer = psutil.Popen(command, cwd=folder, stdout=output)
        while dealer.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                for process in (dealer, *dealer.children(recursive=True)):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / MEGABYTE
                    role = "agent" if "cardhall.agents" in process.cmdline() else "dealer"
                    peaks[role] = max(peaks[role], peak)
            time.sleep(max(SAMPLE_SECONDS, (time.perf_counter() - began) / 50))
        output.seek(0)
        return Run(time.perf_counter() - began, json.load(output).get("decisions", 0)), peaks


def in_words(peaks: dict[str, float]) -> str:
    return ", ".join(f"{role} {size:.0f} MB" for role, size in peaks.items())


def play(folder: str, _: argparse.Namespace) -> None:
    command = [CARDHALL, "play", "--json"]
    times = sorted(timed(command, folder).seconds for _ in range(PLAY_RUNS))
    print(f"play: median {statistics.median(times):.2f} s, {times[0]:.2f} to {times[-1]:.2f} s")
    print(f"play: {in_words(peak_memory(command, folder)[1])}")


def speed(folder: str, options: argparse.Namespace) -> None:
    games = str(options.games)
    commands = {
        "OpenSpiel": [*OPENSPIEL, games],
        "agent processes": [*RANDOM_MATCH, "--games", games],
        "in process": [*RANDOM_MATCH, "--games", games, "--in-process", "--workers", "1"],
    }
    rates: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(options.rounds):  # In turns, so that a slow minute hits all alike.
        for name, command in commands.items():
            run = timed(command, folder)
            rates[name].append(run.decisions / run.seconds)
    for name, found in rates.items():
        ratio = statistics.median(found) / statistics.median(rates["OpenSpiel"])
        spread = f"{min(found):,.0f} to {max(found):,.0f}"
        print(f"{name}: {statistics.median(found):,.0f} decisions/s ({spread}), {ratio:.2f}x")


def scale(folder: str, _: argparse.Namespace) -> None:
    for games in (10_000, 100_000):
        out = Path(folder, f"scale-{games}")
        run, peaks = peak_memory([*RANDOM_MATCH, "--games", str(games), "--out", str(out)], folder)
        stored = (out / "games.sqlite").stat().st_size / games
        print(f"{games:,} games: {run.seconds:.1f} s, {in_words(peaks)}, {stored:.0f} bytes a game")


def tournament(folder: str, _: argparse.Namespace) -> None:
    bots = Path(folder, "bots")
    bots.mkdir()
    for number in range(ENTRANTS):
        (bots / f"bot{number:02}.py").write_text(ENTRANT.format(number / ENTRANTS))
    command = [CARDHALL, "tournament", "bots", "--games", "100", "--out", "contest", "--json"]
    run, peaks = peak_memory(command, folder)
    print(f"{ENTRANTS} agents, 100 games a pairing: {run.seconds:.0f} s, {in_words(peaks)}")


def main() -> None:
    parts = {part.__name__: part for part in (play, speed, scale, tournament)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--games", type=int, default=20_000, help="for speed")
    parser.add_argument("--rounds", type=int, default=3, help="for speed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](folder, options)


if __name__ == "__main__":
    main()
