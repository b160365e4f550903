from contextlib import closing
from pathlib import Path

import pytest

from cardhall.dealer import match, tournament
from cardhall.dealer.contests.manifest import Entry
from cardhall.dealer.contests.reporting.redaction import Redactor
from cardhall.dealer.contests.reporting.report import find_highlights
from cardhall.dealer.contests.storing.archive import Archive
from tests.pages.games import HOSTILE_NAME, HOSTILE_TEXT
from tests.support.bots import bot

REPORT = "out/report.html"
QUICKLY = {"seed": 1, "in_process": True, "out": "out"}


def rows(page, section):
    return page.locator(f"#{section} tbody tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map("
        "(cell) => (cell.querySelector('.name') ?? cell).textContent))"
    )


def counts(agent):
    return [str(count) for count in (agent.wins, agent.ties, agent.losses, agent.forfeits)]


def test_a_tournament_shows_its_figures(visit):
    result = tournament("random", "memory", "other=random", games=20, **QUICKLY)
    page = visit(REPORT)
    assert page.locator("#verdict").text_content() == result.verdict
    for agent, row in zip(result.agents, rows(page, "standings"), strict=True):
        name, rating, _, score, payoff, *tallies = row
        assert float(payoff.split()[0]) == pytest.approx(agent.payoff, abs=0.001)
        assert (name, tallies) == (agent.name, counts(agent))
        assert rating.startswith(f"{int(agent.rating + 0.5)} ±")
        assert float(score.split()[0]) == pytest.approx(agent.score, abs=0.001)
    for name, *cells in rows(page, "cross-table"):
        percents = [int(cell) for cell in cells if cell.isdigit()]
        scores = [100 * score for score in result.cross_table[name].values()]
        assert percents == pytest.approx(scores, abs=0.51)
    table = [cells for _, *cells in rows(page, "cross-table")]
    assert {int(table[a][b]) + int(table[b][a]) for a, b in ((0, 1), (0, 2), (1, 2))} == {100}
    assert sorted(row[0] for row in rows(page, "times")) == ["memory", "other", "random"]
    assert "No agent forfeited" in page.locator("#forfeits").text_content()
    assert page.locator("#absent").count() == 0


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("contest", [match, tournament])
def test_equals_share_a_place_and_neither_upsets_the_other(visit, contest):
    steady = "return view.legal_moves[view.pack_size % len(view.legal_moves)]"
    contest(bot("a.py", steady), bot("b.py", steady), games=20, **QUICKLY)
    page = visit(REPORT)
    assert set(page.locator(".rank").all_text_contents()) == {"1"}
    titles = page.locator(".notable strong").all_text_contents()
    assert "The narrowest win between the top two" in titles
    assert "The biggest upset" not in titles


def test_intervals_are_drawn_to_the_scale_of_the_axis(visit):
    result = tournament("random", "memory", games=20, **QUICKLY)
    standings = visit(REPORT).locator("#standings")
    first, *_, last = [
        (float(tick.text_content()), (box := tick.bounding_box())["x"] + box["width"] / 2)
        for tick in standings.locator(".axis span").all()
    ]
    pixels_per_point = (last[1] - first[1]) / (last[0] - first[0])
    for agent, bar in zip(result.agents, standings.locator(".range").all(), strict=True):
        box = bar.bounding_box()
        ends = [first[1] + (end - first[0]) * pixels_per_point for end in agent.rating_interval]
        assert [box["x"], box["x"] + box["width"]] == pytest.approx(ends, abs=2)


def test_an_agent_that_never_scores_does_not_stretch_the_axis(visit):
    result = tournament("random", "memory", bot(choose="1/0"), games=20, **QUICKLY)
    standings = visit(REPORT).locator("#standings")
    lowest_tick = float(standings.locator(".axis span").first.text_content())
    assert result.agents[-1].rating < lowest_tick <= result.agents[-2].rating_interval[0]
    assert standings.locator(".dot").count() == 2


def test_a_match_has_no_ratings_and_its_notable_games_open(visit):
    result = match("random", "memory", "third=random", games=12, **QUICKLY)
    page = visit(REPORT)
    best_first = sorted(result.agents, key=lambda agent: -agent.score)
    assert [row[0] for row in rows(page, "standings")] == [agent.name for agent in best_first]
    assert "Rating" not in page.locator("#standings").text_content()
    assert page.locator("#cross-table").count() == 0

    for ticket in page.locator(".notable button").all()[:2]:
        number = int(ticket.locator("small").text_content().split()[2])
        with closing(Archive(Path("out"))) as archive:
            record = archive.record(number)
        ticket.click()
        page.get_by_role("button", name="Go to the result").click()
        assert tuple(page.locator(".plate .name").all_text_contents()) == record.names
        assert tuple(map(int, page.locator(".plate .score").all_text_contents())) == record.scores
        page.keyboard.press("Escape")
        page.locator(".viewer").wait_for(state="detached")


def test_forfeits_and_absences_are_text_without_folders_or_tracebacks(visit, tmp_path):
    failing = bot("failing.py", f"raise ValueError({HOSTILE_TEXT!r} + ' in ' + __file__)")
    broken = bot("broken.py", top="open(__file__ + '.weights')")
    tournament(f"{HOSTILE_NAME}={tmp_path / failing}", "random", broken, games=4, **QUICKLY)
    page = visit(REPORT)
    [[name, cause, games, first_game, summary]] = rows(page, "forfeits")
    assert (name, cause, games, first_game) == (HOSTILE_NAME, "exception", "4", "Game 1")
    assert f"{HOSTILE_TEXT} in failing.py" in summary
    [[name, reason]] = rows(page, "absent")
    assert name == "broken"
    assert "'broken.py.weights'" in reason
    assert tmp_path.name not in Path(REPORT).read_text("utf-8")

    page.locator("#forfeits").get_by_role("link", name="Game 1").click()
    page.get_by_role("button", name="Go to the result").click()
    assert f"{HOSTILE_NAME} forfeits: exception: {summary}" in page.locator(".result").inner_text()
    assert page.locator("pre, img").count() == 0


@pytest.mark.slow
def test_forty_agents_fit_a_desktop_and_scroll_within_a_phone(visit):
    agents = [f"{f'agent {number} '.ljust(64, 'W')}=greedy" for number in range(40)]
    tournament(*agents, games=2, game="skipbo", stock=1, **QUICKLY)
    page = visit(REPORT)
    assert [len(row) for row in rows(page, "cross-table")] == [41] * 40
    overflows = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator("html, .sheet").evaluate_all(overflows) == 0
    page.set_viewport_size({"width": 375, "height": 740})
    assert page.locator("html").evaluate_all(overflows) == 0


def test_notable_games_deserve_their_titles():
    result = tournament("random", "memory", "other=random", games=20, **QUICKLY)
    ranking = [agent.name for agent in result.agents]
    with closing(Archive(Path("out"))) as archive:
        games = {number: archive.record(number) for number, _ in archive.games()}
        titles = find_highlights(archive, {agent.name: agent.place for agent in result.agents})
    notable = {title: games[number] for number, title in titles.items()}

    def lead(game):
        return max(game.scores) - min(game.scores)

    assert len(notable["The longest game"].moves) == max(len(game.moves) for game in games.values())
    assert lead(notable["The widest win"]) == max(map(lead, games.values()))
    assert notable["The first tie"] == next(game for game in games.values() if not lead(game))
    upset = notable["The biggest upset"]
    assert (upset.names[upset.winners[0]], upset.names[1 - upset.winners[0]]) == (
        ranking[-1],
        ranking[0],
    )
    duels = [game for game in games.values() if set(game.names) == set(ranking[:2]) and lead(game)]
    assert notable["The narrowest win between the top two"] == min(duels, key=lead)


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("No such file: '{bots}/ann/x.txt'", "No such file: 'x.txt'"),
        ("{bots}/bob.py defines no agent", "bob.py defines no agent"),
        ('File "/usr/lib/some where/m.py", line 3', 'File "m.py", line 3'),
        ("doe_100_9000001_bot.zip is damaged", "doe_…_9000001_bot.zip is damaged"),
        ("got 1/2 and/or 3 / 4 <b>x</b>", None),
        ("p = len(view.hand)/n/4 + 100", None),
    ],
)
def test_only_the_paths_that_we_know_lose_their_folders(text, published):
    bots = Path("Ada King/my class").resolve()
    paths = (str(bots / "ann"), str(bots / "bob.py"))
    redactor = Redactor([Entry("ann", "", "", trusted=False, student="100", paths=paths)])
    assert redactor.public(text.format(bots=bots.as_posix())) == (published or text)
