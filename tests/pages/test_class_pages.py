"""The feedback pages, and the reports of a gauntlet and a ladder."""

import base64
import json
import re
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from cardhall.dealer import ladder, tournament
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.contests.api import arrange_tournament, settings_of
from cardhall.dealer.contests.storing.archive import Archive
from tests.pages.games import HOSTILE_NAME, HOSTILE_TEXT
from tests.pages.test_report import rows
from tests.pages.test_report_access import data_of
from tests.support.bots import bot, write
from tests.support.downloads import source, write_zip

QUICKLY = {"seed": 1, "in_process": True, "out": "out"}


def all_text(page):
    """With the games to watch unpacked."""
    text = Path(page).read_text("utf-8")
    packed = re.findall(r'"replay":"([^"]+)"', text)
    return text + "".join(zlib.decompress(base64.b64decode(each)).decode() for each in packed)


def flaky(name):
    choose = f"""
    print("{name}'s output")
    if self.rng.random() < 0.03:
        raise ValueError("{name}'s " + "message")  # {name}'s code
    """
    return bot(f"class/{name}.py", choose)


def test_feedback_has_the_record_the_faults_the_output_and_games_to_watch(visit):
    result = tournament(flaky("ann"), "memory", "random", games=20, **QUICKLY)
    ann = next(agent for agent in result.agents if agent.name == "ann")
    page = visit("out/feedback/ann.html")
    assert f"place {ann.place} of 3" in page.locator("#verdict").text_content()
    record = {name: (score, counts) for name, score, _, *counts in rows(page, "record")}
    for opponent, score in result.cross_table["ann"].items():
        assert record[opponent][0].startswith(f"{score:.3f}")
    totals = [sum(int(counts[place]) for _, counts in record.values()) for place in range(3)]
    assert totals == [ann.wins, ann.ties, ann.losses]
    faults = page.locator("#faults").text_content()
    assert f"exception · {ann.forfeits} games" in faults
    assert 'File "ann.py"' in faults
    assert "# ann's code" in faults
    assert "ann's output" in page.locator("#output").text_content()
    titles = page.locator("#notable strong").all_text_contents()
    assert titles == ["A forfeit: exception", "A loss", "A loss", "A loss"]
    page.locator("#notable button").last.click()
    page.wait_for_selector(".theatre .table")


def test_feedback_gives_no_time_to_an_agent_that_never_decided(visit):
    tournament(bot("ann.py", "raise ValueError"), "memory", "random", games=2, **QUICKLY)
    for name, times in (("ann", 0), ("memory", 1)):
        assert visit(f"out/feedback/{name}.html").get_by_text("slowest decision").count() == times


def test_feedback_speaks_of_unplayed_games_only_if_there_are_any(visit):
    for games, times in ((20, 0), (22, 1)):
        out = f"out{games}"
        tournament(bot("ann.py", "1/0"), against="random", games=games, **QUICKLY | {"out": out})
        assert visit(f"{out}/feedback/ann.html").get_by_text("without play").count() == times


@pytest.mark.slow
def test_a_timeout_counts_as_the_slowest_decision(visit):
    field = (
        bot("ann.py", "view.pack_size < 36 and time.sleep(999)"),
        bot("bob.py", "time.sleep(999)"),
    )
    result = tournament(*field, against="random", games=2, seed=1, timeout=0.3, out="out")
    assert [agent.slowest_decision_seconds for agent in result.agents] == [0.3, 0.3]
    assert "over 300.0 ms" in visit("out/feedback/ann.html").locator("#figures").text_content()
    times = rows(visit("out/report.html"), "times")
    assert [(row[0], row[2]) for row in times] == [
        ("bob", "over 300.0 ms"),
        ("ann", "over 300.0 ms"),
    ]


def test_feedback_keeps_the_authors_own_words_and_tells_two_exceptions_apart():
    choose = """
        n = self.rng.randrange(30); print("worth", 100)
        p = len(view.hand)/n/4
        if n == 1: view.hand[100]
    """
    uploads = {"ann_41001_9000001_bot.py": source(choose), "bob_100_9000002_bot.py": source()}
    tournament(write_zip("class.zip", uploads), games=20, sandbox=False, **QUICKLY)
    feedback = data_of("out/feedback/ann.html")
    faults = {each["summary"].partition(":")[0]: each for each in feedback["faults"]}
    assert faults.keys() == {"ZeroDivisionError", "IndexError"}
    assert sum(each["count"] for each in faults.values()) == feedback["standing"]["forfeits"]
    assert "p = len(view.hand)/n/4" in faults["ZeroDivisionError"]["detail"]
    assert "worth 100" in feedback["log"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("contest", [tournament, ladder])
def test_feedback_holds_nothing_of_anybody_else(tmp_path, contest):
    flaky("ann"), flaky("bob")
    write("class/cid.py", "import ann\nclass Mine(ann.Bot): pass\n")
    bot("class/dee.py", top="raise ValueError('dee' + \"'s message\")")
    if contest is ladder:
        ladder("class", "random", games=10, seed=1, out="out")
    else:
        tournament("class", "random", seats=3, games=6, seed=1, out="out")
    for name in ("ann", "bob", "dee", "random"):
        text = all_text(f"out/feedback/{name}.html")
        assert set(re.findall(r"(\w{3})'s (?:output|message|code)", text)) <= {name}
        assert (f"{name}'s message" in text) == (name != "random")
        assert tmp_path.name not in text
    assert 'ann.py\\", line' in all_text("out/feedback/cid.html")
    assert "ann's code" not in all_text("out/feedback/cid.html")


def test_an_entrant_that_cannot_start_gets_the_reason_as_text(visit):
    broken = bot(top=f"raise ValueError({HOSTILE_TEXT!r})")
    tournament(f"{HOSTILE_NAME}={broken}", "memory", "random", games=2, **QUICKLY)
    [file] = (p for p in Path("out/feedback").iterdir() if p.stem not in ("memory", "random"))
    page = visit(file)
    assert page.locator("#title").text_content() == HOSTILE_NAME
    assert "could not start" in page.locator("#verdict").text_content()
    assert "ValueError" in page.locator("#refusal").text_content()
    assert "Traceback" in page.locator("#output").text_content()


def test_a_gauntlets_report_compares_any_two(visit):
    field = "a=random", "b=memory", "c=expert"
    result = tournament(*field, against=["random", "memory"], games=40, **QUICKLY)
    page = visit("out/report.html")
    assert len(rows(page, "opponents")) == 3
    for name, score, _ in rows(page, "opponents"):
        assert score.startswith(f"{result.against[name]['random'].value:.3f}")
    page.select_option("select >> nth=0", "a")
    page.select_option("select >> nth=1", "c")
    lead = result.differences["c"]["a"]
    assert page.locator("output").text_content() == (
        f"c scores {lead.value:.3f} more than a (95 % interval +{lead.interval[0]:.3f} to "
        f"+{lead.interval[1]:.3f}). That lead is clear."
    )


def test_a_ladder_shows_versions_and_nothing_of_its_deals(visit):
    tells = "print('hand', *view.hand)\nif len(view.hand) > 9: raise KeyError(f'hand {view.hand}')"
    options = QUICKLY | {"seed": "top secret", "games": 200, "rules": "classic"}
    bot("class/ann.py", tells), bot("class/bob.py"), bot("class/gone.py")
    ladder("class", "random", **options)
    write("class/bob.py", "from cardhall.agents.gofish.expert import Expert as E\nclass B(E): pass")
    write("class/ann.py", "(")
    Path("class/gone.py").unlink()
    ladder("class", "random", **options)
    assert sorted(path.stem for path in Path("out/feedback").iterdir()) == ["ann", "bob", "random"]

    page = visit("out/report.html")
    versions = {name: cells for name, *cells in rows(page, "versions")}
    marked = page.locator("#standings tr", has_text="old version").locator(".name")
    assert marked.all_text_contents() == ["ann"]
    assert versions["bob"][1].startswith("better: +")
    assert re.search("in place.*cannot start SyntaxError", versions["ann"][0])
    assert all(
        "Unrated game" in text for text in page.locator("#notable small").all_text_contents()
    )
    page = visit("out/feedback/ann.html")
    assert "the last good one plays" in page.locator("#verdict").text_content()
    unrated_log = Path("out/unrated/logs/ann.log").read_text()
    rated_only = set(Path("out/logs/ann.log").read_text().splitlines()) - {
        *unrated_log.splitlines()
    }
    with closing(Archive(Path("out"))) as archive:
        secrets = [archive.record(number).seed[:32] for number in range(1, 201)]
    secrets += ["top secret", *(json.dumps(line)[1:-1] for line in rated_only if len(line) > 30)]
    for file in Path("out").rglob("*.html"):
        text = all_text(file)
        assert not [secret for secret in secrets if secret + "\\n" in text or secret + '"' in text]


def test_a_fault_of_a_rated_game_is_shown_without_its_message():
    rare = "if len(view.hand) == 7 and self.rng.random() < 0.02: raise KeyError('a' + 'secret')"
    result = ladder(bot(choose=rare), "random", games=400, **QUICKLY)
    assert sum(agent.forfeits for agent in result.agents)
    assert not Path("out/unrated/logs/bot.log").exists()
    text = all_text("out/feedback/bot.html")
    assert "KeyError (no more is shown of a rated game)" in text
    assert "raise KeyError(" in text
    assert "asecret" not in text + all_text("out/report.html")


def test_an_illegal_move_of_a_rated_game_is_shown_with_its_rule():
    rare = "if len(view.hand) == 7 and self.rng.random() < 0.02: return Ask(123456, 1)"
    ladder(bot(choose=rare), "random", games=400, **QUICKLY)
    [fault] = data_of("out/feedback/bot.html")["faults"]
    assert (fault["summary"], fault["detail"]) == ("asked seat …, but the seats are 0 to 1", "")


def test_a_gauntlets_pages_hold_only_its_first_deals_and_an_authors_own_faults():
    late = """
        print("hand", *view.hand); self.note("secret", calls=1); turns.append(1)
        assert len(turns) != 1000, view.hand
    """
    options = QUICKLY | {"seed": "top secret", "games": 100, "against": "random"}
    tournament(bot("ann.py", late, top="turns = []"), "memory", **options)
    report, own, other = map(
        data_of, ("out/report.html", "out/feedback/ann.html", "out/feedback/memory.html")
    )
    with closing(Archive(Path("out"))) as archive:
        deal_of = {number: archive.schedule.locate(number)[1] for number, _ in archive.games()}
    public = report["notable"] + report["samples"] + other["games"]
    assert max(deal_of[game["key"]] for game in public) < 5
    assert [game["title"] for game in own["games"] if deal_of[game["key"]] >= 5] == [
        "A forfeit: exception"
    ]
    assert {int(n) for n in re.findall(r"\[game (\d+) against random\] hand", own["log"])} == set(
        range(1, 11)
    )
    [fault] = next(agent for agent in report["agents"] if agent["name"] == "ann")["faults"]
    assert (fault["game"], fault["summary"]) == (
        None,
        "AssertionError (no more is shown of a rated game)",
    )
    assert own["numbers"]["calls"] > 1000
    assert re.search(r"passed over a sure ask in \d+ % of its chances", str(own["coach"]))
    for file in Path("out").rglob("*.html"):
        text = all_text(file)
        assert "top secret" not in text
        assert ('"secret' in text, '"calls"' in text) == (file.stem == "ann",) * 2


@pytest.mark.parametrize("contest", [tournament, ladder])
def test_a_download_is_reported_under_aliases_that_only_their_owners_learn(contest, visit):
    uploads = {
        "doejan_41001_9000001_doejan.py": source(
            "print(view.names); assert self.rng.random() > 0.05, __file__"
        ),
        "roeben_41002_9000002_roeben.py": source("print(view.names)"),
        "poecid_41003_9000003_poecid.py": "(",
    }
    options = QUICKLY | {"games": 6, "sandbox": False}
    contest(write_zip("class.zip", uploads), "memory", **options)
    names = {"doejan", "roeben", "poecid"}
    aliases = {name: data_of(f"out/feedback/{name}.html")["alias"] for name in names}
    assert len(set(aliases.values())) == 3
    assert not [name for name in names if name in all_text("out/report.html")]
    assert all(alias in all_text("out/report.html") for alias in aliases.values())
    assert data_of("out/report.html")["seed"] is None
    for name in names:
        assert {each for each in names if each in all_text(f"out/feedback/{name}.html")} == {name}
    assert f"you are {aliases['doejan']}." in visit("out/feedback/doejan.html").inner_text(
        "#verdict"
    )
    contest("class.zip", "memory", **options, aliases=False)
    assert all(name in all_text("out/report.html") for name in names)


def test_the_report_shows_the_standings_so_far_and_reloads_until_the_end(page, monkeypatch):
    monkeypatch.setattr("cardhall.dealer.contests.reporting.publishing._PROGRESS_SECONDS", 0)
    report, seen = Path("out/report.html").resolve(), []

    def open_it(tally):
        if not seen and report.exists():
            page.goto(report.as_uri())
            seen.extend([page.inner_text("#verdict").split()[0], len(rows(page, "standings"))])

    settings = settings_of(RunOptions(in_process=True), "gofish", 1, 8, out="out")
    field = ["random", "a=memory", "expert"]
    with closing(arrange_tournament(field, settings, ["memory", "b=random"], None)) as contest:
        contest.run(open_it)
        assert seen == ["Unfinished,", 3]
        page.get_by_text(contest.result().verdict).wait_for()
    page.goto("about:blank")
    assert not data_of("out/report.html")["reloads"]
