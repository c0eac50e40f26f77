import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import boardgame_envs as bg
from boardgame_training import make_vec_env
from tests.envs.seeded import IDS, any_legal
from tests.envs.sides import DIG
from tests.envs.stock import NO_DICE, agree
from tests.helpers import FirstLegal, decisions


def both(**options):
    options = NO_DICE | options
    stock = DummyVecEnv([lambda: Monitor(gymnasium.make(IDS["trash_pandas"], **options))] * 3)
    return make_vec_env("trash_pandas", 3, **options), stock


def step(env, actions):
    *arrays, infos = env.step(actions)
    for info in infos:
        assert "episode" not in info or info["episode"].pop("t") >= 0
    return *arrays, infos, env.reset_infos


@pytest.mark.filterwarnings("ignore:.*forfeited")
@pytest.mark.parametrize("options", [{}, {"max_episode_steps": 3}, {"observation": "planes"}])
def test_steps_are_the_stock_ones(options):
    envs, rng, ends = both(**options), np.random.default_rng(0), 0
    agree(envs, lambda env: (env.seed(3), env.reset(), env.reset_infos))
    for number in range(40):
        masks = agree(envs, lambda env: env.env_method("action_masks"))
        actions = any_legal(masks, rng)
        if number % 11 == 10:
            actions[1] = masks[1].argmin()
        ends += agree(envs, lambda env, actions=actions: step(env, actions))[2].sum()
    assert ends > 5


@pytest.mark.parametrize("indices", [None, 1, -1, [2, 0]])
def test_attributes_methods_and_text_are_the_stock_ones(indices):
    envs = both(render_mode="ansi", side="humans")
    state = decisions(envs[0].game)[4]
    agree(envs, lambda env: (env.set_options([{}, {"state": state}, {}]), env.reset(), env.reset()))
    for name in ("game", "render_mode", "action_space"):
        agree(envs, lambda env, name=name: env.get_attr(name, indices))
    for name in ("action_masks", "render", "reset"):
        agree(envs, lambda env, name=name: env.env_method(name, indices=indices))
    agree(envs, lambda env: [method() for method in env.get_attr("action_masks", indices)])
    agree(envs, lambda env: (env.set_attr("level", 4, indices), env.get_attr("level", indices)))
    agree(envs, lambda env: [env.has_attr(name) for name in ("level", "action_masks", "nothing")])
    for wrapper in (Monitor, gymnasium.ObservationWrapper):
        agree(envs, lambda env, wrapper=wrapper: env.env_is_wrapped(wrapper, indices))
    agree(envs, lambda env: env.env_method("set_opponent", FirstLegal(), indices=indices))
    agree(envs, lambda env: env.reset())
    for _ in range(20):
        actions = np.argmax(envs[0].action_masks(), axis=1)
        agree(envs, lambda env, actions=actions: step(env, actions))
    for env in envs:
        with pytest.warns(UserWarning, match="rgb_array"):
            assert env.get_images() == [None] * 3
        with pytest.raises(IndexError):
            env.get_attr("game", 3)
    agree(envs, lambda env: (env.render(), env.close()))


def test_pictures_are_tiled_as_the_stock_ones():
    envs = both(render_mode="rgb_array", render_size=(64, 64))
    agree(envs, lambda env: (env.reset(), env.render().shape, len(env.get_images()), env.close()))


@pytest.mark.parametrize("options", [{"board": "park"}, {"state": 3}, [{}], "state"])
def test_refused_options_fail_one_reset_and_leave_no_trace(options):
    env, twin = (make_vec_env("trash_pandas", 2, seed=1, random_trash=True) for _ in range(2))
    env.set_options(options)
    with pytest.raises(ValueError):
        env.reset()
    assert np.array_equal(env.reset(), twin.reset())


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_loss_is_evaluated_as_minus_one_under_vec_normalize():
    env = VecNormalize(make_vec_env(bg.load_game("trash_pandas"), 2, side="raccoon"))
    model = MaskablePPO("MlpPolicy", env, seed=0)
    assert evaluate_policy(model, env, 4) == (-1, 0)


def test_sb3_is_told_each_episodes_whole_return():
    from boardgame_training import make_vec_env

    env, totals, reported = make_vec_env("mine", 4, seed=0, miners=1), np.zeros(4), []
    env.reset()
    for _ in range(30):
        _, rewards, dones, infos = env.step(np.full(4, DIG))
        totals += rewards
        reported += [(infos[row]["episode"]["r"], totals[row]) for row in np.flatnonzero(dones)]
        totals[dones] = 0
    assert len(reported) == 8 and all(said == total for said, total in reported)


def test_stock_maskable_ppo_sees_a_loss_on_the_opponents_move():
    class Keep(BaseCallback):
        def _on_step(self):
            return True

        def _on_rollout_end(self):
            buffer = self.model.rollout_buffer
            self.columns = [x[:, 0].copy() for x in (buffer.episode_starts, buffer.returns)]

    env = make_vec_env("trash_pandas", 2, side="humans", opponent="greedy", trash_to_win=2)
    model = MaskablePPO("MlpPolicy", env, n_steps=128, n_epochs=1, gamma=0.9, gae_lambda=1, seed=0)
    model.learn(1, callback=(keep := Keep()))
    starts, returns = keep.columns
    length = np.flatnonzero(starts)[1]
    np.testing.assert_allclose(returns[:length], -(0.9 ** np.arange(length))[::-1], atol=1e-4)


def test_the_vec_env_gives_new_arrays_and_marks_truncations():
    env = make_vec_env("trash_pandas", 2, seed=0, side="raccoon", max_rounds=1)
    first = env.reset()
    second, _, dones, infos = env.step(np.array([32, 0]))
    assert not np.shares_memory(first, second)
    assert dones.tolist() == [True, False] and infos[0]["TimeLimit.truncated"]
    assert not np.array_equal(infos[0]["terminal_observation"], second[0])
