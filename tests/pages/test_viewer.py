import json
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from cardhall.dealer.pages.viewer import packed_frames, viewer_page
from cardhall.dealer.records.game_result import closing_lines
from cardhall.dealer.records.record import format_record
from cardhall.dealer.records.replay import steps
from cardhall.dealer.referee.outcome import Forfeit, Note
from cardhall.protocol.cards import spell
from cardhall.protocol.faults import Cause
from cardhall.protocol.games import GAMES
from cardhall.protocol.skipbo import Build
from cardhall.protocol.skipbo.rules import card_face
from tests.pages.games import HOSTILE_NAME, HOSTILE_TEXT, NAMES, played
from tests.support.commands import run
from tests.support.plugins import install_hearts
from tests.support.referees import players_in

SUIT_LETTERS = str.maketrans("♣♦♥♠", "CDHS", "\ufe0e")
BACK = "?"

# One call that returns one string: Playwright is slow with many calls, and with many values.
STEP_THROUGH = """(steps) => JSON.stringify(Array.from({length: steps}, () => {
    const texts = (root, selector, read) => [...root.querySelectorAll(selector)].map(read);
    const face = (card) => card.querySelector(".corner")?.textContent ?? "?";
    const seen = {
        piles: texts(document, ".pile", (pile) => texts(pile, ".card", face).join(" ")),
        titles: texts(document, ".pile", (pile) => pile.title),
        lines: texts(document, ".caption > span", (line) => line.textContent),
        scores: texts(document, ".plate .score", (score) => Number(score.textContent)),
    };
    document.querySelector(".forward").click();
    return seen;
}))"""
# Animations cannot end while a script runs.
STEP_AND_LIST_FLYING = """() => {
    document.querySelector(".forward").click();
    return [...document.querySelectorAll(".air .card")].map((card) => card.className);
}"""
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def look_as(page, name):
    page.get_by_label(f"See what {name} saw").dispatch_event("click")


def position(page):
    return page.locator(".position").text_content()


def gofish_piles(referee, open_hands):
    piles = [" ".join(BACK * min(len(referee.state.pack), 2))]
    for seat, player in enumerate(players_in(referee)):
        piles.append(
            spell(player.hand) if seat in open_hands else " ".join(BACK * len(player.hand))
        )
        piles.append(" ".join(map(spell, player.books)))
    return piles


def skipbo_piles(referee, open_hands):
    def faces(cards):
        return [card_face(card) for card in cards]

    def backs(cards):
        return [BACK] * len(cards)

    board, sees_all = referee.state.board, len(open_hands) == len(referee.state.names)
    piles = [backs(board.draw[-2:]), *(faces(pile[-2:]) for pile in board.builds)]
    piles.append(backs(board.aside[-2:]))
    for seat, player in enumerate(board.players):
        piles.append((faces if seat in open_hands else backs)(player.hand))
        piles.append((faces if sees_all else backs)(player.stock[-2:-1]) + faces(player.stock[-1:]))
        piles += [faces(pile[-4:]) for pile in player.discards]
    return [" ".join(pile) for pile in piles]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("viewer", "open_hands", "events_of"),
    [
        (None, {0, 1, 2}, lambda referee: referee.history),
        ("an onlooker", set(), lambda referee: referee.public_events),
        ("Bob", {1}, lambda referee: referee.pending_events[1]),
    ],
    ids=["everything", "onlooker", "seat"],
)
@pytest.mark.parametrize(
    ("game", "options", "piles_of"),
    [
        ("gofish", {"rules": "classic", "stop_after": 70}, gofish_piles),
        ("skipbo", {"stock": 3}, skipbo_piles),
    ],
    ids=["gofish", "skipbo"],
)
def test_each_step_shows_what_the_view_may_see(
    watch, game, options, piles_of, viewer, open_hands, events_of
):
    record = played(game, NAMES[:3], **options)
    page = watch(record)
    if viewer:
        look_as(page, viewer)
    shown = json.loads(page.evaluate(STEP_THROUGH, len(record.moves) + 1))
    describe, told = GAMES[game].describe, 0
    for seen, referee in zip(shown, steps(record), strict=True):
        news, told = events_of(referee)[told:], len(events_of(referee))
        assert seen["lines"] == [line for event in news for line in describe(event, record.names)]
        piles = [pile.translate(SUIT_LETTERS) for pile in seen["piles"]]
        assert piles == piles_of(referee, open_hands)
        assert tuple(seen["scores"]) == referee.state.scores
        for pile, title in zip(piles, seen["titles"], strict=True):
            if viewer and BACK in pile:
                named = title.partition(": ")[2]
                assert named.replace("wild", "SB") == pile.replace(BACK, "").strip()
    assert page.locator(".result h2").text_content() == closing_lines(record)[-1]


def test_the_log_follows_the_view(watch):
    record = played("gofish", NAMES[:2])
    page = watch(record)
    dealt_to_ada = spell(next(steps(record)).history[0].cards)
    assert f"Ada is dealt {dealt_to_ada}" in page.locator(".log").text_content()
    look_as(page, "Bob")
    assert "Ada is dealt 7 cards" in page.locator(".log").text_content()
    assert dealt_to_ada not in page.locator(".viewer").text_content()


def test_keys_scrubber_and_log_move_through_the_game(watch):
    record = played("gofish", NAMES[:2])
    page, moves = watch(record), len(record.moves)
    for key, expected in [
        ("ArrowLeft", "Deal"),
        ("ArrowRight", f"1 / {moves}"),
        ("PageDown", f"11 / {moves}"),
        ("End", "End"),
        ("ArrowRight", "End"),
        ("ArrowLeft", f"{moves} / {moves}"),
        ("Home", "Deal"),
    ]:
        page.keyboard.press(key)
        assert position(page) == expected, key
    page.keyboard.press("v")
    assert page.get_by_role("button", pressed=True).text_content() == "Onlooker"
    page.get_by_role("slider").fill("5")
    assert position(page) == f"5 / {moves}"
    page.locator(".log li").nth(2).click()
    assert position(page) == f"2 / {moves}"


def test_it_plays_to_the_end_and_stops(watch):
    page = watch(played("gofish", NAMES[:2], stop_after=4))
    page.get_by_label("Speed").select_option("16")
    page.keyboard.press("Space")
    page.locator(".result").wait_for()
    assert page.locator(".play").get_attribute("aria-label") == "Play"


def test_cards_fly_face_down_if_hidden_and_not_at_all_with_reduced_motion(watch):
    def discard(referee, rng):
        return referee.state.legal_moves[-1]

    page = watch(played("skipbo", NAMES[:2], discard, stop_after=1))
    look_as(page, "Ada")
    assert page.evaluate(STEP_AND_LIST_FLYING) == []
    page.keyboard.press("Home")
    page.emulate_media(reduced_motion="no-preference")
    discarded, *drawn_by_bob = page.evaluate(STEP_AND_LIST_FLYING)
    assert "numbered" in discarded
    assert drawn_by_bob == ["card face-down"] * 5


def test_hostile_names_and_fault_texts_stay_text(watch):
    forfeit = Forfeit(0, Cause.EXCEPTION, HOSTILE_TEXT, f"Traceback\n{HOSTILE_TEXT}")
    page = watch(played("gofish", [HOSTILE_NAME, "Bob"], stop_after=3, forfeits=[forfeit]))
    page.keyboard.press("End")
    assert page.title() == f"Go Fish: {HOSTILE_NAME}, Bob"
    assert page.locator(".plate .name").all_text_contents() == [HOSTILE_NAME, "Bob"]
    assert page.locator(".status").all_text_contents() == ["forfeits", "wins"]
    result = page.locator(".result")
    assert f"{HOSTILE_NAME} forfeits: exception: {HOSTILE_TEXT}" in result.text_content()
    assert result.locator("pre").text_content() == forfeit.detail
    assert page.locator("img, b").count() == 0
    look_as(page, "Bob")
    assert "Traceback" not in result.text_content()


def never_from_the_stock(referee, rng):
    moves = referee.state.legal_moves
    return next(move for move in moves if getattr(move, "source", None) != "stock")


def first_tie():
    games = (played("gofish", NAMES[:2], seed=str(seed)) for seed in count())
    return next(game for game in games if len(game.winners) == 2)


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("make_record", "words"),
    [
        (first_tie, "Tie: Ada, Bob"),
        (lambda: played("gofish", NAMES[:2], stop_after=0), "Interrupted"),
        (lambda: played("skipbo", NAMES[:2], never_from_the_stock), "Stalemate: "),
    ],
    ids=["tie", "interrupted", "stalemate"],
)
def test_the_result_says_how_the_game_ended(watch, make_record, words):
    page = watch(make_record())
    assert page.locator(".result").is_hidden()
    page.keyboard.press("End")
    assert words in page.locator(".result").inner_text()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("game", "seats"), [("gofish", 3), ("skipbo", 6)])
def test_it_fits_a_phone_even_with_long_names(watch, game, seats):
    page = watch(played(game, [name.ljust(64, "W") for name in NAMES[:seats]], stop_after=41))
    width, height = 375, 740
    page.set_viewport_size({"width": width, "height": height})
    page.get_by_role("slider").fill("41")
    page.evaluate(NEXT_FRAME)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    boxes = page.locator(".felt .card, .plate, .views button, .play").evaluate_all(
        "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"
    )
    assert [b for b in boxes if b["left"] < 0 or b["right"] > width or b["bottom"] > height] == []


@pytest.mark.slow
def test_a_long_game_of_six_stays_under_a_megabyte():
    def dawdle(referee, rng):
        moves = referee.state.legal_moves
        builds = [move for move in moves if isinstance(move, Build)]
        spare = [move for move in builds if move.source != "stock"]
        return rng.choice((builds if rng.random() < 0.04 else spare) or moves[len(builds) :])

    record = played("skipbo", NAMES, dawdle)
    assert len(record.moves) > 3000
    assert len(viewer_page(record).encode()) < 1_000_000


def test_replay_writes_the_page(cardhall):
    record = played("skipbo", NAMES[:2], stock=2)
    Path("game.json").write_text(format_record(record), "utf-8")
    assert "Wrote game.html" in cardhall("replay", "game.json", "--html", "game.html").err
    assert Path("game.html").read_text("utf-8") == viewer_page(record)


@pytest.mark.slow
def test_a_game_without_options_has_only_its_seed_for_a_subtitle(visit):
    env = install_hearts()
    arguments = ("--game", "hearts", *["random"] * 4, "--seed", 2, "--in-process")
    run("play", *arguments, "--record", "game.json", env=env)
    run("replay", "game.json", "--html", "game.html", env=env)
    page = visit("game.html")
    page.locator(".seat").first.wait_for()
    assert page.locator(".facts").text_content() == "seed 2"


def test_a_note_stands_beside_its_move_for_its_author_alone(watch):
    plain = played("gofish", NAMES[:2])
    record = replace(plain, notes=(Note(0, 0, HOSTILE_TEXT, {"tokens": 1412, "cost": 0.5}),))
    page = watch(record)
    page.keyboard.press("End")
    seen = []
    for _ in ("Everything", "Onlooker", *NAMES[:2]):
        seen.append(page.locator(".log li:nth-child(2) .agent-note").all_text_contents())
        page.keyboard.press("v")
    note = [f"{HOSTILE_TEXT}\ntokens 1,412, cost 0.5"]
    assert seen == [note, [], note, []]
    assert packed_frames(record) == packed_frames(record, notes_of=[1]) == packed_frames(plain)
