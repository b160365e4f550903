"""`cardhall debug`: on the terminal, and as a page."""

import re
import sys
from pathlib import Path

import pytest

from cardhall.dealer import play
from cardhall.dealer.records.replay import open_record, steps
from cardhall.protocol.cards import rank_plural, spell
from cardhall.protocol.common import TURN
from tests.pages.games import HOSTILE_TEXT
from tests.pages.looking import PHONE, boxes, resize
from tests.support.bots import bot, write

TALKS = "self.n = getattr(self, 'n', 0) + 1; print('at', self.n, *view.hand)"
DEBUG = ("debug", "game.json", "--agent")


@pytest.fixture
def turns():
    """Records a game of a bot in the second seat. Lists its step, view and move at each turn."""
    mine = bot("mine.py", f"{TALKS}\nreturn view.legal_moves[0]")
    play("random", mine, seed=1, record="game.json", in_process=True)
    record = open_record(Path("game.json"))
    return [
        (step, referee.state.view(1), move)
        for step, (referee, move) in enumerate(zip(steps(record), record.moves, strict=False))
        if referee.state.prompt is TURN and referee.state.seat == 1
    ]


def opened(visit):
    page = visit("why.html")
    page.locator(".seat").first.wait_for()
    return page


def test_the_terminal_tells_the_hand_and_the_news_before_each_decision(cardhall, turns):
    told = re.split(r"^decision \d+: .*\n", cardhall(*DEBUG, "mine.py").out, flags=re.MULTILINE)
    for number, (text, (_, view, _)) in enumerate(zip(told[:-1], turns, strict=True), start=1):
        assert text.endswith(f"  Hand: {spell(view.hand)}\nat {number} {spell(view.hand)}\n")
    assert "  random is dealt 7 cards\n" in told[0]
    assert told[1].startswith(
        f"  mine asks random: do you have any {rank_plural(turns[0][2].rank)}"
    )
    assert "is dealt" not in told[1]


def test_the_page_has_the_output_beside_each_decision(cardhall, visit, turns):
    shown = cardhall(*DEBUG, "mine.py", "--html", "why.html")
    assert shown.out == ""
    assert f"mine differs in 0 of {len(turns)} decisions. Wrote why.html." in shown.err
    page = opened(visit)
    assert (
        page.get_by_role("button", pressed=True).get_attribute("aria-label") == "See what mine saw"
    )
    for number, (step, view, move) in enumerate(turns[:4], start=1):
        assert page.get_by_role("slider").input_value() == str(step)
        assert page.locator(".decision > *").all_text_contents() == [
            f"Decision {number}: Ask random for {rank_plural(move.rank)}",
            f"at {number} {spell(view.hand)}",
        ]
        page.get_by_label("Next decision").click()
    page.keyboard.press("End")
    assert page.locator(".log samp").count() == len(turns)
    assert page.locator(".departs, .marks > *").count() == 0


def test_the_page_marks_where_another_agent_differs(cardhall, visit, violations, turns):
    other = bot("other.py", "return view.legal_moves[-(len(view.hand) % 2)]")
    differing = [
        (step, view.legal_moves[-1], move)
        for step, view, move in turns
        if len(view.hand) % 2 and view.legal_moves[-1] != move
    ]
    assert 2 < len(differing) < len(turns)
    cardhall(*DEBUG, other, "--player", "mine", "--html", "why.html")
    page = opened(visit)
    assert page.locator(".marks > *").count() == len(differing)
    for step, chosen, recorded in differing[:3]:
        assert page.get_by_role("slider").input_value() == str(step)
        now, then = page.locator(".decision > p").all_text_contents()[:2]
        assert re.fullmatch(rf"≠ Decision \d+: Ask random for {rank_plural(chosen.rank)}", now)
        assert then == f"Recorded: Ask random for {rank_plural(recorded.rank)}"
        page.get_by_label("Next difference").click()
    assert violations(page) == []


def test_a_phone_shows_the_table_and_the_decision_together(cardhall, visit, turns):
    cardhall(*DEBUG, "mine.py", "--html", "why.html")
    page = opened(visit)
    resize(page, PHONE)
    assert boxes(page.locator(".decision pre"))[0]["bottom"] <= PHONE["height"]


def test_a_fault_and_any_amount_of_any_output_stay_text(cardhall, visit, turns):
    choose = f"""
    {TALKS}; breakpoint()
    sys.stdout.buffer.write(b'x' * 500_000 + b'\\xff\\n'); print({HOSTILE_TEXT!r}, file=sys.stderr)
    assert self.n < 3, {HOSTILE_TEXT!r}
    """
    cardhall(*DEBUG, bot("mine.py", choose), "--html", "why.html", "--decision", 3)
    page = opened(visit)
    assert "Decision 3: exception: AssertionError" in page.locator(".decision").text_content()
    traceback, printed = page.locator(".decision pre").all_text_contents()
    assert traceback.endswith(f"AssertionError: {HOSTILE_TEXT}")
    assert printed.endswith(f"x\ufffd\n{HOSTILE_TEXT}")
    assert len(printed) == 10_000
    assert page.locator("img").count() == 0


def test_the_page_has_what_a_program_wrote_to_stderr(cardhall, visit, turns):
    program = """
    import sys
    for line in sys.stdin:
        if line.startswith("legal"):
            move = line[6:]
        elif line == "go\\n":
            print("I like", move.strip(), file=sys.stderr, flush=True)
            print(move, end="", flush=True)
    """
    spec = f'mine=stdio:"{sys.executable}" {write("lines.py", program)}'
    cardhall(*DEBUG, spec, "--html", "why.html", "--decision", 2)
    rank = turns[1][1].legal_moves[-1].rank
    assert opened(visit).locator(".decision pre").text_content() == f"I like ask 0 {rank}"


def test_the_page_never_replaces_the_game_or_the_agent(cardhall, turns):
    for file in ("game.json", "mine.py"):
        assert "would overwrite" in cardhall(*DEBUG, "mine.py", "--html", file, status=2).err
    assert "and no 0" in cardhall(*DEBUG, "mine.py", "--html", "a", "--decision", 0, status=2).err
