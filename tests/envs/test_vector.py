import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import boardgame_envs as bg
from tests.envs.seeded import IDS, any_legal
from tests.envs.sides import MINE, SIDES, choose
from tests.envs.stock import NO_DICE, agree
from tests.helpers import FirstLegal, decisions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def both(mode=AutoresetMode.NEXT_STEP, **options):
    options = NO_DICE | options
    return (
        gymnasium.make_vec(IDS["trash_pandas"], 3, autoreset_mode=mode, **options),
        gymnasium.make_vec(IDS["trash_pandas"], 3, "sync", {"autoreset_mode": mode}, **options),
    )


def play(env, steps=60):
    return np.stack([env.step(env.action_masks().argmax(axis=1))[0] for _ in range(steps)], axis=1)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("options", [{}, {"max_episode_steps": 3}, {"observation": "planes"}])
def test_steps_are_the_stock_ones(mode, options):
    envs, rng, ends = both(mode, **options), np.random.default_rng(0), 0
    _, infos = agree(envs, lambda env: env.reset(seed=0))
    for step in range(40):
        actions = any_legal(infos["action_mask"], rng)
        if step % 11 == 10:
            actions[1] = infos["action_mask"][1].argmin()
        _, _, terminated, truncated, infos = agree(envs, lambda env, a=actions: env.step(a))
        done = terminated | truncated
        ends += done.sum()
        if mode is AutoresetMode.DISABLED and done.any():
            with pytest.raises(RuntimeError, match="episode is over"):
                envs[0].step(actions)
            agree(envs, lambda env, done=done: env.reset(options={"reset_mask": done}))
            infos["action_mask"] = np.stack(agree(envs, lambda env: env.call("action_masks")))
    assert ends > 5


def test_a_game_that_is_lost_before_the_first_decision_is_reported():
    game = bg.load_game("trash_pandas", max_rounds=3)
    *_, last = bg.match(game, ["greedy"] * 2, 1, replays=True).replays
    state = [state.clone() for state in last.states() if not state.is_over][-1]
    options = {"side": "humans" if state.current_player == 2 else "raccoon"}
    envs = both(**options)
    agree(envs, lambda env: env.reset(options={"state": state}))
    _, _, terminated, truncated, _ = agree(envs, lambda env: env.step(np.zeros(3, int)))
    assert (terminated | truncated).all()


def test_attributes_methods_and_text_are_the_stock_ones():
    envs = both(render_mode="ansi")
    state = decisions(envs[0].get_attr("game")[0])[4]
    for start in (state, state.to_dict()):
        agree(envs, lambda env, start=start: env.reset(options={"state": start, "other": 1}))
    for name in ("observation_space", "action_space", "single_observation_space", "render_mode"):
        assert getattr(envs[0], name) == getattr(envs[1], name)
    for name in ("game", "render_mode", "action_space", "action_masks"):
        agree(envs, lambda env, name=name: env.get_attr(name))
    agree(envs, lambda env: [state.to_dict() for state in env.get_attr("game_state")])
    agree(envs, lambda env: env.render())
    agree(envs, lambda env: (env.set_attr("level", [1, 2, 3]), env.get_attr("level")))
    agree(envs, lambda env: (env.set_attr("level", 7), env.get_attr("level")))
    agree(envs, lambda env: (env.call("set_opponent", "tests.helpers:FirstLegal"), env.reset()))
    for env in envs:
        with pytest.raises(AttributeError):
            env.call("nothing")
        with pytest.raises(ValueError):
            env.set_attr("level", [1])
    agree(envs, lambda env: (env.close(), env.close(), env.closed))


def test_rendering_without_a_mode_warns():
    for env in both():
        env.reset()
        with pytest.warns(UserWarning, match="render_mode"):
            assert env.render() == (None,) * 3


def test_each_env_follows_its_own_seed_in_a_list():
    env = gymnasium.make_vec(IDS["farming"], 3, opponent="random", max_episode_steps=9)
    env.reset(seed=[4, 5, 4])
    first = play(env)
    env.reset(seed=[5, None, 6])
    assert np.array_equal(first[0], first[2]) and not np.array_equal(first[0], first[1])
    assert np.array_equal(play(env)[0], first[1])


@pytest.mark.parametrize(
    "refused",
    [
        {"seed": [1]},
        {"seed": [1, -1]},
        {"seed": 1, "options": {"board": "park"}},
        {"seed": 1, "options": {"state": {}}},
        {"options": {"state": bg.load_game("farming", goal=30).new_state()}},
        {"options": {"reset_mask": np.zeros(2, bool)}},
        {"options": {"reset_mask": np.ones(3, bool)}},
        {"options": "state"},
    ],
)
def test_a_refused_reset_leaves_no_trace(refused):
    env = gymnasium.make_vec(IDS["farming"], 2, opponent="random")
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError):
        env.reset(**refused)
    assert np.array_equal(play(env), play(twin))


def test_envs_that_cannot_fit_are_refused_with_their_size(monkeypatch):
    monkeypatch.setattr("boardgame_envs.support.memory.available_memory", lambda: 10**9)
    with pytest.raises(bg.OptionError, match=r"1,000,000 envs would need [\d.]+ GB"):
        gymnasium.make_vec(IDS["farming"], 10**6)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("options", SIDES)
def test_a_vector_env_pays_and_ends_as_the_single_one(options, mode):
    options = options | {"opponent": FirstLegal(), "teammate": FirstLegal()}
    many = gymnasium.make_vec(MINE, 3, autoreset_mode=mode, **options)
    stock = gymnasium.make_vec(MINE, 3, "sync", {"autoreset_mode": mode}, **options)
    for env in (many, stock):
        env.reset(seed=[4, 5, 6])
    for step in range(60):
        actions = np.array([choose(step + row) for row in range(3)])
        for ours, theirs in zip(many.step(actions)[:4], stock.step(actions)[:4], strict=True):
            np.testing.assert_array_equal(ours, theirs)
