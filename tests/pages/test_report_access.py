"""Finding one's way in the report: records, addresses, a phone, and awkward names."""

import json
import re
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from typing import NamedTuple

import pytest

from cardhall.dealer import ladder, tournament
from cardhall.dealer.contests.reporting import report as report_page
from cardhall.dealer.contests.storing.archive import Archive
from tests.pages.games import ALIKE_NAMES, ARABIC, HEBREW
from tests.pages.looking import PHONE, left_to_right, resize, uncut_texts
from tests.pages.test_report import QUICKLY, REPORT, counts
from tests.pages.test_viewer import STEP_AND_LIST_FLYING
from tests.support.bots import bot
from tests.support.commands import run
from tests.support.plugins import install_hearts

REASON = "the hand has no card of that rank, which I never expected to happen at all"
TICKET_PARTS = ("strong", "small")
FIRST, SECOND = ALIKE_NAMES[:2]


class Contest(NamedTuple):
    folder: Path
    result: object

    @property
    def report(self):
        return self.folder / "report.html"


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """Three agents that play, and two that always forfeit, too briefly to be withdrawn."""
    with chdir(tmp_path_factory.mktemp("contest")):
        failing = bot(choose=f"raise ValueError({REASON!r})")
        players = (f"{FIRST}=memory", f"{SECOND}=random", "cy=random")
        result = tournament(*players, f"x={failing}", f"y={failing}", games=4, **QUICKLY)
        return Contest(Path("out").resolve(), result)


def figures(dialog):
    labels, values = (dialog.locator(tag).all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(labels, values, strict=True))


def tickets(dialog):
    """The title of each by the number of its game."""
    titles, labels = (dialog.locator(f".notable {tag}").all_text_contents() for tag in TICKET_PARTS)
    return {int(label.split()[2]): title for title, label in zip(titles, labels, strict=True)}


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(report).read_text("utf-8"))[1])


def test_a_row_opens_the_agents_record_with_losses_to_watch(visit, contest):
    page = visit(contest.report)
    record = page.get_by_role("dialog")
    for row, agent in enumerate(contest.result.agents):
        page.locator("#standings tbody tr").nth(row).locator("td").last.click()
        assert record.get_by_role("heading", level=1).text_content() == agent.name
        shown = figures(record)
        assert [shown[key] for key in ("wins", "ties", "losses", "forfeits")] == counts(agent)
        assert record.locator("tbody tr").count() == 4
        titles = tickets(record)
        assert bool({"A loss", "A forfeit"} & set(titles.values())) == bool(agent.losses)
        with closing(Archive(contest.folder)) as archive:
            for number, title in titles.items():
                game = archive.record(number)
                has_won = game.names.index(agent.name) in game.winners
                assert has_won == (title in ("A win", "A tie"))
        page.keyboard.press("Escape")
        record.wait_for(state="hidden")


def test_a_cell_opens_the_games_of_those_two(visit, contest):
    page = visit(contest.report)
    one, other = (agent.name for agent in contest.result.agents[:2])
    cell = page.locator("#cross-table tbody tr").nth(1).locator("td").first
    cell.click()
    record = page.get_by_role("dialog")
    assert record.get_by_role("heading", level=1).text_content() == f"{other} against {one}"
    assert figures(record)["score"] == f"{cell.text_content()} %"
    assert "A loss" in tickets(record).values()
    assert set(record.locator(".score-line .name").all_text_contents()) == {one, other}


def test_back_returns_to_where_the_reader_was(visit, contest):
    page = visit(contest.report)
    page.locator("#notable button").last.scroll_into_view_if_needed()
    address, scrolled = page.url, page.evaluate("scrollY")
    assert scrolled > 0
    page.locator("#notable button").last.click()
    page.locator(".seat").first.wait_for()
    page.go_back()
    page.locator(".viewer").wait_for(state="detached")
    assert (page.url, page.evaluate("scrollY")) == (address, scrolled)

    page.locator("#standings").get_by_role("link", name="cy", exact=True).click()
    page.locator(".record .notable button").first.click()
    page.get_by_role("button", name="Back to the report").click()
    page.locator(".theatre").wait_for(state="hidden")
    assert page.locator(".record").is_visible()
    page.go_back()
    page.locator(".record").wait_for(state="hidden")
    assert page.url == address


def test_a_game_has_a_link_of_its_own(visit, contest):
    number = data_of(contest.report)["notable"][0]["key"]
    page = visit(contest.report, f"#/game={number}")
    assert page.locator(".facts").text_content().startswith(f"Game {number} ·")
    page.get_by_role("button", name="Back to the report").click()
    assert page.url == contest.report.as_uri()
    for nonsense in ("#/game=0", "#/agent=nobody&against=%"):
        page.evaluate(
            "(hash) => new Promise((done) => { onhashchange = done; location = hash })", nonsense
        )
        assert page.get_by_role("dialog").count() == 0


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("width", [PHONE["width"], 768, 960, 1100, 1400])
def test_nothing_is_hidden_at_any_width(visit, contest, width):
    page = visit(contest.report)
    resize(page, PHONE | {"width": width})
    cells = page.locator("section:not(#cross-table) tbody :is(th, td)")
    written = ["".join(text.split()) for text in cells.all_text_contents()]
    assert ["".join(text.split()) for text in uncut_texts(cells)] == written
    assert any("".join(REASON.split()) in text for text in written)
    assert page.locator("#standings .dot").first.is_visible()
    for size in (PHONE, {"width": 1280, "height": 800}):
        resize(page, size)
        shown = uncut_texts(page.locator("#cross-table tbody .name"))
        assert len(set(shown)) == len(contest.result.agents)


def test_two_that_always_forfeit_do_not_stretch_the_axis(visit, contest):
    *rest, x, y = contest.result.agents
    assert min(x.score, y.score) > 0
    standings = visit(contest.report).locator("#standings")
    lowest_tick = float(standings.locator(".axis span").first.text_content())
    assert max(x.rating, y.rating) < lowest_tick <= min(each.rating_interval[0] for each in rest)


def test_right_to_left_names_leave_the_report_in_its_order(visit):
    tournament(f"{HEBREW}=random", f"{ARABIC}=random", "cy=random", games=2, **QUICKLY)
    page = visit(REPORT, f"#/agent={HEBREW}&against={ARABIC}")
    assert left_to_right(page.locator(".record h1")) == f"{HEBREW[::-1]} against {ARABIC[::-1]}"
    resize(page, {"width": 2400, "height": 800})
    page.locator("#verdict").evaluate("(verdict) => { verdict.style.whiteSpace = 'nowrap' }")
    verdict = page.locator("#verdict").text_content()
    assert HEBREW in verdict
    expected = verdict.replace(HEBREW, HEBREW[::-1]).replace(ARABIC, ARABIC[::-1])
    assert left_to_right(page.locator("#verdict")) == expected


def test_the_games_of_a_large_field_stay_within_bounds_and_serve_everybody(monkeypatch):
    monkeypatch.setattr(report_page, "MAX_SAMPLE_BYTES", 60_000)
    result = tournament(*(f"a{number}=random" for number in range(12)), games=2, **QUICKLY)
    data = data_of(REPORT)
    assert 55_000 < sum(len(game["replay"]) for game in data["samples"]) <= 60_000
    games = data["samples"] + data["notable"]
    losers = {seat["name"] for game in games for seat in game["seats"] if not seat["won"]}
    assert losers == {agent.name for agent in result.agents}


@pytest.mark.slow
def test_where_the_low_score_wins_a_lead_is_measured_from_the_lowest(visit):
    players = [f"{name}=random" for name in "abcd"]
    arguments = ("--game", "hearts", "--games", 24, "--seed", 1, "--in-process", "--out", "out")
    run("match", *players, *arguments, env=install_hearts())
    with closing(sqlite3.connect("out/games.sqlite")) as database:
        rows = database.execute("SELECT number, scores FROM games").fetchall()
    lowest_first = {number: sorted(map(int, scores.split(","))) for number, scores in rows}
    widest = max(lowest_first, key=lambda number: lowest_first[number][1] - lowest_first[number][0])
    page = visit(REPORT)
    assert tickets(page.locator("#notable"))[widest] == "The widest win"

    page.emulate_media(reduced_motion="no-preference")
    page.get_by_role("button", name="The widest win").click()
    page.locator(".seat").first.wait_for()
    assert len(page.evaluate(STEP_AND_LIST_FLYING)) == 1, "a game of piles alone has flying cards"


def test_a_ladders_records_show_only_unrated_games():
    ladder("memory", "random", games=20, **QUICKLY)
    games = data_of(REPORT)["samples"]
    assert games
    with closing(Archive(Path("out/unrated"))) as archive:
        assert [game["moves"] for game in games] == [
            len(archive.record(game["key"]).moves) for game in games
        ]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing(visit, contest, violations, scheme):
    page = visit(contest.report)
    page.emulate_media(color_scheme=scheme)
    if scheme == "dark":
        resize(page, PHONE)
    assert violations(page) == []
    page.locator("#standings a").first.click()
    page.locator(".record h1").wait_for()
    assert violations(page) == []
    page.locator(".record .notable button").first.click()
    page.locator(".seat").first.wait_for()
    assert violations(page) == []
    assert violations(visit(contest.folder / "feedback" / "x.html")) == []
    page.emulate_media(color_scheme="light")
