"""The `skipbo` command's arguments and dialogue."""

import io
import shutil
from collections import Counter
from pathlib import Path

import pytest

from cardhall.dealer.cli.skipbo.command import STANDARD_DECK_FILE, main
from cardhall.dealer.cli.skipbo.saves import parse_save
from cardhall.protocol.skipbo.rules import STANDARD_DECK
from tests.support.commands import run

PROMPT = "(m)ove [start] [end] or (d)raw ? "
ILLEGAL = "illegal command, try again\n"
THANKS = "thanks for playing\n"


def opening(player):
    return f"\n >> Player{player} turn next\n(p)lay, (s)ave, or (q)uit ? "


@pytest.fixture
def skipbo(capsys, monkeypatch):
    def call(arguments, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert main(arguments.split()) == status
        captured = capsys.readouterr()
        assert captured.err == ""
        return captured.out

    return call


@pytest.fixture
def play(skipbo):
    """Two players with these stocks and this draw pile, all top first. Output after the opening."""

    def call(typed, stocks=("9 9", "9 9"), draw="1 2 0 7 12 5 5 5 5 5 6 6"):
        dealt = [
            card for cards in zip(*(s.split()[::-1] for s in stocks), strict=True) for card in cards
        ]
        Path("deck.txt").write_text(" ".join([*dealt, *draw.split()][::-1]))
        output = skipbo(f"false {len(stocks)} {len(stocks[0].split())} deck.txt", typed)
        return output.partition(opening(0))[2]

    return call


def saved():
    return parse_save(Path("out").read_text(), "out")


@pytest.mark.parametrize(
    ("arguments", "before", "text"),
    [
        ("", "", "invalid number of arguments"),
        ("true 2 3", "", "invalid number of arguments"),
        ("True 2 3 d", "", "invalid first argument"),
        ("true 1 0 d", "", "num players must be 2-6"),
        ("true 7 3 d", "", "num players must be 2-6"),
        ("true two 3 d", "", "num players must be 2-6"),
        ("true 2 0 d", "num players is 2\n", "bad stock size"),
        ("true 5 31 d", "num players is 5\n", "bad stock size"),
        ("true 6 21 d", "num players is 6\n", "bad stock size"),
        ("true 2 ten d", "num players is 2\n", "bad stock size"),
        ("true 5 30 d", "num players is 5\nstock size is 30\n", "can't open deck file"),
        ("true 2 1 .", "num players is 2\nstock size is 1\n", "can't open deck file"),
        ("false d", "", "can't open input game file"),
    ],
)
def test_arguments_are_checked_in_order(skipbo, arguments, before, text):
    assert skipbo(arguments, status=1) == f"{before}invalid program usage: {text}\n"


def test_the_installed_command_plays_the_standard_deck_that_its_help_names():
    assert str(STANDARD_DECK_FILE) in run("--help", program="skipbo").stdout
    assert Counter(map(int, STANDARD_DECK_FILE.read_text().split())) == Counter(STANDARD_DECK)
    output = run("false", 2, 10, STANDARD_DECK_FILE, program="skipbo", stdin="\ufeffq\r\n").stdout
    assert output == f"num players is 2\nstock size is 10\n{opening(0)}{THANKS}"


def test_the_table_a_build_and_a_discard(play):
    def table(builds, discards, hand):
        return (
            f"Draw: [XX]/7  Build Piles: {builds} \nCurrent Player0:  Stock{{0}}: [9]/2\n"
            f"   Discards{{1-4}}: {discards}  \n   Hand{{5-9}}: {hand}  \n"
        )

    none = "--/0  --/0  --/0  --/0"
    assert play("p\nm 7 b\nm 8 2\nq\n") == (
        table("--/0 --/0 --/0 --/0", none, "[1]  [2]  [SB]  [7]  [12]")
        + f"{PROMPT}\n"
        + table("--/0 [SB]/1 --/0 --/0", none, "[1]  [2]  [7]  [12]  --")
        + f"{PROMPT}\n"
        + table("--/0 [SB]/1 --/0 --/0", "--/0  [12]/1  --/0  --/0", "[1]  [2]  [7]  --  --")
        + opening(1)
        + THANKS
    )


def test_stocks_are_dealt_round_the_table_and_nothing_is_drawn_before_p(skipbo):
    Path("deck.txt").write_text("9 8 7 6 5 4 3 2 1")
    assert skipbo("false 3 2 deck.txt", "s out").endswith("? save filename: ")
    assert [(p.stock, p.hand) for p in saved().players] == [
        ([1, 4], []),
        ([2, 5], []),
        ([3, 6], []),
    ]
    assert saved().draw == [9, 8, 7]


def test_true_shuffles_and_picks_a_starter(skipbo):
    games = set()
    shutil.copy(STANDARD_DECK_FILE, "deck.txt")
    for _ in range(40):
        skipbo("true 2 30 deck.txt", "s out")
        games.add((saved().current, tuple(saved().draw)))
    assert len(games) == 40
    assert {starter for starter, _ in games} == {0, 1}


@pytest.mark.parametrize("typed", ["", "p", "s", "p m 5 a"])
def test_the_end_of_input_quits_at_any_prompt(play, typed):
    assert play(typed).endswith((f"? {THANKS}", f": {THANKS}")) or play(typed) == THANKS


@pytest.mark.parametrize("typed", ["x", "m", "d", "7", "P", "playing"])
def test_anything_else_between_turns_repeats_the_opening(play, typed):
    assert play(f"{typed}\nq\n") == ILLEGAL + opening(0) + THANKS


@pytest.mark.parametrize(
    "typed",
    [
        *("m 6 a", "m 0 a", "m 1 a", "m 0 1", "m 1 2", "m 5 e", "m 5 0", "m 5 5", "m a 1", "m 5 A"),
        *("m", "m 5", "m5", "m 10 a", "m 5 10", "m510", "m 5 ab", "m 12 a", "m x y", "mm"),
        *("d", "x", "p", "s", "q", "hello", "m ٥ a"),  # noqa: RUF001
    ],
)
def test_an_illegal_command_gets_one_message_and_changes_nothing(play, typed):
    table = play("p").removesuffix(THANKS)
    assert play(f"p\n{typed}\n") == f"{table}{ILLEGAL}\n{table}{THANKS}"


@pytest.mark.parametrize(
    "typed",
    [
        "p m5a m5a m51 q",
        "p\nm 5a\nm5 a\nm 51\nq",
        "play\r\nmove 5 a\r\n\r\nmove5a move 5 1 quit",
        "p m5am5am51q",
    ],
)
def test_spacing_and_full_words_do_not_matter(play, typed):
    assert play(typed) == play("p\nm 5 a\nm 5 a\nm 5 1\nq\n")
    assert ILLEGAL not in play(typed)


def test_an_empty_hand_plays_on_and_draws_only_with_d(play):
    output = play(
        "p" + " m5a" * 5 + " m0a draw", stocks=("6 9", "9 9"), draw="1 2 3 4 5 8 8 8 8 8 8"
    )
    hands = [line for line in output.splitlines() if "Hand" in line]
    assert hands[-3:] == ["   Hand{5-9}: " + hand * 5 for hand in ("--  ", "--  ", "[8]  ")]
    assert ILLEGAL not in output


def test_the_last_stock_card_wins_without_a_table(play):
    assert play("p m0a m0a", stocks=("1 2", "9 9")).endswith(
        f"{PROMPT}\nGAME OVER - Player0 wins!\n"
    )


def test_completing_a_pile_and_winning_with_one_card(play):
    output = play("p" + " m0c" * 12, stocks=("0 " * 12, "9 " * 12))
    assert output.endswith(f"{PROMPT}build pile c full, set aside\n\nGAME OVER - Player0 wins!\n")


def test_completed_piles_wait_aside_and_are_saved_under_the_draw_pile(play):
    run_up = "1 2 3 4 5 6 7 8 9 10 11 12 "
    output = play(
        "p" + " m0a" * 24 + " m51 s out",
        stocks=(run_up + "0 " * 12 + "9", "9 " * 25),
        draw="5 5 5 5 5 6 7",
    )
    assert output.count("build pile a full, set aside\n\nDraw: [XX]/2  Build Piles: --/0 ") == 2
    assert saved().draw == [*range(1, 13), *[0] * 12, 7, 6]


def test_completed_piles_return_when_a_card_is_needed(play):
    stocks = ("1 2 3 4 5 6 7 8 9 10 11 12 9", "9 " * 13)
    output = play("p" + " m0a" * 12 + " m51 p", stocks=stocks, draw="5 5 5 5 5 6 7")
    assert "Draw: [XX]/9 " in output
    assert "Hand{5-9}: [6]  [7]  [12]  [11]  [10]  \n" in output


@pytest.mark.parametrize(
    ("stocks", "typed", "ending"),
    [
        (("9 9", "9 9"), "p d p d", "Player0, Player1 win!"),
        (("1 9", "9 9", "2 9"), "p m0a d p d p m0a d p d p d p d", "Player0, Player2 win!"),
        (("9 9", "1 9"), "p d p m0a d p d p d", "Player1 wins!"),
    ],
)
def test_a_round_in_which_no_card_moves_is_a_stalemate(play, stocks, typed, ending):
    output = play(typed, stocks=stocks, draw="")
    assert output.endswith(f"--  \n\nGAME OVER - stalemate, {ending}\n")
    assert output.count(PROMPT) == typed.count("d") + typed.count("m")


def test_a_save_that_cannot_be_written_returns_to_the_prompt(play):
    output = play("s nowhere/out\ns out\n")
    why = f"cannot write the save file {Path('nowhere/out')}: No such file or directory\n"
    assert output == f"save filename: {why}{opening(0)}save filename: "
    assert saved().current == 0


def test_a_failed_save_leaves_the_old_one_whole(play, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    Path("out").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space left on device" in play("s out")
    assert Path("out").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["deck.txt", "out"]


def test_resuming_with_true_shuffles_the_draw_pile_only(skipbo):
    shutil.copy(STANDARD_DECK_FILE, "deck.txt")
    skipbo("false 3 5 deck.txt", "p m51 s out")
    before = saved()
    skipbo("true out", "s out")
    assert Path("out").read_text().startswith("true 3 1\nPlayer1\n")
    assert saved().players == before.players
    assert saved().draw != before.draw
    assert sorted(saved().draw) == sorted(before.draw)


@pytest.mark.parametrize(
    ("deck", "error"),
    [
        ("1 2 3", "deck.txt: the deck ends after 3 cards, but 2 stocks of 2 need 4"),
        ("1 2\n3 13", "deck.txt, line 2: '13' is not a card"),
        ("1 2 -1 4", "deck.txt, line 1: '-1' is not a card"),
    ],
)
def test_a_bad_deck_is_refused_with_file_place_and_cause(skipbo, deck, error):
    Path("deck.txt").write_text(deck)
    assert skipbo("false 2 2 deck.txt", status=1).splitlines()[2].startswith(error)
