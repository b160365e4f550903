"""Stored games are reused exactly when the agents are the same."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from cardhall.agents.hosting import players_of
from cardhall.dealer import InputError, ladder, match, tournament
from cardhall.dealer.entrants.copies import AgentBundle
from cardhall.dealer.entrants.identity import changed_files, fingerprint, fingerprint_with_files
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE
from tests.support.downloads import notebook, write_folder
from tests.support.programs import PYTHON

CELL = """
import dataclasses, enum, functools, logging, re, threading
import numpy
from random import choice
from cardhall.agents import GoFishAgent
import helper

GLOBAL = 1
UNUSED = object()
NAMES = {"ace", "king", "queen", frozenset({"a", "b"}), frozenset({"c", "d"})}
WEIGHTS = numpy.array([1.0, 2.0])
ODDS = re.compile("a"), threading.Lock(), logging.getLogger("bot"), choice
SEEN = []

class Mood(enum.Enum):
    CALM = 1

@dataclasses.dataclass
class Style:
    daring: int = 1

@functools.cache
def worth(factor=1):
    return factor

def make(closed):
    class Base(GoFishAgent):
        inherited = 1

    class Mine(Base):
        attribute = 1

        @property
        def bias(self):
            return 1

        def choose(self, view):
            import late
            SEEN.append((closed, GLOBAL, NAMES, WEIGHTS, ODDS))
            SEEN.append((Mood, Style(), worth(), helper.VALUE))
            return view.legal_moves[0 if "x" in {"x", "y", "z"} else 1]
    return Mine

Mine = make(1)
"""


@pytest.fixture
def run_cell(monkeypatch):
    """Defines the class as a notebook does, with no file behind it."""
    write("helper.py", "VALUE = 1")
    write("late.py", "VALUE = 1")
    monkeypatch.syspath_prepend(Path.cwd())

    def run(text=CELL):
        namespace = {"__name__": "__main__"}
        exec(text, namespace)  # noqa: S102
        return namespace["Mine"]

    yield run
    for name in ("helper", "late"):
        sys.modules.pop(name, None)


def print_of(spec, game="gofish"):
    return fingerprint(parse_entrant(spec, game))


def stored_match(agent):
    return match(agent, "random", games=2, seed=1, out="out", in_process=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("legal_moves[0", "legal_moves[-1"),
        ("make(1)", "make(2)"),
        ("attribute = 1", "attribute = 2"),
        ("inherited = 1", "inherited = 2"),
        ("GLOBAL = 1", "GLOBAL = 2"),
        ('"king"', '"jack"'),
        ("2.0", "3.0"),
        ("CALM = 1", "CALM = 2"),
        ("int = 1", "int = 2"),
        ("factor=1", "factor=2"),
        ("return 1", "return 2"),
        ('compile("a")', 'compile("b")'),
        ("import helper", "import helper; helper.VALUE = 2"),
    ],
)
def test_a_redefined_class_is_another_agent(run_cell, old, new):
    assert print_of(run_cell()) != print_of(run_cell(CELL.replace(old, new)))


def test_a_redefined_class_does_not_get_the_old_results(run_cell):
    stored_match(run_cell())
    with pytest.raises(InputError, match="the agent Mine has changed"):
        stored_match(run_cell(CELL.replace("GLOBAL = 1", "GLOBAL = 2")))


@pytest.mark.parametrize("file", ["helper.py", "late.py"])
def test_nor_does_a_class_whose_helper_module_changed(run_cell, file):
    stored_match(run_cell())
    write(file, "VALUE = 2")
    with pytest.raises(InputError, match="the agent Mine has changed"):
        stored_match(run_cell())


def test_the_same_class_resumes_after_it_has_played_and_when_it_is_defined_again(run_cell, capsys):
    agent = run_cell()
    for same in (agent, agent, run_cell("# A new comment.\n" + CELL)):
        assert stored_match(same).agents[0].forfeits == 0
    assert capsys.readouterr().err == "out holds this run: all its 2 games.\n" * 2


def test_a_class_has_one_fingerprint_in_every_process(run_cell):
    script = f"""{CELL}
from cardhall.dealer.entrants.identity import fingerprint
from cardhall.dealer.entrants.specs import parse_entrant
print(fingerprint(parse_entrant(Mine, "gofish")))"""
    command = [sys.executable, write("script.py", script)]
    prints = {
        subprocess.check_output(command, env={"PYTHONHASHSEED": seed}, text=True, timeout=PATIENCE)
        for seed in "12"
    }
    assert prints == {print_of(run_cell()) + "\n"}


def test_a_copy_of_a_file_elsewhere_is_the_same_agent():
    assert print_of(bot("a/one.py")) == print_of(bot("b/two.py")) != print_of(bot(choose="1/0"))


def test_a_change_is_noticed_in_a_module_on_the_path_and_in_a_commands_setting(monkeypatch):
    monkeypatch.syspath_prepend(Path(bot("elsewhere/far.py")).parent.resolve())
    before = print_of("far:Bot")
    bot("elsewhere/far.py", "1/0")
    assert print_of("far:Bot") != before
    assert print_of(f"cmd:{PYTHON} --share=1/4") != print_of(f"cmd:{PYTHON} --share=3/4")


@pytest.fixture
def install(monkeypatch):
    """Puts the package `tactics` on the path, and returns its folder."""

    def install(place):
        write(f"{place}/tactics/__init__.py", "from . import depth")
        write(f"{place}/tactics/depth.py", "DEPTH = 1")
        monkeypatch.syspath_prepend(Path(place).resolve())
        return Path(place, "tactics")

    yield install
    for name in ("tactics", "tactics.depth"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("place", "hold"),
    [("checkout", partial(tournament, against="random")), ("site-packages", ladder)],
    ids=["an editable one in a gauntlet", "an upgraded one in a ladder"],
)
def test_a_changed_package_makes_a_new_version_of_its_users_alone(install, place, hold, capsys):
    package, field = install(place), (bot("bots/ann.py", top="import tactics"), bot("bots/ben.py"))
    hold = partial(hold, *field, games=2, out="out", in_process=True)
    assert (hold().played > 0, hold().played) == (True, 0)
    write(package / "depth.py", "DEPTH = 20")
    assert hold().played == 2
    assert "ann has a new version, with changes in the package tactics." in capsys.readouterr().err


def test_a_package_counts_for_a_class_and_through_an_editable_one(install, run_cell):
    package = install("site-packages")
    write("late.py", "import tactics")
    write("bots/own/tactics.py", "")
    files = bot("bots/ann.py", top="import late"), bot("bots/own/ben.py", top="import tactics")
    agents = *files, run_cell(), run_cell(CELL.replace("import late", "import tactics"))
    before = list(map(print_of, agents))
    write(package / "weights.bin", "1")
    changed = [old != print_of(agent) for old, agent in zip(before, agents, strict=True)]
    assert changed == [True, False, True, True]


def test_a_ladder_does_not_fall_back_on_a_version_whose_package_has_changed(install):
    package = install("site-packages")
    climb = partial(ladder, "bots", "random", "memory", games=2, out="out", in_process=True)
    for top in ("import tactics", "1/0"):
        bot("bots/ann.py", top=top)
        assert not climb().absent
    write(package / "depth.py", "DEPTH = 20")
    assert list(climb().absent) == ["ann"]


def test_a_new_revision_changes_a_built_in_and_its_subclasses_alone(monkeypatch):
    players = players_of("gofish")
    heir = write(
        "heir.py", "from cardhall.agents.gofish.expert import Expert\nclass A(Expert): ..."
    )

    class Heir(players.builtin("expert")):
        pass

    def prints():
        return [
            *map(print_of, ("expert", heir, Heir, "memory", bot())),
            print_of("expert", "skipbo"),
        ]

    before = prints()
    monkeypatch.setitem(
        players.builtins, "expert", players.builtins["expert"]._replace(revision=99)
    )
    changed = [old != new for old, new in zip(before, prints(), strict=True)]
    assert changed == [True, True, True, False, False, False]


@pytest.mark.parametrize("name", ["bot.py", "bot.ts", "bot.rs", "CMakeLists.txt", "play"])
def test_all_code_of_an_entrant_that_is_built_counts(name):
    write("built/build.txt", "true")
    write("built/cmd.txt", f"stdio:{PYTHON} play")
    found = set()
    for text in ("1", "2"):
        write(f"built/{name}", text)
        found.add(fingerprint(parse_entrant("built", "gofish")))
    assert len(found) == 2


@pytest.mark.parametrize(
    ("files", "used"),
    [
        ({"a.py": "import h", "h.py": "open(__file__ + '/d/w.txt')", "d/w.txt": ""}, "d/w.txt"),
        (
            {"a.c": '#include "h.h"', "h.h": "", "h.c": '"w.txt"', "w.txt": ""},
            "w.txt",
        ),
        ({"a.java": "class A { H h; }", "H.java": 'class H { "w.txt" }', "w.txt": ""}, "w.txt"),
        ({"a.ipynb": notebook("class A: pass", "W = open('w.txt')"), "w.txt": ""}, "w.txt"),
    ],
)
def test_a_single_file_brings_along_what_it_uses_and_no_more(files, used):
    write_folder("bots", files | {"unused.txt": "", "rival.py": ""})
    entrant = parse_entrant(f"bots/{next(iter(files))}", "gofish")
    assert {str(name) for name in AgentBundle.of(entrant).files} == files.keys()
    before = fingerprint_with_files(entrant)
    write(f"bots/{used}", "changed")
    assert changed_files(before, fingerprint_with_files(entrant)) == [Path(used).name]


def test_a_ladder_stores_an_unchanged_data_file_once():
    write("ann/table.bin", "0" * 100_000)
    for version in "12":
        bot("ann/agent.py", top=f"VERSION = {version}")
        ladder("ann", "random", games=2, out="out", in_process=True)
    first, second = Path("out/versions").rglob("table.bin")
    assert first.samefile(second)
