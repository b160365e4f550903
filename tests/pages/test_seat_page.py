"""The page of a `browser` seat, played by mouse, finger and keyboard."""

from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from cardhall.dealer.records.game_result import closing_lines
from cardhall.dealer.records.replay import open_record, verify
from cardhall.protocol.cards import rank_plural
from cardhall.protocol.games import GAMES
from cardhall.protocol.skipbo import Build, Discard
from tests.pages.conftest import DESKTOP
from tests.pages.games import HOSTILE_NAME
from tests.pages.looking import PHONE, SIDEWAYS_PHONE, boxes, resize, smallest_text, uncut_texts
from tests.pages.seats import Tunnel, command, next_address
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE, wait_until
from tests.support.plugins import install_hearts

RECORDED = ("--seed", 1, "--record", "game.json")
SMALL_LAPTOP = {"width": 1024, "height": 700}
# Clicking from within the page is many times quicker than through Playwright.
PLAY_OUT = """() => new Promise((done) => {
    const play = () => {
        if (document.querySelector(".result:not([hidden])")) return done();
        const best = [".target", ".builds .pick", ".pick", ".choices button"];
        best.map((each) => document.querySelector(each)).find(Boolean)?.click();
        setTimeout(play);
    };
    play();
})"""
IS_ON_TOP_AT_ITS_CENTRE = """(all) => all.map((each) => {
    const {x, y, width, height} = each.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === each;
})"""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def open_tab(browser, stack):
    """The test fails if a page logs anything, or talks to anybody but its own seat."""
    context = stack.enter_context(browser.new_context(viewport=DESKTOP, has_touch=True))
    context.set_default_timeout(PATIENCE * 1000)
    complaints, requested, opened = [], set(), set()
    context.on("console", lambda message: complaints.append(message.text))
    context.on("weberror", lambda error: complaints.append(str(error.error)))
    context.on("request", lambda request: requested.add(request.url))

    def open_page(address, pace="At once"):
        page = context.new_page()
        opened.add(address)
        page.goto(address)
        if pace:
            page.get_by_label("Pace").select_option(label=pace)
        return page

    yield open_page
    assert (complaints, requested) == ([], opened)


@pytest.fixture
def sit_down(stack, open_tab):
    def start(*arguments, env=None, **options):
        dealer = stack.enter_context(command("play", *arguments, *RECORDED, env=env))
        return dealer, open_tab(next_address(dealer)[1], **options)

    return start


def give_up(page):
    """Returns the record."""
    page.get_by_role("button", name="Give up").click()
    page.get_by_role("button", name="Yes, give up").click()
    page.locator(".result").get_by_text("resigned").wait_for()
    return recorded()


def recorded(name="game.json"):
    wait_until(Path(name).exists, "the record")
    return open_record(Path(name))


def log_of(page):
    return page.locator(".log li div > span").all_text_contents()


def test_a_whole_game_of_go_fish_and_its_replay(sit_down, violations):
    _, page = sit_down(f"{HOSTILE_NAME}=browser", "memory", "random")
    page.locator(".pick").first.click()
    assert page.locator(".prompt p").text_content() == "Now choose a player."
    assert violations(page) == []
    label = page.locator(".target").last.get_attribute("aria-label")
    page.locator(".target").last.click()
    page.evaluate(PLAY_OUT)
    record = recorded()
    assert label == f"Ask random for {rank_plural(record.moves[0].rank)}"
    assert (record.moves[0].target, record.forfeits) == (2, ())
    told = verify(record).pending_events[0]
    lines = [line for event in told for line in GAMES["gofish"].describe(event, record.names)]
    assert log_of(page) == lines + closing_lines(record)
    assert page.locator("b, img").count() == 0
    assert violations(page) == []

    page.get_by_role("button", name="Watch the replay").click()
    page.keyboard.press("ArrowRight")
    assert page.locator(".position").text_content() == f"1 / {len(record.moves)}"
    assert page.locator(".far .fan .card:not(.face-down)").count() == 0


@pytest.mark.slow
def test_skip_bo_by_finger_on_a_phone(sit_down, violations):
    arguments = ("--game", "skipbo", "--stock", 1, "--deck", "deck.txt")
    write("deck.txt", "9 " * 20 + "8 7 6 5 1 12 2")  # The top of the deck is its end.
    _, page = sit_down("browser", "random", *arguments)
    page.locator(".pick").first.wait_for()
    resize(page, PHONE)
    assert page.locator(".builds .centre").all_text_contents() == ["1"]
    assert smallest_text(page.locator(".table")) >= 11
    assert max(box["bottom"] for box in boxes(page.locator(".card, .prompt"))) <= PHONE["height"]
    page.get_by_label("Hand: 1", exact=True).tap()
    assert page.locator(".target").count() == 8
    assert violations(page) == []
    resize(page, SIDEWAYS_PHONE)
    controls = boxes(page.locator(".target, .pick, .prompt, .give-up"))
    assert max(box["bottom"] for box in controls) <= SIDEWAYS_PHONE["height"]
    page.get_by_label("Play 1 from hand on build c").tap()
    page.get_by_label("Hand: 6", exact=True).tap()
    page.get_by_label("Discard 6 on discard 2").tap()
    page.get_by_label("Play 2 from stock on build c").tap()
    page.get_by_role("heading", name="Winner: browser").wait_for()
    moves = recorded().moves
    assert (*moves[:2], moves[-1]) == (Build("hand", 0, 2), Discard(1, 1), Build("stock", 0, 2))


@pytest.mark.slow
def test_a_plug_in_game_is_played_by_its_cards(sit_down):
    players = ("random", "browser", "random", "random")
    dealer, page = sit_down("--game", "hearts", *players, env=install_hearts())
    page.locator(".pick").first.wait_for()
    assert page.locator(".prompt p").text_content() == "Your turn to pass: choose a lit card."
    assert page.locator(".pick").count() == 13
    page.evaluate(PLAY_OUT)
    assert page.locator(".middle .card").count() == 4
    headline = page.locator(".result h2").text_content()
    assert page.locator(".log li").count() == len(("Deal", *range(12 + 52), "End"))
    page.close()
    shown = dealer.finish().stdout.splitlines()
    assert (headline, "forfeits" in "".join(shown)) == (shown[-2], False)


@pytest.mark.slow
def test_each_card_of_a_large_hand_can_be_hit_on_a_phone(sit_down):
    _, page = sit_down("--game", "hearts", "browser", *["random"] * 3, env=install_hearts())
    page.locator(".pick").first.wait_for()
    resize(page, PHONE)
    lefts = [box["left"] for box in boxes(page.locator(".playable"))]
    assert lefts[-1] - lefts[0] > PHONE["width"] * 2 / 3
    # Voice control and screen readers press a button at its centre.
    assert page.locator(".pick").evaluate_all(IS_ON_TOP_AT_ITS_CENTRE) == [True] * 13


@pytest.mark.slow
def test_a_table_of_six_fits_a_laptop_and_its_names_can_be_told_apart(sit_down):
    _, page = sit_down("browser", *["memory"] * 5)
    page.locator(".pick").first.wait_for()
    names = page.locator(".far .name")
    assert uncut_texts(names) == names.all_text_contents()
    resize(page, SMALL_LAPTOP)
    assert page.evaluate("document.documentElement.scrollHeight") == SMALL_LAPTOP["height"]
    assert [text[-2:] for text in uncut_texts(names)] == ["ry", "-2", "-3", "-4", "-5"]


@pytest.mark.slow
def test_a_reload_and_a_second_tab_return_to_the_game_and_a_double_click_plays_once(
    sit_down, open_tab
):
    _, page = sit_down("browser", "random")
    page.locator(".pick").last.dblclick(delay=100)
    page.wait_for_function("() => document.querySelectorAll('.log li').length > 1")
    page.locator(".pick").first.wait_for()
    assert page.locator(".inspector").is_hidden()
    log = log_of(page)
    page.reload()
    other = open_tab(page.url)
    for tab in (page, other):
        tab.locator(".pick").first.wait_for()
        assert log_of(tab) == log
    other.locator(".pick").last.click()
    page.wait_for_function(
        "(n) => document.querySelectorAll('.log div > span').length > n", arg=len(log)
    )
    record = give_up(page)
    other.locator(".result").get_by_text("resigned").wait_for()
    assert sum(getattr(move, "target", None) == 1 for move in record.moves) == 2


@pytest.mark.slow
def test_the_others_moves_come_one_by_one_and_the_keyboard_is_enough(sit_down):
    _, page = sit_down("--game", "skipbo", "browser", "greedy", "greedy", pace="Slow")
    page.locator(".pick").first.wait_for()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    page.locator(".fan .pick").last.focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    assert page.locator(".target").count() == 0
    page.keyboard.press("Enter")
    while not page.locator(":focus").get_attribute("aria-label").startswith("Discard"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Skip ahead").wait_for()
    assert page.locator(".own .cascade .card").count() == 1
    for milliseconds, entries in ((800, 2), (1000, 2), (700, 3)):
        page.clock.run_for(milliseconds)
        assert (page.locator(".log li").count(), page.locator(".pick").count()) == (entries, 0)
    page.clock.run_for(60_000)
    assert page.locator(".pick:focus").count() == 1
    entries = page.locator(".log li").count()
    assert entries == len(give_up(page).moves) + 1


@pytest.mark.slow
def test_two_people_see_each_move_give_up_out_of_turn_and_play_again(stack, open_tab, violations):
    dealer = stack.enter_context(command("play", "Ann=browser", "Ben=browser", *RECORDED))
    addresses = dict(next_address(dealer) for _ in range(2))
    ann, ben = open_tab(addresses["Ann"]), open_tab(addresses["Ben"])
    ben.get_by_text("Waiting for Ann").wait_for()
    assert ben.locator(".far .status").text_content() == "to play"
    queens = ben.locator(".own .fan .card", has_text="Q")
    assert queens.count() == 1
    ann.get_by_label("Ask Ben for queens").click()
    queens.wait_for(state="detached")
    ann.get_by_label("Ask Ben for aces").click()
    ann.get_by_text("Waiting for Ben").wait_for()
    assert "fish" in ann.locator(".bubble:not(:empty)").text_content()
    ben.locator(".pick").first.wait_for()
    assert ben.locator(".bubble:not(:empty)").count() == 0

    first = give_up(ann)
    assert ([forfeit.seat for forfeit in first.forfeits], first.winners) == ([0], (1,))
    ben.reload()
    ben.get_by_role("heading", name="Winner: Ben").wait_for()
    assert violations(ben) == []
    for page in (ann, ben):
        page.get_by_role("button", name="Play again").click()
    ben.get_by_text("Waiting for Ann").wait_for()
    ben.get_by_role("button", name="Give up").click()
    ben.get_by_role("button", name="Yes, give up").click()
    ann.get_by_text("Wins after 2 games: Ann 1, Ben 1").wait_for()
    assert (recorded(), recorded("game-2.json").seed == first.seed) == (first, False)
    ann.close()
    ben.get_by_text("There will be no other game").wait_for()
    ben.reload()
    ben.get_by_role("button", name="Watch the replay").wait_for()
    ben.close()
    assert "gofish_results-2.txt and game-2.json" in dealer.finish().stderr


@pytest.mark.slow
def test_closing_a_box_or_confirming_in_one_plays_no_card(sit_down):
    slow = bot(choose="time.sleep(0.3); return view.legal_moves[0]")
    _, page = sit_down("browser", slow)
    page.locator(".pick").first.wait_for()
    [card] = boxes(page.locator(".pick").last)
    for opener in (page.get_by_role("button", name="Give up"), page.locator(".own .sets")):
        opener.tap()
        page.get_by_role("dialog").wait_for()
        page.touchscreen.tap(card["left"] + 5, card["top"] + 5)
        page.get_by_role("dialog").wait_for(state="hidden")
    page.get_by_label("Ask bot for aces").press("Enter")
    page.get_by_role("button", name="Give up").press("Enter")
    page.get_by_role("button", name="Yes, give up").focus()
    page.locator(".pick").first.wait_for()
    page.keyboard.press("Enter")
    record = recorded()
    asks = [move for move in record.moves if getattr(move, "target", None) == 1]
    assert (len(asks), record.forfeits[0].seat) == (1, 0)


@pytest.mark.slow
def test_a_cut_connection_is_said_so_and_mended(stack, browser):
    dealer = stack.enter_context(command("play", "browser", "random", *RECORDED))
    page = stack.enter_context(browser.new_page())
    tunnel = stack.enter_context(closing(Tunnel(next_address(dealer)[1])))
    page.goto(tunnel.address)
    page.locator(".pick").first.wait_for()
    tunnel.cut()
    page.get_by_text("The connection is cut").wait_for()
    assert (page.locator(".pick").count(), page.locator(".result").is_hidden()) == (0, True)
    tunnel.mend()
    page.locator(".pick").first.click()
    page.locator(".log").get_by_text("browser asks").wait_for()
    assert page.get_by_role("alert").is_hidden()


@pytest.mark.slow
def test_a_remote_seat_of_a_match_goes_from_one_game_to_the_next(stack, open_tab):
    arguments = ("remote", "greedy", "--game", "skipbo", "--stock", 1, "--games", 2, "--seed", 1)
    dealer = stack.enter_context(command("match", *arguments, "--timeout", PATIENCE))
    agent = stack.enter_context(command("agent", "browser", "--join", dealer.ticket()))
    page = open_tab(next_address(agent)[1])
    page.evaluate(PLAY_OUT)
    page.get_by_role("button", name="Next game").click()
    page.evaluate(PLAY_OUT)
    assert page.locator(".result h2").text_content().startswith("Winner")
    page.close()
    assert "Played 2 games." in agent.finish().stderr
    dealer.finish()
