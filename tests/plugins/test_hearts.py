"""The example game gets all that a built-in game has."""

import json
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.dealer.testing import check_game
from tests.support.bots import write
from tests.support.commands import PATIENCE, needs_bubblewrap, run, run_json
from tests.support.plugins import HEARTS, import_hearts, install_hearts

GAME = ("--game", "hearts")
THREE = ("random",) * 3
NAMES = ("Ann", "Ben", "Cy", "Di")


@pytest.fixture
def env():
    return install_hearts()


def test_it_is_one_short_file():
    assert len((HEARTS / "hearts.py").read_text("utf-8").splitlines()) <= 250


def test_it_keeps_the_invariants():
    check_game(import_hearts().Hearts, games=3)


def test_it_agrees_with_openspiel_move_by_move():
    pyspiel = pytest.importorskip("pyspiel", reason="needs open-spiel: scripts/setup dev")
    hearts, rng, moons = import_hearts(), random.Random(1), 0

    def action(card):
        return 4 * ((card.rank - 2) % 13) + "CDHS".index(card.suit)

    for seed in range(400):
        ours = Referee(hearts.Hearts(), Setup(NAMES, {}, str(seed))).state
        theirs = pyspiel.load_game("hearts").new_initial_state()
        theirs.apply_action(1)  # Chance picks the direction of the pass, and this is to the left.
        for cards in zip(*ours.hands, strict=True):
            for card in cards:
                theirs.apply_action(action(card))
        while not ours.over:
            assert theirs.current_player() == ours.seat
            assert theirs.legal_actions() == sorted(action(move.card) for move in ours.legal_moves)
            move = rng.choice(ours.legal_moves)
            theirs.apply_action(action(move.card))
            ours.apply(move)
        assert theirs.is_terminal()
        assert [26 - value for value in theirs.returns()] == list(ours.scores)
        assert {ours.scores[seat] for seat in ours.winners} == {min(ours.scores)}
        moons += sum(ours.scores) > 26
    assert moons


def test_a_sample_keeps_to_the_pass_and_to_the_suits_that_a_player_lacks():
    hearts, rng, voids = import_hearts(), random.Random(1), set()
    referee = Referee(hearts.Hearts(), Setup(NAMES, {}, "1"))
    state, events = referee.state, referee.pending_events[0]
    for _ in range(12 + 36):
        move = rng.choice(state.legal_moves)
        if state.trick and move.card.suit != state.trick[0].suit:
            voids.add((state.seat, state.trick[0].suit))
        referee.play(move)
    passed = {e.card for e in events if isinstance(e, hearts.Passed)} & set(state.hands[1])
    assert passed
    assert {seat for seat, _ in voids} - {0}
    sampler = hearts.Hearts().sampler(events)
    samples = [sampler(rng).hands for _ in range(50)]
    assert len(set(map(tuple, samples))) > 5
    for hands in samples:
        assert passed <= set(hands[1])
        assert voids.isdisjoint((seat, card.suit) for seat in range(4) for card in hands[seat])


def test_a_game_is_played_recorded_and_shown(env, cardhall):
    assert (
        "mine.py random random random --game hearts" in run("new", "mine.py", *GAME, env=env).stdout
    )
    write("first.py", "while line := input():\n" + LINE_BOT)
    program = f"stdio:{shlex.quote(Path(sys.executable).as_posix())} first.py"
    seats = ("mine.py", program, "search(rollouts=8)", "random")
    result = run_json("play", *seats, *GAME, "--seed", 1, "--record", "game.json", env=env)
    assert (result["forfeits"], sum(result["scores"].values())) == ({}, 26)
    assert {result["scores"][name] for name in result["winners"]} == {
        min(result["scores"].values())
    }
    assert "takes the trick" in Path("hearts_results.txt").read_text()
    assert run_json("replay", "game.json", "--html", "game.html", env=env) == result
    assert Path("game.html").stat().st_size
    assert "mine chose to play " in run("debug", "game.json", "--agent", "mine.py", env=env).stdout
    assert "unknown game 'hearts'" in cardhall("replay", "game.json", status=2).err
    assert "hearts is not installed" in cardhall("play", "mine.py", "random", status=1).err


LINE_BOT = """\
    if line.startswith("legal "):
        move = line[6:]
    if line == "go":
        print(move, flush=True)
"""


@pytest.mark.slow
def test_search_beats_three_randoms_and_the_contest_is_kept(env):
    match = ("match", "search(rollouts=20)", *THREE, *GAME, "--games", 40, "--seed", 1)
    result = run_json(*match, "--in-process", "--out", "out", env=env)
    assert result["agents"][0]["interval"][0] > 1 / 4
    rows = [json.loads(row) for row in run("games", "out", "--json", env=env).stdout.splitlines()]
    assert len(rows) == 40
    assert all(row["scores"][row["winners"][0]] == min(row["scores"].values()) for row in rows)
    problem = run("games", "out", status=2).stderr
    assert "unknown game 'hearts'" in problem
    assert "damaged" not in problem


@pytest.mark.slow
def test_an_agent_is_checked_and_graded(env):
    run("new", "mine.py", *GAME, env=env)
    assert run_json("check", "mine.py", *GAME, env=env)["passed"]
    gauntlet = ("tournament", "mine.py", "--against", "random", *GAME, "--games", 4)
    assert run_json(*gauntlet, env=env)["games"] == 4
    assert (
        "a ladder is for two"
        in run("ladder", "mine.py", *GAME, "--out", "l", env=env, status=2).stderr
    )


@needs_bubblewrap
def test_it_is_played_in_the_sandbox(env):
    run("new", "mine.py", *GAME, env=env)
    assert run_json("play", "mine.py", *THREE, *GAME, "--sandbox", env=env)["forfeits"] == {}


def test_a_person_plays_by_typing_cards(env):
    every_card = [
        f"{rank}{suit}" for rank in "2 3 4 5 6 7 8 9 10 j q k a".split() for suit in "cdhs"
    ]
    typed = "\n".join(["pass", *every_card * 16])
    shown = run("play", "Me=human", *THREE, *GAME, "--seed", 1, stdin=typed, env=env)
    assert "That could be pass " in shown.stderr
    assert "random's hand: 13 cards" in shown.stderr
    assert "random takes up cards" in shown.stderr
    assert "pass\n" not in shown.stderr, "a move is never split over two lines"
    assert "forfeits" not in Path("hearts_results.txt").read_text()


@pytest.mark.slow
def test_a_forfeit_of_random_points_to_the_rules():
    env = install_hearts("if move not in self.legal_moves:", "if move.tag == 'play':")
    for command in (["play"], ["match", "--games", 4]):
        shown = run(*command, "random", *THREE, *GAME, env=env)
        assert "check_game" in shown.stdout + shown.stderr
        assert "()" not in shown.stdout


def test_a_forfeit_of_search_points_to_the_rules():
    env = install_hearts("        return Sampler(events)", "        return lambda rng: 1 / 0")
    shown = run("play", "search(rollouts=8)", *THREE, *GAME, "--in-process", env=env)
    assert "check_game" in shown.stderr


@pytest.mark.slow
def test_half_points_stop_the_run_before_anything_is_stored():
    env = install_hearts("tuple(map(points_in, self.taken))", "(0.5, 1, 2, 3)")
    shown = run("play", *GAME, "--in-process", "--record", "game.json", env=env, status=1)
    assert "a game's scores must be whole numbers, and these are (0.5, 1, 2, 3)" in shown.stderr
    assert not Path("game.json").exists()


@pytest.mark.slow
def test_a_stored_game_that_no_longer_replays_points_to_the_rules(env):
    run("match", "random", *THREE, *GAME, "--games", 4, "--in-process", "--out", "out", env=env)
    run("replay", "out", 1, "--record", "game.json", env=env)
    install_hearts("tuple(map(points_in, self.taken))", "(1, 1, 1, 1)")
    for stored in (["game.json"], ["out", 1]):
        assert (
            "the rules of 'hearts' have changed" in run("replay", *stored, env=env, status=2).stderr
        )


def test_rules_that_never_end_stop_the_run():
    """The real limit takes a minute to reach on a busy machine, so the plug-in lowers it."""
    lower = 'sys.modules["cardhall.dealer.referee.table"].MAX_MOVES = 1000'
    env = install_hearts(
        "        if move not in self.legal_moves:",
        f"        import sys; {lower}\n        return\n        if 0:",
    )
    shown = run("match", "random", *THREE, *GAME, "--games", 4, "--in-process", env=env, status=1)
    assert "at move 1,000: its rules need a stalemate" in shown.stderr
    assert "Traceback" not in shown.stderr


def test_it_has_a_starter_in_python_alone(env):
    assert "only in Python" in run("new", "mine.js", *GAME, env=env, status=2).stderr


def test_the_numbers_tell_which_card_was_led_and_what_the_game_adds():
    extra = "    def extra_numbers(self, view):\n        return [len(view.trick) / 4]\n\n"
    hearts = import_hearts("    def sampler(", extra + "    def sampler(")
    referee, encoder = Referee(hearts.Hearts(), Setup(NAMES, {}, "1")), hearts.Hearts().encoder()
    for _ in range(12 + 3):
        referee.play(referee.state.legal_moves[0])
    for event in referee.pending_events[referee.state.seat]:
        encoder.observe(event)
    numbers = encoder.observation()
    heights = dict(zip(hearts.ALL_CARDS, numbers[1 + 52 :], strict=False))
    assert [heights[card] for card in referee.state.trick] == [1 / 3, 1 / 2, 1]
    assert numbers[-1] == 3 / 4


def test_both_kinds_of_environment_play_it(env, monkeypatch):
    pytest.importorskip("pettingzoo", reason="the environments need the extra `rl`")
    monkeypatch.setenv("PYTHONPATH", env["PYTHONPATH"])
    script = """
        from cardhall.dealer import envs
        from gymnasium.utils.env_checker import check_env
        from pettingzoo.test import api_test

        api_test(envs.of_game("hearts"), num_cycles=20)
        env = envs.against("random", game="hearts")
        check_env(env, skip_render_check=True)
        env.reset(seed=1)
        steps = 1
        while not env.step(env.action_masks().argmax())[2]:
            steps += 1
        assert steps == 3 + 13
        """
    subprocess.run([sys.executable, write("train.py", script)], check=True, timeout=PATIENCE)
