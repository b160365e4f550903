"""A real Dask scheduler and workers, on loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.bots import bot, write
from tests.support.commands import (
    PATIENCE,
    ROOT,
    is_alive,
    needs,
    needs_package,
    started,
    wait_until,
)
from tests.support.downloads import source, write_zip
from tests.support.programs import c_program
from tests.support.results import stored_games
from tests.support.system import IS_WINDOWS, IS_WINE, not_under_wine, press_ctrl_c

pytestmark = [pytest.mark.slow, needs_package("distributed", "cluster")]

QUIET = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# Windows programs need a few of the system's own variables even to start.
BARE_ENVIRONMENT = {"PATH": os.defpath}
if IS_WINDOWS:
    BARE_ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "USERPROFILE")}
# Far from home, it reads its data; and the first copy to move names its worker and hangs.
TRAVELLER = """
import contextlib, helper
assert open(os.path.join(os.path.dirname(__file__), "weights.txt")).read() == helper.WEIGHTS
HOME = {home!r}
def check_in():
    if "WORKER" in os.environ:
        assert not __file__.startswith(os.path.join(HOME, "bots"))
        with contextlib.suppress(FileExistsError):
            os.mkdir(HOME + "/victim")
            os.mkdir(HOME + "/victim/" + os.environ["WORKER"])
            time.sleep(999)
"""


class Cluster:
    """A scheduler, and workers that are started as the manual says: each with its nanny."""

    def __init__(self, stack):
        self._stack = stack
        self._file = Path("scheduler.json").resolve()
        self.scheduler = self._dask("scheduler", "--port", "0", name="")

    @property
    def address(self):
        file = self._file
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"), "an address")
        return json.loads(file.read_text())["address"]

    def add_worker(self, name, **environment):
        return self._dask("worker", "--nthreads", "1", name=name, **environment)

    def _dask(self, *arguments, name, **environment):
        folder = Path(f"machine{name}").resolve()
        folder.mkdir()
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, "--scheduler-file", self._file, *QUIET],
            cwd=folder,
            env={**BARE_ENVIRONMENT, "WORKER": name, "TMPDIR": str(folder), **environment},
            stderr=subprocess.DEVNULL,
        )
        self._stack.callback(switch_off, process)
        return process


def switch_off(process):
    """End a machine at once: the nanny together with its worker."""
    if process.returncode is None:
        for each in [nanny := psutil.Process(process.pid), *nanny.children(recursive=True)]:
            with suppress(psutil.Error):
                each.kill()
        process.wait()


@pytest.fixture
def cluster():
    if IS_WINE:
        pytest.skip("Wine has a finer clock than Dask expects of Windows, and Dask hangs on it")
    with ExitStack() as stack:
        yield Cluster(stack)


def test_a_cluster_that_loses_a_worker_gives_the_same_games(cardhall, cluster, tmp_path):
    workers = {name: cluster.add_worker(name) for name in "ab"}
    write("bots/helper.py", "WEIGHTS = '1 2 3'")
    write("bots/weights.txt", "1 2 3")
    agent = bot("bots/bot.py", "check_in()", top=TRAVELLER.format(home=str(tmp_path)))
    command = ("match", agent, "memory", "--games", 80, "--seed", 1, "--timeout", 9999)
    cardhall(*command, "--out", "local", "--in-process")

    with started(*command, "--out", "far", "--scheduler", cluster.address) as run:
        [victim] = wait_until(
            lambda: list(Path().glob("victim/*")), "a worker to be in the middle of a unit"
        )
        shutil.rmtree("bots")
        switch_off(workers[victim.name])
        run.finish()
    assert stored_games("far") == stored_games("local")


def test_agents_get_the_hash_seed_that_they_get_at_home(cardhall, cluster, monkeypatch):
    cluster.add_worker("a")
    agent = bot(choose="return min(view.legal_moves, key=lambda move: hash(str(move)))")
    command = ("match", agent, "random", "--games", 2, "--seed", 1)
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    for name in ("usual", "chosen"):
        cardhall(*command, "--out", f"{name}-local")
        cardhall(*command, "--out", f"{name}-far", "--scheduler", cluster.address)
        assert stored_games(f"{name}-far") == stored_games(f"{name}-local")
        monkeypatch.setenv("PYTHONHASHSEED", "7")
    assert stored_games("usual-local") != stored_games("chosen-local")


@not_under_wine("has a finer clock than Dask expects of Windows, and Dask hangs on it")
@pytest.mark.parametrize("users_seed", [None, "7"])
def test_a_local_cluster_does_not_give_agents_its_hash_seed(monkeypatch, users_seed):
    bot(top="print(os.environ['PYTHONHASHSEED'])")
    write(
        "study.py",
        """
        from distributed import LocalCluster
        if __name__ == "__main__":
            with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
                from cardhall.dealer import match
                match("bot.py", "random", games=2, scheduler=cluster.scheduler_address, out="far")
                match("bot.py", "random", games=2, out="near")
        """,
    )
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    environment = os.environ | ({"PYTHONHASHSEED": users_seed} if users_seed else {})
    subprocess.run([sys.executable, "study.py"], env=environment, check=True, timeout=PATIENCE)
    for folder in ("far", "near"):
        assert set(Path(folder, "logs/bot.log").read_text().split()) == {users_seed or "0"}


def test_no_unit_outlives_ctrl_c_and_a_lost_scheduler_is_one_line(cluster):
    cluster.add_worker("a")
    mark = Path("thinking").resolve()
    check_in = f"os.makedirs(os.path.join({str(mark)!r}, str(os.getpid())))"
    agent = bot(choose=f"{check_in}\ntime.sleep(999)")
    command = ("match", agent, "random", "--timeout", 9999, "--scheduler", cluster.address)

    def stop_in_mid_unit(stop, status):
        with started(*command) as run:
            [pid] = wait_until(
                lambda: list(mark.glob("*")), "a worker to be in the middle of a unit"
            )
            thinker = psutil.Process(int(pid.name))
            stop(run)
            told = run.finish(status).stderr
        wait_until(lambda: not is_alive(thinker), "the agent on the worker to end")
        shutil.rmtree(mark)
        # The run may begin before the worker has joined.
        return told.removeprefix("Waiting for a Dask worker to join the cluster.\n")

    told = stop_in_mid_unit(lambda run: press_ctrl_c(run.process), 130)
    assert told.strip() == "Interrupted."
    told = stop_in_mid_unit(lambda run: switch_off(cluster.scheduler), 1)
    assert told == f"cardhall: lost the Dask scheduler at {cluster.address}\n"


def test_a_worker_with_another_cardhall_is_refused(cardhall, cluster):
    for layer in ("agents", "dealer", "protocol"):
        ignored = shutil.ignore_patterns("javascript")
        shutil.copytree(ROOT / layer, f"other/cardhall/{layer}", ignore=ignored)
    with Path("other/cardhall/protocol/limits.py").open("a") as file:
        file.write("MAX_TABLES = 1\n")
    cluster.add_worker("a", PYTHONPATH=str(Path("other").resolve()))
    output = cardhall("match", "random", "random", "--scheduler", cluster.address, status=1)
    assert "has another version of cardhall" in output.err


def test_no_scheduler_is_a_clear_error(cardhall):
    output = cardhall("match", "random", "random", "--scheduler", "bogus://127.0.0.1:1", status=1)
    assert "no Dask scheduler answers" in output.err


@needs("cc", "make")
def test_a_worker_builds_a_program_for_itself(cardhall, cluster, tmp_path):
    cluster.add_worker("a", XDG_CACHE_HOME=str(tmp_path / "theirs"))
    write("one/rank.h", "")
    c_program("two/bot.c")
    write("two/Makefile", "bot: bot.c")
    agents = (c_program("one/bot.c", top='#include "rank.h"'), "two")
    command = ("match", *agents, "--games", 2, "--seed", 1)
    cardhall(*command, "--out", "far", "--scheduler", cluster.address)
    assert len(list(Path("theirs/cardhall/builds").glob("*/bot.c"))) == 2
    cardhall(*command, "--out", "local")
    assert stored_games("far") == stored_games("local")


def test_a_cluster_keeps_a_ladder_of_a_download(cardhall, cluster):
    cluster.add_worker("a")
    uploads = {
        "ann_41001_9000001_bot.py": source(top="open('data.txt').close()"),
        "ann_41001_9000002_data.txt": "",
        "bob_41002_9000003_report.pdf": "",
    }
    command = ("ladder", write_zip("class.zip", uploads), "random", "--games", 4, "--seed", 1)
    cardhall(*command, "--out", "far", "--scheduler", cluster.address)
    cardhall(*command, "--out", "local")
    assert len(stored_games("far")) == 4
    assert stored_games("far") == stored_games("local")
