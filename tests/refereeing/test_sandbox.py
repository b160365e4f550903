import getpass
import json
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from cardhall.dealer import play
from cardhall.dealer.processes.bubblewrap import max_tasks
from tests.support import programs
from tests.support.bots import bot, write
from tests.support.commands import ROOT, needs_bubblewrap, started
from tests.support.system import not_on_windows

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


@not_on_windows("has no sandbox")
def test_without_bubblewrap_it_refuses_and_says_how_to_get_it(cardhall, monkeypatch):
    monkeypatch.setenv("PATH", str(ROOT / "docs"))
    assert "apt install bubblewrap" in cardhall("play", "--sandbox", status=1).err


def finishes_sandboxed(cardhall, *specs):
    output = cardhall("play", *specs, "random", "--sandbox", "--json")
    assert json.loads(output.out)["forfeits"] == {}, output.err
    return output.err


@pytest.mark.slow
@needs_bubblewrap
def test_an_agent_that_starts_processes_in_a_loop_is_stopped_at_the_cap(cardhall):
    loop = f"""
        for number in range({2 * max_tasks()}):
            subprocess.Popen(["sleep", "60"], start_new_session=True)
    """
    output = cardhall("play", bot(choose=loop), "random", "--sandbox", "--timeout", 60)
    assert "bot forfeits: exception: BlockingIOError" in output.out
    assert "Winner: random" in output.out


@needs_bubblewrap
def test_a_new_process_finds_nothing_of_the_last_one_in_its_sandbox(cardhall):
    top = """
        processes = [name for name in os.listdir("/proc") if name.isdigit()]
        assert not os.path.exists("/tmp/note") and len(processes) == 3
        open("/tmp/note", "w")
        subprocess.Popen(["sleep", "60"], start_new_session=True)
    """
    agent = bot(top=top, choose="os._exit(1)", shares=True)
    output = cardhall("match", agent, "random", "--games", 8, "--sandbox", "--json")
    assert json.loads(output.out)["agents"][0]["forfeit_causes"] == {"exited": 8}


@pytest.mark.slow_after(1)
@needs_bubblewrap
@pytest.mark.parametrize("name", ["a,b", "long" * 40])
def test_any_temporary_folder_will_do(cardhall, monkeypatch, name):
    Path(name).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path(name).resolve()))
    finishes_sandboxed(cardhall, "random")
    assert not list(Path(name).iterdir())


@needs_bubblewrap
def test_what_a_script_has_of_its_surroundings_it_has_in_the_sandbox(cardhall, monkeypatch):
    Path(write("library/course.py", "TERM = 'spring'")).chmod(0o600)
    monkeypatch.setenv("PYTHONPATH", "library")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    top = """
        import course, getpass
        threads = [os.environ[f"{name}_NUM_THREADS"] for name in ("OPENBLAS", "MKL")]
        print(course.TERM, os.access(course.__file__, os.R_OK), getpass.getuser(), *threads)
    """
    shown = finishes_sandboxed(cardhall, bot("bots/bot.py", top=top))
    assert shown == f"[bot] spring True {getpass.getuser()} 2 1\n"


@needs_bubblewrap
def test_a_program_behind_a_shim_runs_and_its_rivals_keep_their_interpreter(cardhall, monkeypatch):
    real = write("pyenv/versions/1/snake", f'#!/bin/sh\nexec {sys.executable} "$@"')
    shim = write("pyenv/shims/snake", f'#!/bin/sh\nexec {Path(real).resolve()} "$@"')
    for script in (real, shim):
        Path(script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path(shim).resolve().parent}:{os.environ['PATH']}")
    player = (ROOT / "tests/support/wire.py").read_text() + "a = RawAgent(); a.greet(); a.play()"
    shimmed = f"cmd:env A=1 snake {write('a/player.py', player)}"
    direct = f"cmd:env A=1 {sys.executable} {write('b/player.py', player)}"
    finishes_sandboxed(cardhall, shimmed, direct)


@needs_bubblewrap
def test_small_files_beside_an_agent_take_no_mount_each(cardhall):
    for number in range(300):
        write(f"bots/{number}.txt", "data")
    Path("bots/large.bin").write_bytes(bytes(2**20))
    top = """
        assert open("299.txt").read() == "data" and os.path.getsize("large.bin") == 2**20
        print(len(open("/proc/self/mountinfo").readlines()))
    """
    assert int(finishes_sandboxed(cardhall, bot("bots/bot.py", top=top)).split()[-1]) < 100


def bubblewrap_that_refuses(monkeypatch, option, complaint):
    script = f"""
        #!/bin/sh
        case " $* " in *" {option} "*) echo "bwrap: {complaint}" >&2; exit 1;; esac
        exec {shutil.which("bwrap")} "$@"
    """
    Path(write("bin/bwrap", script)).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")


@needs_bubblewrap
def test_a_bubblewrap_without_the_size_option_will_do(cardhall, monkeypatch):
    bubblewrap_that_refuses(monkeypatch, "--size", "Unknown option --size")
    finishes_sandboxed(cardhall, "random")


@pytest.mark.parametrize(
    ("option", "complaint", "remedy"),
    [
        ("--unshare-net", "loopback: Failed RTM_NEWADDR: Operation not permitted", "AppArmor"),
        ("--proc", "Can't mount proc on /newroot/proc: Operation not permitted", "container"),
    ],
)
@not_on_windows("has no sandbox")
def test_a_machine_that_forbids_it_is_blamed_and_no_agent(
    cardhall, monkeypatch, option, complaint, remedy
):
    bubblewrap_that_refuses(monkeypatch, option, complaint)
    [line] = cardhall("play", "--sandbox", status=1).err.splitlines()
    assert line.startswith(f"cardhall: --sandbox does not work here (bwrap: {complaint})")
    assert remedy in line


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("bwrap") and shutil.which("java")), reason="needs Java too")
def test_java_starts_within_the_caps(cardhall):
    output = cardhall(
        "play", "cmd:java -XshowSettings:vm -version", "random", "--sandbox", status=1
    )
    heap = re.search(r"Max. Heap Size.*: ([\d.]+)G", output.err)
    assert float(heap[1]) < 1.5
    assert "status 0" in output.err


@needs_bubblewrap
def test_a_runtime_may_lie_in_a_hidden_folder_beside_the_agent():
    for folder in ("bin", "lib"):
        Path("hw/.venv", folder).mkdir(parents=True)
    runner = Path(write("hw/.venv/bin/run", f'#!/bin/sh\nexec {sys.executable} "$@"\n'))
    runner.chmod(0o755)
    programs.script(name="hw/bot.py")
    assert play(f"stdio:{runner.absolute()} hw/bot.py", "random", sandbox=True).forfeits == {}
