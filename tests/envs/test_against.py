"""One seat against agents, as a Gymnasium environment."""

import copy
import pickle
from functools import partial

import psutil
import pytest

pytest.importorskip("pettingzoo", reason="the environments need the extra `rl`")

import gymnasium
from gymnasium.utils.env_checker import check_env

from cardhall.agents import GoFishAgent
from cardhall.dealer import CardhallError, InputError, StartError, envs, play
from cardhall.protocol.gofish.encoding import Encoder
from tests.support.bots import bot
from tests.support.programs import script

pytestmark = pytest.mark.filterwarnings("ignore:.*alternative render modes")


def play_on(env, steps=10**6):
    seen = []
    while len(seen) < steps and not (seen and seen[-1][2]):
        observation, reward, is_over, _, _ = env.step(env.action_masks().argmax())
        seen.append((observation.tolist(), reward, is_over))
    return seen


@pytest.mark.parametrize(
    ("opponents", "options"),
    [
        (["expert"], {}),
        (["memory", "random"], {"rules": "classic"}),
        (["greedy"], {"game": "skipbo"}),
    ],
)
def test_gymnasium_accepts_it(opponents, options):
    check_env(envs.against(*opponents, render_mode="ansi", **options))


@pytest.mark.parametrize("opponents", ["memory", ["memory", "random"]])
def test_it_can_be_registered_and_its_mask_sampled(opponents, monkeypatch):
    monkeypatch.setattr(gymnasium.envs.registration, "registry", {})
    entry_point = "cardhall.dealer.envs:against"
    gymnasium.register("GoFish-v0", entry_point, kwargs={"opponents": opponents})
    env = gymnasium.make("GoFish-v0", rules="classic")
    (_, info), is_over = env.reset(seed=1), False
    while not is_over:
        _, _, is_over, _, info = env.step(env.action_space.sample(info["action_mask"]))
    assert info["forfeit"] is None
    assert env.action_space.n == (13 if opponents == "memory" else 26)


def test_the_seats_rotate():
    env = envs.against("random", "random")
    assert [env.reset(seed=seed)[1]["seat"] for seed in (4, None, None, None)] == [1, 2, 0, 1]


class FirstAction(GoFishAgent):
    def __init__(self):
        self.encoder = Encoder()

    def observe(self, event):
        self.encoder.observe(event)

    def choose(self, view):
        return self.encoder.move(self.encoder.action_mask().index(1))


@pytest.mark.parametrize("seed", range(4))
def test_an_episode_is_the_game_that_the_dealer_would_referee(seed):
    env = envs.against("expert", render_mode="ansi")
    env.reset(seed=seed)
    reward = play_on(env)[-1][1]
    learner = type("learner", (FirstAction,), {})
    game = play(*[learner, "expert"][:: -1 if seed % 2 else 1], seed=seed, in_process=True)
    assert env.render().splitlines() == game.plays
    assert reward == ("learner" in game.winners) / len(game.winners)
    assert not env.action_masks().any()


@pytest.mark.parametrize("way", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])  # noqa: S301
def test_a_copy_in_mid_game_plays_on_alike(way):
    env = envs.against(bot(), "expert")
    env.reset(seed=1)
    play_on(env, 5)
    twin = way(env)
    assert play_on(twin) == play_on(env)
    assert twin.reset()[0].tolist() == way(env).reset()[0].tolist()


def test_a_copy_is_in_the_same_game_even_if_the_opponent_does_not_repeat():
    env = envs.against(
        bot(choose="return view.legal_moves[os.urandom(1)[0] % len(view.legal_moves)]"),
        render_mode="ansi",
    )
    env.reset(seed=1)
    play_on(env, 8)
    assert copy.deepcopy(env).render() == env.render()


@pytest.mark.parametrize("kind", [gymnasium.vector.SyncVectorEnv, gymnasium.vector.AsyncVectorEnv])
def test_it_works_in_a_vector_environment(kind):
    vector, episodes = kind([partial(envs.against, bot())] * 2), 0
    try:
        _, info = vector.reset(seed=1)
        for _ in range(80):
            masks = vector.call("action_masks")
            assert [mask.tolist() for mask in masks] == info["action_mask"].tolist()
            _, _, ended, _, info = vector.step([mask.argmax() for mask in masks])
            assert not any(info.get("forfeit", ()))
            episodes += ended.sum()
    finally:
        vector.close()
    assert episodes >= 4


def test_a_masked_action_forfeits_and_ends_the_episode():
    env = envs.against("random")
    env.reset(seed=0)
    _, reward, is_over, _, info = env.step(env.action_masks().argmin())
    assert (reward, is_over) == (0, True)
    assert info["forfeit"].startswith("illegal move: asked for")
    for ended in (env, copy.deepcopy(env), envs.against("random")):
        with pytest.raises(CardhallError, match=r"call reset\(\)"):
            ended.step(0)


def test_a_broken_opponent_does_not_go_unnoticed():
    env = envs.against(bot(choose="1 / 0"))
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="bot forfeits: exception: ZeroDivisionError"):
        assert play_on(env)[-1][1] == 1
    with pytest.raises(StartError, match="ModuleNotFoundError"):
        envs.against(bot("absent.py", top="import nowhere"))
    with pytest.raises(InputError, match="only a Python agent"):
        envs.against("human")


def test_closing_ends_an_opponent_that_is_a_program():
    def programs():
        return [each for each in psutil.Process().children() if "lines.py" in each.cmdline()]

    env = envs.against(script())
    env.reset(seed=1)
    episode = play_on(env, 3)
    assert programs()
    env.close()
    assert not programs()
    env.close()
    with pytest.raises(CardhallError, match=r"call reset\(\)"):
        env.step(0)
    env.reset(seed=1)
    assert play_on(env, 3) == episode
    env.close()
