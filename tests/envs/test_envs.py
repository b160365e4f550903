"""The environments keep PettingZoo's contract, and play the games that the dealer referees."""

import importlib
import sys
from array import array
from functools import partial

import pytest

pytest.importorskip("pettingzoo", reason="the environments need the extra `rl`")

from pettingzoo.test import api_test, seed_test

from cardhall.agents import GoFishAgent, SkipBoAgent
from cardhall.dealer import InputError, envs, play
from cardhall.protocol.gofish.encoding import Encoder as GoFishEncoder
from cardhall.protocol.skipbo.encoding import Encoder as SkipBoEncoder

PLAYERS = {"gofish": (GoFishAgent, GoFishEncoder), "skipbo": (SkipBoAgent, SkipBoEncoder)}

every_table = pytest.mark.parametrize(
    ("game", "players", "options"),
    [
        ("gofish", 2, {"rules": "pairs"}),
        ("gofish", 5, {"rules": "classic"}),
        ("skipbo", 2, {"stock": 3}),
        ("skipbo", 6, {"stock": 2}),
    ],
)


def play_first_actions(env):
    """Play to the end. Return what was seen at each decision, and each agent's final reward."""
    decisions, rewards = [], {}
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        if over:
            rewards[agent] = reward
            env.step(None)
        else:
            decisions.append((seen["observation"].tolist(), seen["action_mask"].tolist()))
            env.step(seen["action_mask"].argmax())
    return decisions, rewards


def first_observation(env, seed=None):
    env.reset(seed=seed)
    return env.observe("player_0")["observation"].tolist()


@every_table
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")  # Once a game is over.
def test_pettingzoo_accepts_the_environment(game, players, options):
    make = partial(getattr(envs, game), players, **options)
    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=20)


@every_table
def test_agents_at_a_real_table_see_and_play_the_same_game(game, players, options):
    base, new_encoder = PLAYERS[game]
    at_table = []

    class FirstAction(base):
        def __init__(self):
            self.encoder = new_encoder()

        def observe(self, event):
            self.encoder.observe(event)

        def choose(self, view):
            mask = self.encoder.action_mask()
            allowed = {self.encoder.move(action) for action, bit in enumerate(mask) if bit}
            assert allowed == set(view.legal_moves)
            at_table.append((array("f", self.encoder.observation()).tolist(), mask))
            return self.encoder.move(mask.index(1))

    result = play(*[FirstAction] * players, game=game, seed=7, in_process=True, **options)
    env = getattr(envs, game)(players, **options)
    env.reset(seed=7)
    in_env, rewards = play_first_actions(env)

    assert not result.forfeits
    assert in_env == at_table
    shares = [(name in result.winners) / len(result.winners) for name in result.scores]
    assert [rewards[agent] for agent in env.possible_agents] == shares


@pytest.mark.parametrize(
    ("env", "numbers", "actions"),
    [
        (envs.gofish(2), 83, 13),
        (envs.gofish(6), 195, 65),
        (envs.skipbo(2), 465, 61),
        (envs.skipbo(6), 1165, 61),
    ],
)
def test_spaces_have_the_documented_sizes(env, numbers, actions):
    assert env.observation_space("player_1")["observation"].shape == (numbers,)
    assert env.action_space("player_1").n == actions


def test_a_tie_shares_the_reward():
    env = envs.gofish()
    outcomes = set()
    for seed in range(12):
        env.reset(seed=seed)
        outcomes.add(tuple(sorted(play_first_actions(env)[1].values())))
    assert outcomes == {(0.0, 1.0), (0.5, 0.5)}


def test_one_seed_fixes_a_series_of_different_deals():
    def series():
        env = envs.skipbo()
        return [first_observation(env, seed) for seed in (0, None, None)]

    deals = series()
    assert deals == series()
    assert deals[0] != deals[1] != deals[2]


def test_only_the_agent_to_move_has_legal_actions():
    env = envs.skipbo()
    env.reset(seed=1)
    assert [env.observe(agent)["action_mask"].any() for agent in env.agents] == [True, False]


def test_a_masked_action_forfeits():
    env = envs.gofish(players=2)
    env.reset(seed=1)
    env.step(env.observe("player_0")["action_mask"].argmin())
    assert all(env.terminations.values())
    assert env.rewards == {"player_0": 0, "player_1": 1}
    assert env.infos["player_0"]["forfeit"].startswith("illegal move: asked for")
    assert env.infos["player_1"]["forfeit"] is None


@pytest.mark.parametrize(
    ("action", "error"), [(-1, ValueError), (13, ValueError), (None, ValueError), (1.0, TypeError)]
)
def test_what_is_no_action_raises_and_changes_nothing(action, error):
    env = envs.gofish()
    before = first_observation(env, seed=1)
    with pytest.raises(error):
        env.step(action)
    assert env.observe("player_0")["observation"].tolist() == before
    assert not any(env.terminations.values())


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (partial(envs.gofish, players=7), "2 to 6 players"),
        (partial(envs.gofish, rules="house"), "unknown rules"),
        (partial(envs.skipbo, stock=31), "stock is 1 to 30"),
        (partial(envs.skipbo, render_mode="rgb_array"), "unknown render_mode"),
    ],
)
def test_bad_options_are_refused(make, complaint):
    with pytest.raises(InputError, match=complaint):
        make()


def test_both_render_modes_tell_the_whole_game_once(capsys):
    returned, printed = envs.gofish(render_mode="ansi"), envs.gofish(render_mode="human")
    for env in (returned, printed):
        env.reset(seed=3)
        play_first_actions(env)
    story = returned.render()
    assert story == capsys.readouterr().out
    assert story.startswith("player_0 is dealt ")
    assert story.splitlines()[-2].startswith("Books: player_0 ")


def test_without_pettingzoo_the_import_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    for name in [name for name in sys.modules if name.startswith(envs.__name__)]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(ImportError, match="extra `rl`"):
        importlib.import_module(envs.__name__)
