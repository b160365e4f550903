"""A program that reads and prints lines: what it is told, and its classic mistakes."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardhall.agents.adapter import Program
from cardhall.agents.host.children import Children
from cardhall.dealer import InputError, StartError, match, play
from cardhall.protocol import GameOver
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.gofish import Card, Drew, Started
from cardhall.protocol.lines import message_line, read_move
from tests.support.bots import bot
from tests.support.commands import PATIENCE, ROOT, run, started
from tests.support.programs import script
from tests.support.results import games_of
from tests.support.system import IS_WINDOWS, needs_fork, needs_signals, not_on_windows

FIRST_MOVE = "return view.legal_moves[0]"
LISTENER = "sys.stdin = (print(l, end='', file=open('heard', 'a')) or l for l in sys.stdin)"


def forfeit_of(spec, **options):
    return play(f"bot={spec}", "random", seed=1, **options).forfeits["bot"]


@pytest.mark.parametrize(
    ("message", "line"),
    [
        (Started(1, ("Jan Doe", "b\u2028"), "pairs"), "started 1 2 Jan_Doe b\\u2028 pairs"),
        (Drew(0, None, True), "drew 0 -1 1"),
        (Drew(0, Card(12, "S"), False), "drew 0 12 S 0"),
        (GameOver((3, 4), (0,), ((1, "illegal move"),)), "game_over 2 3 4 1 0 1 2 1 illegal_move"),
    ],
)
def test_a_message_is_one_line_of_words(message, line):
    assert message_line(message) == line + "\n"


@pytest.mark.parametrize("game", GAMES.values(), ids=list(GAMES))
def test_every_move_is_read_back_from_its_line(game):
    for move in game.actions:
        assert read_move(game, message_line(move)) == move
        assert read_move(game, f"\t{message_line(move).upper()}\r") == move


@given(st.lists(st.sampled_from(["ask", "build", "stock", "-", "²", "9" * 5000]) | st.text()))
def test_any_line_is_a_move_or_none(words):
    for game in GAMES.values():
        move = read_move(game, " ".join(words))
        assert move is None or isinstance(move, game.moves)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("game", GAMES)
def test_it_plays_as_the_same_strategy_does_in_python_and_is_told_as_much(game):
    observe = "def observe(self, event): print(event.tag, file=open('observed', 'a'))"
    base = {"gofish": "GoFishAgent", "skipbo": "SkipBoAgent"}[game]
    twin = bot("twin.py", FIRST_MOVE, methods=observe, base=base)
    options = {"game": game, "seed": 3} | ({"stock": 5} if game == "skipbo" else {})
    in_lines = play("random", f"bot={script(top=LISTENER)}", **options)
    assert in_lines.plays == play("random", f"bot={twin}", **options).plays
    heard = [line.split()[0] for line in Path("heard").read_text().splitlines()]
    tags = {kind.tag for kind in GAMES[game].messages}
    assert [word for word in heard if word in tags] == Path("observed").read_text().split()
    manual = (ROOT / "docs" / "languages.md").read_text("utf-8")
    assert [word for word in {*heard} if not re.search(f"`{word}[ `]", manual)] == []


def test_it_hears_what_the_manual_quotes_and_no_hidden_card():
    result = play(f"mybot={script(top=LISTENER)}", "expert", seed=1)
    manual = (ROOT / "docs" / "languages.md").read_text("utf-8")
    quoted = re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1]
    heard = Path("heard").read_text()
    assert quoted.endswith("go\n")
    assert heard.startswith(quoted)
    assert any(line.startswith("expert draws") for line in result.plays)
    others = {line for line in heard.splitlines() if line.startswith(("dealt 1", "drew 1"))}
    assert others <= {"dealt 1 7 0", "drew 1 -1 0", "drew 1 -1 1"}


def test_a_move_may_be_printed_loosely():
    loosely = "move = '\\ufeff' + move.upper().replace(' ', '  ') + ' \\r\\n'"
    spec = script(loosely, top="sys.stdout.reconfigure(encoding='utf-8')")
    assert play(spec, "random", seed=1).forfeits == {}


@pytest.mark.slow_after(5)
@pytest.mark.parametrize(
    ("go", "reason"),
    [
        ("print('thinking...')", "unreadable move: printed 'thinking...'.* debug text to stderr"),
        ("move = 'legal ' + move", "print just what followed `legal`, such as 'ask 1 "),
        ("move = '1 5'", "print just what followed `legal`"),
        ("move = 'Ask(target=1, rank=5)'", "print just what followed `legal`"),
        ("move = 'ask 0 5'", r"illegal move: asked itself"),
        ("move = 'ask 1 99'", "illegal move: asked for rank 99"),
        ("while True: sys.stdout.write('x' * 999)", "over 4,096 bytes without ending"),
        ("while True: print()", "over 4,096 bytes without ending"),
        pytest.param(
            "os.kill(os.getpid(), signal.SIGSEGV)",
            "killed: .*SIGSEGV .often a bad pointer",
            marks=needs_signals,
        ),
        ("sys.exit(3)", "exited: its program ended with status 3$"),
        ("print(move); break", "in the middle of a game: read on until the input ends"),
        pytest.param(
            "os.close(1); time.sleep(99)",
            "closed its stdout",
            marks=not_on_windows("runs a venv's Python under a launcher, which keeps stdout open"),
        ),
        pytest.param(
            "os.fork() and sys.exit(4); time.sleep(99)", "ended with status 4", marks=needs_fork
        ),
    ],
)
def test_a_mistake_is_named_with_its_cure(go, reason):
    assert re.search(reason, forfeit_of(script(go)))


def test_the_legal_moves_are_listed_as_the_program_would_print_them(cardhall):
    shown = cardhall("play", script("move = 'ask 0 5'"), "random", "--seed", 1).err
    assert "Legal moves: ask 1 1, ask 1 5, ask 1 6, ask 1 7, ask 1 12\n" in shown


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("go", "is_stuck"),
    [
        ("print(move); continue", True),
        ("print(move, end='', flush=True); continue", True),
        ("time.sleep(99)", False),
        ("while True: pass", False),
    ],
)
def test_only_a_move_that_is_stuck_gets_the_advice_to_flush(go, is_stuck):
    shown = run("play", script(go), "random", "--timeout", 0.5)
    assert "forfeits: timeout" in shown.stdout
    assert ("flush stdout" in shown.stderr) == is_stuck


def test_check_shows_what_a_program_said_before_it_died(cardhall):
    shown = cardhall("check", script("1 / 0"), "--seats", 2, "--rules", "pairs", status=1)
    assert "ZeroDivisionError" in shown.err


def test_no_amount_of_printing_to_stderr_is_a_fault():
    flood = "sys.stderr.write('x' * 100_000 + '\\n')"
    result = match(script(flood, end=flood), "random", games=2, seed=1, workers=1)
    assert result.agents[0].forfeits == 0


@pytest.mark.slow
def test_a_slow_start_is_no_thinking():
    assert play(script(top="time.sleep(1.5)"), "random", timeout=0.5).forfeits == {}


def test_a_program_that_reads_nothing_cannot_start():
    with pytest.raises(StartError, match="before it read a line: it must read its stdin"):
        play(script(top="sys.exit()"), "random")


def test_a_program_that_ends_before_it_is_greeted_cannot_start(monkeypatch):
    class AlreadyEnded(subprocess.Popen):
        """On a busy machine, a quick program may be over before its starter runs again."""

        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.wait()

    monkeypatch.setattr(subprocess, "Popen", AlreadyEnded)
    with pytest.raises(Fault, match="before it read a line"):
        Program(Children(), [sys.executable, "-c", ""], ".")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("end", ["break", "while True: sys.stdin.readline()"])
def test_a_program_may_end_after_its_game_or_outlast_its_input(end):
    result = match(script(end=end), "random", games=8, seed=1, timeout=0.5, workers=1)
    assert result.agents[0].forfeits == 0


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("pause", [0, 0.02], ids=["at once", "a moment later"])
def test_two_lines_for_one_go_are_a_protocol_error(pause):
    twice = script(f"print(move, flush=True); time.sleep({pause})")
    reason = play(twice, "random", seed=1).forfeits["lines"]
    assert reason.startswith("protocol error: printed two lines for one `go`, 'ask 1 ")


@pytest.mark.slow
def test_a_loop_that_prints_to_stderr_loses_on_time_like_a_silent_one():
    flood = script("while True: os.write(2, b'thinking\\n' * 100)")
    result = match(flood, "random", games=2, timeout=0.3, out="out")
    assert result.agents[0].forfeit_causes == {"timeout": 2}


def test_each_game_is_a_new_run_of_the_program():
    spec = script("turns += 1; move = choices[turns % len(choices)]", top="turns = 0")
    twin = bot(
        "twin.py",
        "self.turns += 1; return view.legal_moves[self.turns % len(view.legal_moves)]",
        methods="turns = 0",
    )
    found = games_of(spec, 6)
    assert found == games_of(twin, 6, in_process=True)
    assert {game[-1] for game in found} == {None}


@pytest.mark.slow
def test_it_takes_a_remote_seat_and_plays_on_after_a_crash():
    spec = script("if not os.path.exists('once'): open('once', 'w'); os.abort()")
    with started("match", "remote", "random", "--games", 6) as dealer:
        assert "Played 6 games" in run("agent", spec, "--join", dealer.ticket()).stderr
        shown = dealer.finish().stdout
    causes = ("killed", "exited") if IS_WINDOWS else ("killed",)  # There, abort may just exit.
    assert any(f"Forfeits of remote: {cause} 1" in shown for cause in causes)
    assert ("its program" if IS_WINDOWS else "SIGABRT") in shown


def test_debug_saves_the_exact_input(cardhall):
    spec = f"bot={script('print(move, file=sys.stderr)', top=LISTENER)}"
    play(spec, "random", seed=1, record="game.json")
    heard = Path("heard").read_text()
    debug = ("debug", "game.json", "--agent", spec, "--save-input", "input.txt")
    shown = cardhall(*debug, "--decision", 3)
    saved = Path("input.txt").read_text()
    assert (saved.count("go\n"), saved[-3:]) == (3, "go\n")
    assert heard.startswith(saved)
    line = shown.out.splitlines()[-1]
    again = subprocess.run(line, shell=True, capture_output=True, timeout=PATIENCE, check=True)  # noqa: S602
    assert again.stdout.decode().splitlines() == shown.err.splitlines()
    assert "would overwrite an agent" in cardhall(*debug[:-1], "lines.py", status=2).err


def test_it_needs_a_process():
    with pytest.raises(InputError, match="lines needs a process"):
        play(script(), "random", in_process=True)
