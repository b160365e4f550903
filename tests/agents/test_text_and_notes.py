"""What a language model needs of the kit: a prompt, moves as text, `async`, its time and notes."""

import asyncio
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cardhall.agents import Agent, GoFishAgent
from cardhall.dealer import InputError, decisions, play
from cardhall.dealer.records.packing import pack_notes, unpack_notes
from cardhall.dealer.records.record import format_record, parse_record
from cardhall.dealer.records.replay import open_record, verify
from cardhall.dealer.referee.outcome import Note
from cardhall.protocol import notes as limits
from cardhall.protocol.lines import read_note
from tests.support.bots import bot, raw_bot
from tests.support.programs import script


def recorded(agent, rival="random", **options):
    play(agent, rival, seed=1, record="r.json", **{"in_process": True} | options)
    return open_record(Path("r.json"))


def choosing(choose):
    return type("Bot", (Agent,), {"choose": choose})


@pytest.mark.parametrize("game", [{"rules": "classic"}, {"game": "skipbo", "stock": 3}])
def test_a_prompt_ends_with_the_legal_moves_and_any_of_its_lines_plays(game):
    def by_text(self, view):
        lines = self.describe(view).splitlines()[-len(view.legal_moves) :]
        return f"  {self.rng.choice(lines).upper().replace(' ', '   ')}\n"

    assert recorded(choosing(by_text), **game).moves == recorded("random", **game).moves


def test_a_prompt_has_the_rules_the_plays_and_only_the_cards_that_its_seat_may_see():
    prompts = []

    def choose(self, view):
        prompts.append(self.describe(view))
        return view.legal_moves[0]

    result = play(choosing(choose), "Ben=random", seed=1, in_process=True)
    own, others = (line.partition(" is dealt ")[2] for line in result.plays[:2])
    assert "A book is 2 cards" in prompts[0]
    assert f"Bot is dealt {own}\nBen is dealt 7 cards\n" in prompts[0]
    booked = " ".join(line for line in result.plays[2:6] if "books" in line).split()
    assert {card for card in others.split() if card in prompts[0]} <= set(booked)
    assert "Ben asks Bot: do you have any" in prompts[-1]
    assert "Ben draws a card" in prompts[-1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("I would ask 1 9", "unreadable move"),
        ("", "unreadable move"),
        ("ask 1 nines", "unreadable move"),
        ("ask 0 9", "illegal move"),
    ],
)
def test_any_other_text_forfeits_and_keeps_its_note(line, cause):
    record = recorded(choosing(lambda self, view: self.note("why not") or line))
    assert [forfeit.cause for forfeit in record.forfeits] == [cause]
    assert record.notes == (Note(0, 0, "why not", {}),)


class Waits(GoFishAgent):
    def __init__(self):
        self.loops = set()

    async def observe(self, event):
        self.loops.add(asyncio.get_running_loop())

    async def choose(self, view):
        await asyncio.sleep(0)
        assert self.loops == {asyncio.get_running_loop()}
        assert self.seconds_left() == math.inf
        return self.rng.choice(view.legal_moves)


def test_async_methods_share_one_loop_even_in_a_notebook():
    async def in_a_notebook():
        return recorded(Waits).moves

    assert recorded(Waits).moves == asyncio.run(in_a_notebook()) == recorded("random").moves


def test_the_notes_of_a_decision_are_joined_cut_and_stored_with_it():
    class Bot(GoFishAgent):
        def observe(self, event):
            self.note(events=1)

        def choose(self, view):
            self.note("a\x1b[2J", tokens=np.int64(2), cost=np.float32(0.5), none=None, bad=math.nan)
            self.note("," * 10_000, tokens=3, **{f"n{n}": n for n in range(20)})
            return view.legal_moves[0]

    record = recorded(Bot)
    rows = list(decisions("r.json", player="Bot"))
    assert len(rows) == len(record.notes)
    for row in rows:
        assert row["note"].startswith("a\\x1b[2J\n,,,")
        assert len(row["note"]) == limits.MAX_NOTE_LENGTH
        assert len(row["numbers"]) == limits.MAX_NUMBERS
        assert (row["numbers"]["tokens"], row["numbers"]["cost"]) == (5, 0.5)
        assert row["numbers"]["events"] > 0
        assert not {"none", "bad"} & row["numbers"].keys()
    assert {(r["note"], len(r["numbers"])) for r in decisions("r.json", "random")} == {(None, 0)}
    assert unpack_notes(pack_notes(record.notes)) == record.notes


def test_a_long_game_keeps_its_numbers_when_its_texts_pass_the_limit_and_its_record_opens():
    talker = choosing(lambda self, view: self.note("," * 8000, n=1) or view.legal_moves[0])
    record = recorded(talker, talker, game="skipbo", stock=30)
    texts = [note.text or "" for note in record.notes if note.seat == 0]
    assert 0 <= sum(map(len, texts)) - limits.MAX_TEXT_IN_GAME < limits.MAX_NOTE_LENGTH
    assert len(record.notes) == len(record.moves)
    assert texts[-1] == ""


def test_a_record_without_notes_is_as_it_was_and_a_misplaced_note_is_refused():
    record = recorded("random")
    assert "notes" not in json.loads(format_record(record))
    edited, _ = parse_record(format_record(replace(record, notes=(Note(0, 1, "mine", {}),))))
    with pytest.raises(InputError, match="belongs to no decision"):
        verify(edited)
    with pytest.raises(InputError, match="damaged"):
        unpack_notes(b"[[0, 0, 5, {}]]")


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("note depth=4 p=-.5 Ben has n=2 nines", ("Ben has n=2 nines", {"depth": 4, "p": -0.5})),
        ("NOTE  nodes=1e3", ("", {"nodes": 1000})),
        ("note a=1b", ("a=1b", {})),
        ("notes", None),
    ],
)
def test_a_programs_note(line, note):
    assert read_note(line) == note


def test_notes_and_the_time_cross_every_kind_of_connection():
    python = "self.note('x' * 99_999, left=self.seconds_left())"
    program = "print('note left=%s' % (left / 1000), 'x' * 99_999)"
    top = "sys.stdin = map(lambda line: line.startswith('milli') and globals().update("
    top += "left=int(line.split()[1])) or line, sys.stdin)"
    raw = """
        agent.greet()
        for message in agent.messages():
            if message["type"] == "request":
                agent.send(reply_to(message, note="x" * 99_999, numbers={"left": 30}))
        sys.exit()
    """
    agents = [bot("a.py", python), bot("b.py", python, shares=True), script(program, top=top)]
    play(*agents, raw_bot(raw), seed=1, timeout=30, record="r.json")
    record = open_record(Path("r.json"))
    assert not record.forfeits
    assert len(record.notes) == len(list(decisions("r.json")))
    assert all(20 < note.numbers["left"] <= 30 for note in record.notes)
    firsts = {note.seat: note.text for note in reversed(record.notes)}
    assert firsts == dict.fromkeys(range(4), "x" * (limits.MAX_NOTE_LENGTH - 3) + "...")
