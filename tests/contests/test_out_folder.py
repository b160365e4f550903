"""Nothing is lost: a run resumes, and ends exactly as an unbroken one."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cardhall.dealer import match, tournament
from cardhall.dealer.entrants.identity import fingerprint
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.commands import started, wait_until
from tests.support.results import stored_games
from tests.support.system import SHELL, kill, name_of, not_on_windows, press_ctrl_c

# It stalls in its 100th game for as long as the file `stall` exists.
STALLING = """
def __init__(self):
    type(self).games = getattr(self, "games", 0) + 1
    while self.games == 100 and os.path.exists("stall"):
        time.sleep(0.01)
"""


def assert_same_as_unbroken(cardhall, *command):
    cardhall(*command, "--out", "unbroken")
    assert stored_games("out") == stored_games("unbroken")
    for name in ("standings.csv", "standings.json"):
        assert Path("out", name).read_bytes() == Path("unbroken", name).read_bytes()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("stop", [press_ctrl_c, kill], ids=name_of)
def test_the_same_command_resumes_after_a_signal(cardhall, stop):
    agent = bot(methods=STALLING, choose="assert self.rng.random() > 0.002")
    command = ("match", agent, "memory", "--games", 200, "--in-process")
    write("stall", "")
    with started(*command, "--out", "out") as run:
        wait_until(lambda: stored_games("out"), "the first games")
        assert "another run is using out" in cardhall(*command, "--out", "out", status=2).err
        run.finish(stop(run.process))
    assert 0 < len(stored_games("out")) < 200
    Path("stall").unlink()
    output = cardhall(*command, "--out", "out", "--json", "--workers", 2)
    assert "resuming after" in output.err
    assert_same_as_unbroken(cardhall, *command, "--seed", json.loads(output.out)["seed"])


@pytest.mark.slow
@not_on_windows("cannot limit the size of a process's files")
def test_the_same_command_resumes_after_a_full_disk(cardhall):
    command = (
        "tournament",
        "memory",
        "random",
        "B=random",
        "--games",
        300,
        "--seed",
        1,
        "--in-process",
    )
    small_disk = ("/bin/sh", "-c", 'ulimit -f 192 && exec "$@"', "sh")
    with started(*command, "--out", "out", prefix=small_disk) as run:
        [line] = run.finish(1).stderr.splitlines()
    assert "cannot write out/games.sqlite" in line
    assert 0 < len(stored_games("out")) < 900
    cardhall(*command, "--out", "out")
    assert_same_as_unbroken(cardhall, *command)


def test_a_tournament_does_not_resume_with_an_agent_that_no_longer_starts(cardhall):
    command = (
        "tournament",
        bot(top="open('model')"),
        "random",
        "--games",
        4,
        "--out",
        "out",
        "--in-process",
    )
    write("model", "")
    cardhall(*command)
    with closing(sqlite3.connect("out/games.sqlite")) as database, database:
        database.execute("DELETE FROM games WHERE number > 2")
    Path("model").unlink()
    assert "bot cannot start: FileNotFoundError" in cardhall(*command, status=1).err
    assert len(stored_games("out")) == 2


def test_a_change_to_what_a_program_in_another_language_imports_is_noticed():
    write("main.js", 'import { choose } from "./strategy.js";')
    agent = parse_entrant(f"cmd:{SHELL} main.js", "gofish")
    prints = {fingerprint(agent) for text in "aab" if write("strategy.js", text)}
    assert len(prints) == 2


def test_a_finished_run_is_only_reported_again():
    agent = bot(top="open('loads', 'a').write('x')")
    first, again = (
        match(agent, "random", sprt=True, margin=0.2, out="out", in_process=True) for _ in "12"
    )
    assert (again.games, again.verdict, again.seed) == (first.games, first.verdict, first.seed)
    assert (len(stored_games("out")), Path("loads").read_text()) == (first.games, "x")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["--games", 2], "it has --games 4, not 2"),
        (["--seed", 2], "it has --seed 1, not 2"),
        (["--rules", "classic"], "it has --rules pairs, not classic"),
        (["--timeout", 1], "it has --timeout 5.0, not 1.0"),
        (["memory"], "it did not have memory"),
        ("bot.py", "the agent bot has changed"),
        ("helper.py", "the agent bot has changed"),
    ],
)
def test_a_different_run_is_refused(cardhall, change, cause):
    write("helper.py", "")
    command = (
        "match",
        bot(top="import helper"),
        "random",
        "--games",
        4,
        "--seed",
        1,
        "--out",
        "out",
        "--in-process",
    )
    cardhall(*command)
    before = Path("out/games.sqlite").read_bytes()
    if isinstance(change, str):
        write(change, Path(change).read_text() + "EDITED = True")
    assert cause in cardhall(*command, *(change if isinstance(change, list) else []), status=2).err
    assert Path("out/games.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 4", "upgrade cardhall"),
        ("PRAGMA application_id = 0", "not written by cardhall"),
        ("DROP TABLE entrants", "damaged"),
    ],
)
def test_a_damaged_or_newer_archive_is_refused(cardhall, damage, cause):
    command = ("match", "random", "random", "--games", 4, "--out", "out", "--in-process")
    cardhall(*command)
    with closing(sqlite3.connect("out/games.sqlite")) as database, database:
        database.execute(damage)
    assert cause in cardhall(*command, status=2).err


def test_files_of_the_users_own_are_not_overwritten(cardhall):
    write("out/standings.csv", "grades")
    assert "of its own" in cardhall("match", "random", "random", "--out", "out", status=2).err
    assert (
        "it is a file"
        in cardhall("match", "random", "random", "--out", "out/standings.csv", status=2).err
    )


def test_names_stay_text_in_a_spreadsheet_and_in_file_names():
    names = ["@SUM(1)", "+1", "-2", "007", "Mar-2", "TRUE", "../up", 'Zoë "Z"', "a b", "A_B"]
    talker = bot(top="print('\\x1b[2Jhello')")
    tournament(*(f"{name}={talker}" for name in names), games=2, out="out", in_process=True)
    with Path("out/standings.csv").open(encoding="utf-8-sig") as file:
        cells = {row["name"] for row in csv.DictReader(file)}
    assert cells == {f"'{name}" for name in names[:7]} | set(names[7:])
    logs = list(Path("out/logs").iterdir())
    assert len({log.name.lower() for log in logs}) == len(names)
    assert {log.read_text() for log in logs} == {"\\x1b[2Jhello\n"}
