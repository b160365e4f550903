"""From source files to a program that plays: starters, compilers, makefiles and the cache."""

import errno
import os
import re
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest

from cardhall.dealer import (
    CardhallError,
    InputError,
    StartError,
    ladder,
    match,
    play,
    testing,
    tournament,
)
from cardhall.dealer.common.cache import cache_folder
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.dealer.processes import building
from cardhall.dealer.processes.building import ready_to_run
from cardhall.protocol.gofish import Ask
from cardhall.protocol.skipbo import Build
from tests.support.bots import bot, write
from tests.support.commands import needs, needs_bubblewrap
from tests.support.programs import c_program
from tests.support.system import CACHE_VARIABLE, needs_sh

STARTERS = [
    pytest.param("mybot.c", marks=needs("cc")),
    pytest.param("mybot.js", marks=needs("node")),
    pytest.param("my bot.cpp", marks=needs("c++")),
    pytest.param("MyBot.java", marks=needs("javac")),
]
MAKEFILE = "bot: bot.c\n\t$(CC) bot.c -o bot\n"
KNOWN_KING = """
Ann is dealt 9S 4H KS 2C 3C 5C 6C
Ben is dealt 9H 7D 8D 10D JD QD AD
Ann asks Ben: do you have any kings?
Ben says: go fish
Ann draws 7S
Ben asks Ann: do you have any queens?
Ann says: go fish
Ben draws KH
Ann asks Ben: do you have any fours?
Ben says: go fish
Ann draws 8S
"""
needs_c = needs("cc", "c++", "make")


@pytest.fixture(autouse=True)
def builds(tmp_path_factory, monkeypatch):
    """The folder of this test's builds."""
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path_factory.mktemp("cache")))
    return cache_folder() / "builds"


def plays(spec, **options):
    return play(spec, "random", seed=1, **options).forfeits == {}


def build(spec):
    return ready_to_run(parse_entrant(spec, "gofish"))


def failure(spec, attempt=build):
    with pytest.raises(StartError) as error:
        attempt(spec)
    return f"{error.value}\n{error.value.detail}"


def assert_plays_a_match(file, capsys, **options):
    """With no forfeit and no warning, and it leaves no file behind."""
    result = match(file, "random", games=4, seed=1, workers=1, **options)
    assert result.agents[0].forfeits == 0
    assert capsys.readouterr().err == ""
    assert [path.name for path in Path().iterdir()] == [file]


@pytest.mark.parametrize("file", STARTERS)
def test_a_starter_plays_go_fish_and_follows_the_game(file, cardhall, capsys):
    cardhall("new", file)
    assert_plays_a_match(file, capsys)
    for seed in range(3):
        assert testing.decide(file, after=KNOWN_KING, seed=seed) == Ask(0, 13)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("file", STARTERS)
def test_a_starter_plays_skip_bo_and_follows_the_game(file, cardhall, capsys):
    cardhall("new", file, "--game", "skipbo")
    assert_plays_a_match(file, capsys, game="skipbo", stock=5)
    opening = "Al turns up 1 on the stock\nBo turns up 5 on the stock\nAl draws 1 1 1 1 1"
    assert testing.decide(file, after=opening) == Build("stock", 0, 0)


@pytest.mark.slow_after(1)
@needs_bubblewrap
@pytest.mark.parametrize("file", STARTERS)
def test_a_starter_plays_in_the_sandbox(file, cardhall):
    cardhall("new", file)
    assert plays(file, sandbox=True)


def test_new_refuses_a_language_that_has_no_starter(cardhall):
    assert ".c, .cpp, .java, .js, .py" in cardhall("new", "bot.rs", status=2).err
    assert list(Path().iterdir()) == []


@needs_c
@needs_sh
def test_a_program_is_built_once_for_each_content(builds, monkeypatch):
    compiler = write("counting", '#!/bin/sh\necho >> "$(dirname "$0")/count"\nexec cc "$@"\n')
    Path(compiler).chmod(0o755)
    monkeypatch.setenv("CC", str(Path(compiler).absolute()))
    write("one/rank.h", "")
    build(c_program("one/bot.c", top='#include "rank.h"'))
    shutil.copytree("one", "two")
    assert plays("two/bot.c")
    assert Path("count").read_text() == "\n"
    for old in builds.iterdir():
        os.utime(old, (0, time.time() - 31 * 24 * 3600))
    write("two/rank.h", "// changed")
    build("two/bot.c")
    assert Path("count").read_text() == "\n\n"
    assert len(list(builds.glob("*/"))) == 1


@needs_c
def test_one_file_brings_its_headers_and_their_sources_but_no_rival():
    write("cards.h", "int seven();")
    write("cards.cpp", "int seven() { return 7; }")
    write("inline.cpp", "int eight() { return 8; }")
    write("rival.h", "")
    write("rival.cpp", "int main() { not C++ }")
    top = '#include "cards.h"\n#include "inline.cpp"\n#include "rival.h"'
    assert plays(c_program("-bot.cpp", top=top, go="if (seven() + 1 != eight()) abort();"))


@pytest.mark.slow
@needs("javac")
def test_java_in_a_package_with_a_helper_as_windows_saves_it(cardhall):
    Path("ann/src/fish").mkdir(parents=True)
    cardhall("new", "ann/src/fish/Player.java")
    main = Path("ann/src/fish/Player.java")
    text = main.read_text().replace("    Random rng;", "    Random rng; Helper helper; // café")
    main.write_text(f"package fish;\n{text}", encoding="utf-8-sig", newline="\r\n")
    helper = "package fish; class Helper { /* void main() */ } // café"
    main.with_name("Helper.java").write_text(helper, encoding="cp1252")
    assert plays("ann")


@pytest.mark.slow_after(2)
@needs_c
@pytest.mark.parametrize(
    "files",
    [
        {"helper.c": "int help;"},
        {"Makefile": MAKEFILE},
        {"makefile": "\ufeff" + MAKEFILE.replace("\n", "\r\n")},
        {"Makefile": MAKEFILE, "bot": "\x7fELF from another machine", "bot.o": "stale"},
        {"Makefile": f"{MAKEFILE}\tcp bot test_bot\n"},
        {"Makefile": "# CMAKE generated file: DO NOT EDIT!\nall:\n\t/their/cmake\n"},
        {"CMakeLists.txt": "cmake_minimum_required(VERSION 99)"},
        {"Build.txt": "# how\r\ncc -c bot.c\r\ncc bot.o -o player\r\n"},
        {"build.txt": "cc bot.c -o a; cp a b", "cmd.txt": "STDIO: ./b --fast"},
        {"Makefile": f"{MAKEFILE}\tcp bot copy\n", "cmd.txt": "stdio:./bot"},
    ],
    ids=" ".join,
)
def test_a_folder_is_one_entrant_and_stays_as_it_is(files):
    c_program("ann/bot.c")
    for name, text in files.items():
        Path("ann", name).write_bytes(text.encode())
    result = tournament("ann", "random", games=2, workers=1)
    assert {(each.name, each.forfeits) for each in result.agents} == {("ann", 0), ("random", 0)}
    assert {path.name for path in Path("ann").iterdir()} == {"bot.c", *files}


@pytest.mark.slow
@needs_c
def test_of_several_mains_the_bots_is_built():
    write("ann/test.c", "int main(void) { return 1; }")
    c_program("ann/player.c")
    assert plays("ann")
    c_program("ann/rival.c", go="return 1;")
    with pytest.raises(InputError, match=r"several programs \(player.c, rival.c\): name one bot.c"):
        plays("ann")
    Path("ann/player.c").rename("ann/bot.c")
    assert plays("ann")


@needs_c
@pytest.mark.parametrize(
    ("makefile", "message"),
    [
        (
            f"{MAKEFILE}\tcp bot copy\n",
            "(bot, copy): add a cmd.txt with the command that plays, stdio:./bot or stdio:./copy",
        ),
        ("all:\n\ttrue\n", "make left no new program: add a cmd.txt"),
        ("all:\n    true\n", "missing separator"),
    ],
)
def test_a_makefile_that_leaves_no_one_program(makefile, message, builds):
    c_program("ann/bot.c")
    Path("ann/Makefile").write_text(makefile)
    assert message in failure("ann")
    assert list(builds.iterdir()) == []


@needs_c
def test_a_failed_build_shows_the_compilers_first_message():
    many = "".join(f"wrong{number};\n" for number in range(300))
    shown = failure(c_program("bot.cpp", go=many), attempt=plays)
    assert shown.startswith("bot cannot start: its build failed: bot.cpp:")
    assert "wrong0" in shown.splitlines()[0]
    assert "wrong1" in shown


@pytest.mark.parametrize(
    ("file", "advice"), [("bot.cpp", "install g++"), ("bot.c", "gcc"), ("Bot.java", "default-jdk")]
)
def test_a_missing_compiler_stops_the_run_and_says_what_to_install(file, advice, monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(CardhallError, match=re.escape(advice)):
        tournament(c_program(file), "random", "memory", games=2, workers=1)


@pytest.mark.slow
@needs_c
@needs_sh
def test_a_build_has_a_limit_of_its_own(monkeypatch):
    c_program("ann/bot.c")
    write("ann/build.txt", "sleep 3; cc bot.c")
    assert plays("ann", timeout=0.5, start_timeout=2.5)
    write("ann/build.txt", "yes")
    monkeypatch.setattr(building, "BUILD_SECONDS", 0.5)
    assert "its build took more than 0.5 s" in failure("ann")


@needs_c
def test_a_class_folder_enters_programs_and_goes_on_without_a_broken_one(cardhall):
    bot("class/ann.py")
    c_program("class/ben.c")
    c_program("class/cy.cpp", go="oops")
    write("class/shared.cpp", "// int main()\nint helper;")
    result = tournament("class", games=2, out="out", workers=1)
    assert {each.name for each in result.agents} == {"ann", "ben"}
    assert "its build failed" in result.absent["cy"]
    assert "no program begins in it" in Path("out/logs/skipped.txt").read_text()
    c_program("class/ben.c", top="// changed")
    assert (
        "ben has changed"
        in cardhall("tournament", "class", "--games", 2, "--out", "out", status=2).err
    )


@pytest.mark.slow
@needs_c
@needs_bubblewrap
def test_a_build_in_the_sandbox_reaches_no_rival_and_writes_nowhere():
    rival = Path(write("class/rival.c", "int secret; int main(void) {}")).absolute()
    c_program("class/includes.c", top='#define main other\n#include "rival.c"\n#undef main')
    mark = Path("class/writes/mark").absolute()
    commands = {"reads": f"cat {rival}", "links": "cat link", "writes": f"touch {mark}"}
    for name, command in commands.items():
        c_program(f"class/{name}/bot.c")
        write(f"class/{name}/build.txt", f"{command}\ncc bot.c")
    Path("class/links/link").symlink_to(rival)
    names = {"includes", "reads", "links", "writes"}
    confined = tournament("class", "random", "memory", games=2, sandbox=True)
    assert confined.absent.keys() == {*names, "rival"}
    assert not mark.exists()
    assert tournament("class", "random", games=2).absent.keys() == {"rival"}


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.out", "\x7fELF\0\0", 'write "stdio:./a.out" if it reads and prints lines'),
        ("bot", "\x7fELF\0\0", 'write "stdio:./bot"'),
        ("run", "#!/bin/sh\nexec ./bot now", 'write "stdio:./run"'),
        ("bot.rb", "", '"stdio:ruby bot.rb"'),
        ("bot.jar", "PK", '"stdio:java -jar bot.jar"'),
        ("Bot.class", "", "name its .java file"),
        ("bot.h", "", "name the file that has main"),
        ("bot.rs", "", "a folder with a build.txt"),
        ("Makefile", MAKEFILE + "\t@echo it's done", "name the folder"),
        ("essay.pdf", "%PDF", "is no program"),
    ],
)
def test_advice_fits_the_file(name, content, advice):
    Path(name).write_text(content)
    with pytest.raises(InputError) as error:
        play(name, "random")
    assert advice in str(error.value)


@needs_c
@needs_sh
def test_a_link_to_a_source_plays_as_that_source():
    Path("latest").mkdir()
    Path("latest/best.c").symlink_to(Path(c_program()).resolve())
    assert plays("latest/best.c")


@needs_c
@needs("cmake")
def test_a_project_of_cmake_is_built_as_it_says():
    c_program("ann/src/fish.c", go="if (NEEDED != 7) abort();")
    project = "project(hw C)\nadd_executable(fish src/fish.c)\nadd_definitions(-DNEEDED=7)"
    write("ann/CMakeLists.txt", f"cmake_minimum_required(VERSION 3.10)\n{project}")
    write("ann/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/their/machine")
    assert plays("ann")


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize(
    ("declaration", "definition"),
    [
        ('extern "C" int seven(void);', "int seven(void) { int new = 7; return new; }"),
        ("int seven(void);", "int seven(void) { return 7; }"),
    ],
    ids=["real C", "C++ by another suffix"],
)
def test_a_c_file_beside_cpp(declaration, definition):
    write("ann/seven.c", definition)
    c_program("ann/bot.cpp", top=declaration, go="if (seven() != 7) abort();")
    assert plays("ann")


@pytest.mark.slow
@needs("javac", "jar")
def test_java_with_a_helper_that_has_a_main_a_jar_a_resource_and_capitals(cardhall):
    write(
        "made/lib/Seven.java",
        "package lib; public class Seven { public static int N() {return 7;} }",
    )
    Path("ann/lib").mkdir(parents=True)
    subprocess.run(["javac", "made/lib/Seven.java"], check=True)
    subprocess.run(["jar", "cf", "ann/lib/seven.jar", "-C", "made", "lib/Seven.class"], check=True)
    write("ann/src/main/resources/table.txt", "")
    helper = """
        package hw;
        class Helper {
            static int zero() { return Helper.class.getResource("/table.txt").hashCode() * 0; }
            public static void main(String[] args) {}
        }
    """
    write("ann/src/main/java/hw/Helper.java", helper)
    cardhall("new", "Bot.java")
    uses = "    int seat = Helper.zero() + lib.Seven.N();"
    text = Path("Bot.java").read_text().replace("    int seat;", uses)
    write("ann/src/main/java/hw/Bot.JAVA", f"package hw;\n{text}")
    assert plays("ann")


@pytest.mark.slow
@needs("node")
def test_a_ladder_copies_a_script_that_a_helper_requires_from_above(cardhall):
    cardhall("new", "bot.js")
    write("bot.js", f'require("./lib/helper");\n{Path("bot.js").read_text()}')
    write("lib/helper.js", 'require("../util");')
    write("util.js", "")
    result = ladder("bot.js", "random", games=2, out="out")
    assert (result.absent, [agent.forfeits for agent in result.agents]) == ({}, [0, 0])


@needs_c
def test_a_full_disk_stops_the_run_and_is_nobodys_failed_build(monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    c_program("class/ann/bot.c")
    write("class/ann/build.txt", f"test -e {Path('room').absolute().as_posix()} && cc bot.c")
    bot("class/ben.py")
    contest = partial(tournament, "class", against="random", games=2, workers=1, out="out")
    with monkeypatch.context() as patch:
        patch.setattr(building, "tempfile", SimpleNamespace(TemporaryFile=full, mkdtemp=mkdtemp))
        with pytest.raises(CardhallError, match="No space left"):
            contest()
    write("room", "")
    assert contest().absent == {}


@needs_c
@needs_sh
def test_the_limit_on_a_builds_size_holds_for_what_it_writes(monkeypatch, builds):
    monkeypatch.setattr(building, "MAX_BUILD_BYTES", 1024**2)
    c_program("ann/bot.c")
    write("ann/build.txt", "cc bot.c; while :; do cat a.out >> heap; sleep 0.01; done")
    assert "its build wrote more than the limit of 1 MiB" in failure("ann")
    assert list(builds.iterdir()) == []


@needs_c
def test_what_a_makefiles_bot_writes_does_not_last_in_the_cache(builds):
    once = 'static int n; if (!n++ && (fopen("seen", "r") || !fopen("seen", "w"))) abort();'
    c_program("ann/bot.c", go=once)
    write("ann/Makefile", MAKEFILE)
    assert match("ann", "random", games=4, workers=1).agents[0].forfeits == 0
    assert not list(builds.rglob("seen"))


@needs("make")
def test_a_makefile_finds_a_file_under_the_name_that_its_author_gave_it():
    write("team/Bot.JAVA", "class Bot {}")
    write("team/Makefile", "bot: Bot.JAVA\n\tcp Bot.JAVA bot; chmod +x bot\n")
    assert Path(build("team").words[0]).name == "bot"
