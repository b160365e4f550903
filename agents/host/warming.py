"""Run the kit's own code once before it is forked, since Python is slow the first time round.

Each fork would otherwise fill the same caches and specialise the same bytecode, in pages that it
has to copy first. That is a third of a quick game's cost. No agent has been loaded by then.
"""

import random
from functools import cache

from cardhall.agents.generic.baselines import Random
from cardhall.agents.kit.agent import AgentMaker
from cardhall.agents.kit.driver import AgentDriver
from cardhall.agents.kit.players import all_players
from cardhall.protocol.codec import Reader, pack
from cardhall.protocol.envelopes import Reply, Request
from cardhall.protocol.game import Game
from cardhall.protocol.games import BUILT_IN, GAMES
from cardhall.protocol.message import Event
from cardhall.protocol.state import Private

_NAMES = ("first", "second")
_MOVES = 100


@cache
def reader_for(game: Game) -> Reader:
    return Reader(game.messages)


def warm_up() -> None:
    all_players()  # Loading an agent imports these.
    for name in BUILT_IN:
        _play_some_moves(GAMES[name])


def _play_some_moves(game: Game) -> None:
    deck = random.Random(0).sample(game.cards, len(game.cards))
    state, events = game.deal(_NAMES, game.complete_options(len(_NAMES), {}), deck, None)
    driver = AgentDriver(game, AgentMaker(Random), "", game.tracker())
    for _ in range(_MOVES):
        if state.prompt is None:
            return
        if state.seat != 0:
            state.step(state.legal_moves[0], events)
            continue
        seen = [_as_first_seat_sees(event) for event in events]
        request = Request(0, 0, tuple(filter(None, seen)), state.prompt)
        [request] = reader_for(game).from_dealer(pack([request]))
        pack([reply := driver.answer(request)])
        assert isinstance(reply, Reply)
        state.step(reply.move, events := [])


def _as_first_seat_sees(event: Event | Private) -> Event | None:
    if not isinstance(event, Private):
        return event
    return event.event if event.seat == 0 else event.public
