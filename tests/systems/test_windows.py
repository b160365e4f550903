"""What only Windows does. `scripts/test-wine` runs these on Linux."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cardhall.dealer import InputError, StartError, play, system
from cardhall.dealer.system.windows import usage
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE, ROOT, started, wait_until
from tests.support.downloads import source, write_zip
from tests.support.programs import script
from tests.support.results import stored_games
from tests.support.system import press_ctrl_c


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"python bots\new\bot.py", ["python", r"bots\new\bot.py"]),
        (
            r'"C:\Program Files\bot.exe" --name "a b"',
            [r"C:\Program Files\bot.exe", "--name", "a b"],
        ),
        (r"C:\O'Brien\bot C:\D'Arcy\data", [r"C:\O'Brien\bot", r"C:\D'Arcy\data"]),
        (r"node 'my bots\bot.js' 'it'" + "\"'\"'s'", ["node", r"my bots\bot.js", "it's"]),
        ("""bot "say 'a b' now" a&b %PATH%""", ["bot", "say 'a b' now", "a&b", "%PATH%"]),
    ],
)
def test_a_command_is_split_as_windows_users_write_it(line, words):
    assert system.split_command(line) == words


def test_a_command_that_we_suggest_reaches_its_program_unchanged():
    words = ["a b", "a&b", "bot.py(depth=3)", "it's", "C:\\my bots\\"]
    write("echo.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    line = system.join_command(["python", "echo.py", *words])
    assert json.loads(subprocess.check_output(line, shell=True, timeout=PATIENCE)) == words  # noqa: S602


def test_a_program_is_found_in_its_folder_and_without_its_suffix():
    script(name="ann/lines.py")
    write("ann/run.cmd", f'@"{sys.executable}" lines.py')
    for line in ("run", r".\run", "./run.cmd"):
        write("ann/cmd.txt", f"stdio:{line}")
        assert play("ann", "random").forfeits == {}


def test_a_build_script_runs_in_cmd_and_stops_at_its_first_failure():
    script(name="ann/draft.py")
    write("ann/cmd.txt", f'stdio:"{sys.executable}" "my bot.py"')
    write("ann/build.txt", '# It needs no compiler.\n\ncopy draft.py "my bot.py"\n')
    assert play("ann", "random").forfeits == {}
    write("ann/build.txt", 'copy missing.py other.py\ncopy draft.py "my bot.py"\n')
    with pytest.raises(StartError, match="its build failed"):
        play("ann", "random")


def test_a_crash_of_a_program_is_named_with_its_usual_cause():
    [reason] = play(
        script("import faulthandler; faulthandler._read_null()"), "random"
    ).forfeits.values()
    assert reason.startswith("killed: its program died of an access violation (often a bad pointer")


@pytest.mark.parametrize("name", ["a/{drive}/escaped.txt", "nul.txt", "a?b.txt", "data.txt:hidden"])
def test_an_archive_with_a_name_that_windows_would_misread_is_refused(name, tmp_path):
    write_zip("ann.zip", {"bot.py": source(), name.format(drive=tmp_path.as_posix()): "text"})
    with pytest.raises(InputError, match="this system cannot name a file"):
        play("ann.zip", "random")
    assert not Path("escaped.txt").exists()


def test_a_csv_that_is_open_elsewhere_costs_nothing_else(cardhall):
    command = ("match", "memory", "random", "--seed", 1, "--in-process", "--out", "out")
    cardhall(*command, "--games", 2)
    csv = Path("out/standings.csv")
    with csv.open("rb") as in_excel:
        shown = cardhall(*command, "--games", 6, status=1)
        assert in_excel.read() == (old := csv.read_bytes())
    assert "standings.csv is out of date, as it is open in another program" in shown.err
    assert "6 games" in shown.out
    assert json.loads(Path("out/standings.json").read_bytes())["games"] == 6
    assert len(stored_games("out")) == 6
    assert not list(Path("out").glob(".cardhall*"))
    assert "all its 6 games" in cardhall(*command, "--games", 6).err
    assert csv.read_bytes() != old


def test_a_ladder_that_watches_outlasts_an_open_csv_and_hears_ctrl_c():
    bot("class/ann.py"), bot("class/ben.py")
    csv = Path("out/standings.csv")
    with started("ladder", "class", "--out", "out", "--games", 2, "--in-process", "--watch") as run:

        def wait_for(words):
            wait_until(lambda: words in run.process.stderr.readline(), words)

        wait_for("Watching")
        with csv.open("rb"):
            bot("class/cy.py")
            wait_for("open in another program")
        write("class/.touched", "")
        wait_for("Watching")
        assert "cy" in csv.read_text()
        run.finish(press_ctrl_c(run.process))


def test_a_results_file_that_is_open_elsewhere_is_refused_before_the_game(cardhall):
    with Path(write("gofish_results.txt", "mine")).open("rb"):
        assert "open in another program" in cardhall("play", status=2).err
    cardhall("play", "--results", os.devnull, "--in-process")


def test_the_sandbox_says_what_it_needs(cardhall):
    assert "--sandbox needs Linux, or WSL" in cardhall("play", "--sandbox", status=1).err


def test_the_play_script_passes_its_arguments_and_its_status():
    def play_script(arguments):
        line = f'"{ROOT / "scripts" / "play"}" {arguments}'
        return subprocess.run(line, shell=True, timeout=PATIENCE, check=False).returncode  # noqa: S602

    bot("my bot.py", methods="def __init__(self, depth): pass")
    assert play_script('"my bot.py(depth=3)" Ben=random --seed 1 --in-process') == 0
    assert "Ben=random" in Path("gofish_results.txt").read_text()
    assert play_script("nobody random") == 2


def test_the_threads_that_want_a_core_are_counted():
    """Wine gives every thread the state 0, so this reads a table with the layout of winternl.h."""
    process_bytes, thread_bytes, state_offset = 256, 80, 68
    running, ready, waiting, page_in, user_request = 2, 1, 5, 2, 6
    threads = [(running, 0), (ready, 0), (waiting, user_request), (waiting, page_in)]
    content = bytearray(process_bytes + thread_bytes * len(threads))
    fields = {4: len(threads), 40: 30_000_000, 48: 10_000_000, 80: 77, 184: 4096}
    for number, (state, reason) in enumerate(threads):
        offset = process_bytes + number * thread_bytes + state_offset
        fields |= {offset: state, offset + 4: reason}
    for offset, value in fields.items():
        content[offset : offset + 4] = value.to_bytes(4, "little")

    class Table(usage.ProcessTable):
        def _read(self):
            self._buffer = ctypes.create_string_buffer(bytes(content))

    class Job:
        pids, cpu_seconds = staticmethod(lambda: [77]), staticmethod(lambda: 0.0)

    meter = usage.Meter(Job(), Table())
    assert (meter.activity(), meter.footprint()) == ((4.0, 3, True), (4096, 1))
