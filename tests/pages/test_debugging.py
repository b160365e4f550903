"""`cardhall debug`: on the terminal, and as a page."""

import re
import sys
from pathlib import Path

import pytest

from cardhall.dealer import play
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.dealer.records import findings
from cardhall.dealer.records.coaching import reviews
from cardhall.dealer.records.replay import open_record, steps
from cardhall.dealer.records.rerun import rerun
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


def test_a_note_that_was_added_since_the_game_is_told(cardhall, turns):
    noting = bot("mine.py", "self.note('why not', n=2)\nreturn view.legal_moves[0]")
    assert cardhall(*DEBUG, noting, "--decision", 1).out.endswith("    note: why not\n    n 2\n")


def test_the_page_has_the_output_beside_each_decision(cardhall, visit, turns):
    shown = cardhall(*DEBUG, "mine.py", "--html", "why.html")
    assert shown.out == ""
    assert f"mine repeats its {len(turns)} moves. Wrote why.html." in shown.err
    page = opened(visit)
    assert (
        page.get_by_role("button", pressed=True).get_attribute("aria-label") == "See what mine saw"
    )
    for number, (step, view, move) in enumerate(turns[:4], start=1):
        assert page.get_by_role("slider").input_value() == str(step)
        assert page.locator(".decision > *").all_text_contents() == [
            f"Decision {number}: mine chose to ask random for {rank_plural(move.rank)}.",
            f"at {number} {spell(view.hand)}",
        ]
        page.get_by_label("Next decision").click()
    page.keyboard.press("End")
    assert page.locator(".differs, .fault").count() == 0
    entries = page.locator(".log li:has(samp)").all_text_contents()
    assert len(entries) == len(turns)
    for entry, (step, _, _) in zip(entries, turns, strict=True):
        assert entry.startswith(f"{step + 1}mine asks random")
    page.locator(".log li:has(samp)").first.click()
    page.keyboard.press("ArrowLeft")
    assert page.locator(".decision pre").text_content().startswith("at 1 ")
    for label in ("See what an onlooker saw", "See what random saw"):
        page.get_by_label(label).press("Space")
        page.get_by_label("Next decision").click()
        assert page.locator("samp, .decision pre, .viewer.playing").count() == 0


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
        then, now = page.locator(".decision > p").all_text_contents()[:2]
        assert then.endswith(f"mine chose to ask random for {rank_plural(recorded.rank)}.")
        assert now == f"other would ask random for {rank_plural(chosen.rank)}."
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
    assert (
        "Run again, mine fails here: exception: Assert" in page.locator(".decision").text_content()
    )
    traceback, printed = page.locator(".decision pre").all_text_contents()
    assert traceback.endswith(f"AssertionError: {HOSTILE_TEXT}")
    assert printed.endswith(f"x\ufffd\n{HOSTILE_TEXT}")
    assert len(printed) == 10_000
    assert page.locator("img").count() == 0
    assert page.locator(".decision pre").last.evaluate("(e) => e.scrollWidth <= e.clientWidth")
    page.get_by_label("Go to the result").click()
    assert page.locator(".decision").text_content() == "Nothing follows the fault at decision 3."


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("mishap", "cause", "detail"),
    [
        ("raise KeyError(9)", "exception", "KeyError: 9"),
        ("while True: pass", "timeout", "while True: pass"),
        ("os._exit(3)", "exited", ""),
    ],
)
def test_a_bot_that_fails_as_it_did_in_the_game_gets_a_page_that_says_so(mishap, cause, detail):
    agent = bot("mine.py", f"{TALKS}\nif self.n == 2:\n    {mishap}", top="import os")
    play("random", agent, seed=1, record="game.json", timeout=1)
    record = open_record(Path("game.json"))
    made = rerun(record, 1, parse_entrant(agent, "gofish").source, timeout=1)
    _, (first, last), verdict, first_step, _ = findings.of_agent(record, 1, "mine", made)
    assert (
        verdict == f"mine lost this game by forfeit ({cause}). mine repeats its 1 move before that."
    )
    assert (first.kind, last.kind, first_step) == ("plain", "fault", len(record.moves))
    assert last.fact.startswith(f"mine forfeited here: {cause}")
    assert (last.comment, last.printed[:5]) == ("Run again, mine fails in the same way.", "at 2 ")
    assert detail in last.detail


def test_a_game_that_was_lost_on_time_shows_no_move_in_its_place(cardhall):
    play("random", bot(choose="time.sleep(600)"), seed=1, record="game.json", timeout=0.2)
    shown = cardhall(*DEBUG, bot(), "--html", "why.html")
    assert re.fullmatch(
        r"decision 1: bot forfeited here: timeout.* answers after .*", shown.out.splitlines()[0]
    )
    assert shown.err.startswith("bot lost this game by forfeit (timeout). Wrote")


def test_the_expert_says_whose_move_is_whose_and_opens_at_the_costliest(cardhall, visit, turns):
    record = open_record(Path("game.json"))
    mistakes = {step: each.mistake for step, each in reviews(record, 1) if each.mistake}
    worst = max(mistakes, key=lambda step: mistakes[step].cost)
    assert worst != min(mistakes)
    assert "--player random or mine" in cardhall(*DEBUG, "expert", status=2).err
    shown = cardhall(*DEBUG, "expert", "--player", "mine", "--html", "why.html")
    assert len(shown.out.splitlines()) == len(mistakes)
    assert "Ask(" not in shown.out
    page = opened(visit)
    assert page.get_by_role("slider").input_value() == str(worst)
    assert page.locator(".marks > .differs").count() == len(mistakes)
    did, would = page.locator(".decision > p").all_text_contents()
    assert did.endswith(f": mine asked for {rank_plural(record.moves[worst].rank)}.")
    assert would.startswith("The expert would ask for ")


def test_the_expert_sums_up_a_folder_and_never_judges_itself_by_default(cardhall):
    cardhall(
        "match", "mine=random", "expert", "--games", 6, "--seed", 1, "--out", "run", "--in-process"
    )
    shown = cardhall("debug", "run", "--agent", "expert").out
    assert re.search(r"mine passed over a sure ask in \d+ % of its chances", shown)
    worst = re.search(r"The costliest is in game (\d+)", shown)[1]
    assert "mistakes in mine's" in cardhall("debug", "run", worst, "--agent", "expert").err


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
