"""`cardhall play`, from the command line to the results file."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from cardhall.dealer import Deck
from cardhall.protocol.cards import spell
from tests.support.bots import bot, write
from tests.support.commands import BIN, PATIENCE, run, started
from tests.support.system import QUOTE, SHELL, needs_terminal
from tests.support.terminal import on_terminal

RESULTS = Path("gofish_results.txt")
CARD, NAME = r"(?:[2-9JQKA]|10)[CDHS]", r"[^,:=#][^,:=]*"
RANKS = "aces|twos|threes|fours|fives|sixes|sevens|eights|nines|tens|jacks|queens|kings"
GRAMMAR = re.compile(
    rf"""|\#.*
    |{NAME}\ (is\ dealt|books|gives\ {NAME}|draws|has\ no\ cards\ and\ draws)(\ {CARD})+
    |{NAME}\ asks\ {NAME}:\ do\ you\ have\ any\ ({RANKS})\?
    |{NAME}\ (says:\ go\ fish|has\ (no\ cards|nobody\ to\ ask)\ and\ passes|forfeits:\ .+)
    |Stalemate:\ .+
    |Books:\ {NAME}\ \d+(,\ {NAME}\ \d+)+|Winner:\ {NAME}|Tie:\ {NAME}(,\ {NAME})+""",
    re.VERBOSE,
)


def plays(path=RESULTS):
    return [line for line in path.read_text("utf-8").splitlines() if line and line[0] != "#"]


def test_with_no_arguments_alice_and_bob_play_a_whole_game():
    finished = run("play")
    assert finished.stderr == ""
    assert "\x1b" not in finished.stdout
    assert [line for line in finished.stdout.splitlines() if line][:-1] == plays()
    scores = re.fullmatch(r"Books: Alice (\d+), Bob (\d+)", plays()[-2])
    assert sum(map(int, scores.groups())) == 26
    assert re.search(r"^# seed: [0-9a-f]{32}$", RESULTS.read_text(), re.MULTILINE)


def test_each_agent_is_a_process_of_its_own_that_imports_little(cardhall):
    heavy = {"click", "rich", "structlog", "bs4", "numpy", "asyncio", "cardhall.dealer"}
    agent = bot(choose=f"print('pid', os.getpid(), sorted({heavy} & set(sys.modules)))")
    seen = set(re.findall(r"pid (\d+) (.*)", cardhall("play", agent, agent).err))
    assert len(seen) == 2
    assert all(int(pid) != os.getpid() and imported == "[]" for pid, imported in seen)


@pytest.mark.parametrize("rules", ["pairs", "classic"])
@pytest.mark.parametrize("players", range(2, 7))
def test_every_line_keeps_the_grammar(cardhall, rules, players):
    for seed in range(5):
        cardhall(
            "play",
            "Zoë B=memory",
            *["random"] * (players - 1),
            "--rules",
            rules,
            "--seed",
            seed,
            "--in-process",
        )
        for line in RESULTS.read_text("utf-8").splitlines():
            assert GRAMMAR.fullmatch(line), line
        assert all(" is dealt " in line for line in plays()[:players])


def test_a_seed_gives_the_same_bytes_with_and_without_processes(cardhall):
    game = ("play", "memory", "random", "random", "--seed", "any text")
    cardhall(*game, "--results", "a")
    cardhall(*game, "--results", "b", "--in-process")
    cardhall(*game[:-1], "other text", "--results", "c", "--in-process")
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_changing_an_agent_does_not_change_the_deal(cardhall):
    deals = set()
    for agent in ("random", "memory"):
        cardhall("play", f"A={agent}", "B=random", "--seed", 5, "--in-process")
        deals.add(tuple(plays()[:2]))
    assert len(deals) == 1


def test_a_deck_file_is_dealt_one_card_at_a_time(cardhall):
    write("deck.txt", spell(Deck.stacked("AS KH 2S QH 3S JH 4S 10H 5S 9H 6S 8H 7S 7H")))
    cardhall("play", "--deck", "deck.txt", "--in-process")
    assert plays()[:2] == [
        "Alice is dealt AS 2S 3S 4S 5S 6S 7S",
        "Bob is dealt KH QH JH 10H 9H 8H 7H",
    ]


def test_json_is_all_of_stdout_whatever_agents_print(cardhall):
    agent = bot(choose="print('thinking')", top="print('loading')")
    for mode in ([], ["--in-process"]):
        output = cardhall("play", f"Me={agent}", "random", "--seed", 42, "--json", *mode)
        result = json.loads(output.out)
        assert (result["seed"], result["forfeits"], list(result["scores"])) == (
            "42",
            {},
            ["Me", "random"],
        )
        assert plays()[-1].endswith(", ".join(result["winners"]))
        assert "thinking" in output.err
        assert "loading" in output.err


def test_equal_names_are_numbered(cardhall):
    output = cardhall(
        "play", "random", "random", "random-2=memory", "random", "--json", "--in-process"
    )
    assert list(json.loads(output.out)["scores"]) == ["random", "random-3", "random-2", "random-4"]


def test_skipbo_between_random_agents_ends_in_a_stalemate_won_by_the_smallest_stock(cardhall):
    result = json.loads(
        cardhall("play", "A=random", "B=random", "--game", "skipbo", "--seed", 1, "--json").out
    )
    lines = plays(Path("skipbo_results.txt"))
    assert lines[-3] == "Stalemate: no card moved for a whole round"
    for name, score in result["scores"].items():
        assert score == sum(line.startswith(f"{name} plays") and "stock" in line for line in lines)
    assert result["winners"] == [max(result["scores"], key=result["scores"].get)]


def test_games_run_side_by_side():
    with ExitStack() as stack:
        games = [stack.enter_context(started("play", "--seed", 7, "--results", n)) for n in "abc"]
        assert len({game.finish().stdout for game in games}) == 1


@needs_terminal
def test_a_terminal_gets_colour():
    assert "\x1b[36mAlice\x1b[0m is dealt" in on_terminal("play", "--in-process")


def test_no_hidden_card_or_seed_is_in_a_file_while_the_game_is_on():
    spy = bot(choose="assert not any(os.path.getsize(f) for f in os.listdir() if f != 'bot.py')")
    with Path("out").open("w") as out:
        subprocess.run(
            [BIN / "cardhall", "play", spy, spy, "-vv"],
            stdout=out,
            stderr=subprocess.DEVNULL,
            check=True,
            timeout=PATIENCE,
        )
    assert "forfeits" not in Path("out").read_text()
    assert "is dealt" in Path("out").read_text()


def test_logs_are_json_on_request_with_game_and_seat_bound():
    finished = run("play", "--log-json", "--json")
    events = [json.loads(line) for line in finished.stderr.splitlines()]
    moves = [event for event in events if event["event"] == "move_made"]
    assert {(move["game"], move["seat"], move["agent"]) for move in moves} == {
        ("gofish", 0, "Alice"),
        ("gofish", 1, "Bob"),
    }
    assert json.loads(finished.stdout)["seed"] not in finished.stderr


def test_a_reader_that_leaves_early_does_not_lose_the_results():
    with started("play", "--in-process") as game:
        game.process.stdout.close()
        assert game.process.wait(PATIENCE) == 0
        assert game.process.stderr.read() == ""
    assert plays()[-2].startswith("Books: ")


def test_help_has_examples_and_there_is_a_version(cardhall):
    commands = re.findall(
        r"^  (\w+)  ", cardhall("--help").out.partition("Commands:")[2], re.MULTILINE
    )
    assert "play" in commands
    assert "...\n" not in cardhall("--help").out.partition("Commands:")[2]
    for command in commands:
        shown = cardhall(command, "--help").out
        assert re.search(rf"Examples:\n(.*\n)*.*cardhall {command}", shown)
        assert max(map(len, shown.splitlines())) <= 80
    options = cardhall("match", "--help").out.partition("Options:")[2]
    assert options.index("--out") < options.index("--listen")
    assert "[default: pairs]" in options
    assert "[default: pairs]" not in cardhall("check", "--help").out
    assert re.fullmatch(r"cardhall \d+\.\d+\.\d+\n", cardhall("--version").out)


FULL = spell(Deck.stacked(""))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--deck", "short"], 2, "missing: KS"),
        (["--deck", "doubled"], 2, "AC is in the deck twice"),
        (["--deck", "odd"], 2, r"'\\x1b[2J' is not a card"),
        (["--deck", "absent"], 2, "cannot read the deck file absent"),
        (["random"] * 7, 2, "2 to 6 players, not 7"),
        (["random"], 2, "2 to 6 players, not 1"),
        (["randum", "random"], 2, "unknown agent 'randum': did you mean random?"),
        (["greedy", "random"], 2, "add --game skipbo"),
        (["absent.py", "random"], 2, "no such agent file: absent.py"),
        (["absent:Bot", "random"], 2, "there is no module absent"),
        (
            [f"{SHELL} bot.js", "random"],
            2,
            f"or {QUOTE}cmd:{SHELL} bot.js{QUOTE} if it speaks ZeroMQ",
        ),
        (["cmd:absent-program", "random"], 2, "no such program"),
        ([f"cmd:a {QUOTE}b", "random"], 2, "no closing quotation"),
        (["a,b=random", "random"], 2, "the name 'a,b' must be printable"),
        (["#a=random", "random"], 2, "the name '#a'"),
        (["a\nWinner=random", "random"], 2, r"the name 'a\nWinner'"),
        (["x" * 65 + "=random", "random"], 2, "longer than 64"),
        (["--rules", "house"], 2, "unknown rules 'house'"),
        (["--stock", "5"], 2, "Go Fish has no option 'stock'"),
        (["--game", "skipbo", "--stock", "31"], 2, "the stock is 1 to 30"),
        (["--game", "snap"], 2, "unknown game 'snap': choose gofish or skipbo"),
        (["--timeout", "0"], 2, "above 0"),
        (["--timeout", "nan"], 2, "above 0"),
        (["--seed", "a\nb"], 2, "printable"),
        (["--listen", "udp://x"], 2, "cannot listen on"),
        (
            ["--results", "nowhere/r.txt"],
            2,
            f"cannot write the results file {Path('nowhere/r.txt')}",
        ),
        (["--results", "."], 2, "it is a folder"),
        (["--results", "empty.py", "empty.py", "random"], 2, "would overwrite an agent"),
        (["--record", RESULTS], 2, "would overwrite the results file"),
        (["--in-process", "--sandbox"], 2, "--sandbox cannot apply"),
        (["--in-process", f'cmd:"{sys.executable}"', "random"], 2, "python needs a process"),
        (["--bogus"], 2, "No such option"),
        (["empty.py", "random"], 1, "empty cannot start: empty.py defines no agent class"),
    ],
)
def test_bad_input_gets_one_line_and_the_old_results_stay(cardhall, arguments, status, cause):
    files = {
        "short": FULL[:-3],
        "doubled": f"AC {FULL}",
        "odd": "\x1b[2J",
        "empty.py": "",
        "bot.js": "",
    }
    for name, text in (files | {RESULTS: "old"}).items():
        write(name, text)
    output = cardhall("play", *arguments, status=status)
    assert output.out == ""
    [line] = output.err.splitlines()
    assert cause in line
    assert RESULTS.read_text() == "old"
    assert len(list(Path().iterdir())) == len(files) + 1


def test_very_verbose_logs_show_each_messages_kind_and_table_and_no_card():
    finished = run("play", "-vv", "--log-json", "--json")
    events = map(json.loads, finished.stderr.splitlines())
    frames = [event for event in events if event["event"].startswith("frame_")]
    kinds = {kind for frame in frames for kind in frame["messages"]}
    assert kinds == {"start 0", "request 0", "reply 0", "end 0", "bye"}
    assert {key for frame in frames for key in frame} == {
        *"event messages game agent level timestamp".split()
    }
