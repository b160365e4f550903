"""An assignment's file, its handout, and the course system's roster."""

import csv
import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from cardhall.dealer import InputError
from cardhall.dealer.entrants.detection import is_starter
from cardhall.dealer.grading.assignment import read_assignment
from cardhall.dealer.grading.marks import StudentGrade
from cardhall.dealer.grading.roster import read_roster
from tests.support.bots import bot
from tests.support.commands import PATIENCE

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 6 (88),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,100.00,(read only)
"Döe, Jan",41001,41003,jdoe,01,9.50,,95.0
=1+1,41002,s2,kroe,01,3.00,12.50,30.0
"Poe, Al",41003,s3,apoe,01,,55.00,
"""
MOODLE = """ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert,Feedback
Teilnehmer/in52001,Jan Döe,Abgegeben,Team A,,"100,00",-,
Teilnehmer/in52002,Kim Roe,Abgegeben,Team A,,"100,00",-,Gut
Teilnehmer/in7,Al Poe,Keine Abgabe,Team B,"55,00","100,00",-,
"""
ENGLISH = ["Grade", "Maximum grade", "Last modified (grade)"]


@pytest.fixture
def text(cardhall):
    cardhall("new", "hw.toml")
    return Path("hw.toml").read_text()


def test_points_rise_evenly_also_from_a_file_saved_on_windows(text):
    Path("hw.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assignment = read_assignment(Path("hw.toml"))
    assert (assignment.options, assignment.max_points) == ({"rules": "pairs"}, 100)
    points = map(assignment.criteria[1].points_for, (0.2, 0.5, 0.575, 0.65, 0.9))
    assert list(points) == [0, 0, 30, 60, 60]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("timeout =", "seed =", "no key seed: the keys are title, game, seats, .*rules"),
        ("games = 500", 'games = "500"', "games must be a whole number above 0, not '500'"),
        ("seats = 2", "seats = 7", "seats must be 2 to 6"),
        ('"pairs"', '"pears"', "rules.*pairs.*classic"),
        ("title =", "# title =", "title is missing"),
        ("full_at = 0.65", "full_at = 65", "criterion 2, full_at must be a number from 0 to 1"),
        ("full_at = 0.65", "full_at = 0.5", "full_at must be above zero_at"),
        ("check = true", "", "criterion 1, it needs either check = true or an opponent"),
        ('= "random"', '= "randm"', "against = .*did you mean random"),
        ('= "random"', r'= "secret\best.py"', "against must be .*write / in a path"),
        ('= "random"', r'= "C:\Users\best.py"', "write / in a path"),
        ("points = 40", "points 40", "line 19"),
    ],
)
def test_a_mistake_names_its_key_and_what_is_allowed(text, old, new, message):
    Path("hw.toml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=rf"^hw\.toml: .*{message}"):
        read_assignment(Path("hw.toml")).opponents()


def test_the_handout_runs_by_itself_and_keeps_the_instructors_bot(text, cardhall):
    bot("secret/best.py")
    Path("hw.toml").write_text(text.replace('= "random"', '= "secret/best.py"'))
    assert "not in the handout" in cardhall("handout", "hw.toml", "--out", "a.zip").err
    with zipfile.ZipFile("a.zip") as archive:
        archive.extractall("student")
    starters = list(Path("student/starters").iterdir())
    assert {file.suffix for file in filter(is_starter, starters)} == {
        ".py",
        ".c",
        ".cpp",
        ".java",
        ".js",
    }
    page = Path("student/README.md").read_text("utf-8")
    assert all(part in page for part in ("`gave SEAT TARGET [CARD]`", "`by_rank[r]`", "A miss"))
    assert "stock_top" not in page
    assert not list(Path("student").rglob("best.py"))

    with zipfile.ZipFile(next(Path("student").glob("*.whl"))) as wheel:
        wheel.extractall("site")
    # Without the .pth files, nothing of this checkout is in reach.
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(["site", *libraries])}
    words = "-S -m cardhall handout hw.toml --out b.zip --gradescope".split()
    subprocess.run([sys.executable, *words], env=environment, check=True, timeout=PATIENCE)
    with zipfile.ZipFile("b.zip") as archive:
        assert {"setup.sh", "seed.txt", "secret/best.py"} < set(archive.namelist())
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111


def filled(content, *students):
    Path("roster.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    grades = [
        StudentGrade(name, student, points, 100, [], None) for name, student, points in students
    ]
    return read_roster(Path("roster.csv"), "Homework 6", 100).filled(grades)


def saved_again(text):
    rows = [[cell.replace(".", ",") for cell in row] for row in csv.reader(io.StringIO(text))]
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows([[], *rows, [""] * len(rows[0])])
    return saved.getvalue().encode("cp1252")


@pytest.mark.parametrize("save", [str, saved_again, lambda text: text.encode("utf-16")])
def test_canvas_gets_one_column_of_the_students_who_were_graded(save):
    book = filled(save(CANVAS), ("doe", "41001", 71.5), ("kroe", "KRoe", 0), ("who", "41009", 9))
    assert book.text.lstrip("\ufeff").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 6 (88)",
        "    Points Possible,,,,,100",
        '"Döe, Jan",41001,41003,jdoe,01,71.5',
        "'=1+1,41002,s2,kroe,01,0",
    ]
    missing, unmatched = book.notices
    assert ": Poe, Al." in missing
    assert unmatched.endswith("share one: who (41009)")


def test_two_submissions_for_one_row_are_not_chosen_between():
    book = filled(CANVAS, ("doe", "41001", 1), ("jdoe", "jdoe", 2))
    assert len(book.text.splitlines()) == 2
    assert book.notices[-1].endswith("share one: doe (41001); jdoe (jdoe)")


@pytest.mark.parametrize("save", [str, saved_again, "Class of 2027\n{}Total,,,,55\n".format])
def test_moodles_worksheet_is_filled_in_for_a_participant_or_a_group(save):
    def grades(*students):
        _, *rows = csv.reader(io.StringIO(filled(save(MOODLE), *students).text))
        return [(row[1], row[4], *row[6:]) for row in rows]

    assert grades(("Kim Roe", "52002", 71.5)) == [("Kim Roe", "71.5", "-", "Gut")]
    assert grades(("Team A", "7", 8)) == [("Jan Döe", "8", "-", ""), ("Kim Roe", "8", "-", "Gut")]


@pytest.mark.parametrize("order", [(1, 7, 5, 0, 2, 3, 6, 4), (0, 1, 4, 2, 3, 5, 6, 7)])
@pytest.mark.parametrize("is_english", [True, False])
def test_its_columns_may_be_in_any_order(order, is_english):
    heading, *rows = csv.reader(io.StringIO(MOODLE))
    heading[6] = "Zuletzt geändert (Bewertung)"
    if is_english:
        heading[:2], heading[4:7] = ["Identifier", "Full name"], ENGLISH
    text = io.StringIO()
    csv.writer(text).writerows([row[n] for n in order] for row in (heading, *rows))
    book = filled(text.getvalue(), ("Kim Roe", "52002", 71.5), ("Team B", "1", 8))
    written = csv.DictReader(io.StringIO(book.text.lstrip("\ufeff")))
    assert [(row[heading[1]], row["Status"], row[heading[4]]) for row in written] == [
        ("Kim Roe", "Abgegeben", "71.5"),
        ("Al Poe", "Keine Abgabe", "8"),
    ]


def test_nobody_in_canvas_is_said_to_have_handed_in_nothing_as_a_group_has_one_id():
    [notice] = filled(CANVAS, ("teama", "41001", 70), ("teamb", "41002", 80)).notices
    assert "Poe, Al. Canvas gives a group's grade to all of its members" in notice
    renamed = filled(CANVAS.replace("Homework", "HW"), ("teama", "41001", 70))
    assert "no column 'Homework 6'" in renamed.notices[-1]


def test_another_table_is_no_roster():
    with pytest.raises(InputError, match="is no roster: export Canvas's"):
        filled("name,points\nann,3\n")
    with pytest.raises(InputError, match="is no roster"):  # No student's row becomes the heading.
        filled(MOODLE.replace('"100,00"', "n/a", 1))
