import csv
import io
import re
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardhall.dealer import CardhallError, InputError, play, tournament
from cardhall.dealer.entrants import archives
from cardhall.dealer.entrants.field import Field
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.commands import ROOT, needs, needs_bubblewrap
from tests.support.downloads import notebook, source, write_folder, write_zip, zipped
from tests.support.programs import PYTHON

UUID = "0b7c1d52-6e1f-4c0a-9a57-3f2d8e6b4a19"
both_forms = pytest.mark.parametrize(
    "hand_in", [lambda f: write_zip("class.zip", f), lambda f: write_folder("class", f)]
)


def entrants(*specs):
    return {entrant.name: entrant for entrant in Field(specs, "gofish").entrants}


def files_of(entrant):
    files = (path for path in entrant.home.rglob("*") if path.is_file())
    return {path.relative_to(entrant.home).as_posix(): path.read_text() for path in files}


def tarred(files, compression="gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content.encode()))
    return data.getvalue()


def from_macos(name):
    """It writes UTF-8 without the flag that says so."""
    blank = "x" * len(name.encode())
    return zipped({blank: ""}).replace(blank.encode(), name.encode())


@pytest.mark.slow_after(1)
@both_forms
def test_each_student_is_one_entrant_with_a_number_only_in_the_csv(hand_in):
    download = hand_in(
        {
            "doejan_41001_9000001_bot.py": source(),
            "doejan_41009_9000009_41009.py": source("1/0"),
            "roekim_LATE_41002_9000002_bot-1.py": source(),
            "poelee_41003_9000003_bot.py": source(top="import helper; open('helper.py').close()"),
            "poelee_41003_9000004_helper-2.py": "",
            "moeann_41005_9000006_report.pdf": "%PDF",
            "noepat_41006_text.html": "<p>Sorry",
            "koesam_41007_9000007_bot.py": source(top="import not_there"),
            "koesam_41007_9000008_requirements.txt": "\ufeff# mine\r\nNumPy\rnot-there>=2\r\n",
            "Jan Doe_52001_assignsubmission_file_/bot.py": source(),
            "Zoë Roe_52002_assignsubmission_file/work.zip": zipped({"work/src/a.py": source()}),
            "Al Poe_52003_assignsubmission_file_bot.ipynb": notebook(source()),
        }
    )
    result = tournament(download, against="random", games=2, out="out", sandbox=False, workers=1)
    assert {agent.name: agent.forfeits for agent in result.agents} == {
        **dict.fromkeys(["doejan", "roekim", "poelee", "Jan Doe", "Zoë Roe", "Al Poe"], 0),
        "doejan-2": 2,
    }
    assert "only report.pdf" in result.absent["moeann"]
    assert "only text.html" in result.absent["noepat"]
    assert "requirements.txt asks for not-there, which is not installed" in result.absent["koesam"]
    rows = list(csv.DictReader(Path("out/standings.csv").read_text("utf-8-sig").splitlines()))
    students = {row["name"]: row["student"] for row in rows}
    assert (len(rows), students["doejan-2"], students["moeann"]) == (10, "41009", "41005")
    assert all(Path("out", row["feedback"]).is_file() for row in rows)
    assert {row["name"] for row in rows if row["reason"]} == {*result.absent, "doejan-2"}
    pages = list(Path("out").rglob("*.html"))
    assert len(pages) == 11
    readers = {Path("out", row["feedback"]): row["student"] for row in rows}
    for page in pages:  # A student's own traceback stays as it is.
        others = "|".join(set(students.values()) - {readers.get(page)})
        assert not re.search(rf"(?<![\d.])({others})\b", page.read_text("utf-8"))


@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ({"bot-1.py": "a", "helper (2).py": "b"}, {"bot.py": "a", "helper.py": "b"}),
        ({"bot.py": "a", "bot-1.py": "b"}, {"bot.py": "a", "bot-1.py": "b"}),
        ({f"bot-{UUID}.py": "a"}, {"bot.py": "a"}),
        ({"net-2-1.py": "a"}, {"net-2.py": "a"}),
        ({"x.py": "a", "hw.zip": zipped({"x.py": "b"})}, {"x.py": "a", "hw/x.py": "b"}),
        ({"a.tar.xz": tarred({"x.py": "b"}, "xz")}, {"x.py": "b"}),
        ({"a.tar": tarred({"x.py": "b"}, "bz2")}, {"x.py": "b"}),
        ({"a.zip": from_macos("donne\u0301es.txt")}, {"donn\u00e9es.txt": ""}),
        ({"bot.py": "data-2.txt", "data-2.txt": ""}, {"bot.py": "data-2.txt", "data-2.txt": ""}),
        ({"Makefile-1": "", "bot.py.txt": ""}, {"Makefile": "", "bot.py": ""}),
        (
            {"a.zip": zipped({"a/b/x.py": "", "__MACOSX/a/._x.py": "", "a/.git/x": ""})},
            {"x.py": ""},
        ),
        ({"a.zip": zipped({"a.zip": zipped({"a\\x.py": ""})})}, {"x.py": ""}),
        ({"a.tar-1.gz": tarred({"./a/x.py": "b"})}, {"x.py": "b"}),
        ({"x.py": "", "p.zip": zipped({"p/__init__.py": ""})}, {"x.py": "", "p/__init__.py": ""}),
    ],
)
def test_files_get_their_own_names_again(uploads, expected):
    named = {f"doe_41001_{9000001 + n}_{name}": uploads[name] for n, name in enumerate(uploads)}
    assert files_of(entrants(write_zip("class.zip", named))["doe"]) == expected


def with_flag(data, flag):
    start = data.index(b"PK\x01\x02") + 8
    return data[:start] + struct.pack("<H", flag) + data[start + 2 :]


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else {"bot.py": ""})


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.zip", lambda: zipped({"../../escaped.py": ""}), "outside its folder"),
        ("a.zip", lambda: zipped({"..\\escaped.py": ""}), "outside its folder"),
        ("a.zip", lambda: zipped({str(Path("escaped.py").resolve()): ""}), "outside its folder"),
        ("a.zip", lambda: zipped({"C:\\work\\escaped.py": ""}), "outside its folder"),
        ("a.tgz", lambda: tarred({"../escaped.py": ""}), "outside its folder"),
        ("a.zip", lambda: zipped({"zeros": bytes(3 * 1024**2)}), "over the limit of 2 MiB"),
        ("a.tgz", lambda: tarred({"zeros": "0" * 3 * 1024**2}), "over the limit of 2 MiB"),
        ("bot.py", lambda: bytes(3 * 1024**2), "over the limit of 2 MiB"),
        ("a.zip", lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")), "10,000 files"),
        ("a.zip", lambda: nested(3), "nested more than 3 deep"),
        ("a.zip", lambda: zipped({"a/" * 33 + "bot.py": ""}), "nested more than 32 deep"),
        ("a.zip", lambda: zipped({"a": "", "a/b": ""}), "no folder can hold"),
        ("a.zip", lambda: zipped({"a" * 300: ""}), "no folder can hold"),
        ("a.zip", lambda: zipped({"bot.py": ""}, zipfile.ZIP_BZIP2), "make a plain zip"),
        ("a.zip", lambda: with_flag(zipped({"bot.py": ""}), 1), "needs a password"),
        ("a.zip", lambda: b"PK", "cannot unpack a.zip"),
        ("a.ipynb", lambda: b"{", "the notebook a.ipynb is damaged"),
    ],
)
def test_a_bad_upload_costs_only_its_student(name, make, reason, monkeypatch, tmp_path):
    monkeypatch.setattr(archives, "MAX_ENTRANT_BYTES", 2 * 1024**2)
    uploads = {f"bad_41001_9000001_{name}": make(), "good_41002_9000002_bot.py": source()}
    for download in (write_zip("class.zip", uploads), write_folder("class", uploads)):
        found = entrants(download)
        assert reason in found["bad"].absence
        assert found["good"].absence is None
    assert not list(tmp_path.parent.rglob("escaped.py"))


def test_a_link_in_an_archive_is_not_followed():
    link = zipfile.ZipInfo("secret.txt")
    link.external_attr = 0o120777 << 16
    archive = write_zip("bot.zip", {"bot.py": source(), link: str(Path("x").resolve())})
    assert list(files_of(parse_entrant(archive, "gofish"))) == ["bot.py"]


@given(st.data())
def test_a_damaged_archive_gets_a_reason_or_plays(data):
    whole = bytearray(zipped({"a/bot.py": "x = 1" * 9, "a/in.zip": zipped({"b": "c"})}))
    for _ in range(3):
        whole[data.draw(st.integers(0, len(whole) - 1))] = data.draw(st.integers(0, 255))
    Path("bot.zip").write_bytes(whole)
    [entrant] = Field(["bot.zip"], "gofish").entrants
    assert entrant.absence or entrant.chosen


@pytest.mark.parametrize(
    "names",
    [
        ["net_64_128_relu", "net_64_256_relu"],
        ["bot_20260105_093000_best", "bot_20260106_101500_best"],
    ],
)
def test_numbered_files_are_no_download(names):
    for name in names:
        bot(f"runs/{name}.py")
    assert list(entrants("runs")) == names


def test_a_zip_is_one_agent_or_a_field_of_them():
    write_zip("ann.zip", {"hw/bot.py": source(top="import util"), "hw/util.py": "", "hw/doc/a": ""})
    assert play("ann.zip", "random", seed=1, in_process=True).forfeits == {}
    write_zip("bob/upload.zip", {"bot.py": source()})
    field = {"all/cid.py": source(), "all/dee/bot.py": source(), "all/eve.zip": nested(0)}
    assert list(entrants("ann.zip", write_zip("all.zip", field))) == ["ann", "cid", "dee", "eve"]
    assert parse_entrant("bob", "gofish").name == "bob"
    write("torn.zip", "PK")
    with pytest.raises(InputError, match=r"torn\.zip is refused: cannot unpack"):
        play("torn.zip", "random")


def test_a_download_that_was_packed_again_in_a_folder():
    files = {f"hw/{name}_4100{n}_900000{n}_bot.py": source() for n, name in enumerate("ab")}
    assert list(entrants(write_zip("hw.zip", files | {"__MACOSX/hw/._a": ""}))) == ["a", "b"]


def test_a_notebook_beside_a_file_is_only_its_draft():
    write_folder("ann", {"agent.py": source(), "draft.ipynb": notebook(source())})
    assert entrants("ann")["ann"].chosen == "agent.py"


@pytest.mark.slow
@needs("c++", "make")
@needs_bubblewrap
def test_a_sandbox_builds_a_zip_and_hides_it_from_a_neighbour():
    starter = (ROOT / "agents/gofish/starter.cpp").read_text()
    sources = {"p/main.cpp": starter, "p/Makefile": "bot: main.cpp\n\tc++ -o bot main.cpp\n"}
    write_zip("class/loemax_41004_9000005_prog06_ml123.zip", sources | {"__MACOSX/p/._a": ""})
    bot("class/nosy.py", "assert os.listdir() == ['nosy.py'], os.listdir()")
    result = tournament("class", games=2, sandbox=True)
    assert {agent.name: agent.forfeits for agent in result.agents} == {"loemax": 0, "nosy": 0}


JAVA = (ROOT / "agents/gofish/starter.java").read_text()
HELLO = 'public class Main { public static void main(String[] a) { System.out.println("Hi"); } }'
C_BOT = 'int main() { return !"legal"; }'


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["bot.py", "bot_fixed.py"], "bot.py"),
        (["bot.ipynb", "mine.py"], "mine.py"),
        (["mine.py", "bot.c"], "mine.py"),
        (["main.c", "main_v2.c"], "main.c"),
    ],
)
@pytest.mark.parametrize("step", [1, -1], ids=["in this order", "in the other"])
def test_which_file_plays_does_not_depend_on_the_uploads_order(names, expected, step):
    contents = {".py": source(), ".ipynb": notebook(source()), ".c": C_BOT}
    uploads = {
        f"doe_41001_{9000001 + number}_{name}": contents[Path(name).suffix]
        for number, name in enumerate(names[::step])
    }
    field = Field([write_zip("class.zip", uploads)], "gofish")
    [doe] = field.entrants
    assert doe.chosen == expected
    assert f"plays {expected}, and not " in doe.remark
    assert all(name in doe.remark for name in names)
    assert f"doe {doe.remark}" in field.notes


def test_where_the_rule_leaves_several_they_are_named_with_their_folders():
    files = {"doe_41001_9000001_hw.zip": zipped({"old/a.py": source(), "new/a.py": source("0")})}
    absence = entrants(write_zip("class.zip", files))["doe"].absence
    assert "several agents (new/a.py, old/a.py)" in absence


@pytest.mark.parametrize(
    ("starter", "work"),
    [
        ("bot.py", {"mine.py": source}),
        ("agent.py", {"mine.ipynb": lambda: notebook(source())}),
        ("bot.py", {"Makefile": str}),
        ("bot.py", {"src/fish.c": lambda: C_BOT}),
        ("main.cpp", {"fish.c": lambda: "int main() {}"}),
    ],
)
def test_an_untouched_starter_never_wins_over_other_work(cardhall, starter, work):
    Path("ann").mkdir()
    cardhall("new", f"ann/{starter}")
    file = Path("ann", starter)
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert parse_entrant("ann", "gofish").remark == f"plays {starter}, an untouched starter."
    write_folder("ann", {name: make() for name, make in work.items()})
    assert [parse_entrant("ann", "gofish").chosen] == list(work)


@pytest.mark.parametrize(
    "command", [("play", "ann", "random"), ("check", "ann", "--seats", 2, "--rules", "pairs")]
)
def test_play_and_check_name_the_file_that_they_chose(cardhall, command):
    bot("ann/src/fish.py")
    assert "ann plays src/fish.py." in cardhall(*command, "--in-process").err


def test_the_feedback_says_which_of_several_files_played():
    write_folder("class/ann", {"bot.py": source(), "other.c": C_BOT})
    tournament("class", against="random", games=2, out="out", in_process=True)
    assert "plays bot.py, and not other.c" in Path("out/feedback/ann.html").read_text("utf-8")


@pytest.mark.slow
@needs("javac")
def test_an_ides_project_plays_without_its_template_and_its_tests():
    project = {
        "pom.xml": "",
        "src/main/java/module-info.java": "module hw {}",
        "src/main/java/Main.java": HELLO,
        "src/main/java/Fisher.java": f"{JAVA}// mine",
        "src/test/java/FisherTest.java": "import org.junit.Test; class FisherTest {}",
    }
    assert play(write_zip("hw.zip", project), "random", seed=1).forfeits == {}


def test_a_test_program_is_no_rival_and_a_rar_gets_advice():
    folder = write_folder("ann", {"fish.c": C_BOT, "tests/all.c": C_BOT})
    assert parse_entrant(folder, "gofish").chosen == "fish.c"
    assert "send a zip" in entrants(write_zip("c.zip", {"a_41001_9000001_b.rar": ""}))["a"].absence


@pytest.mark.parametrize("upload", ["Ann_1_assignsubmission_file_/", "ann_41001_900000{}_"])
def test_numbered_data_files_all_stay(upload):
    reads = "for n in (1, 2): assert open(f'layer-{n}.txt').read() == str(n)"
    files = {"bot.py": source(top=reads), "layer-1.txt": "1", "layer-2.txt": "2"}
    uploads = {upload.format(n) + name: text for n, (name, text) in enumerate(files.items())}
    [entrant] = entrants(write_zip("class.zip", uploads)).values()
    assert files_of(entrant).items() >= files.items()


def test_of_two_files_in_no_known_order_neither_is_lost():
    files = {"bot (1).py": source("pass"), "bot.py": source()}
    uploads = {f"Ann_1_assignsubmission_file_/{name}": text for name, text in files.items()}
    [entrant] = entrants(write_zip("class.zip", uploads)).values()
    assert files_of(entrant) == files
    assert entrant.remark == "plays bot.py, and not bot (1).py."


def test_a_long_number_in_a_name_holds_nobody_up():
    assert list(entrants(write_zip("class.zip", {f"ann_101_10001_b_{'1' * 60}_b.py": source()})))


def test_what_a_bot_writes_to_its_copy_is_gone_in_the_next_run():
    learns = "assert open('a.txt').read() == '1'; open('a.txt', 'w'); open('b.txt', 'x')"
    write_zip("bot.zip", {"bot.py": source(top=learns), "a.txt": "1"})
    for _ in range(2):
        assert play("bot.zip", "random", seed=1, in_process=True).forfeits == {}


def test_a_zipped_class_has_each_note_once():
    files = {"ann/agent.py": source(), "ann/old.py": source(), "bob/agent.py": source()}
    notes = Field([write_zip("class.zip", files)], "gofish").notes
    assert notes == ["ann plays agent.py, and not old.py."]


@pytest.mark.slow
def test_the_gradebook_says_who_was_late_which_file_played_and_who_is_no_bot():
    uploads = {
        "ann_41001_9000001_bot.py": source(),
        "bob_LATE_41002_9000003_bot-1.py": source(),
        "cid_41003_9000005_bot.py": source(),
        "cid_41003_9000006_other.py": source(),
        "dee_41004_9000007_cmd.txt": f"stdio:{PYTHON} game.py",
        "dee_41004_9000008_game.py": "while True: print('Welcome!', flush=True); input()",
        "Doe, Jan_4_assignsubmission_file_/late_bot.py": source(),
    }
    tournament(write_zip("c.zip", uploads), against="random", games=2, out="out", sandbox=False)
    with Path("out/standings.csv").open(newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    assert {name: (row["late"], row["note"]) for name, row in rows.items()} == {
        "ann": ("", ""),
        "bob": ("late", ""),
        "cid": ("", "plays bot.py, and not other.py."),
        "dee": ("", ""),
        "Doe Jan": ("", ""),
    }
    assert [name for name, row in rows.items() if row["reason"]] == ["dee"]
    assert "If it is no bot yet" in rows["dee"]["reason"]


ROSTER = """\
---
submission_71:
  :submitters:
  - :name: Jan Doe
    :sid: '41001'
    :email: jan@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone {}
submission_72:
  :submitters:
  - :name: Kim Roe
    :sid:
    :email: kim@example.edu
  - :name: Al Poe
    :sid: 41003
"""


@both_forms
@pytest.mark.parametrize(
    ("files", "students"),
    [
        pytest.param(
            {"anon_a1B2c_9000001_bot.py": "new", "LATE_anon_Zx9Qq_9000003_bot.py": "new"},
            {"anon_a1B2c": "a1B2c", "anon_Zx9Qq": "Zx9Qq"},
            id="Canvas, anonymous",
        ),
        pytest.param(
            {
                "doe_jan41001_question_555123_9000001_bot.py": "new",
                "roe_kim41002_question_555123_9000002_bot.py": "new",
            },
            {"doe_jan": "41001", "roe_kim": "41002"},
            id="Canvas, a quiz",
        ),
        pytest.param(
            {"team1_41001_9000001_bot.py": "new", "team_two_41005_9000002_bot.py": "new"},
            {"team1": "41001", "team_two": "41005"},
            id="Canvas, groups",
        ),
        pytest.param(
            {
                "Group A_7_assignsubmission_file/bot.py": "new",
                "Default group_assignsubmission_file/bot.py": "new",
            },
            {"Group A": "7", "Default group": "Default group"},
            id="Moodle, groups",
        ),
        pytest.param(
            {
                "assignment_9_export/submission_71/bot.py": "new",
                "assignment_9_export/submission_72/bot.py": "new",
                "assignment_9_export/submission_metadata.yml": ROSTER,
            },
            {"Jan Doe": "41001", "Kim Roe & Al Poe": "kim@example.edu 41003"},
            id="Gradescope",
        ),
        pytest.param(
            {
                "501-88 - Jan Doe - Sep 20, 2024 105 PM/bot.py": "new",
                "501-88 - Jan Doe - Sep 20, 2024 1035 AM/bot.py": "old",
                "501-88 - Jan Doe - Sep 3, 2024 1135 PM/old.py": "old",
                "502-88 - Kim Roe - Sep 30, 2024 935 AM - bot.py": "old",
                "502-88 - Kim Roe - Oct 1, 2024 1201 AM - bot.py": "new",
                "index.html": "",
            },
            {"Jan Doe": "501", "Kim Roe": "502"},
            id="Brightspace",
        ),
        pytest.param(
            {
                "Go_Fish_jan_doe_attempt_2024-09-20-22-35-01.txt": "Name: Jan Doe",
                "Go_Fish_jan_doe_attempt_2024-09-20-22-35-01_bot.py": "new",
                "Go_Fish_jan_doe_attempt_2024-09-19-23-00-00_old.py": "old",
                "Go_Fish_kim_doe_attempt_2024-09-18-10-00-00_bot.py": "new",
            },
            {"jan_doe": "jan_doe", "kim_doe": "kim_doe"},
            id="Blackboard",
        ),
    ],
)
def test_each_course_system_gives_each_student_their_latest_attempt(hand_in, files, students):
    texts = {"new": source("'new'"), "old": source("'old'")}
    found = entrants(hand_in({name: texts.get(text, text) for name, text in files.items()}))
    assert {name: entrant.student for name, entrant in found.items()} == students
    assert [files_of(entrant) for entrant in found.values()] == [{"bot.py": texts["new"]}] * 2


def test_an_export_whose_names_cannot_be_read_does_not_pass_for_a_folder():
    files = {"submission_1/bot.py": source(), "submission_metadata.yml": "{"}
    with pytest.raises(CardhallError, match=r"students' names in submission_metadata\.yml"):
        entrants(write_folder("export", files))
