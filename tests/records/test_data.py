"""Kept games as rows, and the games that a contest's log tells of."""

import json
import re
import tracemalloc
from pathlib import Path

import pytest

from cardhall.agents import GoFishAgent
from cardhall.dealer import InputError, decisions, games, match, play, tournament
from cardhall.protocol.gofish.encoding import Encoder
from tests.support.bots import bot
from tests.support.commands import ROOT


class Remembers(GoFishAgent):
    seen = []  # noqa: RUF012

    def __init__(self):
        self.encoder = Encoder()

    def observe(self, event):
        self.encoder.observe(event)

    def choose(self, view):
        move = self.rng.choice(view.legal_moves)
        self.seen.append((view, move, self.encoder.observation(), self.encoder))
        return move


def test_the_rows_of_a_record_are_what_the_agent_saw_and_did():
    result = play("random", Remembers, "memory", seed=1, in_process=True, record="game.json")
    rows = list(decisions("game.json", "remembers"))
    assert len(rows) == len(Remembers.seen) > 5
    for number, (row, (view, move, numbers, encoder)) in enumerate(
        zip(rows, Remembers.seen, strict=True), 1
    ):
        assert (row["decision"], row["seat"], row["view"], row["move"]) == (number, 1, view, move)
        assert row["observation"].tolist() == pytest.approx(numbers)
        assert encoder.move(row["action"]) == move
        assert (row["action_mask"][row["action"]], row["action_mask"].sum()) == (
            1,
            len(view.legal_moves),
        )
        assert row["score"] == result.scores["Remembers"]
    [row] = games("game.json")
    assert (row["scores"], row["winners"], row["ending"]) == (
        result.scores,
        result.winners,
        "played out",
    )


def test_pandas_takes_a_contests_rows_and_finds_its_standings(cardhall):
    import pandas as pd

    result = tournament("expert", "memory", "random", games=6, seed=1, in_process=True, out="out")
    table = pd.DataFrame(decisions("out"))
    assert len(table) == result.decisions
    scores = table.groupby(["player", "game"]).reward.first().groupby("player").mean()
    assert scores.to_dict() == pytest.approx({agent.name: agent.score for agent in result.agents})
    assert pd.DataFrame(games("out")).game.tolist() == list(range(1, 19))
    printed = cardhall("games", "out", "memory", "--json").out.splitlines()
    assert list(map(json.loads, printed)) == list(games("out", "memory"))
    assert len(printed) == 12


def test_the_first_releases_folders_and_records_give_rows():
    stored = ROOT / "tests" / "fixtures" / "version-1"
    for source in ("match", "tournament", "gofish.json", "skipbo.json"):
        assert next(decisions(stored / source))["game"] == next(games(stored / source))["game"] == 1


@pytest.mark.slow
def test_rows_are_not_gathered_in_memory():
    match("random", "random", games=60, in_process=True, out="out")
    sum(1 for _ in decisions("out"))  # The caches of the rules fill once.
    peaks = []
    for use in (lambda rows: sum(1 for _ in rows), list):
        tracemalloc.start()
        use(decisions("out"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[0] < peaks[1] / 5


def test_a_wrong_source_or_name_is_named():
    play(record="game.json", in_process=True)
    with pytest.raises(InputError, match="nobody is called 'Zed'"):
        next(decisions("game.json", "Zed"))
    with pytest.raises(InputError, match=r"nothing\.json"):
        next(games("nothing.json"))


PRINTS = {
    "top": "import logging; logging.basicConfig(format='%(message)s'); print('loading')",
    "choose": "print('hand', view.hand, end='' if view.pack_size % 2 else '\\n'); print('')",
    "methods": """
        def observe(self, event):
            if event.tag == "game_over":
                logging.error("scores %s\\nbye", event.scores)
        """,
}


@pytest.mark.parametrize("way", [{"workers": 2}, {"in_process": True}], ids=str)
def test_each_line_of_a_log_names_its_game(way):
    tournament(bot(**PRINTS), "random", "expert", games=6, seed=1, out="out", **way)
    log = Path("out/logs/bot.log").read_text()
    assert {line for line in log.splitlines() if not re.match(r"\[game \d+\] ", line)} == {
        "loading"
    }
    hands = re.findall(r"^\[game (\d+)\] hand (.*)", log, re.MULTILINE)
    rows = [(str(row["game"]), str(row["view"].hand)) for row in decisions("out", "bot")]
    assert sorted(hands, key=lambda hand: int(hand[0])) == rows
    for row in () if "in_process" in way else games("out", "bot"):
        number, scores = row["game"], tuple(row["scores"].values())
        assert f"[game {number}] scores {scores}\n[game {number}] bye\n" in log


def test_a_single_games_output_has_no_label(cardhall):
    assert "[bot] hand (" in cardhall("play", bot(**PRINTS), "random").err
