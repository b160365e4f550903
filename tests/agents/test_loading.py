"""Agent files as people really write and name them."""

import json
from pathlib import Path

import pytest

from cardhall.dealer import StartError, play
from cardhall.dealer.common.files import read_text
from cardhall.dealer.entrants.copies import AgentBundle
from cardhall.dealer.entrants.specs import parse_entrant
from tests.support.bots import bot, write
from tests.support.commands import run
from tests.support.system import SHELL, not_on_windows

FIVE_LINES = """\
from cardhall.agents import GoFishAgent

class Mine(GoFishAgent):
    def choose(self, view):
        return self.rng.choice(view.legal_moves)  # café
"""


def finishes(*specs, **options):
    result = play(*specs, "random", **options)
    assert result.forfeits == {}
    return list(result.scores)[:-1]


@pytest.mark.parametrize(
    "name",
    [
        "my-bot.py",
        "my bot.PY",
        "2nd.v1.py",
        "random.py",
        "zmq.py",
        "lr=0.1/bot.py",
        "ü/ä.py",
        "bot.py.txt",
    ],
)
def test_any_file_name_works(name):
    finishes(write(name, FIVE_LINES), in_process=True)


def test_files_named_like_libraries_shadow_nothing():
    for name in ("random", "zmq", "cardhall", "agents", "statistics"):
        write(f"{name}.py", FIVE_LINES)
    assert finishes("random.py", bot(top="from statistics import mean")) == ["random", "bot"]


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("in_process", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding_works(encoding, in_process, capsys):
    text = f"# my coding homework\n{FIVE_LINES}print('Zoë pays “€5”')\n"
    Path("bot.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    finishes("bot.py", in_process=in_process)
    assert capsys.readouterr().err.removeprefix("[bot] ") == "Zoë pays “€5”\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["€5", "“x”", "é", "½ ± °", "3H\xa04D\x1a"])
def test_a_short_file_is_not_misread(text, encoding):
    Path("short.txt").write_bytes(text.encode(encoding))
    assert read_text(Path("short.txt")) == text


def test_an_empty_file_is_read_without_a_warning():
    output = run("play", write("bot.py", ""), "random", status=1)
    [line] = output.stderr.splitlines()
    assert "bot.py defines no agent class" in line


def test_a_traceback_quotes_a_file_that_is_not_in_utf_8(capsys):
    text = FIVE_LINES.replace("self.rng.choice(view.legal_moves)", "1 / 0")
    Path("bot.py").write_bytes(text.encode("utf-16"))
    play("bot.py", "random", seed=1)
    assert "    return 1 / 0  # café\n" in capsys.readouterr().err


def test_path_class_module_class_and_folder():
    write("two.py", FIVE_LINES + "class Other(Mine): pass\n")
    write("package/inner.py", FIVE_LINES)
    write("team/brain.py", FIVE_LINES)
    assert finishes("two.py:Other", "package.inner:Mine", "team") == ["Other", "Mine", "team"]


@pytest.mark.parametrize("in_process", [False, True])
def test_each_agent_imports_the_modules_beside_it(in_process):
    for folder in "ab":
        write(f"{folder}/helper.py", f"WHO = {folder!r}")
        top = "import helper\nfrom . import helper as relative"
        bot(f"{folder}/bot.py", f"assert helper.WHO == relative.WHO == {folder!r}", top=top)
    finishes("a/bot.py", "b/bot.py", in_process=in_process)


def test_usual_habits_work():
    write(
        "bot.py",
        """
        from __future__ import annotations
        import dataclasses
        from cardhall.agents import *

        class Shared(GoFishAgent):
            pass

        @dataclasses.dataclass
        class Mine(Shared):
            seen: list[int] = dataclasses.field(default_factory=list)

            def __post_init__(self):
                self.mood = self.rng.random()

            def choose(self, view):
                return view.legal_moves[0]

        class ForTheOtherGame(SkipBoAgent):
            def choose(self, view):
                return view.legal_moves[0]

        Agent = Mine
        if __name__ == "__main__":
            raise SystemExit("only when run by hand")
        """,
    )
    finishes("bot.py", in_process=True)
    finishes("bot.py", game="skipbo", stock=3, in_process=True)


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        ("class Mine: pass", "bot.py", "bot.py defines no agent class: subclass GoFishAgent"),
        (FIVE_LINES + "class B(Mine): pass", "bot.py", r"several agents \(Mine, B\).* bot.py:B"),
        (FIVE_LINES.replace("view):", "view)"), "bot.py", r"SyntaxError: .*\(bot.py, line 4\)"),
        (FIVE_LINES.replace("choose", "chose"), "bot.py", "Mine in bot.py has no method choose"),
        (FIVE_LINES, "bot.py:Yours", r"no class Yours \(its agents: Mine\)"),
        (FIVE_LINES + "n = 1", "bot.py:n", "not a subclass"),
        ("\nimport absent", "bot.py", r"No module named 'absent' \(bot.py, line 2\)"),
        ("raise SystemExit(4)", "bot.py", r"SystemExit: 4 \(bot.py, line 1\)"),
        (
            FIVE_LINES.replace("GoFish", "SkipBo"),
            "bot.py",
            "it plays skipbo, but this game is gofish",
        ),
    ],
)
def test_a_broken_file_gets_a_message_that_points_at_it(text, spec, message):
    Path("bot.py").write_text(text, "utf-8")
    with pytest.raises(StartError, match=message):
        play(spec, "random", in_process=True)


@pytest.mark.parametrize(
    "returned",
    [
        "Ask(np.int64(move.target), np.uint8(move.rank))",
        "np.random.default_rng().choice(view.legal_moves)",
        "np.array([move.target, move.rank])",
        "(move.target, move.rank)",
        "self.rng.choices(view.legal_moves)",
    ],
)
def test_near_misses_just_work(returned):
    finishes(
        bot(choose=f"move = view.legal_moves[0]; return {returned}", top="import numpy as np"),
        in_process=True,
    )


def test_numpy_integers_cross_the_wire():
    choose = "move = view.legal_moves[0]; return Ask(np.int64(move.target), np.int8(move.rank))"
    answer = """
        def answer(self, view, question):
            return [Card(np.int64(rank), suit) for rank, suit in view.by_rank[question.rank]]
    """
    finishes(bot(choose=choose, top="import numpy as np", methods=answer))


@pytest.mark.parametrize(
    "answer",
    [
        "cards or None",
        "(c for c in cards)",
        "set(cards)",
        "cards and cards[0]",
        "[str(c) for c in cards]",
    ],
)
def test_honest_answers_may_take_any_form(answer):
    method = f"""
        def answer(self, view, question):
            cards = view.by_rank[question.rank]
            return {answer}
    """
    finishes(bot(methods=method), in_process=True)


def test_the_view_is_read_only_and_shows_its_contents(capsys):
    agent = bot(
        choose="print(view); view.hand = ()", methods="def observe(self, event): print(event)"
    )
    assert "AttributeError" in play(agent, "random", seed=1, in_process=True).forfeits["bot"]
    shown = capsys.readouterr().err
    assert "hand=(AC, 5H, 6D, 7S, QC), books=((5S, 5C),)" in shown
    assert "Dealt(seat=1, count=7, cards=())" in shown


def test_observe_gets_everything_to_the_end_in_both_modes(capsys):
    agent = bot(methods="def observe(self, event): print(event)")
    play(agent, "random", seed=1)
    events = capsys.readouterr().err.replace("[bot] ", "").splitlines()
    play(agent, "random", seed=1, in_process=True)
    assert capsys.readouterr().err.splitlines() == events
    assert events[0].startswith("Started(seat=0")
    assert events[-1].startswith("GameOver(")


def test_new_writes_a_working_agent_and_never_overwrites(cardhall):
    assert "cardhall play mybot.py random" in cardhall("new", "mybot.py").out
    assert json.loads(cardhall("play", "mybot.py", "random", "--json").out)["forfeits"] == {}
    write("mybot.py", "mine")
    assert "exists already" in cardhall("new", "mybot.py", status=2).err
    assert Path("mybot.py").read_text() == "mine"


@pytest.mark.parametrize("file", ["agent.py", "cmd.txt"])
def test_an_unpacked_archive_starts_from_its_inner_folder_also_when_shipped(file):
    path = f"team/project/{file}"
    bot(path) if file == "agent.py" else write(path, f"{SHELL} run")
    entrant = parse_entrant("team", "gofish")
    shipped = AgentBundle.of(entrant).unpack(entrant, Path("far").resolve())
    for each, folder in ((entrant, "team"), (shipped, "far")):
        start = each.code if file == "agent.py" else each.command
        assert Path(start.folder, file) == Path(folder, "project", file).resolve(strict=True)


@not_on_windows("spells commands in Unicode, whatever the locale")
def test_a_command_that_the_locale_cannot_spell_is_a_clear_error():
    write("team/cmd.txt", "sh café.sh")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = run("play", "team", "random", status=2, env=plain)
    assert "set LC_ALL=C.UTF-8" in output.stderr


def test_a_file_that_names_its_encoding_is_read_in_it():
    text = Path(bot(top="assert ord('Д') == 0x414")).read_text("utf-8")
    Path("bot.py").write_bytes(f"# coding: cp1251\n{text}".encode("cp1251"))
    assert play("bot.py", "random", seed=1).forfeits == {}
