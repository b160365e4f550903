import csv
import json
import re
import shutil
from collections import Counter, defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from cardhall.dealer import InputError, StartError, decisions, match, report, tournament
from cardhall.dealer.contests.storing.archive import Archive
from tests.support.bots import bot, write
from tests.support.commands import needs_bubblewrap
from tests.support.results import stored_games, untimed

FIRST = "return view.legal_moves[0]"
# It tells its process and the hand of each game, in a way that no test of its habits can see.
TELLS = """
def __init__(self):
    self.told = False
def observe(self, event):
    if type(event).__name__ == "Dealt" and event.cards:
        print(os.getpid(), sorted(map(str, event.cards)))
"""


def records(folder):
    with closing(Archive(Path(folder))) as archive:
        return [archive.verified(*game) for game in archive.games()]


def test_each_entrant_meets_only_the_opponents_and_all_on_the_same_deals(cardhall):
    field = bot("first.py", FIRST), "twin=first.py", "expert"
    words = ("--against", "random", "--against", "memory", "--games", 60, "--seed", 1)
    output = cardhall("tournament", *field, *words, "--in-process", "--out", "out")
    result = json.loads(Path("out/standings.json").read_text())
    seeds = defaultdict(list)
    for record in records("out"):
        seeds[frozenset(record.names)].append(record.seed)
    assert seeds.keys() == {
        frozenset([a, b]) for a in ("first", "twin", "expert") for b in ("random", "memory")
    }
    assert len({tuple(each) for each in seeds.values()}) == 1
    assert [(a["name"], a["place"]) for a in result["agents"]] == [
        ("expert", 1),
        ("first", 2),
        ("twin", 2),
    ]
    expert, first, _ = result["agents"]
    scores = result["against"]["expert"]
    assert expert["score"] == pytest.approx(sum(each["value"] for each in scores.values()) / 2)
    assert all(s["interval"][0] < s["value"] < s["interval"][1] for s in scores.values())
    lead = result["differences"]["expert"]["first"]
    assert lead["value"] == pytest.approx(expert["score"] - first["score"])
    assert lead["interval"][0] > 0
    assert result["verdict"] == "expert scores best, ahead of first and twin with 95 % confidence."
    # Twins have the same luck, so their difference is known better than either's score.
    twins = result["differences"]["first"]["twin"]
    assert twins["value"] == 0
    assert twins["interval"][1] < (first["interval"][1] - first["interval"][0]) / 4
    assert "minus expert" in output.out
    [row, *_] = csv.DictReader(Path("out/standings.csv").read_text().splitlines())
    assert float(row["against_memory"]) == pytest.approx(scores["memory"]["value"], abs=1e-4)


@pytest.mark.slow
def test_an_entrants_games_depend_on_nobody_else_and_on_no_split():
    options = {"against": ["memory", "random"], "games": 24, "seed": 1}
    broken = bot("broken.py", "1/0")
    crowd = tournament(broken, bot(choose=FIRST), "other=random", **options, workers=2, tables=3)
    alone = tournament("bot.py", **options, in_process=True)
    assert crowd.against["bot"] == alone.against["bot"]
    assert alone.verdict == f"bot scores {alone.agents[0].score:.3f}."
    assert crowd.agents[-1].forfeit_causes == {"exception": 40, "withdrawn": 8}


@pytest.mark.slow
def test_no_process_meets_a_deal_twice_even_after_an_opponents_crash():
    teller = bot("teller.py", methods=TELLS)
    crasher = bot("crasher.py", "if len(view.hand) == 1 and self.rng.random() < 0.1: os._exit(1)")
    field = "random", "memory", crasher
    result = tournament(*field, against=teller, games=40, seed=1, workers=1, out="out")
    assert result.agents[-1].forfeits
    told = Counter(Path("out/logs/teller.log").read_text().splitlines())
    assert told.total() >= 120
    assert max(told.values()) == 1


@needs_bubblewrap
def test_no_sandbox_meets_a_deal_twice():
    tells_its_sandbox = bot("teller.py", top="print(open('/proc/1/stat').read().split()[21])")
    options = {"games": 2, "sandbox": True, "workers": 1, "out": "out"}
    tournament("random", "memory", against=tells_its_sandbox, **options)
    lines = Path("out/logs/teller.log").read_text().splitlines()
    assert len({line.split()[-1] for line in lines}) == 4


def test_copies_of_an_opponent_fill_a_larger_table():
    result = tournament(
        "expert", "memory", against="memory", seats=4, games=8, out="out", in_process=True
    )
    assert (result.games, list(result.against["expert"])) == (16, ["memory"])
    assert {*records("out")[0].names} == {"expert", "memory", "memory-2", "memory-3"}


def test_a_lead_that_forfeits_could_explain_says_so():
    result = tournament("random", bot(choose="1/0"), against="random", games=20, in_process=True)
    assert result.verdict.startswith("This result rests on forfeits")


def test_an_opponent_must_start_and_cannot_change():
    with pytest.raises(StartError, match="bot cannot start"):
        tournament("random", against=bot(top="1/0"), in_process=True)
    with pytest.raises(StartError, match="no entrant can start"):
        tournament("bot.py", against="random", in_process=True)
    tournament("a=random", against="memory", games=2, in_process=True, out="out")
    with pytest.raises(InputError, match="it has --against memory, not none"):
        tournament("a=random", "memory", games=2, in_process=True, out="out")


@pytest.mark.slow
def test_it_plays_only_what_is_new_and_ends_as_a_fresh_run_does(capsys):
    def hold(out, against, games):
        options = {"games": games, "seats": 3, "seed": 1, "in_process": True, "out": out}
        return tournament("bots", against=against, **options)

    bot("bots/bob.py", FIRST), bot("bots/dee.py"), bot("bots/eve.py", "1/0")
    steps = [
        (lambda: None, ["random"], 6, 18),
        (lambda: None, ["random"], 6, 0),
        (lambda: bot("bots/ann.py"), ["random"], 6, 6),
        (lambda: bot("bots/cid.py", top="1/0"), ["random"], 6, 0),
        (lambda: bot("bots/bob.py", "pass"), ["random"], 6, 6),
        (lambda: None, ["memory", "random"], 6, 24),
        (lambda: None, ["memory", "random"], 30, 192),
        (Path("bots/dee.py").unlink, ["random"], 3, 0),
        (lambda: bot("bots/bob.py", FIRST), ["random"], 6, 0),
    ]
    for number, (change, against, games, played) in enumerate(steps):
        change()
        assert hold("out", against, games).played == played
        hold(f"fresh{number}", against, games)
        for name in ("standings.json", "standings.csv"):
            assert Path("out", name).read_bytes() == Path(f"fresh{number}", name).read_bytes()
    said = capsys.readouterr().err
    assert "bob has a new version, with changes in bob.py." in said
    assert "No longer in the field: dee, memory" in said
    assert sorted(page.stem for page in Path("out/feedback").iterdir()) == [
        "ann",
        "bob",
        "cid",
        "eve",
    ]


def test_a_bot_that_does_not_repeat_keeps_its_games_and_is_not_even_started():
    top = "import random; chance = random.SystemRandom(); print('loaded')"
    options = {"against": "random", "games": 10, "in_process": True, "out": "out"}
    chancy = bot(choose="return chance.choice(view.legal_moves)", top=top)
    tournament(chancy, **options)
    before, loads = (
        [record.moves for record in records("out")],
        Path("out/logs/bot.log").read_text(),
    )
    assert tournament("memory", chancy, **options).played == 10
    assert [record.moves for record in records("out")][10:] == before
    assert Path("out/logs/bot.log").read_text() == loads == "[loading] loaded\n"


def test_a_log_names_games_so_that_a_newcomer_changes_nothing():
    talker = bot(choose="print(view.hand)")
    options = {"against": ["random", "memory"], "games": 4, "in_process": True, "out": "out"}
    tournament(talker, **options)
    tournament("expert", talker, **options)
    opponents = {0: "random", 1: "memory"}
    expected = [
        f"[game {game + 1} against {opponents[lineup]}] {row['view'].hand}"
        for row in decisions("out", "bot")
        for lineup, game in [divmod(row["game"] - 9, 4)]
    ]
    assert sorted(Path("out/logs/bot.log").read_text().splitlines()) == sorted(expected)
    tournament(bot(choose="print('new')"), **options)
    assert "(" not in Path("out/logs/bot.log").read_text()
    assert sorted(Path("out/logs/earlier/bot.log").read_text().splitlines()) == sorted(expected)


def test_one_opponent_gives_one_interval_and_no_rating(cardhall):
    words = ("random", "expert", "--against", "memory", "--games", 12, "--in-process")
    shown = cardhall("tournament", *words, "--out", "out").out
    result = report("out")
    for agent in result.agents:
        assert result.against[agent.name]["memory"].interval == agent.interval
        assert shown.count("{:.3f}-{:.3f}".format(*agent.interval)) == 1
        assert agent.rating is agent.rating_interval is None
    assert "rating" not in Path("out/standings.csv").read_text()


@pytest.mark.slow
def test_the_stored_standings_grow_in_step_with_the_field():
    field = [f"a{number}=random" for number in range(30)]
    result = tournament(*field, against="random", games=2, in_process=True, out="out")
    stored = json.loads(Path("out/standings.json").read_text())["differences"]
    assert {len(leads) for leads in result.differences.values()} == {29}
    assert list(stored["a20"]) == [f"a{number}" for number in (*range(10), 19, 21)]


def test_report_writes_the_same_files_with_no_agent_at_hand(cardhall):
    (
        bot("bots/ann.py", "print('hello'); assert self.rng.random() > 0.02"),
        write("bots/bob/a.py", "("),
    )
    words = ("bots", "expert", "--against", "random", "--games", 12, "--in-process")
    first = json.loads(cardhall("tournament", *words, "--out", "out", "--json").out)
    written = [file for file in Path("out").rglob("*") if file.suffix in (".html", ".csv", ".json")]
    before = {file: file.read_bytes() for file in (*written, Path("out/games.sqlite"))}
    shutil.rmtree("bots")
    for file in written:
        file.unlink()
    again = json.loads(cardhall("report", "out", "--json").out)
    assert (first["played"], again["played"], again.keys()) == (24, 0, first.keys())
    # Timings are stored with fewer digits than they are measured with.
    untimed_page = partial(re.sub, rb'"\w+_decision\w*":[^,}]+|nonce[-="]+\w+', b"")
    for file, content in before.items():
        assert untimed_page(file.read_bytes()) == untimed_page(content), file
    assert "is not an --out folder" in cardhall("report", "bots", status=2).err
    assert not Path("bots").exists()


def test_a_match_takes_more_games_without_playing_the_first_again():
    counter = bot(methods="def __init__(self): print('a game')")
    options = {"seed": 1, "in_process": True}
    match(counter, "random", games=10, out="out", **options)
    longer = match(counter, "random", games=30, out="out", **options)
    assert Path("out/logs/bot.log").read_text().count("a game") == 30
    assert untimed(longer) == untimed(match(counter, "random", games=30, out="fresh", **options))
    assert stored_games("out") == stored_games("fresh")
    with pytest.raises(InputError, match="it has --games 30, not 20"):
        match(counter, "random", games=20, out="out", **options)
    with pytest.raises(InputError, match="it has --seed 1, not 2"):
        match(counter, "random", games=40, out="out", seed=2, in_process=True)
    assert match(counter, "random", games=30, out="out", **options).games == 30
