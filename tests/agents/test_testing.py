"""The test kit, as a student uses it."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cardhall import dealer
from cardhall.agents import GoFishAgent, SkipBoAgent
from cardhall.dealer import Deck, InputError
from cardhall.dealer.testing import check, decide, play, position, scripted
from cardhall.protocol import GameOver
from cardhall.protocol.gofish import Ask, Asked, Card, Dealt, Started
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE
from tests.support.programs import script

OPENING = """
Ann is dealt 9S 4H KS 2C 3C 5C 6C
Ben is dealt 9H 7D 8D 10D JD QD AD
Ann asks Ben: do you have any kings?
Ben says: go fish
Ann draws 7S
"""
ENDGAME = position("9S 4H", "9D KC", pack="4D KH")


class Diary:
    """Plays at random, and notes at each decision what it saw, had heard and chose."""

    def __init__(self):
        self.heard, self.decisions = [], []

    def observe(self, event):
        self.heard.append(event)

    def choose(self, view):
        builds = [move for move in view.legal_moves if move.tag == "build"]
        move = self.rng.choice(builds or view.legal_moves)
        self.decisions.append((view, len(self.heard), move))
        return move


class Fisher(Diary, GoFishAgent): ...


class Builder(Diary, SkipBoAgent): ...


@pytest.mark.parametrize(
    ("kind", "players", "options", "verbs"),
    [
        (Fisher, 2, {"rules": "pairs"}, ("asks",)),
        (Fisher, 4, {"rules": "classic"}, ("asks",)),
        (Fisher, 3, {"deck": Deck.shuffled("stacked")}, ("asks",)),
        (Builder, 6, {"game": "skipbo", "stock": 20}, ("plays", "discards", "has no cards")),
    ],
)
def test_any_game_that_was_seen_becomes_a_test(kind, players, options, verbs):
    agents = ["random"] * (players - 1) + [kind]
    dealer.play(*agents, seed=5, in_process=True, results="results.txt", **options)
    played = play(*agents, seed=5, **options).agents[-1]
    lines = Path("results.txt").read_text().splitlines(keepends=True)
    starts = tuple(f"{kind.__name__} {verb}" for verb in verbs)
    turns = [number for number, line in enumerate(lines) if line.startswith(starts)]
    assert len(turns) == len(played.decisions)
    for turn in (0, len(turns) // 2, -1):
        again = kind()
        view, heard, move = played.decisions[turn]
        assert decide(again, after="".join(lines[: turns[turn]])) == move
        assert again.decisions[-1] == (view, heard, move)
        assert [e.tag for e in again.heard] == [e.tag for e in played.heard[:heard]]
    assert (kind is Builder) == any("set aside return" in line for line in lines[: turns[-1]])


def test_without_a_heading_the_rules_follow_from_the_plays():
    lines = dealer.play("random", "random", rules="classic", seed=1, in_process=True).plays
    last_ask = max(number for number, line in enumerate(lines) if " asks " in line)
    decide(agent := Fisher(), after="\n".join(lines[:last_ask]))
    assert agent.decisions[-1][0].rules == "classic"


def test_the_bot_hears_only_its_own_seats_cards_however_the_text_was_pasted():
    pasted = "\ufeff" + OPENING.replace("\n", " \r\n\r\n    ").replace("go fish", "Go  Fish")
    decide(agent := Fisher(), after=pasted)
    assert agent.heard[:2] == [Started(1, ("Ann", "Ben"), "pairs"), Dealt(0, 7)]
    assert "7S" not in repr(agent.heard)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Ann draws 7S", "", "line 5: it stops .*: end it after line 3, 'Ben is dealt 9H .* AD',"),
        ("Ann draws 7S", "Ann draws 9H", "line 6: 9H is in the deck twice"),
        ("kings", "aces", "line 4: .* it is no legal move"),
        ("kings", "nines", "line 5: .* the rules give 'Ben gives Ann 9H'"),
        (" AD", "", "line 3: each of 2 players is dealt 7"),
        ("9H 7D 8D 10D JD QD AD", "7 cards", "hidden"),
        (OPENING, "Ann draws 7S", "has no deal"),
    ],
)
def test_a_text_that_is_no_game_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        decide(Fisher, after=OPENING.replace(old, new))


def test_a_finished_game_has_no_next_move():
    with pytest.raises(InputError, match="the game is over"):
        decide(Fisher, after="\n".join(play(Fisher, Fisher).plays))


def test_a_position_is_what_the_bot_sees():
    at = position("9S 4H", [Card(9, "D")], "KC", pack="4D KH", scores=[20, 0, 3], turn=1)
    decide(agent := Fisher(), at=at)
    view = agent.decisions[0][0]
    assert (view.seat, view.hand, view.scores) == (1, (Card(9, "D"),), (20, 0, 3))
    assert (view.hand_sizes, view.pack_size) == ((2, 1, 1), 2)


@given(st.integers(), st.integers(2, 6), st.sampled_from(["pairs", "classic"]), st.integers(0, 5))
def test_any_hands_play_to_the_end_even_for_a_bot_that_counts_cards(seed, players, rules, size):
    deck = Deck.shuffled(seed)
    hands = [{card.rank: card for card in deck.deal(size)}.values() for _ in range(players)]
    untouched = 13 - len({card.rank for hand in hands for card in hand})
    assume(rules == "pairs" or sum(map(len, hands)) + 4 * untouched >= max(14, 5 * players))
    game = play("expert", *["memory"] * (players - 1), at=position(*hands, rules=rules))
    assert game.ending == "stalemate" or sum(game.scores.values()) in (13, 26)


@pytest.mark.parametrize(
    ("hands", "options", "message"),
    [
        (("9S", "9S"), {}, "9S cannot be in two places"),
        (("9S 9H", "4C"), {}, "seat 0 would have laid 9S 9H"),
        (("9S", "4C"), {"pack": "9H"}, "4S must be in a hand or in the pack"),
        (("9S", "9H"), {"pack": "", "rules": "classic"}, "9C 9D must be"),
        (("9S", "9H"), {"pack": "", "scores": [1, 1]}, "make 25 books"),
        (("", ""), {"pack": Deck()}, "a deal leaves only 38"),
        (("", ""), {"pack": ""}, "the game is over"),
        (("9S", "9X"), {}, "'9X' is not a card"),
        (("9S", "9H"), {"turn": 2}, "from 0 to 1"),
        (("9S",), {}, "2 to 6 players"),
    ],
)
def test_a_position_that_cannot_be_is_refused(hands, options, message):
    with pytest.raises(InputError, match=message):
        position(*hands, **options)


def test_a_script_an_instance_and_each_seats_events():
    mine = Fisher()
    game = play(scripted("ask 1 4"), mine, at=ENDGAME)
    assert game.agents[1] is mine
    assert game.events[1] == mine.heard != game.events[0]
    assert next(event for event in mine.heard if isinstance(event, Asked)) == Asked(0, 1, 4)
    assert isinstance(mine.heard[-1], GameOver)
    assert game.plays[-1] == f"Winner: {game.winners[0]}"


def test_a_game_goes_as_it_does_between_processes():
    spec = script()
    assert play(spec, "memory", seed=2).plays == dealer.play(spec, "memory", seed=2).plays


@pytest.mark.parametrize("call", [partial(decide, at=ENDGAME), lambda agent: play(agent, "random")])
@pytest.mark.parametrize(
    ("choose", "error", "message"),
    [
        ("{}[9]", KeyError, "9"),
        ("return Ask(0, 9)", AssertionError, "illegal move: asked itself"),
        ("return None", AssertionError, "is a `return` missing"),
    ],
)
def test_a_mistake_fails_the_test(call, choose, error, message):
    with pytest.raises(error, match=message):
        call(bot(choose=choose))


def test_so_does_one_after_the_last_move():
    agent = bot(methods="def observe(self, event): assert event.tag != 'game_over', 'too late'")
    with pytest.raises(AssertionError, match="too late"):
        play(agent, "random")


def test_pytest_shows_the_bots_own_line():
    bot("mine.py", "assert len(view.hand) == 99")
    write(
        "test_mine.py",
        """
        from cardhall.dealer.testing import play
        from mine import Bot

        def test_it(): play(Bot, "random")
        """,
    )
    words = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "--disable-plugin-autoload",
    ]
    shown = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert ">       assert len(view.hand) == 99" in shown.stdout
    assert "1 failed" in shown.stdout


def test_an_agent_of_another_game_is_refused():
    with pytest.raises(InputError, match="Builder plays skipbo"):
        decide(Builder(), after=OPENING)
    with pytest.raises(AssertionError, match="Scripted forfeits: illegal move"):
        play(scripted(Ask(1, 13)), Fisher, at=ENDGAME)


def test_check_fails_with_the_case_and_the_traceback():
    with pytest.raises(AssertionError, match=r"(?s)six players, pairs \(seed .*Traceback"):
        check(bot(choose="assert len(view.names) < 6"))


def test_a_program_that_does_not_flush_fails_the_test_with_the_cure(monkeypatch):
    monkeypatch.setattr("cardhall.agents.adapter.UNTIMED_SECONDS", 0.2)
    with pytest.raises(AssertionError, match="flush"):
        play(script(go="print(move); continue"), "random")
