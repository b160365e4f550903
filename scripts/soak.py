"""A long contest of real bots, disturbed at random. It fails if a game or a resource is lost.

Agents, fork servers and workers are killed or stopped, the whole run is paused, and the dealer is
killed and started again. The last dealer and its workers are spared, so that a leak can show.
"""

import argparse
import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from measuring import MEGABYTE
from sample_bots import BOTS, EARN_FORFEITS, write_field

CARDHALL = str(Path(sys.executable).with_name("cardhall"))
SECONDS_BETWEEN_BLOWS = (1, 4)
BLOWS_TO_AGENTS = ["agent killed"] * 12 + ["run paused"] * 2 + ["server"]
ALL_BLOWS = [*BLOWS_TO_AGENTS, "worker", "dealer killed", "dealer killed"]
SPARED_AFTER = 1 / 3
"""A dealer that starts with this share of the games stored is spared."""
TIMEOUT_SECONDS = 0.5
PAUSE_SECONDS = 4 * TIMEOUT_SECONDS
MAX_FAILURES = 5
"""A run gives up when its worker is killed three times over the same games, and is resumed."""
GAMES = {"match": 2000, "tournament": 40, "ladder": 40}
"""By default; for each pairing, but for the match."""
MATCH_TABLE = ("thinks", "has_globals", "leaks", "crashes", "hangs")
SECONDS_TO_VANISH = 5
ALLOWED_GROWTH = 1.25
"""Of a median, from the first half of the last dealer's life to the second."""
MIN_SAMPLES = 20
DESCRIPTORS_PER_AGENT = 3
"""Its connection, its control socket and its output."""

AgentsByOwner = defaultdict[psutil.Process, set[psutil.Process]]


class Sample(NamedTuple):
    """The most that any one dealer process holds."""

    megabytes: int
    descriptors: int
    """Without those of living agents, whose number depends on the pairing that is being played."""


def games_in(folder: Path) -> list[tuple[object, ...]]:
    """A dealer that is killed early may leave no database, or one without tables."""
    uri = f"{(folder / 'games.sqlite').as_uri()}?mode=rw"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as database:
        return database.execute(
            "SELECT number, scores, moves, cause FROM games LEFT JOIN forfeits ON game = number "
            "ORDER BY number"
        ).fetchall()
    return []


def children_named(parent: psutil.Process, word: str) -> list[psutil.Process]:
    return [child for child in living(parent.children()) if word in " ".join(child.cmdline())]


def living(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    found = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.add(process)
    return found


def sample(processes: list[psutil.Process], agents: AgentsByOwner) -> Sample:
    """`agents` is kept between samples, since they play on if their server is killed."""
    for owner in processes:
        servers = children_named(owner, "fork_server")
        agents[owner] = living(agents[owner].union(*(server.children() for server in servers)))
    memory = max(each.memory_info().rss for each in processes)
    held = max(each.num_fds() - len(agents[each]) * DESCRIPTORS_PER_AGENT for each in processes)
    return Sample(round(memory / MEGABYTE), held)


def strike(
    dealer: psutil.Process, workers: list[psutil.Process], agents: AgentsByOwner, blow: str
) -> str:
    """Do one harm that no bot is to blame for, and say which."""
    servers = [server for worker in workers for server in children_named(worker, "fork_server")]
    if blow == "dealer killed":
        dealer.kill()
    elif blow == "agent killed":
        hosts = living(host for worker in workers for host in agents[worker])
        random.choice([each for host in hosts for each in (host, *host.children(True))]).kill()
    elif blow == "run paused":
        everybody = [dealer, *dealer.children(recursive=True)]
        for act, seconds in ((psutil.Process.suspend, PAUSE_SECONDS), (psutil.Process.resume, 0)):
            for process in everybody:
                with suppress(psutil.Error):
                    act(process)
            time.sleep(seconds)
    else:
        number = random.choice([signal.SIGKILL, signal.SIGSTOP])
        random.choice(servers if blow == "server" else workers).send_signal(number)
        blow += f" sent {number.name}"
    return blow


def torment(dealer: psutil.Popen, blows: list[str]) -> tuple[list[Sample], set[psutil.Process]]:
    """Strike now and then. Returns a sample from each blow, and all processes seen."""
    samples: list[Sample] = []
    seen: set[psutil.Process] = set()
    agents: AgentsByOwner = defaultdict(set)
    began = time.monotonic()
    while True:
        with suppress(psutil.TimeoutExpired):
            dealer.wait(random.uniform(*SECONDS_BETWEEN_BLOWS))
            return samples, seen
        with suppress(psutil.Error, IndexError):
            seen.update(dealer.children(recursive=True))
            workers = children_named(dealer, "worker")
            held = sample([dealer, *workers], agents)
            blow = strike(dealer, workers, agents, random.choice(blows))
            samples.append(held)
            print(f"{time.monotonic() - began:5.0f} s, {blow}: {samples[-1]}", flush=True)


def growth(samples: list[Sample]) -> list[str]:
    """The measures that grew within one dealer's life."""
    if len(samples) < MIN_SAMPLES:
        return ["unknown, as the contest was too short"]
    half = len(samples) // 2
    grown = []
    for name, values in zip(Sample._fields, zip(*samples, strict=True), strict=True):
        before, after = median(values[:half]), median(values[half:])
        print(f"{name}: {before:g}, then {after:g}, in {len(samples)} samples")
        grown += [name] if after > before * ALLOWED_GROWTH else []
    return grown


def command(kind: str, games: int, field: Path) -> list[str]:
    entrants = [field / f"{name}.py" for name in MATCH_TABLE] if kind == "match" else [field]
    flags = f"--games {games} --timeout {TIMEOUT_SECONDS} --seed soak --workers 2"
    return [CARDHALL, kind, *map(str, entrants), *flags.split()]


def soak(kind: str, games: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, temp = Path(name), Path(name, "temp")
        temp.mkdir()
        contest = command(kind, games, write_field(folder / "bots", BOTS))
        environment = os.environ | {"TMPDIR": str(temp)}
        subprocess.run([*contest, "--out", folder / "calm"], check=True, stdout=subprocess.DEVNULL)
        calm, struck = games_in(folder / "calm"), 0
        assert calm
        seen: set[psutil.Process] = set()
        statuses: list[int] = []
        while 0 not in statuses:
            if sum(status != -signal.SIGKILL for status in statuses) == MAX_FAILURES:
                sys.exit("the disturbed contest failed")
            is_spared = len(games_in(folder / "rough")) >= SPARED_AFTER * len(calm)
            dealer = psutil.Popen([*contest, "--out", folder / "rough"], env=environment)
            samples, more_seen = torment(dealer, BLOWS_TO_AGENTS if is_spared else ALL_BLOWS)
            struck, seen = struck + len(samples), seen | more_seen
            statuses.append(int(dealer.returncode))
        time.sleep(SECONDS_TO_VANISH)
        survivors = living(seen)

        rough = games_in(folder / "rough")
        agents = json.loads((folder / "rough" / "standings.json").read_text())["agents"]
        print(f"{len(rough):,} games, {struck} blows; the runs ended with {statuses}")
        failures = {
            "games that differ from an undisturbed contest": [
                (ours, theirs) for ours, theirs in zip(rough, calm, strict=True) if ours != theirs
            ],
            "innocents with forfeits": [
                each["name"]
                for each in agents
                if each["forfeits"] and each["name"] not in EARN_FORFEITS
            ],
            "processes left": survivors,
            "temporary files left": list(temp.iterdir()),
            "growing": growth(samples),
        }
        for what, found in failures.items():
            print(f"{what}: {found or 'none'}")
        sys.exit(any(failures.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=GAMES)
    parser.add_argument("games", type=int, nargs="?")
    arguments = parser.parse_args()
    soak(arguments.kind, arguments.games or GAMES[arguments.kind])
