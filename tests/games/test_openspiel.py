"""`classic` agrees move for move with OpenSpiel's `go_fish`."""

import itertools
import random

import pytest

from cardhall.protocol.gofish import Booked, Dealt, Drew
from tests.support.referees import referee_for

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


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("players", range(2, 7))
def test_the_same_turns_moves_and_winners(players):
    game, rng = pyspiel.load_game("go_fish", {"players": players}), random.Random(players)
    referees = (referee_for("gofish", players, seed, rules="classic") for seed in itertools.count())
    # OpenSpiel replaces a book in the deal with new cards, and we do not.
    bookless = (e for e in referees if not any(isinstance(event, Booked) for event in e.history))
    for referee in itertools.islice(bookless, GAMES_PER_SIZE):
        state = game.new_initial_state()
        force_chance(state, referee.history)
        while referee.state.prompt is not None:
            assert state.current_player() == referee.state.seat
            assert state.legal_actions() == [action(ask) for ask in referee.state.legal_moves]
            ask = rng.choice(referee.state.legal_moves)
            state.apply_action(action(ask))
            referee.play(ask)
            referee.play(referee.state.legal_moves[0])
            force_chance(state, referee.history)
        assert state.is_terminal()
        returns, scores = state.returns(), referee.state.scores
        assert [value == max(returns) for value in returns] == [s == max(scores) for s in scores]
