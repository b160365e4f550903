"""Records for the pages to show, played straight on the referees."""

import random

from cardhall.dealer.records.record import Record
from cardhall.dealer.referee.games import settle_options
from cardhall.dealer.referee.outcome import winners
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.protocol.games import GAMES

NAMES = ("Ada", "Bob", "Cy", "Dee", "Eve", "Fay")
ALIKE_NAMES = tuple(
    f"introduction-to-programming-{author}-final-submission-{number}"
    for author in ("alice", "alicia", "bob")
    for number in (1, 2)
)
HEBREW, ARABIC = "שרה", "محمد"
HOSTILE_NAME = "</script></title><b>&amp;<!--"
HOSTILE_TEXT = '</script><img src="x" onerror="console.log(1)"><b>bold'


def at_random(referee, rng):
    return rng.choice(referee.state.legal_moves)


def played(game, names, choose=at_random, *, seed="1", stop_after=None, forfeits=(), **options):
    """A game that stops early is interrupted, unless it has `forfeits`."""
    setup = Setup(tuple(names), settle_options(GAMES[game], len(names), options), seed)
    referee, rng, moves = Referee(GAMES[game], setup), random.Random(seed), []
    while referee.state.prompt and len(moves) != stop_after:
        moves.append(choose(referee, rng))
        referee.play(moves[-1])
    interrupted = referee.state.prompt is not None and not forfeits
    return Record(
        game=game,
        options=setup.options,
        names=setup.names,
        agents=("random",) * len(names),
        seed=seed,
        deck=None,
        moves=tuple(moves),
        forfeits=tuple(forfeits),
        scores=referee.state.scores,
        winners=() if interrupted else winners(referee.state.scores, forfeits),
        interrupted=interrupted,
    )
