"""A record that no game could have written is refused before it fills the memory."""

import json
import tracemalloc
from pathlib import Path

import pytest

from cardhall.dealer import InputError, play
from cardhall.dealer.records.record import parse_record

SIZE = 4_000_000
BLOAT = {
    "moves": lambda: "[" + "{}," * (SIZE // 3) + "{}]",
    "unknown": lambda: "[" + "[[]]," * (SIZE // 5) + "0]",
    "scores": lambda: "[" + "0," * (SIZE // 8) + "0]",
    "deck": lambda: '"' + "1 " * (SIZE // 2) + '"',
    "game": lambda: '"' + "x" * SIZE + '"',
    "options": lambda: '{"stock": "' + "x" * SIZE + '"}',
}


@pytest.mark.parametrize("key", BLOAT)
def test_it_is_refused_in_a_short_line_and_with_little_memory(key):
    play("greedy", "greedy", game="skipbo", stock=1, seed=1, record="r.json", in_process=True)
    fields = json.loads(Path("r.json").read_text()) | {key: "BLOAT"}
    text = json.dumps(fields).replace('"BLOAT"', BLOAT[key]())
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as raised:
            parse_record(text)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(str(raised.value)) < 200
    assert peak < 3 * SIZE


@pytest.mark.slow
def test_the_longest_game_that_the_rules_allow_is_not_too_large():
    play("greedy", "greedy", game="skipbo", stock=1, seed=1, record="r.json", in_process=True)
    fields = json.loads(Path("r.json").read_text())
    # Five stocks of 30, and a thousand moves for each card, of the kind with the most fields.
    moves = [{"type": "build", "source": "hand", "index": 0, "pile": 0}] * 150_000
    record, _ = parse_record(json.dumps(fields | {"moves": moves}))
    assert len(record.moves) == len(moves)
