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
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

CARDHALL = str(Path(sys.executable).with_name("cardhall"))
OPENSPIEL = [sys.executable, str(Path(__file__).with_name("openspiel_games.py"))]
RANDOM_MATCH = [CARDHALL, "match", "random", "random", "--rules", "classic", "--json"]
PLAY_RUNS = 15
TOURNAMENTS = ((40, 100), (100, 2))
"""Entrants, and games for each pairing."""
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


@dataclass
class Peaks:
    """The highest resident memory of any dealer and any agent process, and the most agents."""

    dealer: float = 0.0
    agent: float = 0.0
    agents: int = 0

    def sample(self, dealer: psutil.Process) -> None:
        family = [dealer, *dealer.children(recursive=True)]
        agents = [process for process in family if "cardhall.agents" in process.cmdline()]
        self.agents = max(self.agents, len(agents))
        self.agent = max([self.agent, *map(peak_megabytes, agents)])
        self.dealer = max([self.dealer, *map(peak_megabytes, set(family) - set(agents))])

    def __str__(self) -> str:
        return f"dealer {self.dealer:.0f} MB, {self.agents} agents of up to {self.agent:.0f} MB"


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / MEGABYTE


def watched(command: Sequence[str], folder: str) -> tuple[float, Peaks]:
    """The seconds that the command takes, and its peaks."""
    peaks, began = Peaks(), time.perf_counter()
    dealer = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while dealer.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):  # A process may end at any moment.
            peaks.sample(dealer)
        with suppress(psutil.TimeoutExpired):
            dealer.wait(min(max(SAMPLE_SECONDS, (time.perf_counter() - began) / 50), 1))
    if dealer.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - began, peaks


def play(folder: str, _: argparse.Namespace) -> None:
    command = [CARDHALL, "play", "--json"]
    times = sorted(timed(command, folder).seconds for _ in range(PLAY_RUNS))
    print(f"play: median {statistics.median(times):.2f} s, {times[0]:.2f} to {times[-1]:.2f} s")
    print(f"play: {watched(command, folder)[1]}")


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
        seconds, peaks = watched([*RANDOM_MATCH, "--games", str(games), "--out", str(out)], folder)
        stored = (out / "games.sqlite").stat().st_size / games
        print(f"{games:,} games: {seconds:.1f} s, {peaks}, {stored:.0f} bytes a game")


def tournament(folder: str, _: argparse.Namespace) -> None:
    for entrants, games in TOURNAMENTS:
        bots = Path(folder, f"bots-{entrants}")
        bots.mkdir()
        for number in range(entrants):
            (bots / f"bot{number:02}.py").write_text(ENTRANT.format(number / entrants))
        options = ["--games", str(games), "--out", f"contest-{entrants}"]
        seconds, peaks = watched([CARDHALL, "tournament", str(bots), *options], folder)
        print(f"{entrants} entrants, {games} games a pairing: {seconds:.0f} s, {peaks}")


def main() -> None:
    parts = {part.__name__: part for part in (play, speed, scale, tournament)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--games", type=int, default=20_000, help="for speed")
    parser.add_argument("--rounds", type=int, default=5, help="for speed")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](folder, options)


if __name__ == "__main__":
    main()
