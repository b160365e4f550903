import json
import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import pytest

from tests.support.bots import bot, write
from tests.support.commands import ROOT, started

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

PROBE = """
import json, mmap, socket, tempfile
import helper

def works(attempt):
    try:
        return bool(attempt())
    except (OSError, MemoryError):
        return False

here = os.path.dirname(__file__)
print("FOUND", json.dumps({
    "own module": helper.VALUE,
    "own data": works(lambda: open(f"{here}/weights.txt").read()),
    "temp folder": works(tempfile.TemporaryFile),
    "rival": works(lambda: open(f"{here}/rival.py").read()),
    "rival's backup": works(lambda: open(f"{here}/rival.py~").read()),
    "rival's bytecode": works(lambda: os.listdir(f"{here}/__pycache__")),
    "rival's folder": works(lambda: os.listdir(f"{here}/team")),
    "rival by a link": works(lambda: open(f"{here}/link.txt").read()),
    "old results": works(lambda: open(f"{here}/results.txt").read()),
    "folder above": works(lambda: open(f"{here}/../grades.txt").read()),
    "write own folder": works(lambda: open(f"{here}/new", "w")),
    "write own file": works(lambda: open(__file__, "a")),
    "write runtime": works(lambda: os.access(sys.prefix, os.W_OK)),
    "dealer's process": os.path.exists("/proc/%(pid)d"),
    "dealer's environment": "GRADES_TOKEN" in os.environ,
    "network": works(lambda: socket.create_connection(("127.0.0.1", %(port)d))),
    "3 GB": works(lambda: mmap.mmap(-1, 3 * 2**30, mmap.MAP_PRIVATE)),
}))
"""
ALLOWED = {"own module", "own data", "temp folder"}


@needs_bubblewrap
@pytest.mark.parametrize("sandboxed", [True, False])
def test_what_an_agent_can_reach(cardhall, monkeypatch, sandboxed):
    monkeypatch.setenv("GRADES_TOKEN", "hush-hush")
    for name in (
        "weights.txt",
        "rival.py~",
        "__pycache__/rival.pyc",
        "results.txt",
        "../grades.txt",
    ):
        write(f"class/{name}", "x")
    write("class/helper.py", "VALUE = True")
    rivals = bot("class/rival.py"), Path(bot("class/team/agent.py")).parent
    Path("class/link.txt").symlink_to("rival.py")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        facts = {"pid": os.getpid(), "port": listener.getsockname()[1]}
        probe = bot("class/probe.py", top=PROBE % facts)
        output = cardhall(
            "play", probe, *rivals, "--results", "class/results.txt", *["--sandbox"] * sandboxed
        )
    found = json.loads(output.err.partition("FOUND")[2].splitlines()[0])
    assert {name for name in found if found[name]} == (ALLOWED if sandboxed else set(found))
    assert "forfeits" not in output.out


@needs_bubblewrap
def test_a_sandboxed_fault_has_the_same_reason(cardhall):
    output = cardhall("play", bot(choose="os.kill(os.getpid(), 9)"), "random", "--sandbox")
    assert "bot forfeits: killed: its process died of signal SIGKILL" in output.out


@needs_bubblewrap
def test_a_killed_dealer_leaves_no_sandbox_and_no_socket_file():
    agent = bot(choose="os.system('setsid env -i sleep 999 &'); print('hung'); time.sleep(999)")
    with tempfile.TemporaryDirectory() as scratch:
        with started(
            "play", agent, "random", "--sandbox", "--timeout", 9999, env={"TMPDIR": scratch}
        ) as game:
            assert "hung" in game.process.stderr.readline()
            assert list(Path(scratch).iterdir())
            assert len(game.family()) > 6
            game.process.kill()
            game.finish(-signal.SIGKILL)
        assert not list(Path(scratch).iterdir())


def test_without_bubblewrap_it_refuses_and_says_how_to_get_it(cardhall, monkeypatch):
    monkeypatch.setenv("PATH", str(ROOT / "docs"))
    assert "apt install bubblewrap" in cardhall("play", "--sandbox", status=1).err
