"""`classic` agrees move for move with OpenSpiel's `go_fish`."""

import itertools
import random

import pytest

from cardhall.protocol.gofish import Booked, Dealt, Drew
from tests.support.engines import engine_for

pyspiel = pytest.importorskip("pyspiel", reason="needs open-spiel: scripts/setup dev")

GAMES_PER_SIZE = 200


def action(ask):
    return ask.target * 13 + ask.rank - 1


def force_chance(state, events):
    dealt = [card for event in events if isinstance(event, Dealt) for card in event.cards]
    for card in dealt + [event.card for event in events if isinstance(event, Drew)]:
        assert state.is_chance_node()
        state.apply_action(card.rank - 1)
    events.clear()


@pytest.mark.parametrize("players", range(2, 7))
def test_the_same_turns_moves_and_winners(players):
    game, rng = pyspiel.load_game("go_fish", {"players": players}), random.Random(players)
    engines = (engine_for("gofish", players, seed, rules="classic") for seed in itertools.count())
    # OpenSpiel replaces a book in the deal with new cards, and we do not.
    bookless = (e for e in engines if not any(isinstance(event, Booked) for event in e.history))
    for engine in itertools.islice(bookless, GAMES_PER_SIZE):
        state = game.new_initial_state()
        force_chance(state, engine.history)
        while engine.prompt is not None:
            assert state.current_player() == engine.seat
            assert state.legal_actions() == [action(ask) for ask in engine.legal_moves()]
            ask = rng.choice(engine.legal_moves())
            state.apply_action(action(ask))
            engine.apply(ask)
            engine.apply(engine.legal_moves()[0])
            force_chance(state, engine.history)
        assert state.is_terminal()
        returns, scores = state.returns(), engine.scores()
        assert [value == max(returns) for value in returns] == [s == max(scores) for s in scores]
