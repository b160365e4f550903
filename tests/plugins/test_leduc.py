"""The poker example, and what a game for chips needs."""

import itertools
import warnings

import pytest

from cardhall.dealer.referee.outcome import reward
from cardhall.dealer.testing import check_game
from tests.support.plugins import import_example, import_hearts


def test_it_keeps_the_invariants_and_hides_nothing_from_a_policy():
    with warnings.catch_warnings(action="error"):
        check_game(import_example("leduc").Leduc)


def test_check_game_warns_if_the_stakes_are_missing_from_the_observation():
    leduc = import_example("leduc", "def extra_numbers", "def unused")
    with pytest.warns(UserWarning, match="differ in raises and stakes give the same observation"):
        check_game(leduc.Leduc)


def test_check_game_explains_why_scores_cannot_be_set_only_in_init():
    with pytest.raises(TypeError, match="must be properties or class attributes"):
        check_game(import_example("leduc", "def scores", "def unused").Leduc)


def test_every_hand_goes_as_in_openspiel():
    pyspiel = pytest.importorskip("pyspiel", reason="needs open-spiel: scripts/setup dev")
    leduc = import_example("leduc")

    def count_endings(ours, theirs):
        if theirs.is_chance_node():
            theirs = theirs.child(leduc.CARDS.index(ours.board))
        if theirs.is_terminal():
            assert (ours.over, list(ours.scores)) == (True, theirs.returns())
            return 1
        assert ours.seat == theirs.current_player()
        assert list(map(leduc.Leduc.actions.index, ours.legal_moves)) == theirs.legal_actions()
        endings = 0
        for action in theirs.legal_actions():
            (following := ours.copy()).apply(leduc.Leduc.actions[action])
            endings += count_endings(following, theirs.child(action))
        return endings

    for first, second, board in itertools.permutations(range(6), 3):
        ours = leduc.LeducState(("A", "B"), [leduc.CARDS[n] for n in (first, second, board)])
        theirs = pyspiel.load_game("leduc_poker").new_initial_state().child(first).child(second)
        assert count_endings(ours, theirs) == 49


def test_the_reward_is_the_payoff_and_a_forfeit_costs_the_stake():
    pytest.importorskip("pettingzoo", reason="the environments need the extra `rl`")
    from cardhall.dealer.envs.all_seats import TableEnv

    env, (fold, _, raise_) = TableEnv(import_example("leduc").Leduc(), 2, {}, None), range(3)
    for last in (fold, raise_):  # A third raise is illegal.
        env.reset(seed=1)
        for action in (raise_, raise_, last):
            env.step(action)
        assert env.rewards == {"player_0": -3, "player_1": 3}


def test_where_the_low_score_wins_a_lower_payoff_is_the_greater_reward():
    hearts = import_hearts(
        "    seats = range(", '    metric = "payoff"\n    seats = range('
    ).Hearts()
    assert [reward(hearts, seat, (0, 1, 5, 20), (0,)) for seat in range(4)] == [0, -1, -5, -20]
