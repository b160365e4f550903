"""Records: they replay to the byte, and any change is caught."""

import json
import random
import re
import sys
from pathlib import Path

import pytest

from tests.support.bots import bot, write
from tests.support.commands import run

TIMEOUT = {"seat": 0, "cause": "timeout", "summary": "", "detail": ""}
GAMES = {
    "pairs": list,
    "classic for six": lambda: ["Zoë=memory", *["random"] * 5, "--rules", "classic"],
    "a forfeit": lambda: [bot(choose="assert len(view.books) < 5"), "random"],
    "a lie": lambda: [bot(methods="def answer(self, *_): return []"), "random"],
    "a stalemate": lambda: [bot(choose="return view.legal_moves[0]")] * 4,
    "skipbo": lambda: ["--game", "skipbo", "--stock", 8],
    "a skipbo stalemate": lambda: ["random", "random", "--game", "skipbo"],
    "a skipbo deck": lambda: [
        "--game",
        "skipbo",
        "--stock",
        2,
        "--deck",
        write("d", "3 2 1 0 " * 9),
    ],
}


@pytest.fixture
def recorded(cardhall):
    def record(*arguments):
        cardhall(
            "play",
            *arguments,
            "--seed",
            1,
            "--in-process",
            "--record",
            "r.json",
            "--results",
            "a.txt",
        )
        return Path("r.json").read_text("utf-8")

    return record


@pytest.mark.parametrize("kind", GAMES)
def test_replay_gives_back_the_results_file(cardhall, recorded, kind):
    recorded(*GAMES[kind]())
    assert ("Stalemate" in Path("a.txt").read_text("utf-8")) == ("stalemate" in kind)
    cardhall("replay", "r.json", "--results", "b.txt")
    assert Path("a.txt").read_bytes() == Path("b.txt").read_bytes()
    assert cardhall("replay", "r.json").out.splitlines()[0] in Path("a.txt").read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_survives_an_editor(cardhall, recorded, encoding):
    text = json.dumps(json.loads(recorded()), indent=4, sort_keys=True).replace("\n", "\r\n")
    Path("r.json").write_bytes(text.encode(encoding))
    assert "Verified" in cardhall("replay", "r.json").err


def moved(record, number, **fields):
    record["moves"][number - 1].update(fields)


@pytest.mark.parametrize(
    ("alter", "cause"),
    [
        (lambda r: moved(r, 3, target=7), "move 3 is wrong: .* asked seat 7"),
        (lambda r: moved(r, 5, rank="nine"), "move 5 is unreadable"),
        (lambda r: r["moves"].pop(), "the moves stop after move"),
        (lambda r: r["moves"].append({"type": "fish"}), "after the end of the game"),
        (lambda r: r.update(seed="2"), r"move \d+ is wrong"),
        (lambda r: r.update(scores=[26, 0]), r"claims the scores \(26, 0\)"),
        (lambda r: r.update(winners=[9]), "winners do not follow"),
        (lambda r: r.update(names=["Bob", "Alice"]), "was altered"),
        (lambda r: r.update(referee="me"), "was altered"),
        (lambda r: moved(r, 1, note="lucky"), "was altered"),
        (lambda r: r.update(names=["A\nWinner: A", "B"]), "valid name"),
        (
            lambda r: r.update(forfeits=[TIMEOUT]),
            "claims a forfeit",
        ),
        (lambda r: r.update(version=2), "version 2, newer than 1: upgrade"),
        (lambda r: r.update(game="snap"), "unknown game"),
        (lambda r: r.update(options={"rules": "house"}), "unknown rules"),
        (lambda r: r.update(deck="AS"), "has 1 of the 52"),
        (lambda r: r.pop("seed"), "`seed`"),
        (lambda r: r.pop("format"), "not a cardhall record"),
    ],
)
def test_an_altered_record_is_refused(cardhall, recorded, alter, cause):
    record = json.loads(recorded())
    alter(record)
    write("r.json", json.dumps(record))
    [line] = cardhall("replay", "r.json", "--results", "b.txt", status=2).err.splitlines()
    assert re.match(f"cardhall: r.json: .*{cause}", line)
    assert not Path("b.txt").exists()


@pytest.mark.parametrize(
    ("kind", "ending"),
    [("pairs", "played out"), ("a lie", "forfeit"), ("a stalemate", "stalemate")],
)
def test_a_result_says_why_the_game_ended(cardhall, recorded, kind, ending):
    recorded(*GAMES[kind]())
    assert json.loads(cardhall("replay", "r.json", "--json").out)["ending"] == ending


def test_equal_names_of_the_greatest_length_replay(cardhall, recorded):
    names = json.loads(recorded(*["x" * 64 + "=random"] * 2))["names"]
    assert names == ["x" * 64, "x" * 62 + "-2"]
    cardhall("replay", "r.json")


@pytest.mark.parametrize("outputs", [("--html", "r.json"), ("--results", "x", "--html", "./x")])
def test_replay_overwrites_neither_the_record_nor_its_own_output(cardhall, recorded, outputs):
    text = recorded()
    assert "would overwrite" in cardhall("replay", "r.json", *outputs, status=2).err
    assert (Path("r.json").read_text("utf-8"), Path("x").exists()) == (text, False)


def test_a_cut_record_and_a_results_file_are_refused(cardhall, recorded):
    write("r.json", recorded()[:900])
    assert "cut short" in cardhall("replay", "r.json", status=2).err
    assert "not a cardhall record" in cardhall("replay", "a.txt", status=2).err


def test_games_of_a_folder_are_listed_and_replayed(cardhall):
    flaky = bot(choose="assert self.rng.random() > 0.01")
    result = json.loads(
        cardhall(
            "tournament",
            flaky,
            "memory",
            "random",
            "--games",
            20,
            "--seed",
            1,
            "--out",
            "out",
            "--in-process",
            "--json",
        ).out
    )
    standing = next(agent for agent in result["agents"] if agent["name"] == "bot")

    def listed(*filters):
        return cardhall("games", "out", *filters).out.splitlines()

    assert (len(listed()), len(listed("BOT")), len(listed("bot", "memory"))) == (60, 40, 20)
    assert len(listed("bot", "--losses")) == standing["losses"]
    assert len(listed("bot", "--forfeits")) == standing["forfeits"] > 0
    assert listed("memory", "--forfeits") == []
    for number in range(1, 61):
        cardhall("replay", "out", number, "--json")

    number = listed("--forfeits")[0].split()[0]
    assert (
        "assert self.rng"
        in cardhall("replay", "out", number, "--record", "r.json", "--results", "a.txt").err
    )
    record = json.loads(Path("r.json").read_text())
    cardhall("play", *record["agents"], "--seed", record["seed"], "--results", "b.txt")
    assert Path("a.txt").read_bytes() == Path("b.txt").read_bytes()
    assert "no game 61" in cardhall("replay", "out", 61, status=2).err
    assert "nobody is called 'eve'" in cardhall("games", "out", "eve", status=2).err


def test_debug_repeats_an_agents_decisions_up_to_its_fault(cardhall, recorded):
    recorded("random", bot(choose="assert len(view.books) < 5, 'too many'"))
    untouched = random.seed, list(sys.meta_path)
    lines = cardhall("debug", "r.json", "--agent", "bot.py").out.splitlines()
    assert (random.seed, sys.meta_path) == untouched
    assert "recorded" not in "".join(lines)
    assert lines[-1] == "AssertionError: too many"
    mended = cardhall("debug", "r.json", "--agent", bot(choose="return view.legal_moves[-1]")).out
    assert "In the recorded game, bot chose to ask random for " in mended
    assert "Ask(" not in mended
    assert (
        "and no 99"
        in cardhall("debug", "r.json", "--agent", "bot.py", "--decision", 99, status=2).err
    )


def test_breakpoint_stops_at_the_chosen_decision(recorded):
    recorded(bot(), "random")
    bot(choose="self.n = getattr(self, 'n', 0) + 1; breakpoint()")
    shown = run(
        "debug", "r.json", "--agent", "bot.py", "--decision", 3, stdin="p 'at', self.n\nc\n"
    ).stdout
    assert "('at', 3)" in shown
    assert shown.count("choose()") == 1
    assert "decision 4" not in shown


def test_debug_says_why_a_move_is_illegal_and_where_ctrl_c_came(cardhall, recorded):
    recorded(bot(choose="return Ask(view.seat, 1)"), "random")
    shown = cardhall("debug", "r.json", "--agent", "bot.py").out
    assert "illegal move: asked itself (seat 0)" in shown
    assert "fails in the same way" in shown
    assert "Ask(" not in shown
    bot(choose="signal.raise_signal(signal.SIGINT)")
    assert "line 7, in choose" in cardhall("debug", "r.json", "--agent", "bot.py", status=130).err


def test_replay_names_the_other_rotations_of_a_deal(cardhall):
    cardhall("match", *["random"] * 3, "--games", 6, "--out", "out", "--in-process")
    assert "seats rotated: games 4, 6." in cardhall("replay", "out", 5).err
