"""From a class's work to its grades."""

import csv
import json
import os
import socket
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.referee import seeds
from tests.classes.test_assignments import CANVAS
from tests.classes.test_check_field import PAIRS_OF_TWO
from tests.support.bots import bot, write
from tests.support.commands import needs, needs_bubblewrap
from tests.support.downloads import notebook, source, write_zip
from tests.support.system import needs_links

ASSIGNMENT = """title = "Homework 6"
games = 8
late_penalty = 0.25
[[criterion]]
name = "Legal"
check = true
points = 40
[[criterion]]
name = "Strong"
against = "random"
zero_at = 0
full_at = 1
points = 64
"""
TRUSTED = ("--no-sandbox", "--in-process", "--seed", 1)


@pytest.fixture(autouse=True)
def assignment():
    write("hw.toml", ASSIGNMENT)


def graded(cardhall, *words, **expected):
    result = json.loads(cardhall("grade", "hw.toml", *words, "--json", **expected).out)
    return result["played"], {each["name"]: each for each in result["students"]}


def test_a_download_becomes_grades_pages_and_a_gradebook_and_only_news_is_played(cardhall):
    cardhall("new", "starter.py")
    starter = Path("starter.py").read_text()
    uploads = {
        "doe_41001_9000001_bot.py": source(),
        "roe_LATE_41002_9000002_bot.py": f"# Mine.\n{source()}",
        "cid_41004_9000004_bot.py": source("1/0"),
        "dee_41005_9000005_bot.py": source("1/0"),
        "eve_41006_9000006_essay.pdf": "",
        "fay_41007_9000007_bot.py": starter,
        "gus_41008_9000008_bot.py": f"# Gus\n{starter}",
    }
    words = ("c.zip", "--out", "out", "--roster", write("roster.csv", CANVAS), *TRUSTED)
    write_zip("c.zip", uploads)
    _, first = graded(cardhall, *words)
    with Path("out/standings.csv").open(newline="") as file:
        score = next(float(row["score"]) for row in csv.DictReader(file) if row["name"] == "doe")
    points = {name: first[name]["points"] for name in ("doe", "roe", "cid", "eve")}
    assert points == {"doe": 40 + 64 * score, "roe": 30 + 48 * score, "cid": 0, "eve": 0}
    alike = {name: each["same_play_as"] for name, each in first.items() if each["same_play_as"]}
    assert alike == {"doe": ["roe"], "roe": ["doe"]}
    assert Path("out/grades.csv").read_text().startswith("student,name,points,Legal,Strong,")
    assert f"jdoe,01,{points['doe']:g}\n" in Path("out/gradebook.csv").read_text("utf-8")
    with zipfile.ZipFile("out/feedback.zip") as pages:
        page = pages.read("roe_LATE_41002_9000002_feedback.html").decode()
    assert "Late work loses 25%" in page
    assert '"doe"' not in page + Path("out/report.html").read_text("utf-8")

    write("hw.toml", ASSIGNMENT.replace("points = 40", "points = 41"))
    checked = Path("out/checks.json").stat().st_mtime_ns
    played, second = graded(cardhall, *words)
    assert (played, second["doe"]["points"]) == (0, points["doe"] + 1)
    assert Path("out/checks.json").stat().st_mtime_ns == checked
    write_zip("c.zip", uploads | {"cid_41004_9000004_bot.py": source()})
    played, third = graded(cardhall, *words)
    assert (played, third["cid"]["points"]) == (8, second["doe"]["points"])


def test_no_bot_meets_a_deal_twice_and_all_bots_meet_the_same(cardhall):
    against = ASSIGNMENT[ASSIGNMENT.rindex("[[criterion]]") :]
    second = against.replace("Strong", "Stronger").replace("random", "memory")
    write("hw.toml", f'title = "6"\ngames = 4\n{against}{second}')
    words = (bot("ann.py"), bot("bob.py"), "--out", "out", *TRUSTED)
    graded(cardhall, *words)
    with closing(Archive(Path("out"))) as archive:
        deals = [seeds.of_deal(archive.schedule.scheduled_game(n).seed) for n in range(1, 17)]
    assert (len(set(deals)), deals[:8]) == (8, deals[8:])
    assert "a different run" in cardhall("tournament", *words, "--against", "random", status=2).err


def test_what_gradescope_quotes_of_a_bot_comes_from_before_the_graded_games(cardhall):
    diary = Path(write("diary.txt", "")).absolute()
    tells = f"with open({str(diary)!r}, 'r+') as f: seen = f.read(); f.write('x')"
    telling = bot(choose=f"{tells}\nraise ValueError(f'I saw {{len(seen)}} games')")
    graded(cardhall, telling, "--gradescope", "results.json", *TRUSTED)
    assert "I saw 0 games" in Path("results.json").read_text()


def test_a_cell_that_fails_is_told_to_its_author_and_to_the_instructor(cardhall):
    write("class/ann.ipynb", notebook(source(), "Bot.table = train()"))
    told = "skips a statement of cell 3 that fails: NameError"
    assert told in cardhall("check", "class/ann.ipynb", "--in-process", *PAIRS_OF_TWO).out
    for _ in range(2):  # The second run starts no bot.
        assert told in cardhall("grade", "hw.toml", "class", "--out", "out", *TRUSTED).out
    assert told in Path("out/grades.csv").read_text("utf-8")
    assert told in Path("out/standings.csv").read_text("utf-8")
    assert f'"remark":"{told}' in Path("out/feedback/ann.html").read_text("utf-8")


def test_the_instructor_hears_of_a_borrowed_player_and_of_a_penalty_that_cannot_apply(cardhall):
    top = "from cardhall.agents.gofish import baselines, knowledge"
    bot("class/ann/bot.py", "baselines.Memory.choose(None)", top=top)
    bot("class/ann/old.py")
    assert "late_penalty" in cardhall("grade", "hw.toml", "class", "--out", "out", *TRUSTED).err
    [row] = csv.DictReader(Path("out/grades.csv").read_text("utf-8-sig").splitlines())
    assert row["note"].startswith("exception: TypeError")
    assert row["note"].endswith("It uses the built-in Memory. It plays bot.py, and not old.py.")


def test_a_class_in_which_nobody_can_start_is_graded_all_the_same(cardhall):
    bot("class/ann.py", top="import missing")
    write("class/bob/notes.txt", "")
    _, students = graded(cardhall, "class", "--out", "out", *TRUSTED)
    assert [each["points"] for each in students.values()] == [0, 0]
    assert "missing" in Path("out/feedback/ann.html").read_text("utf-8")


@pytest.mark.slow
def test_students_see_what_to_mend_also_without_a_sandbox_or_the_opponent(cardhall, monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    write("hw.toml", ASSIGNMENT.replace("random", "secret.py"))
    shown = cardhall("grade", "hw.toml", bot(choose="assert len(view.names) == 2")).out
    assert "Legal: 40 of 40" in shown
    assert "Not tried: only the graders have secret.py" in shown
    shown = cardhall("grade", "hw.toml", bot(choose="1/0"), "--in-process", status=1).out
    assert "Mend this first: exception: ZeroDivisionError" in shown
    assert "--no-sandbox" in cardhall("grade", "hw.toml", ".", "--out", "o", status=2).err


@needs_bubblewrap
@needs_links
def test_cloned_repositories_are_sandboxed_and_can_borrow_no_file(cardhall):
    ours = Path(write("thesis.txt", "years of work")).absolute()
    bot("repos/ann/bot.py", top=f"assert not os.path.exists({str(ours)!r})")
    Path("repos/bob").mkdir()
    Path("repos/bob/bot.py").symlink_to(ours)
    _, students = graded(cardhall, "repos", "--out", "out", "--workers", 1)
    assert students["ann"]["criteria"][0]["points"] == 40
    assert "is a link that leads out" in students["bob"]["problem"]
    assert "years of work" not in Path("out/feedback/bob.html").read_text("utf-8")


@pytest.mark.slow
@needs("cc", "make")
def test_entry_chooses_among_the_programs_that_a_makefile_builds(cardhall):
    write("hw.toml", f'entry = "go_fish"\n{ASSIGNMENT}')
    write("ann/demo.c", "int main() {}")
    write("ann/makefile", "all: demo go_fish\n")
    cardhall("new", "ann/go_fish.c")
    _, students = graded(cardhall, "ann", "--no-sandbox", "--gradescope", "results.json")
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == students["ann"]["points"] == results["leaderboard"][0]["value"]
    assert (results["tests"][0]["status"], results["tests"][0]["score"]) == ("passed", 40)


@needs("setpriv")
@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root")
def test_as_another_user_a_bot_has_neither_roots_rights_nor_the_network(cardhall):
    with closing(Sandbox.of([], RunOptions(sandbox=True, user="nobody"))) as sandbox:
        words, environment = sandbox.confine(Entrant("ann", ""), None)
    assert subprocess.check_output([*words, "id", "-un"], env=environment, text=True) == "nobody\n"
    with socket.create_server(("127.0.0.1", 0)) as ours:
        call = ["bash", "-c", f"echo >/dev/tcp/127.0.0.1/{ours.getsockname()[1]}"]
        assert subprocess.call(call, env=environment) == 0
        assert subprocess.call([*words, *call], env=environment) == 1
    assert "another user" in cardhall("grade", "hw.toml", "random", "--user", "root", status=2).err
