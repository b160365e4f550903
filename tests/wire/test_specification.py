"""docs/protocol.md stays true."""

import dataclasses
import json
import re

import pytest

from cardhall.protocol.envelopes import Envelope
from cardhall.protocol.games import GAMES
from tests.support.commands import ROOT, started
from tests.support.wire import RawAgent

PAGE = (ROOT / "docs" / "protocol.md").read_text("utf-8")
MESSAGES = {
    *Envelope.__subclasses__(),
    *(m for game in GAMES.values() for m in game.messages),
}


def test_the_exchange_on_the_page_is_real():
    section = PAGE.partition("## A real exchange")[2]
    command = re.search(r"`cardhall (play .*?)`", section)[1].split()
    frames = re.findall(r"^([<>]) (.*?)(?=^[<>`])", section, re.MULTILINE | re.DOTALL)
    assert len(frames) == 7
    with started(*command) as dealer, RawAgent(dealer.ticket()) as agent:
        for direction, text in frames:
            messages = json.loads(text.replace("SECRET", agent.secret))
            if direction == ">":
                agent.send(*messages)
            else:
                assert agent.receive() == messages


@pytest.mark.parametrize("kind", sorted(MESSAGES, key=repr), ids=lambda kind: kind.__name__)
def test_the_page_names_every_message_and_field(kind):
    if issubclass(kind, Envelope):
        names = (kind.__struct_config__.tag, *kind.__struct_fields__)
    else:
        names = (kind.tag, *(field.name for field in dataclasses.fields(kind)))
    for name in names:
        assert f"`{name}`" in PAGE or f'"{name}"' in PAGE
