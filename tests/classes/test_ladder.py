import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cardhall.dealer import InputError, ladder
from cardhall.dealer.contests import watching
from cardhall.dealer.contests.storing.archive import Archive
from tests.support.bots import bot, write
from tests.support.commands import needs, needs_bubblewrap, run, started, wait_until
from tests.support.downloads import source, write_zip
from tests.support.programs import c_program, script
from tests.support.results import stored_games, untimed
from tests.support.system import not_on_windows, press_ctrl_c

FIRST, LAST = "return view.legal_moves[0]", "return view.legal_moves[-1]"
EXPERT = "from cardhall.agents.gofish.expert import Expert\nclass Mine(Expert): pass\n"


def climb(*field, out="out", **options):
    return ladder(
        *field or ["bots"], out=out, **{"seed": 1, "in_process": True, "sandbox": False} | options
    )


def standings(result):
    return {k: v for k, v in untimed(result).items() if k not in ("played", "versions")}


def fresh(*field, **options):
    return standings(climb(*field, out=f"fresh-{os.urandom(4).hex()}", **options))


@pytest.fixture
def bots():
    return [bot("bots/bob.py", FIRST), bot("bots/dee.py", LAST), bot("bots/eve.py", "1/0")]


@pytest.mark.slow
def test_only_what_is_missing_is_played_and_the_standings_are_those_of_a_fresh_run(bots):
    assert (climb(games=30).played, climb().played) == (90, 0)
    steps = [
        (lambda: bot("bots/ann.py"), 30, 90),
        (lambda: bot("bots/cid.py", "1/0"), 30, 120),
        (lambda: bot("bots/bob.py", "pass"), 30, 120),
        (lambda: bot("bots/bob.py", FIRST), 30, 0),
        (lambda: None, 40, 100),
        (Path("bots/dee.py").unlink, 40, 0),
        (lambda: None, 10, 0),
        (lambda: bot("bots/dee.py", LAST), 44, 40),
    ]
    for change, games, played in steps:
        change()
        result = climb(games=games)
        assert (result.played, standings(result)) == (played, fresh(games=games))
    assert [version.in_place for version in result.versions["bob"]] == [False, False, True]


@pytest.mark.slow
def test_all_pairings_get_the_same_deals_and_withdraw_by_themselves(bots, cardhall):
    result = climb("bots", "random", games=24, in_process=False, workers=2)
    assert result.agents[-1].forfeit_causes == {"exception": 60, "withdrawn": 12}
    specs = [Path(each).as_posix() for each in reversed(bots)]  # As a folder's agents are listed.
    assert standings(result) == fresh("random", *specs, games=24)
    with closing(Archive(Path("out"))) as archive:
        seeds = [archive.record(number).seed for number in range(1, result.games + 1)]
    assert seeds == seeds[:24] * 6
    assert len(cardhall("games", "out", "bob", "dee").out.splitlines()) == 24


@pytest.mark.slow
def test_a_change_of_data_is_a_new_version_and_it_plays_from_its_copy():
    reads = "WEIGHT = open(os.path.join(os.path.dirname(__file__), 'weight.txt')).read()"
    spoils = f"open({str(Path('bots/ann.py').resolve())!r}, 'w').write('1/0')"
    bot("bots/ann.py", "assert WEIGHT", top=reads)
    write("bots/weight.txt", "1")
    assert climb("bots", "random", games=2, in_process=False).played == 2
    write("bots/weight.txt", "2")
    bot("bots/bob.py", top=spoils)
    result = climb("bots", "random", in_process=False)
    assert (result.played, len(result.versions["ann"])) == (6, 2)
    assert not any(agent.forfeits for agent in result.agents)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "spoilt", ["class Bot(:", "import cardhall; 1/0\nclass A(Agent): pass", ""]
)
def test_a_resubmission_that_cannot_start_leaves_the_last_good_version(bots, spoilt, capsys):
    before = climb(games=4)
    write("bots/bob.py", spoilt)
    for _ in range(2):
        result = climb()
        assert (result.played, standings(result)) == (0, standings(before))
        assert [(v.in_place, bool(v.problem)) for v in result.versions["bob"]] == [
            (True, False),
            (False, True),
        ]
        assert "bob keeps its last good version" in capsys.readouterr().err
    bot("bots/bob.py")
    assert (climb().played, standings(climb())) == (8, fresh(games=4))


@pytest.mark.slow
@needs("cc")
@needs_bubblewrap
def test_every_kind_of_entrant_falls_back_on_its_copy_in_the_sandbox():
    takes = "def __init__(self, pair=None): assert pair == (1, 2)"
    field = [
        f"tuned={bot('a.py', methods=takes)}:Bot(pair=(1, 2))",
        c_program(),
        write_zip("packed.zip", {"bot.py": source()}),
    ]
    options = {"in_process": False, "sandbox": True, "games": 2}
    before = climb(*field, **options)
    for file in ("a.py", field[1], field[2]):
        write(file, "(")
    result = climb(*field, **options)
    assert (result.played, standings(result)) == (0, standings(before))
    assert [len(versions) for versions in result.versions.values()] == [2, 2, 2]
    assert not any(agent.forfeits for agent in result.agents)


def test_a_command_plays_from_a_copy_of_its_script():
    command = script(top="assert 'versions' in os.path.abspath(__file__)")
    result = climb(command, "random", games=2, in_process=False, workers=1)
    assert not any(agent.forfeits for agent in result.agents)


def test_it_tells_whether_the_new_version_is_better():
    bot("bots/ann.py")
    assert climb("bots", "memory", "random", games=100).versions["ann"][0].change is None
    old = next(a.score for a in climb("bots", "memory", "random").agents if a.name == "ann")
    write("bots/ann.py", EXPERT)
    result = climb("bots", "memory", "random")
    change = result.versions["ann"][1].change
    assert change.value == pytest.approx(
        next(a.score for a in result.agents if a.name == "ann") - old
    )
    assert change.interval[0] > 0


def test_a_change_in_payoff_counts_what_forfeits_are_charged():
    def payoff_and_change(choose):
        bot("bots/ann.py", choose)
        result = climb("bots", "memory", "random", games=20, metric="payoff")
        payoff = next(agent.payoff for agent in result.agents if agent.name == "ann")
        return payoff, result.versions["ann"][-1].change

    old, _ = payoff_and_change("")
    new, change = payoff_and_change("if view.pack_size == 3: 1/0")
    assert change.value == pytest.approx(new - old)


def test_a_student_keeps_a_name_when_a_namesake_arrives():
    uploads = {"doe_41005_9000001_bot.py": source(FIRST), "roe_41006_9000002_bot.py": source()}
    before = climb(write_zip("class.zip", uploads), games=10)
    result = climb(write_zip("class.zip", uploads | {"doe_41001_9000003_bot.py": source(LAST)}))
    assert (result.played, result.cross_table["doe"]["roe"]) == (
        20,
        before.cross_table["doe"]["roe"],
    )
    assert re.search(r"doe-2,played,.*,41001,", Path("out/standings.csv").read_text())


def test_other_terms_and_other_folders_are_refused(bots, cardhall):
    climb(games=2)
    for options in ({"seed": 2}, {"rules": "classic"}, {"timeout": 1}):
        with pytest.raises(InputError, match="holds a different run"):
            climb(**options)
    with pytest.raises(InputError, match="add --out"):
        climb(out=None)
    with pytest.raises(InputError, match="none can be remote"):
        climb("bots", "remote")
    assert "the command ladder" in cardhall("tournament", "bots", "--out", "out", status=2).err
    cardhall("tournament", "bots", "--out", "other", "--games", 2, "--in-process")
    with pytest.raises(InputError, match="it has the command tournament, not ladder"):
        climb(out="other")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "edit",
    [
        "DELETE FROM games WHERE number = (SELECT min(number) FROM games)",
        "DELETE FROM games WHERE number % 10 IN (1, 2) AND number < 200000000",
        "UPDATE games SET winners = '0,1', scores = '1,2'",
        "DELETE FROM versions WHERE number = 1",
        "UPDATE entrants SET fingerprint = 'x'",
    ],
)
def test_an_edited_ladder_is_refused(bots, edit):
    climb(games=4)
    with closing(sqlite3.connect("out/games.sqlite")) as database, database:
        database.execute(edit)
    with pytest.raises(InputError, match="was edited or is damaged"):
        climb()


@pytest.mark.slow
def test_it_survives_kills_at_many_moments(bots):
    words = ("ladder", "bots", "memory", "--games", 60, "--seed", 1, "--out", "out", "--workers", 1)
    moments = [
        lambda: Path("out/versions").exists(),
        lambda: Path("out/games.sqlite").exists(),
        lambda: len(stored_games("out")) > 100,
        lambda: Path("out/unrated/games.sqlite").exists(),
        lambda: Path("out/standings.json").exists(),
    ]
    for number, has_come in enumerate(moments):
        bot("bots/bob.py", f"if self.rng.random() < {number / 10}: {FIRST}")
        with started(*words) as command:
            wait_until(has_come, "the moment to kill it")
            command.process.kill()
            command.process.wait()
            wait_until(lambda: not command.family(), "its processes to end")
    result = json.loads(run(*words, "--json").stdout)
    expected = fresh("bots", "memory", games=60)
    assert result["cross_table"] == expected["cross_table"]
    assert (result["games"], result["verdict"]) == (expected["games"], expected["verdict"])


@pytest.mark.slow
def test_watch_plays_as_files_arrive():
    Path("bots").mkdir()
    with started(
        "ladder", "bots", "random", "--games", 4, "--out", "bots/out", "--watch", "--json"
    ) as command:
        assert "Waiting for new files" in command.process.stderr.readline()
        for arrive, played in (
            (lambda: bot("bots/ann.py"), 4),
            (lambda: bot("bots/bob/agent.py"), 8),
            (lambda: bot("bots/bob/agent.py", FIRST), 8),
        ):
            arrive()
            assert json.loads(command.process.stdout.readline())["played"] == played
        assert "another run is using" in run("ladder", "bots", "--out", "bots/out", status=2).stderr
        press_ctrl_c(command.process)
        command.finish(130)


@pytest.mark.parametrize("spec", ["bots", "x=bots/ann.py(depth=1)"])
def test_the_watcher_sees_a_change_without_the_longest_wait(spec, monkeypatch):
    monkeypatch.setattr(watching, "LONGEST_WAIT_SECONDS", 10**6)
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0.05)
    file = Path(bot("bots/ann.py"))
    watcher = watching.FieldWatcher([spec], Path("out"))
    file.write_text("# new")
    assert watcher.wait()


@pytest.mark.slow
@needs_bubblewrap
def test_a_copy_holds_nothing_that_the_sandbox_hides():
    bot("bots/bob.py", top="SECRET = 1")
    write("bots/bob.py.bak", "SECRET")
    write("bots/__pycache__/bob.pyc", "SECRET")
    write("bots/shared.txt", "for all")
    wanted = "'bob.py', 'bob.py.bak', '__pycache__/bob.pyc', 'shared.txt'"
    bot("bots/ann.py", top=f"WANTED = {wanted}")
    bot("bots/cid/agent.py")
    Path("bots/cid/notes.txt").symlink_to(Path(write("grades.txt", "SECRET")).resolve())
    climb(games=2, in_process=False, sandbox=True)
    copied = {(file.parent.name, file.name) for file in Path("out/versions").rglob("*.*")}
    assert copied == {
        ("ann", "ann.py"),
        ("ann", "shared.txt"),
        ("bob", "bob.py"),
        ("cid", "agent.py"),
    }


def test_the_field_cannot_be_its_own_out_folder(bots):
    with pytest.raises(InputError, match="bots holds the entrants: choose another --out"):
        climb(out="bots")
    assert not Path("bots/games.sqlite").exists()


def test_feedback_that_is_not_ours_is_kept(bots):
    write("out/feedback/bob.html", "by hand")
    with pytest.raises(InputError, match=r"has a feedback/bob\.html of its own"):
        climb()


def test_whoever_leaves_is_named_once(bots, capsys):
    climb(games=2)
    Path("bots/dee.py").unlink()
    for times in (1, 0):
        capsys.readouterr()
        climb()
        assert capsys.readouterr().err.count("No longer in the field: dee.") == times


@not_on_windows("cannot make the long path that this test begins with")
def test_a_path_that_is_too_long_for_the_copy_keeps_only_its_author_out(bots):
    data = Path(bot("bots/ann/agent.py")).resolve().parent
    while len(str(data)) < os.pathconf(".", "PC_PATH_MAX") - 200:
        data /= "n" * 150
    write(data, "1")
    result = climb(games=2, out="o" * 200)
    assert result.games == 6
    assert "names that no folder can hold" in result.versions["ann"][0].problem


def test_equal_bots_are_level_whatever_their_names():
    for name in ("ann", "bob", "cid"):
        bot(f"bots/{name}.py")
    result = climb(games=20)
    assert {(each.place, each.score) for each in result.agents} == {(1, 0.5)}


def test_a_new_name_changes_no_score(bots):
    before = {each.name: each.score for each in climb("bots", "ann=random", games=20).agents}
    after = {each.name: each.score for each in climb("bots", "zoe=random", games=20).agents}
    after["ann"] = after.pop("zoe")
    assert after == before
