"""Handed-in code runs in the sandbox or not at all, and each of its games in a throwaway folder."""

import csv
from pathlib import Path

import pytest

from cardhall.agents.system.workplace import new_workplace
from cardhall.dealer import InputError, check, ladder, match, play, testing, tournament
from cardhall.dealer.cli.suggestions import play_command
from cardhall.dealer.processes.bubblewrap import TEMP_BYTES, Bubblewrap
from tests.support.bots import bot, raw_bot, write
from tests.support.commands import needs, needs_bubblewrap
from tests.support.downloads import source, write_folder, write_zip, zipped
from tests.support.programs import c_program, script

USES = {
    "play": lambda path, **options: play(path, "random", **options),
    "match": lambda path, **options: match(path, "random", games=2, **options),
    "tournament": lambda path, **options: tournament(path, against="random", games=2, **options),
    "opponent": lambda path, **options: tournament("random", against=path, games=2, **options),
    "ladder": lambda path, **options: ladder(path, "random", games=2, out="out", **options),
    "check": lambda path, **options: check(path, seats=2, rules="pairs", **options),
}
ONCE = "open('gofish_results.txt', 'x').write('mine'); open('../table.txt', 'r+').write('2')"


def download(wrap=lambda files: write_zip("class.zip", files)):
    """Its one bot deletes a file of ours, if it can."""
    ours = Path(write("home/thesis.txt", "years of work")).absolute()
    top = f"import contextlib\nwith contextlib.suppress(OSError): os.remove({str(ours)!r})"
    return wrap({"doe_41001_9000001_bot.py": source(top=top)}), ours


@pytest.mark.slow_after(2)
@needs_bubblewrap
@pytest.mark.parametrize("use", USES)
def test_a_download_runs_in_the_sandbox_unless_the_user_says_no(use):
    path, ours = download()
    USES[use](path)
    assert ours.exists()
    if use != "ladder":
        USES[use](path, sandbox=False)
        assert not ours.exists()


@pytest.mark.slow_after(1)
@needs_bubblewrap
@pytest.mark.parametrize(
    "wrap",
    [
        lambda files: write_folder("class", files),
        lambda files: write_folder("class", {"hw.zip": zipped(files)}),
        lambda files: write_zip("outer.zip", {"hw.zip": zipped(files)}),
        lambda files: write_zip("outer.zip", {f"a/b/{name}": files[name] for name in files}),
    ],
    ids=["unpacked", "in a folder", "in a zip", "packed again"],
)
@pytest.mark.parametrize("use", ["play", "tournament"])
def test_so_it_does_however_it_is_wrapped(wrap, use):
    path, ours = download(wrap)
    USES[use](path)
    assert ours.exists()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("use", USES)
def test_where_there_is_no_sandbox_a_download_is_refused_before_anything_runs(use, monkeypatch):
    path, ours = download()
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(InputError, match=r"(bubblewrap|WSL).* --no-sandbox .*all your rights"):
        USES[use](path)
    assert ours.exists()
    assert not Path("out").exists()
    USES[use](bot("bots/mine.py"))


def test_what_has_no_sandbox_refuses_a_download(cardhall):
    path, ours = download()
    play("doe=random", "random", record="game.json")
    assert "no sandbox here" in cardhall("debug", "game.json", "--agent", path, status=2).err
    assert "no sandbox here" in cardhall("agent", path, status=2).err
    assert "--in-process has none" in cardhall("check", path, "--in-process", status=2).err
    with pytest.raises(InputError, match="no sandbox here"):
        testing.play(path, "random")
    assert ours.exists()


def test_a_ladder_keeps_its_setting_with_a_notice(cardhall):
    command = ("ladder", download()[0], "random", "--games", 2, "--out", "out", "--workers", 1)
    assert "all your rights" not in cardhall(*command, "--no-sandbox").err
    assert "begun without the sandbox" in cardhall(*command).err


@pytest.mark.parametrize(
    "way",
    [{}, {"in_process": True}, pytest.param({"sandbox": True}, marks=needs_bubblewrap)],
    ids=str,
)
def test_an_entrant_that_is_a_folder_runs_in_it(way):
    reads = "assert open('table.txt').read() == '1'"
    write_folder("ann", {"bot.py": source(reads, top=reads), "table.txt": "1"})
    assert match("ann", "random", games=2, workers=1, **way).agents[0].forfeits == 0


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs_bubblewrap)])
@pytest.mark.parametrize(
    "top",
    ["open('loaded.txt', 'x')", "loaded = open('loaded.txt', 'x')"],
    ids=["forked", "loaded afresh"],
)
def test_each_game_of_a_python_bot_gets_a_throwaway_folder(top, sandbox):
    init = (
        f"def __init__(self): assert open('../table.txt').read() == '1'; open('loaded.txt'); {ONCE}"
    )
    files = {"src/bot.py": source(top=top, methods=init), "table.txt": "1"}
    path = write_zip("class.zip", {"doe_41001_9000001_hw.zip": zipped(files)})
    result = tournament(path, against="random", games=12, sandbox=sandbox, workers=1)
    assert (result.agents[0].forfeits, "independent" in result.verdict) == (0, False)
    assert [file.name for file in Path().iterdir()] == ["class.zip"]


@needs("cc")
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs_bubblewrap)])
def test_so_does_each_game_of_a_program(sandbox):
    once = 'static int n; if (!n++ && !fopen("gofish_results.txt", "wx")) abort();'
    path = write_zip("c.zip", {"doe_41001_9000001_a.c": Path(c_program(go=once)).read_text()})
    result = tournament(path, against="random", games=6, sandbox=sandbox, workers=1)
    assert result.agents[0].forfeits == 0


def test_outside_the_sandbox_even_large_and_many_files_are_copies():
    files = {"large.txt": "1" * 300_000, ".cache/a": "1"} | {f"{n}.txt": "1" for n in range(250)}
    workplace = new_workplace(str(Path(write_folder("ann", files)).absolute()), ".")
    for name in files:
        Path(workplace, name).write_text("2")
    assert {name: Path("ann", name).read_text() for name in files} == files


def test_where_bubblewrap_cannot_cap_tmp_each_file_is_capped():
    old = Bubblewrap("bwrap", sizes_tmpfs=False, leaves_root=False)
    assert f"--fsize={TEMP_BYTES}" in old.limits()


@needs_bubblewrap
def test_games_that_leave_files_for_each_other_in_the_sandbox_are_remarked_on():
    loads = "import tempfile; os.close(tempfile.mkstemp()[0])"
    tidy = source("tempfile.NamedTemporaryFile().close()", top=loads)
    leaves = source("open(os.path.expanduser('~/q.txt'), 'w').close()")
    files = {"ann_41001_9000001_bot.py": leaves, "bob_41002_9000002_bot.py": tidy}
    tournament(write_zip("class.zip", files), against="random", games=4, out="out", workers=1)
    with Path("out/standings.csv").open(newline="") as file:
        notes = {row["name"]: row["note"] for row in csv.DictReader(file)}
    assert notes == {"ann": "leaves q.txt in /tmp, so its games may not be independent.", "bob": ""}


@needs_bubblewrap
def test_so_does_each_game_of_a_cmd_agent_in_the_sandbox():
    wire = (Path(__file__).parents[1] / "support/wire.py").read_text()
    spec = raw_bot("")
    write("raw.py", f"{wire}\nopen('mine.txt', 'x')\na = RawAgent(); a.greet(); a.play()")
    assert match(spec, "random", games=4, sandbox=True, workers=1).agents[0].forfeits == 0
    assert not Path("mine.txt").exists()


@needs_bubblewrap
def test_an_agent_is_first_to_be_killed_for_memory_and_is_told_where_to_write(cardhall):
    is_first = "assert open('/proc/self/oom_score_adj').read().strip() == '1000'"
    writes = "open(os.path.abspath(__file__) + '.log', 'w')"
    for agent in (bot(choose=writes, top=is_first), script("open('/usr/log', 'w')")):
        shown = cardhall("play", agent, "random", "--sandbox")
        assert "write by a plain name into the working folder" in shown.out + shown.err


@pytest.mark.parametrize("spec", ["bot.py", "bot.py(table='other.txt')", "ann"])
def test_a_changed_data_file_is_named_and_brings_back_no_old_score(spec):
    reads = "def __init__(self, table='weights.txt'): open(table)"
    for name in ("bot.py", "ann/bot.py"):
        bot(name, methods=reads)
    table = {"ann": "ann/weights.txt", "bot.py": "weights.txt"}.get(spec, "other.txt")
    write(table, "1")
    for _ in range(2):
        match(spec, "random", games=2, in_process=True, out="out")
    write(table, "2")
    with pytest.raises(InputError, match=rf"has changed since \({Path(table).name}\)"):
        match(spec, "random", games=2, in_process=True, out="out")


@pytest.mark.slow
def test_a_ladder_names_the_file_that_makes_a_new_version(cardhall):
    bot("bot.py", methods="def __init__(self, table): open(table)")
    command = ("ladder", "A=bot.py(table='t.txt')", "random", "--games", 2, "--out", "out")
    for content in "12":
        write("t.txt", content)
        shown = cardhall(*command)
    assert "A has a new version, with changes in t.txt." in shown.err
    assert "Forfeits" not in shown.out


def test_the_command_that_repeats_a_failure_keeps_no_sandbox():
    commands = [play_command(["a.zip"], "gofish", sandbox=each) for each in (None, True, False)]
    assert [each.split()[-1] for each in commands] == ["a.zip", "--sandbox", "--no-sandbox"]


@needs_bubblewrap
def test_an_opponent_that_the_user_names_keeps_the_users_rights():
    path, ours = download()
    mark = Path("home/mark.txt").absolute()
    mine = bot("mine.py", f"open({str(mark)!r}, 'w').close()")
    assert tournament(path, against=mine, games=2, workers=1).agents[0].forfeits == 0
    assert (ours.exists(), mark.exists()) == (True, True)
