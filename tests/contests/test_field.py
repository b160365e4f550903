"""Who is entered from a folder, and which files belong to an entrant."""

import os
import shlex
import sys
from pathlib import Path

import pytest

from cardhall.dealer import InputError, tournament
from cardhall.dealer.entrants.field import Field
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.system import not_on_windows

ON_EXPERT = "from cardhall.agents.gofish.expert import Expert\nclass Mine(Expert): pass"


def entered(*specs):
    return [entrant.name for entrant in Field(specs, "gofish").entrants]


@pytest.fixture
def course_package(monkeypatch):
    """An installed package, which leaves a mark if anybody imports it."""
    write("site/course/__init__.py", "open('imported', 'w')\nfrom .players import *")
    write("site/course/players.py", "from .inner import Bot\nStarter = Bot\nclass Tree: pass")
    bot("site/course/inner.py")
    monkeypatch.syspath_prepend("site")


@pytest.mark.parametrize(
    "text",
    [
        ON_EXPERT,
        "from cardhall.agents.gofish.baselines import Memory as M\nclass Mine(M): pass",
        "from cardhall.agents.gofish.expert import *\nclass Mine(Expert): pass",
        "import cardhall.agents.gofish.expert as e\nclass Mine(e.Expert): pass",
        "from ann import Bot\nclass Mine(Bot): pass",
        "from . import ann\nclass Mine(ann.Bot): pass",
        "from course import Starter\nclass Mine(Starter): pass",
        "import course.players\nclass Mine(course.players.Starter): pass",
    ],
)
def test_an_agent_that_inherits_its_choose_is_entered(course_package, text):
    bot("class/ann.py")
    write("class/mine.py", text)
    assert entered("class") == ["ann", "mine"]
    assert not Path("imported").exists()


@pytest.mark.parametrize(
    "text",
    [
        "from course import Tree\nclass Mine(Tree): pass",
        "import absent\nclass Net(absent.Module): pass",
        "from cardhall.agents.gofish.knowledge import Knowledge\nclass More(Knowledge): pass",
        "from random import Random\nclass Dice(Random): pass",
        "import abc\nclass Picker(abc.ABC):\n    def choose(self, items): ...",
        "from helper import *\nfrom helper import a as b\nclass a(b.b): pass",
    ],
)
def test_a_helper_module_is_not_entered(course_package, text):
    bot("class/ann.py", top="import helper")
    write("class/helper.py", text)
    assert entered("class") == ["ann"]


def test_a_folder_is_started_by_the_agent_that_builds_on_the_others():
    bot("team/base.py")
    write("team/smart.py", "from base import Bot\nclass Smart(Bot): pass")
    assert parse_entrant("team", "gofish").chosen == "smart.py"
    Path("team/smart.py").rename("team/agent.py")
    assert entered("team") == ["team"]


@pytest.mark.parametrize(
    ("files", "entry", "chosen"),
    [
        ("mine.py old/bot.py", "", "mine.py"),
        ("mine.py team.py", "", "team.py"),
        ("Makefile src/mine.py", "", "src/mine.py"),
        ("Makefile src/fish.c scripts/sparring.py", "", "Makefile"),
        ("fish.c docs/Makefile", "", "fish.c"),
        ("tests/bot.py src/hw/mine.py", "", "src/hw/mine.py"),
        ("bot.py go_fish.py", "go_fish", "go_fish.py"),
        ("bot.py src/go_fish.c", "go_fish", "src/go_fish.c"),
        ("Makefile bot.py go_fish.c", "go_fish", "Makefile"),
        ("bot.py other.py", "go_fish", "bot.py"),
    ],
)
def test_the_rule_for_which_file_plays(files, entry, chosen):
    for name in files.split():
        bot(f"team/{name}") if name.endswith(".py") else write(f"team/{name}", "int main() {}")
    assert parse_entrant("team", "gofish", entry).chosen == chosen


@pytest.mark.parametrize("files", [("mine.py", "sparring.py"), ("ann/bot.py", "bob/mine.py")])
def test_where_the_rule_leaves_several_none_plays(files):
    for name in files:
        bot(f"team/{name}")
    with pytest.raises(InputError, match=rf"several agents \({', '.join(files)}\)"):
        parse_entrant("team", "gofish")


def test_an_agent_py_may_just_import_its_agent():
    bot("team/styles/bold.py")
    bot("team/styles/shy.py")
    write("team/agent.py", "from styles.shy import Bot")
    assert parse_entrant("team", "gofish").chosen == "agent.py"


def test_subclasses_play_and_skipped_files_are_stored_with_the_reason():
    bot("class/ann.py")
    write("class/bob.py", ON_EXPERT)
    write("class/late.pdf", "PK")
    write("class/tools.py", "class Counter(dict): pass")
    result = tournament("class", games=2, out="out", in_process=True)
    assert {agent.name: agent.forfeits for agent in result.agents} == {"ann": 0, "bob": 0}
    assert Path("out/logs/skipped.txt").read_text().replace(os.sep, "/").splitlines() == [
        "class/late.pdf: not a file of Python, C++, C, Java or JavaScript",
        "class/tools.py: no class in it descends from an agent class that can be found here",
    ]


def test_a_bad_folder_that_is_named_directly_is_only_absent():
    write("empty/notes.txt", "to do")
    write("other/cmd.txt", "no-such-runtime bot.js")
    result = tournament("empty", "Zoe=other", "random", "memory", games=2, in_process=True)
    assert result.games == 2
    assert "holds no agent file" in result.absent["empty"]
    assert "cannot run 'no-such-runtime'" in result.absent["Zoe"]
    with pytest.raises(InputError, match="empty holds no agent file"):
        tournament("empty", "random")
    with pytest.raises(InputError, match="no such agent file"):
        tournament("typo.py", "random", "memory")


@pytest.mark.parametrize(
    ("command", "own"),
    [
        ("env A=1 PYTHON bot.py", ["bot.py"]),
        ("/usr/bin/env PYTHON -u bot.py", ["bot.py"]),
        ("env runtime/bin/node bot.py", ["bot.py"]),
        ("PYTHON -m bot", ["bot.py"]),
        ("env PYTHON -c pass", []),
        ("env A=1 ./compiled", ["compiled"]),
        ("./compiled bot.py", ["compiled", "bot.py"]),
    ],
)
@not_on_windows("has no env, and no mark for executable files")
def test_a_commands_own_files_hold_no_installed_program(command, own):
    for name in ("bot.py", "compiled", "runtime/bin/node"):
        Path(write(name, "#!/bin/sh")).chmod(0o755)
    spec = "cmd:" + command.replace("PYTHON", shlex.quote(sys.executable))
    entrant = parse_entrant(spec, "gofish")
    assert entrant.paths == [Path(name).resolve() for name in own]
    assert entrant.folder == Path.cwd()


def test_an_absurd_number_of_workers_is_refused(cardhall):
    output = cardhall("match", "random", "random", "--workers", 1_000_000, status=2)
    assert "--workers must be at most 1024, not 1000000" in output.err


def test_the_prefix_in_a_command_file_may_be_in_any_case():
    write("ann/cmd.txt", f"CMD: {shlex.quote(sys.executable)} -V")
    assert parse_entrant("ann", "gofish").command.words == (sys.executable, "-V")
