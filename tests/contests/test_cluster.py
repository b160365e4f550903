"""A real Dask scheduler and workers, on loopback."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.bots import bot, write
from tests.support.commands import BIN, started, wait_until
from tests.support.results import stored_games

pytest.importorskip("distributed", reason="needs the extra 'cluster'")

QUIET = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# Far from home, it reads its data; and the first copy to move names its worker and hangs.
TRAVELLER = """
import contextlib, helper
assert open(os.path.join(os.path.dirname(__file__), "weights.txt")).read() == helper.WEIGHTS
HOME = {home!r}
def check_in():
    if "WORKER" in os.environ:
        assert not __file__.startswith(HOME + "/bots")
        with contextlib.suppress(FileExistsError):
            os.symlink(os.environ["WORKER"], HOME + "/victim")
            time.sleep(999)
"""


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def dask(*arguments, name=""):
            folder = tmp_path / f"machine{name}"
            folder.mkdir()
            environment = {"PATH": os.defpath, "WORKER": name, "TMPDIR": str(folder)}
            process = subprocess.Popen(
                [BIN / "dask", *arguments, *QUIET],
                cwd=folder,
                env=environment,
                stderr=subprocess.DEVNULL,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        dask("scheduler", "--port", "0", "--scheduler-file", file)
        workers = {
            name: dask(
                "worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny", name=name
            )
            for name in "ab"
        }
        wait_until(
            lambda: file.exists() and file.read_text().rstrip().endswith("}"), "the scheduler"
        )
        yield json.loads(file.read_text())["address"], workers


def test_a_cluster_that_loses_a_worker_gives_the_same_games(cardhall, cluster, tmp_path):
    address, workers = cluster
    write("bots/helper.py", "WEIGHTS = '1 2 3'")
    write("bots/weights.txt", "1 2 3")
    agent = bot("bots/bot.py", "check_in()", top=TRAVELLER.format(home=str(tmp_path)))
    command = ("match", agent, "memory", "--games", 80, "--seed", 1, "--timeout", 9999)
    cardhall(*command, "--out", "local", "--in-process")

    with started(*command, "--out", "far", "--scheduler", address) as run:
        wait_until(Path("victim").is_symlink, "a worker to be in the middle of a unit")
        shutil.rmtree("bots")
        workers[str(Path("victim").readlink())].kill()
        run.finish()
    assert stored_games("far") == stored_games("local")


def test_no_scheduler_is_a_clear_error(cardhall):
    output = cardhall("match", "random", "random", "--scheduler", "bogus://127.0.0.1:1", status=1)
    assert "no Dask scheduler answers" in output.err
