"""Drive the engines by hand."""

import random

from cardhall.dealer import Deck
from cardhall.dealer.games import GAMES
from cardhall.dealer.games.base import Setup

NAMES = ("Ann", "Ben", "Cy", "Di", "Ed", "Flo")


def engine_for(game, players=2, seed="1", deck=None, **options):
    settled = GAMES[game].options(players, options)
    return GAMES[game].engine(Setup(NAMES[:players], settled, str(seed), deck), watched=True)


def gofish_with(*hands, pack="", rules="pairs"):
    """A game in which these hands are dealt, and `pack` is drawn next."""
    dealt = [card for cards in zip(*map(str.split, hands), strict=True) for card in cards]
    deck = " ".join(map(str, Deck.stacked(" ".join([*dealt, pack]))))
    return engine_for("gofish", len(hands), deck=deck, rules=rules)


def random_play(engine, seed=0):
    """Play to the end, and pause before each move and after the last."""
    rng = random.Random(seed)
    while engine.prompt is not None:
        yield engine
        engine.apply(rng.choice(engine.legal_moves()))
    yield engine


def told(game, engine, since=0):
    describe = GAMES[game].public.describe
    return [line for event in engine.history[since:] for line in describe(event, engine.names)]
