"""The feedback pages, and the reports of a gauntlet and a ladder."""

import base64
import json
import re
import zlib
from contextlib import closing
from pathlib import Path

from cardhall.dealer import ladder, tournament
from cardhall.dealer.contests.storing.archive import Archive
from tests.pages.games import HOSTILE_NAME, HOSTILE_TEXT
from tests.pages.test_report import rows
from tests.support.bots import bot, write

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


def test_feedback_gives_no_slowest_decision_beside_a_timeout(visit):
    hangs = bot("ann.py", "view.pack_size < 36 and time.sleep(999)")
    tournament(hangs, against="random", games=2, seed=1, timeout=0.3, workers=1, out="out")
    assert json.loads(Path("out/standings.json").read_text())["agents"][0]["forfeit_causes"]
    assert visit("out/feedback/ann.html").get_by_text("slowest decision").count() == 0


def test_feedback_holds_nothing_of_anybody_else(tmp_path):
    flaky("ann"), flaky("bob")
    write("class/cid.py", "import ann\nclass Mine(ann.Bot): pass\n")
    bot("class/dee.py", top="raise ValueError('dee' + \"'s message\")")
    tournament("class", "random", seats=3, games=30, seed=1, out="out")
    for name in ("ann", "bob", "dee", "random"):
        text = all_text(f"out/feedback/{name}.html")
        assert set(re.findall(r"(\w{3})'s (?:output|message|code)", text)) <= {name}
        assert (f"{name}'s message" in text) == (name != "random")
        assert tmp_path.name not in text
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
    result = tournament("a=random", "b=memory", "c=expert", against="random", games=60, **QUICKLY)
    page = visit("out/report.html")
    for name, score in rows(page, "opponents"):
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
