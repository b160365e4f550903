"""The viewer on a phone, with a finger or a keyboard alone, and with awkward names."""

from collections import Counter
from itertools import count, pairwise

import pytest

from cardhall.dealer.records.replay import verify
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause
from cardhall.protocol.skipbo.rules import card_face
from tests.pages.conftest import DESKTOP
from tests.pages.games import ALIKE_NAMES, ARABIC, HEBREW, NAMES, played
from tests.pages.looking import (
    PHONE,
    SIDEWAYS_PHONE,
    SMALL_PHONE,
    boxes,
    left_to_right,
    overlap,
    resize,
    smallest_text,
    uncut_texts,
)
from tests.pages.test_viewer import position

LONG_DETAIL = "\n".join(f"line {number} {'of a wide traceback ' * 20}" for number in range(60))


def forfeited():
    forfeit = Forfeit(0, Cause.EXCEPTION, "ValueError", LONG_DETAIL)
    return played("gofish", NAMES[:2], stop_after=80, forfeits=[forfeit])


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("size", [PHONE, {"width": 1024, "height": 700}], ids=["phone", "laptop"])
def test_long_names_with_a_common_start_can_be_told_apart(watch, size):
    page = watch(played("gofish", ALIKE_NAMES, stop_after=2))
    resize(page, size)
    for place in (".plate .name", ".legend .name"):
        shown = uncut_texts(page.locator(place))
        assert shown != list(ALIKE_NAMES), "the names are too short to be cut"
        assert len(set(shown)) == len(ALIKE_NAMES), shown


def test_right_to_left_names_leave_sentences_in_their_order(watch):
    record = played("gofish", [HEBREW, ARABIC])
    page = watch(record)
    page.keyboard.press("End")
    first, second = record.scores
    expected = f"Books: {HEBREW[::-1]} {first}, {ARABIC[::-1]} {second}"
    for place in (".result p", ".caption > span", ".log li >> nth=-1 >> div > span"):
        assert left_to_right(page.locator(place).first) == expected


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("by", ["finger", "keyboard"])
def test_a_deep_pile_spreads_out(watch, by):
    def onto_the_first_pile(referee, rng):
        return next(move for move in referee.state.legal_moves if move.tag == "discard")

    record = played("skipbo", NAMES[:2], onto_the_first_pile, stop_after=14)
    page = watch(record)
    resize(page, PHONE)
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    if by == "finger":
        page.locator(".pile.deep.cascade").first.tap()
    else:
        tab_to(page, ".pile.deep.cascade *")
        page.keyboard.press("Enter")
    pile = verify(record).state.board.players[0].discards[0]
    spread = page.get_by_role("dialog")
    assert spread.is_visible()
    assert spread.locator("h2").text_content() == "Ada: Discard 1, 7 cards, from the top"
    assert uncut_texts(spread.locator(".centre")) == [card_face(card) for card in reversed(pile)]
    page.keyboard.press("Escape")
    assert spread.count() == 0


def test_a_pile_spreads_out_only_what_the_view_may_see(watch):
    page = watch(played("skipbo", NAMES[:2], stop_after=0))
    page.locator(".seat .stack").first.tap()
    assert page.locator(".inspector .card").count() == 30
    page.keyboard.press("v")
    assert page.locator(".inspector .card").count() == 1


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("game", ["gofish", "skipbo"])
def test_six_players_are_whole_and_legible_on_a_phone(watch, game):
    page = watch(played(game, NAMES, stop_after=90))
    for size in (PHONE, SMALL_PHONE):
        resize(page, size)
        for step in ("0", "90"):
            page.get_by_role("slider").fill(step)
            [table] = boxes(page.locator(".table"))
            drawn = boxes(page.locator(".felt .pile, .felt .card, .plate"))
            assert max(box["bottom"] for box in drawn) <= table["bottom"]
            assert max(box["right"] for box in drawn) <= table["right"] <= size["width"]
            assert smallest_text(page.locator(".table")) >= 11
            caption = page.locator(".caption")
            assert caption.evaluate("(box) => box.scrollHeight <= box.clientHeight")
        assert (
            max(box["bottom"] for box in boxes(page.locator(".caption, .play"))) <= size["height"]
        )


def test_the_keyboard_scrolls_a_traceback_and_the_log(watch):
    page = watch(forfeited())
    page.keyboard.press("End")
    for selector, key, side in [
        (".result pre", "PageDown", "scrollTop"),
        (".log-window", "PageUp", "scrollTop"),
    ]:
        tab_to(page, selector)
        page.keyboard.press(key)
        assert position(page) == "End"
        page.wait_for_function(f"() => document.activeElement.{side} !== 0")


def test_space_presses_the_button_in_focus_and_otherwise_plays(watch):
    page = watch(played("gofish", NAMES[:2]))
    page.keyboard.press("Space")
    assert page.locator(".play").get_attribute("aria-label") == "Pause"
    page.get_by_label("Go to the deal").click()
    page.get_by_label("Step forward").press("Space")
    assert position(page).startswith("1 / ")
    assert page.locator(".play").get_attribute("aria-label") == "Play"


def test_the_chart_keeps_the_end_to_itself_until_asked(watch):
    record = played("gofish", NAMES[:2])
    page = watch(record)
    chart, best = page.locator(".chart > svg"), str(max(record.scores))
    assert "so far" in chart.get_attribute("aria-label")
    assert best not in page.locator(".tick").all_text_contents()
    page.get_by_label("Show how it ends").check()
    assert "ending with" in chart.get_attribute("aria-label")
    assert best in page.locator(".tick").all_text_contents()


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_a_bubble_covers_nothing_and_a_phone_shows_the_controls_either_way_up(watch, players):
    page = watch(played("gofish", NAMES[:players]))
    bubbles = 0
    for size in (DESKTOP, PHONE, SIDEWAYS_PHONE):
        resize(page, size)
        for step in range(1, 7):
            page.get_by_role("slider").fill(str(step))
            others = boxes(page.locator(".pile, .felt .card, .plate, .felt .label"))
            for bubble in boxes(page.locator(".bubble:not(:empty):visible")):
                assert not any(overlap(bubble, other) for other in others)
                bubbles += 1
        shown = boxes(page.locator(".play, .scrubber, .views, .felt .card"))
        assert max(box["bottom"] for box in shown) <= size["height"]
    assert bubbles >= 8


@pytest.mark.slow
def test_the_log_goes_back_to_the_deal(watch):
    record = played("skipbo", NAMES, stop_after=350)
    page = watch(record)
    for step in (350, 99, 100, 230, 17):
        page.get_by_role("slider").fill(str(step))
        numbers = page.locator(".log .step").all_text_contents()
        assert numbers == ["Deal", *map(str, range(1, step + 1))]
    page.keyboard.press("End")
    page.locator(".log li").nth(3).click()
    assert position(page) == "3 / 350"


def has_two_books_of_a_rank_in_a_row(record):
    books = verify(record).state.facts.books
    return any(one[0].rank == other[0].rank for own in books for one, other in pairwise(own))


def test_the_result_can_be_put_away_and_books_can_be_counted(watch):
    games = (played("gofish", NAMES[:2], seed=str(seed)) for seed in count())
    record = next(filter(has_two_books_of_a_rank_in_a_row, games))
    page = watch(record)
    page.keyboard.press("End")
    heaps = page.locator(".sets").evaluate_all(
        "(all) => all.map((pile) => [...pile.querySelectorAll('.card')].map((c) => c.offsetLeft))"
    )
    assert [list(Counter(lefts).values()) for lefts in heaps] == [[2] * n for n in record.scores]
    page.get_by_label("Put the result away").click()
    page.keyboard.press("v")
    assert page.locator(".result").is_hidden()
    page.keyboard.press("Enter")
    assert page.locator(".result").is_visible()


def test_axe_finds_nothing(watch, violations):
    page = watch(played("skipbo", NAMES[:3], stop_after=30))
    page.keyboard.press("PageDown")
    assert violations(page) == []
    page = watch(forfeited())
    resize(page, PHONE)
    page.keyboard.press("End")
    assert violations(page) == []
    page.locator(".sets").first.tap()
    assert violations(page) == []
