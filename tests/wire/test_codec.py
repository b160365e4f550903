import dataclasses
import importlib
import tracemalloc
from pathlib import Path

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardhall.protocol import limits
from cardhall.protocol.codec import Reader, pack
from cardhall.protocol.common import TURN
from cardhall.protocol.envelopes import Done, End, Failure, Hello, Reply, Request, Start
from cardhall.protocol.faults import ProtocolError
from cardhall.protocol.gofish import GOFISH, Ask, Card, Drew, Gave
from cardhall.protocol.gofish.messages import Fish, Give
from cardhall.protocol.skipbo import SKIPBO, Build
from cardhall.protocol.ticket import Ticket
from tests.support.bots import write

NINE = Card(9, "S")
REPLY = {"type": "reply", "table": 0, "request": 1}
ASK = {"type": "ask", "target": 1, "rank": 9}
REQUEST = {
    "type": "request",
    "table": 1,
    "request": 2,
    "events": [
        {"type": "drew", "seat": 0, "card": [9, "S"], "empty_handed": False},
        {"type": "new"},
    ],
    "prompt": {"type": "turn"},
    "legal_moves": None,
}


def reader_of(game):
    return Reader(game.moves + game.answers).from_agent


decode = reader_of(GOFISH)


def test_one_frame_carries_many_messages_from_an_agent():
    sent = [
        Hello(1, "secret", ("gofish",), many_tables=True),
        Reply(0, 1, Ask(1, 9), 12),
        Reply(1, 7, Give((NINE,)), 0),
        Reply(2, 3, Fish(), 7),
        Failure(3, 1, "oops", "traceback"),
        Done(4),
    ]
    assert decode(pack(sent)) == sent


def test_what_an_earlier_kit_says_that_it_keeps_is_ignored():
    reply = REPLY | {"move": {"type": "fish"}, "keeps": ["seen"]}
    assert decode(msgpack.packb([reply])) == [Reply(0, 1, Fish())]


def test_one_frame_carries_many_messages_from_the_dealer():
    events = (Drew(0, NINE, False), Drew(1, None, True), Gave(0, 1, (NINE,)))
    sent = [Start(4, "seed"), Request(4, 1, events, TURN, (Ask(1, 9),))]
    received = Reader(GOFISH.messages).from_dealer(pack(sent))
    assert received == sent
    assert received[1].events[2].cards[0].rank == 9


@pytest.mark.parametrize(
    "rare",
    [[], [{"type": "chat", "table": "any"}], [{"type": "bye"}], [REQUEST | {"legal_moves": [ASK]}]],
)
def test_a_batch_reads_like_its_messages_one_by_one(rare):
    frame = msgpack.packb(
        [
            {"type": "start", "table": 1, "seed": "s"},
            REQUEST | {"unknown": {"a": 1}},
            REQUEST | {"events": [], "prompt": {"type": "question", "seat": 0, "rank": 1}},
            {"type": "end", "table": 1, "events": REQUEST["events"]},
            *rare,
        ]
        * 2
    )
    read = Reader(GOFISH.messages).from_dealer
    together = read(frame)
    assert together == [m for each in msgpack.unpackb(frame) for m in read(msgpack.packb([each]))]
    assert together[1] == Request(1, 2, (Drew(0, NINE, False), None), TURN)
    assert together[1].events[0].card.rank == 9


@pytest.mark.slow
def test_what_a_reader_remembers_stays_bounded():
    read = reader_of(GOFISH)
    tracemalloc.start()
    try:
        for number in range(30_000):
            padding = "x" * (20_000 if number % 20 == 0 else 100)
            read(msgpack.packb([REPLY | {"move": ASK | {"note": f"{number}{padding}"}}]))
        assert tracemalloc.get_traced_memory()[0] < 6_000_000
    finally:
        tracemalloc.stop()


def test_an_agent_sends_the_bytes_of_protocol_1():
    hello = {"type": "hello", "version": 1, "secret": "s", "games": ["gofish"], "many_tables": True}
    hello |= {"legal_moves": False, "talk": True, "human": False, "problem": "", "detail": ""}
    hello |= {"hosts_games": False, "live": False, "only_turns": False}
    hello |= {"side_by_side": False, "learns": False}
    give = {"type": "give", "cards": [[9, "S"]]}
    failure = REPLY | {"type": "failure", "summary": "no", "detail": "", "cause": "exception"}
    failure |= {"from_outside": False, "note": None, "numbers": None}
    sent = [Hello(1, "s", ("gofish",), True), Reply(0, 1, Give((NINE,)), 7), Failure(0, 1, "no")]
    assert pack(sent) == msgpack.packb([hello, REPLY | {"move": give, "micros": 7}, failure])


def test_a_games_messages_are_immutable():
    for message in (Ask(1, 9), Drew(0, NINE, False), TURN):
        with pytest.raises(dataclasses.FrozenInstanceError):
            message.seat = 1


def test_a_move_reads_the_same_in_whatever_order_its_fields_come():
    [reply] = decode(msgpack.packb([REPLY | {"move": dict(reversed(ASK.items()))}]))
    assert list(vars(reply.move).items()) == list(ASK.items())


NEW_GAME = """
from __future__ import annotations
from cardhall.protocol.gofish import Card
from cardhall.protocol.message import Event, Move

class Scored(Event, tag="scored"):
    points: dict[str, int]
    trick: tuple[Card, ...] = ()

class Bid(Move, tag="bid"):
    card: Card
    stakes: dict[str, int]
    doubled: bool = False
"""


def test_a_new_games_messages_may_have_dicts_defaults_and_postponed_annotations(monkeypatch):
    write("new_game.py", NEW_GAME)
    monkeypatch.syspath_prepend(Path.cwd())
    game = importlib.import_module("new_game")
    reader = Reader([game.Scored, game.Bid])
    events = (game.Scored({"type": 3}, (NINE,)),)
    [end] = reader.from_dealer(pack([End(0, events)]))
    assert (end.events, end.events[0].trick[0].rank) == (events, 9)
    short = {"type": "end", "table": 0, "events": [{"type": "scored", "points": {}}]}
    assert reader.from_dealer(msgpack.packb([short]))[0].events == (game.Scored({}, ()),)
    bid = {"type": "bid", "card": [9, "S"], "stakes": {"hearts": 2}}
    [reply] = reader.from_agent(msgpack.packb([REPLY | {"move": bid}]))
    assert reply.move == game.Bid(NINE, {"hearts": 2}, doubled=False)


def test_the_dealer_ignores_unknown_fields():
    frame = msgpack.packb([REPLY | {"mood": {"a": [1]}, "move": ASK | {"bluff": True}}])
    assert decode(frame) == [Reply(0, 1, Ask(1, 9))]


def test_an_agent_ignores_unknown_fields_and_messages():
    start = {"type": "start", "table": 1, "seed": "s", "weather": {"sky": "grey"}}
    assert Reader().from_dealer(msgpack.packb([start, {"type": "chat"}])) == [Start(1, "s")]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (REPLY | {"move": ASK}, "Expected `array`"),
        ([{"type": "shout"}], "Invalid value 'shout'"),
        ([REPLY], "`move`"),
        ([REPLY | {"move": ASK | {"target": True}}], "got `bool`"),
        ([REPLY | {"move": ASK | {"rank": 9.0}}], "got `float`"),
        ([REPLY | {"move": ASK | {"rank": 2**40}}], "far out of range"),
        ([REPLY | {"move": {"type": "give", "cards": [[14, "S"]]}}], "not a card"),
        ([REPLY | {"move": {"type": "pass"}}], "Invalid value 'pass'"),
        ([REPLY | {"move": {"type": ["ask"]}}], "move.type"),
        ([REPLY | {"type": "failure", "summary": "", "cause": "withdrawn"}], "cause"),
        ([{1: 2}], "Expected `str`"),
        ([REPLY | {"move": ASK}] * 1025, "length <= 1024"),
        ([REPLY | {"move": {"type": "give", "cards": [NINE] * 65}}], "length <= 64"),
        ([{"type": "hello", "version": 1, "secret": "", "games": [""] * 65}], "length <= 64"),
        ([REPLY | {"type": "failure", "summary": "x" * 32769}], "length <= 32768"),
        (["x" * 30_000] * 10, "over the limit"),
    ],
)
def test_a_bad_message_is_refused_with_its_cause(data, complaint):
    with pytest.raises(ProtocolError, match=complaint):
        decode(msgpack.packb(data))


@pytest.mark.parametrize(
    "frame",
    [b"\x91" * 200_000, b"\xdc\x04\x00" * 80_000, b"\xdd\xff\xff\xff\xff", b"\xdb\xff\xff\xff\xff"],
    ids=["deep", "nested headers", "huge array", "huge text"],
)
@pytest.mark.parametrize(
    "place",
    [
        b"",
        b"\x91\x81\xa7unknown",
        b"\x91\x84\xa4type\xa5reply\xa5table\0\xa7request\1\xa4move",
        b"\x91\x82\xa4type\xa5hello\xa5games",
    ],
)
def test_a_bomb_is_refused_in_bounded_memory(place, frame):
    tracemalloc.start()
    try:
        with pytest.raises(ProtocolError):
            decode(place + frame)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_a_reply_for_every_table_fits_in_a_frame():
    big = limits.MAX_INTEGER
    replies = [Reply(big, big, Build("discard", 3, 3), big)] * limits.MAX_TABLES
    assert len(reader_of(SKIPBO)(pack(replies))) == limits.MAX_TABLES


WORDS = st.sampled_from(
    "type reply hello failure table request move ask give fish target rank cards build source "
    "hand index pile version secret games summary cause micros S".split()
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | WORDS
    | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=6,
)
NEARLY_VALID = st.builds(
    lambda move, message: msgpack.packb([REPLY | {"move": ASK | move} | message]),
    st.dictionaries(WORDS, VALUES, max_size=2),
    st.dictionaries(WORDS, VALUES, max_size=1),
)


@settings(max_examples=300)
@given(st.binary() | VALUES.map(msgpack.packb) | NEARLY_VALID, st.sampled_from([GOFISH, SKIPBO]))
def test_any_bytes_give_messages_or_the_one_error(frame, game):
    try:
        messages = reader_of(game)(frame)
    except ProtocolError:
        return
    assert all(isinstance(message, Hello | Reply | Failure) for message in messages)
    assert reader_of(game)(pack(messages)) == messages


@pytest.mark.parametrize(
    "text", ["tcp://[::1]:5,abc", "ipc:///a b/c,abc", "tcp://h:1,abc," + "k" * 40]
)
def test_a_ticket_survives_copy_and_paste(text):
    assert str(Ticket.parse(f" '{text}'\r\n")) == text
