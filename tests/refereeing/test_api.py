"""`cardhall.dealer.play`, as users call it from their own tests."""

import logging
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import structlog.testing

from cardhall.agents import GoFishAgent
from cardhall.dealer import CardhallError, Deck, InputError, StartError, play
from cardhall.protocol.gofish.state import GoFishState
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE, ROOT, leftovers

UNPICKLABLE = threading.Lock()


class Careful(GoFishAgent):
    def choose(self, view):
        with UNPICKLABLE:
            return view.legal_moves[0]


def test_a_class_from_inside_a_function_plays_in_its_own_process(capsys):
    dealer = os.getpid()

    class Highest(GoFishAgent):
        def choose(self, view):
            assert os.getpid() != dealer
            return max(view.legal_moves, key=lambda move: move.rank)

    result = play(
        Highest, "Bob=random", deck=Deck.stacked("KS KH 2S QH 3S JH 4S 10H 5S 9H 6S 8H 7S 7H")
    )
    assert result.plays[2:4] == ["Highest asks Bob: do you have any kings?", "Bob gives Highest KH"]
    assert (result.forfeits, sum(result.scores.values())) == ({}, 26)
    assert capsys.readouterr() == ("", "")
    assert (list(Path().iterdir()), leftovers()) == ([], [])


def test_a_class_that_cannot_be_copied_is_imported_instead():
    assert play(Careful, "random").forfeits == {}


def test_a_script_needs_no_main_guard():
    script = Path(bot("script.py")).read_text()
    write(
        "script.py",
        script
        + "from cardhall.dealer import *\nprint(match(Bot, 'random', games=4, workers=2).games)",
    )
    done = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert (done.stdout, done.stderr) == ("4\n", "")


def test_files_are_written_when_asked_for():
    result = play(results="r.txt", record=Path("r.json"), seed=3, rules="classic", in_process=True)
    assert Path("r.txt").read_text().splitlines()[-len(result.plays) :] == result.plays
    assert (result.seed, Path("r.json").exists()) == ("3", True)


def test_the_dealers_own_shortage_is_no_agents_fault(monkeypatch):
    def full_disk(**_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full_disk)
    with pytest.raises(CardhallError, match=r"^cannot start a process: No space"):
        play()


def test_errors_are_typed():
    with pytest.raises(InputError, match="no option 'rule'"):
        play(rule="classic")
    with pytest.raises(InputError, match="not an instance"):
        play(Careful(), "random")
    with pytest.raises(StartError, match="not a subclass"):
        play(dict, "random", in_process=True)


def test_it_logs_through_the_hosts_structlog_and_configures_nothing():
    handlers, path = list(logging.root.handlers), list(sys.path)
    play(bot(), "random", in_process=True)
    assert (structlog.is_configured(), logging.root.handlers, sys.path) == (False, handlers, path)
    try:
        with structlog.testing.capture_logs() as logs:
            result = play(in_process=True)
    finally:
        structlog.reset_defaults()
    assert logs[-1] == {
        "event": "game_over",
        "game": "gofish",
        "winners": result.winners,
        "log_level": "info",
    }


@pytest.mark.parametrize("in_process", [False, True])
def test_a_bug_in_the_dealer_is_scored_against_nobody(monkeypatch, in_process):
    monkeypatch.setattr(GoFishState, "_go_fish", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        play("random", "random", results="r.txt", in_process=in_process)
    assert (list(Path().iterdir()), leftovers()) == ([], [])


@pytest.mark.parametrize("timeout", [None, "5", 0, float("nan")])
def test_a_timeout_is_a_number_above_zero(timeout):
    with pytest.raises(InputError, match="timeout must be a number"):
        play(timeout=timeout)


def test_a_forfeit_is_logged_by_its_kind():
    with structlog.testing.capture_logs() as logs:
        play(bot(choose="1/0"), "random", in_process=True)
    structlog.reset_defaults()
    [log] = [log for log in logs if log["event"] == "forfeit"]
    assert (log["agent"], log["seat"], log["cause"]) == ("bot", 0, "exception")


def test_a_bug_in_making_the_view_is_scored_against_nobody(monkeypatch):
    monkeypatch.setattr("cardhall.protocol.gofish.view.PublicFacts.view", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        play("random", "random", in_process=True)


@pytest.mark.parametrize("place", ["agents/mine.py", "dealer_bot.py"])
def test_an_authors_file_inside_the_clone_keeps_its_line(place):
    source = Path(bot(choose="1/0")).read_text()
    namespace = {}
    exec(compile(source, str(ROOT / place), "exec"), namespace)  # noqa: S102
    [reason] = play(namespace["Bot"], "random", in_process=True).forfeits.values()
    assert reason.endswith(f"({Path(place).name}, line 7)")
