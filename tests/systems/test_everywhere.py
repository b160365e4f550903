"""The same results, files and promises on every system."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from cardhall.dealer import match, play, tournament
from cardhall.dealer.common.files import file_stem
from cardhall.dealer.contests.reporting.redaction import folder_pattern
from cardhall.dealer.entrants.identity import fingerprint
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.commands import ROOT, run, started
from tests.support.programs import script
from tests.support.results import assert_same_standings, stored_games

FIXTURES = ROOT / "tests" / "fixtures"
FROM_WINDOWS = ("tournament", "class", "con=memory", "--games", 4, "--seed", 1, "--workers", 1)


def test_a_seed_gives_the_results_file_that_linux_gave(cardhall):
    shutil.copytree(FIXTURES / "version-1/bots", "bots")
    record = json.loads((FIXTURES / "version-1/gofish.json").read_bytes())
    seats = [f"{name}={spec}" for name, spec in zip(record["names"], record["agents"], strict=True)]
    options = [word for name, value in record["options"].items() for word in (f"--{name}", value)]
    cardhall("play", *seats, *options, "--seed", record["seed"])
    expected = (FIXTURES / "version-1/gofish_results.txt").read_bytes()
    assert Path("gofish_results.txt").read_bytes() == expected


def test_a_folder_from_windows_is_read_and_has_the_games_and_standings_of_a_new_run(cardhall):
    """The field has names in both cases, and one that Windows keeps for a device."""
    shutil.copytree(FIXTURES / "from-windows", ".", dirs_exist_ok=True)
    cardhall("report", "out")
    cardhall(*FROM_WINDOWS, "--out", "again")
    stored = FIXTURES / "from-windows/out"
    assert_same_standings(stored, "out")
    before, now = (Path(f, "standings.csv").read_bytes().split(b"\r\n") for f in (stored, "out"))
    assert all(row.startswith(old) for old, row in zip(before, now, strict=True))
    for name in ("standings.csv", "standings.json"):
        assert Path("again", name).read_bytes() == Path("out", name).read_bytes()
    assert stored_games("again") == stored_games("out")


def test_an_agent_has_the_same_fingerprint_on_every_system():
    shutil.copytree(FIXTURES / "from-windows", ".", dirs_exist_ok=True)
    with closing(sqlite3.connect("out/games.sqlite")) as database:
        expected = dict(database.execute("SELECT spec, fingerprint FROM entrants"))
    # The fixture is from before a folder's data files counted, so this one is as Linux gives it.
    expected["class/ben"] = "2:2c42affe7e5573ad2e653e64452c1550cd2d0e971d643055aa8e5357e379acb4"
    assert {spec: fingerprint(parse_entrant(spec, "gofish")) for spec in expected} == expected


@pytest.mark.slow
def test_any_names_get_files_of_their_own():
    names = ["con", "CON", "con?", "a?b", "a*b", "Ann", "ann", "lpt1"]
    agent = bot(top="print('hello')")
    tournament(*(f"{name}={agent}" for name in names), games=2, in_process=True, out="out")
    stems = ["Ann", "CON~.2", "a_b", "a_b.2", "ann.2", "con_", "con~", "lpt1~"]
    for folder in ("logs", "feedback"):
        assert sorted(file.stem for file in Path("out", folder).iterdir()) == sorted(stems)


@pytest.mark.parametrize("name", ["console", "com", "com10", "nul-2", "Ann"])
def test_a_name_that_only_looks_like_a_device_keeps_its_file(name):
    assert file_stem(name) == name


def test_a_spec_may_be_any_path_of_this_system():
    file = Path(bot("my bots/first try.py")).absolute()
    program = script(name="my bots/lines.py").rpartition(" my bots")[0]
    program += f' "{Path("my bots", "lines.py")}"'
    result = play(f"{file}:Bot", f"Ann={file.parent}{os.sep}first try.py", program, seed=1)
    assert (list(result.scores), result.forfeits) == (["Bot", "Ann", "lines"], {})


@pytest.mark.parametrize("encoding", ["", "cp437"])
def test_any_name_and_suit_is_printed(encoding):
    agent = bot(top="print('♠')")
    with started("play", f"李={agent}", "random", env={"PYTHONIOENCODING": encoding}) as game:
        shown = game.finish()
    name, suit = ("\\u674e", "\\u2660") if encoding else ("李", "♠")
    assert f"{name} is dealt" in shown.stdout
    assert f"[{name}] {suit}" in shown.stderr


def test_a_reader_that_goes_away_costs_no_result():
    with started("play", "--in-process") as game:
        game.process.stdout.close()
        assert (game.process.stderr.read(), game.process.wait()) == ("", 0)
        game.process.stdout = None
    assert "Books: " in Path("gofish_results.txt").read_text()


@pytest.mark.slow
def test_an_agent_that_hangs_is_told_its_line():
    shown = run("play", bot(choose="time.sleep(999)"), "random", "--timeout", 0.3)
    shown.stderr += run("check", "bot.py", "--timeout", 0.3, "--seats", 6, status=1).stdout
    assert "still at:" in shown.stderr
    assert "Its last output" not in shown.stderr
    assert "time.sleep(999)" in shown.stderr


@pytest.mark.slow
def test_an_agent_that_computes_out_of_turn_stands_still_and_then_plays_on():
    count = """
        import itertools, threading
        def count(file=open("count", "wb", buffering=0)):
            for _ in itertools.count():
                sum(range(100_000)), file.write(b".")
        threading.Thread(target=count, daemon=True).start()
    """
    wait_for_the_pause = """
        while not os.path.exists("paused"):
            before = os.stat("count").st_size
            time.sleep(1)
            if os.stat("count").st_size == before:
                open("paused", "w")
    """
    result = play(bot("patient.py", wait_for_the_pause), bot("ponder.py", top=count), timeout=60)
    assert result.forfeits == {}


@pytest.mark.slow
@pytest.mark.parametrize("top", ["", "log = open('log', 'w')"], ids=["plain", "cannot be forked"])
def test_each_game_begins_with_the_globals_of_loading(top):
    write("counter.py", "games = []")
    count = "def __init__(self): counter.games.append(1); print(len(counter.games))"
    match(bot(top=f"import counter; {top}", methods=count), "random", games=6, workers=1, out="out")
    lines = Path("out/logs/bot.log").read_text().splitlines()
    assert sorted(lines) == [f"[game {number}] 1" for number in range(1, 7)]


def test_where_nothing_is_forked_one_python_plays_game_after_game():
    top = "import sqlite3; reading = open(__file__)"
    agent = bot(top=top, methods="def __init__(self): print(os.getpid())")
    match(agent, "random", games=4, workers=1, tables=1, out="out")
    assert (
        len({line.split()[-1] for line in Path("out/logs/bot.log").read_text().splitlines()}) == 1
    )


@pytest.mark.parametrize(
    "text",
    [
        r'File "C:\Users\Jan Doe\class\bot.py", line 3',
        r'File "\\server\home\Jan Doe\bot.py", line 3',
        r"No such file: 'C:\\Users\\Jan Doe\\bot.py'",
        r"cannot read C:\Users\Jan Doe\class\bot.py: it is damaged",
        "cannot read C:/Users/Jan/bot.py: it is damaged",
    ],
)
def test_a_page_shows_no_folder_of_windows(text):
    known = (r"C:\Users\Jan Doe", r"C:\Users\Jan", r"\\server\home\Jan Doe")
    shown = folder_pattern(map(PureWindowsPath, known)).sub("", text)
    assert "bot.py" in shown
    assert not any(word in shown for word in ("Jan", "Users", "server", "C:"))


def test_a_programs_lines_on_stderr_are_shown_once_whatever_ends_them():
    spec = script(top=r"sys.stderr.buffer.write(b'one\r\ntwo\nthree\r\n'); sys.stderr.flush()")
    shown = run("play", f"bot={spec}", "random", "--seed", 1).stderr
    assert shown.splitlines() == ["[bot] one", "[bot] two", "[bot] three"]
