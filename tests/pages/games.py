"""Records for the pages to show, played straight on the engines."""

import random

from cardhall.dealer.games import GAMES
from cardhall.dealer.games.base import Setup
from cardhall.dealer.games.outcome import winners
from cardhall.dealer.records.record import Record

NAMES = ("Ada", "Bob", "Cy", "Dee", "Eve", "Fay")
HOSTILE_NAME = "</script></title><b>&amp;<!--"
HOSTILE_TEXT = '</script><img src="x" onerror="console.log(1)"><b>bold'


def at_random(engine, rng):
    return rng.choice(engine.legal_moves())


def played(game, names, choose=at_random, *, seed="1", stop_after=None, forfeits=(), **options):
    """A game that stops early is interrupted, unless it has `forfeits`."""
    setup = Setup(tuple(names), GAMES[game].options(len(names), options), seed)
    engine, rng, moves = GAMES[game].engine(setup), random.Random(seed), []
    while engine.prompt and len(moves) != stop_after:
        moves.append(choose(engine, rng))
        engine.apply(moves[-1])
    interrupted = engine.prompt is not None and not forfeits
    return Record(
        game=game,
        options=setup.options,
        names=setup.names,
        agents=("random",) * len(names),
        seed=seed,
        deck=None,
        moves=tuple(moves),
        forfeits=tuple(forfeits),
        scores=engine.scores(),
        winners=() if interrupted else winners(engine.scores(), forfeits),
        interrupted=interrupted,
    )
