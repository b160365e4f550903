"""Measure cardhall as whole commands, beside its last release and OpenSpiel.

Run it with `.venv/bin/python scripts/benchmark.py [PART]...`, after `scripts/setup dev`.
docs/performance.md has the figures.
"""

import argparse
import itertools
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from measuring import Run, measure
from sample_bots import BOTS, SLOW_LOADER, source, thinker, write_field

from cardhall.dealer import decisions

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "390ff64"
OPENSPIEL = [sys.executable, str(Path(__file__).with_name("openspiel_games.py"))]
MODEL_SERVER = ROOT / "tests" / "support" / "model_server.py"
WAITING_GAMES = 40
PLAY_RUNS = 15
MATCH_GAMES = 2000
TOURNAMENTS = ((100, 2), (40, 100))
"""Entrants, and games for each pairing."""
RESUBMISSIONS = 4
STUDENTS, GRADED_GAMES = 40, 500
ASSIGNMENT = f"""
title = "Benchmark"
game = "gofish"
rules = "pairs"
timeout = 1
games = {GRADED_GAMES}
criterion = [
    {{ name = "Plays legally", check = true, points = 40 }},
    {{ name = "Beats random", against = "random", zero_at = 0.5, full_at = 0.65, points = 30 }},
    {{ name = "Beats memory", against = "memory", zero_at = 0.3, full_at = 0.5, points = 30 }},
]
"""
THINKERS, THINKERS_GAMES = 6, 4
THINKING_SECONDS = 0.05
"""Processor time for each decision, which is half of the timeout."""

Command = Sequence[object]


def install(commit: str, folder: Path) -> Path:
    """The `cardhall` of that commit, in a virtual environment of its own."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    archive = folder / "source.tar"
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    pip = [str(folder / "bin" / "pip"), "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, archive], check=True)
    return folder / "bin" / "cardhall"


class Benchmark:
    """Each public method is a part. Both versions are installed alike, from their commits."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self._folder = folder
        self._options = options
        self._now = install("HEAD", folder / "now")
        self._release = install(options.release, folder / "release")
        self._outs = (f"out-{number}" for number in itertools.count())
        self._bots = write_field(folder / "bots", BOTS | {"loads_slowly": SLOW_LOADER})

    def play(self) -> None:
        self._compare("play", ["play"], PLAY_RUNS)
        print(f"play: {self._run(self._now, ['play']).memory}")

    def speed(self) -> None:
        games = self._options.games
        match = ["match", "random", "random", "--rules", "classic", "--games", games, "--json"]
        ways = {"agent processes": match, "in process": [*match, "--in-process", "--workers", 1]}
        commands: dict[str, Command] = {"OpenSpiel": [*OPENSPIEL, games]}
        for way, words in ways.items():
            commands |= {way: [self._now, *words], f"{way}, release": [self._release, *words]}
        rates = {
            name: [run.result["decisions"] / run.seconds for run in runs]
            for name, runs in self._in_turns(commands, self._options.rounds).items()
        }
        medians = {name: statistics.median(found) for name, found in rates.items()}
        for name, rate in medians.items():
            spread = f"{min(rates[name]):,.0f} to {max(rates[name]):,.0f}"
            line = f"{name}: {rate:,.0f} decisions/s ({spread})"
            if name in ways:
                line += f", {rate / medians['OpenSpiel']:.2f} of OpenSpiel's"
                line += f", {rate / medians[f'{name}, release']:.2f} of the release's"
            print(line)

    def research(self) -> None:
        """Playouts, samples and environment steps, each beside its yardstick in one process."""
        subprocess.run([sys.executable, Path(__file__).with_name("research_speed.py")], check=True)

    def matches(self) -> None:
        """The release has no declaration, and shares a process among the plain bot's games."""
        plain, shares = self._bots / "plain.py", self._bots / "shares.py"
        for title, agent, for_release in (
            ("the README's bot", plain, plain),
            ("the same with shares_process", shares, plain),
            ("memory", "memory", "memory"),
        ):
            now, release = (
                ["match", each, "random", "--games", MATCH_GAMES, "--seed", 1]
                for each in (agent, for_release)
            )
            self._compare(title, now, self._options.rounds, release)

    def languages(self) -> None:
        """Each language's starter, whose build is not timed."""
        for name in ("starter.py", "starter.cpp", "Starter.java", "starter.js"):
            builds = [[each, "play", name, "random"] for each in (self._now, self._release)]
            for words in ([self._now, "new", name], *builds):
                subprocess.run(
                    list(map(str, words)), cwd=self._folder, check=True, capture_output=True
                )
            self._compare(name, ["match", name, "random", "--seed", 1], self._options.rounds)

    def habits(self) -> None:
        for name in ("loads_slowly", "remembers", "has_globals", "hoards", "leaks", "crashes"):
            words = ["match", self._bots / f"{name}.py", "random", "--seed", 1]
            now = self._run(self._now, words)
            if name == "loads_slowly":
                print(f"{name}: {len(list(self._folder.glob('load-*')))} loads")
            release = self._run(self._release, words)
            share = now.seconds / release.seconds
            print(f"{name}: {now.seconds:.1f} s, {share:.2f} of the release's time")
            print(f"  forfeits {now.forfeits}, {now.memory}")

    def thinking(self) -> None:
        bots = {f"thinker{number}": thinker(THINKING_SECONDS) for number in range(THINKERS)}
        field = write_field(self._folder / "thinkers", bots)
        words = ["tournament", field, "--games", THINKERS_GAMES, "--timeout", 2 * THINKING_SECONDS]
        for title, cardhall in (("now", self._now), ("release", self._release)):
            run = measure([cardhall, *words, "--json"], self._folder)
            busy = run.result["decisions"] * THINKING_SECONDS / run.seconds
            share = f"{busy / len(os.sched_getaffinity(0)):.0%} of the cores' time"
            forfeits = f"{sum(run.forfeits.values())} forfeits in {run.result['games']} games"
            print(f"thinking, {title}: {run.seconds:.0f} s, {share}, {forfeits}")

    def waiting(self) -> None:
        """The example of a language model, on a mock server that takes a second for each reply."""
        subprocess.run([self._now.with_name("pip"), "install", "--quiet", "openai"], check=True)
        model_server = runpy.run_path(str(MODEL_SERVER))["model_server"]
        agent, out = f"{ROOT / 'docs/examples/language_model.py'}(model='mock')", next(self._outs)
        words = ["match", agent, "random", "--games", WAITING_GAMES, "--seed", 1, "--out", out]
        with model_server(lambda chat: chat[0]["content"].splitlines()[-1], seconds=1) as server:
            os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none")
            run = self._run(self._now, [*words, "--concurrency", WAITING_GAMES])
        rows = decisions(self._folder / out)
        ideal = max(row["decision"] for row in rows if row["player"] != "random")
        print(f"waiting: {run.seconds:.1f} s, where {ideal} s is ideal; {run.memory}")

    def scale(self) -> None:
        for games in (10_000, 100_000):
            out = next(self._outs)
            words = ["match", "random", "random", "--rules", "classic", "--games", games]
            run = self._run(self._now, [*words, "--out", out])
            stored = (self._folder / out / "games.sqlite").stat().st_size / games
            print(f"{games:,} games: {run.seconds:.1f} s, {run.memory}, {stored:.0f} bytes a game")

    def tournament(self) -> None:
        self._tournaments(TOURNAMENTS, [])

    def sandbox(self) -> None:
        self._tournaments(TOURNAMENTS[:1], ["--sandbox"])

    def ladder(self) -> None:
        """A whole ladder, and then resubmissions to it, one at a time."""
        entrants, games = TOURNAMENTS[-1]
        field = self._field(entrants)
        words = ["ladder", field, "--games", games, "--out", next(self._outs)]
        whole = self._run(self._now, words)
        print(f"ladder of {entrants}: {whole.seconds:.0f} s, {whole.memory}")
        for file in sorted(field.iterdir())[:: entrants // RESUBMISSIONS]:
            file.write_text(f"{file.read_text()}# a new version\n")
            run = self._run(self._now, words)
            share = f"{run.seconds / whole.seconds:.3f} of the whole"
            print(f"  resubmission: {run.result['played']:,} games, {run.seconds:.1f} s, {share}")

    def gauntlet(self) -> None:
        """A class against two opponents: bare, with one more entrant, and graded."""
        field, out = self._field(STUDENTS), next(self._outs)
        against = ["--against", "random", "--against", "memory", "--games", GRADED_GAMES]
        words = ["tournament", field, *against, "--timeout", 1, "--sandbox", "--out", out]
        whole = self._run(self._now, words).seconds
        (self._folder / "hw.toml").write_text(ASSIGNMENT)
        graded = self._run(
            self._now, ["grade", "hw.toml", field, "--out", next(self._outs)]
        ).seconds
        (field / "late.py").write_text(source())
        grown = self._run(self._now, words).seconds
        print(f"gauntlet of {STUDENTS}: {whole:.0f} s")
        print(f"  graded: {graded:.0f} s, {graded / whole:.2f} of that")
        print(f"  one more entrant: {grown:.1f} s, {grown / whole:.3f} of that")

    def _field(self, entrants: int) -> Path:
        choose = "if self.rng.random() < {}: return view.legal_moves[0]"
        bots = {f"bot{n:02}": source(choose=choose.format(n / entrants)) for n in range(entrants)}
        return write_field(self._folder / next(self._outs), bots)

    def _tournaments(self, sizes: Sequence[tuple[int, int]], flags: Command) -> None:
        for entrants, games in sizes:
            words = ["tournament", self._field(entrants), *flags]
            now, release = (
                self._run(cardhall, [*words, "--games", games, "--out", next(self._outs)])
                for cardhall in (self._now, self._release)
            )
            title = " ".join(map(str, [f"{entrants} entrants, {games} games a pairing", *flags]))
            print(f"{title}: {now.seconds:.0f} s, {now.memory}")
            print(f"  release: {release.seconds:.0f} s, {release.memory}")
            print(f"  {now.seconds / release.seconds:.2f} of the release's time")

    def _run(self, cardhall: Path, words: Command) -> Run:
        return measure([cardhall, *words, "--json"], self._folder, with_memory=True)

    def _compare(
        self, title: str, words: Command, rounds: int, for_release: Command | None = None
    ) -> None:
        commands = {
            "now": [self._now, *words, "--json"],
            "release": [self._release, *(for_release or words), "--json"],
        }
        now, release = (
            statistics.median(run.seconds for run in runs)
            for runs in self._in_turns(commands, rounds).values()
        )
        print(f"{title}: {now:.2f} s, release {release:.2f} s, {now / release:.2f} of its time")

    def _in_turns(self, commands: Mapping[str, Command], rounds: int) -> dict[str, list[Run]]:
        """So that a slow minute of the machine hits all commands alike."""
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        for _, (name, command) in itertools.product(range(rounds), commands.items()):
            runs[name].append(measure(command, self._folder))
        return runs


def main() -> None:
    parts = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--release", default=RELEASE, help="the commit to compare with")
    parser.add_argument("--games", type=int, default=20_000, help="for speed")
    parser.add_argument("--rounds", type=int, default=5, help="for speed, matches and languages")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), options)
        for name in options.parts or parts:
            getattr(benchmark, name)()


if __name__ == "__main__":
    main()
