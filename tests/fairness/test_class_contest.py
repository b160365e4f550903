"""A whole class of real bots, in the sandbox, on a machine that is busy with something else."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from cardhall.dealer import tournament
from tests.support import real_bots
from tests.support.commands import needs_bubblewrap
from tests.support.results import stored_games


@pytest.mark.slow
@needs_bubblewrap
def test_the_standings_are_the_same_with_any_workers_and_only_the_guilty_forfeit():
    real_bots.thinker("class/thinks.py", 0.1)
    real_bots.ponderer("class/ponders.py")
    real_bots.global_rememberer("class/globals.py")
    real_bots.hoarder("class/hoards.py", 700)
    real_bots.leaker("class/leaks.py", 700)
    real_bots.crasher("class/crashes.py", 0.3)
    real_bots.rememberer("class/ordinary.py")

    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            for workers in (1, 2, 8):
                options = {"games": 2, "seed": 1, "timeout": 0.2, "out": f"out{workers}"}
                tournament("class", sandbox=True, workers=workers, **options)
        finally:
            busy.kill()

    assert stored_games("out1") == stored_games("out2") == stored_games("out8")
    [standings] = {Path(f"out{workers}/standings.json").read_text() for workers in (1, 2, 8)}
    causes = {agent["name"]: agent["forfeit_causes"] for agent in json.loads(standings)["agents"]}
    assert list(causes.pop("crashes")) == ["exited"]
    assert list(causes.values()) == [{}] * 6
