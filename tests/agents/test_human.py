"""A person at the `human` prompt."""

import io
import re
import subprocess
from pathlib import Path

import pytest

from cardhall.agents import GoFishAgent
from cardhall.dealer import Deck, play
from tests.support.commands import started
from tests.support.system import needs_terminal
from tests.support.terminal import on_terminal

DECK = Deck.stacked("AS AH 6H 2S 7D 7H 9S 8D 8H 10S 9D QH QS KD KH")
EVERY_RANK = "\n".join("a 2 3 4 5 6 7 8 9 10 j q k".split()) + "\n"


def typing(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.StringIO(text))


def assert_nothing_hidden_in(screen, opponent):
    assert not re.search(rf"{opponent} .*(is dealt|draws) (\d+[CDHS]|[AJQK])", screen)
    assert f"{opponent} is dealt 7 cards" in screen


@needs_terminal
def test_a_whole_game_typed_at_a_terminal():
    def respond(screen):
        if screen.endswith("Me> "):
            return re.findall(r"Your hand: (\w+)", screen)[-1]
        return None

    screen = on_terminal("play", "Me=human", "Bot=memory", "--seed", 1, respond=respond)
    assert_nothing_hidden_in(screen, "Bot")
    assert "Me is dealt 5S QC 6D 7S AC 5C 5H" in screen
    results = Path("gofish_results.txt").read_text()
    assert "forfeits" not in results
    assert screen.count(" asks ") == results.count(" asks ")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ben 9", "Ben: do you have any nines"),
        ("Q, CY LEE", "Cy Lee: do you have any queens"),
        ("cy t", "Cy Lee: do you have any tens"),
        ("Ben, do you have a two?", "Ben: do you have any twos"),
        ("ben 1", "Ben: do you have any aces"),
        ("b AS", "Ben: do you have any aces"),
        ("\n?\nben\n9\nben 5\nme 9\n\x1b\nben aces", "Ben: do you have any aces"),
    ],
)
def test_go_fish_input_is_forgiving(monkeypatch, typed, meant):
    typing(monkeypatch, typed + "\nquit\n")
    result = play("Me=human", "Ben=random", "Cy Lee=random", deck=DECK, in_process=True)
    assert result.plays[3] == f"Me asks {meant}?"
    assert result.forfeits == {"Me": "resigned: left the game"}


def test_skipbo_is_typed_as_in_the_command_and_mistakes_are_explained(monkeypatch, capsys):
    typing(monkeypatch, "6 a\n1 a\n0 1\npass\nwhat\nm5A\n5 to a\nstock a\n")
    deck = "8 8 9 9 9 2 1 7 3".split()
    result = play("Me=human", "greedy", game="skipbo", stock=1, deck=deck, in_process=True)
    assert (result.winners, result.forfeits) == (["Me"], {})
    screen = capsys.readouterr().err
    for hint in (
        "Build a needs 1 or SB, not 2",
        "no card at 1",
        "Only a card from your hand",
        "still hold",
    ):
        assert hint in screen
    assert "Hand      5: [1]   6: [2]   7: [9]" in screen


def test_a_person_reads_each_move_before_a_slow_rival_has_thought(monkeypatch, capsys):
    class Slow(GoFishAgent):
        def choose(self, view):
            screens.append(capsys.readouterr().err)
            return view.legal_moves[0]

    screens = []
    typing(monkeypatch, "a\nquit\n")
    play("Me=human", Slow, seed=1, in_process=True)
    assert screens[0].splitlines()[-1].startswith("  Me draws")


def test_two_people_pass_the_keyboard(monkeypatch, capsys):
    typing(monkeypatch, EVERY_RANK * 6)
    play("A=human", "B=human", seed=1)
    before, _, after = capsys.readouterr().err.partition("Pass the keyboard to B")
    assert "B is dealt 7 cards" in before
    assert "B is dealt KH" in after


def test_a_person_at_a_remote_seat_has_no_clock_and_nobody_shows_hidden_cards():
    with started("play", "Me=remote", "Bot=random", "--timeout", 1, "--seed", 1) as dealer:
        with started("agent", "human", "--join", dealer.ticket()) as person:
            assert "no clock" in dealer.process.stderr.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                dealer.process.wait(2)
            assert_nothing_hidden_in(person.finish(stdin=EVERY_RANK * 60).stderr, "Bot")
        shown = dealer.finish().stdout
    assert_nothing_hidden_in(shown, "Bot")
    assert "forfeits" not in shown
