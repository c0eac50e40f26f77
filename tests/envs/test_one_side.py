import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import boardgame_envs as bg
from tests.envs.sides import HEAP, MINE, PASS, SIDES, choose
from tests.helpers import FirstLegal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRASH_PANDAS, FARMING = "boardgame_envs/TrashPandas-v0", "boardgame_envs/Farming-v0"


def play_out(env, seed):
    _, info = env.reset(seed=seed)
    seats, rewards, done = [], [], False
    while not done:
        assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
        seats.append(env.unwrapped.game_state.current_player)
        _, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
        rewards.append(reward)
        done = terminated or truncated
    return set(seats), rewards


def seats_of(env, side):
    game = env.unwrapped.game
    named = dict(zip(game.rules.team_names, game.teams, strict=True))
    return list(named.get(side) or [game.agents.index(side or "player_0")])


@pytest.mark.parametrize("observation", ["planes", "vector"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        (TRASH_PANDAS, {"side": "raccoon"}),
        (TRASH_PANDAS, {"side": "humans", "random_trash": True, "opponent": "random"}),
        (TRASH_PANDAS, {"side": "human_1", "teammate": "random"}),
        *((FARMING, {"num_players": count, "opponent": "random"}) for count in (2, 3, 8)),
    ],
)
def test_gymnasiums_and_sb3s_own_checks(name, options, observation):
    env = gymnasium.make(name, observation=observation, **options).unwrapped
    check_env(env, skip_render_check=True)
    sb3_check_env(env)


@pytest.mark.parametrize(
    ("side", "seats"), [("humans", {0, 1}), ("human_1", {1}), ("raccoon", {2})]
)
def test_the_learner_decides_only_for_its_side_and_gets_its_return(side, seats):
    env = gymnasium.make(TRASH_PANDAS, side=side, opponent="greedy", teammate="random")
    seen, rewards = play_out(env, seed=0)
    assert seen == seats
    assert rewards == [0] * (len(rewards) - 1) + [-1]


def test_the_default_farmer_is_a_random_seat():
    env = gymnasium.make(FARMING, num_players=3)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(20)} == {0, 1, 2}


def test_the_episode_ends_when_the_learner_leaves_the_table():
    env = gymnasium.make(FARMING, num_players=6, start_money=5)
    endings = [(play_out(env, seed)[1][-1], env.unwrapped.game_state.is_over) for seed in range(10)]
    assert (-1, False) in endings


def test_a_new_opponent_sits_down_at_the_next_episode():
    env = gymnasium.make(FARMING, side="player_0", opponent="random").unwrapped
    env.reset(seed=0)
    env.set_opponent(FirstLegal())
    assert env.replay().players == ("learner", "random-v0")
    env.reset()
    assert env.replay().players == ("learner", "FirstLegal")


def test_a_copy_keeps_the_opponents_dice():
    env = gymnasium.make(FARMING, opponent="random").unwrapped
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    for each in (env, twin):
        for _ in range(12):
            each.step(each.action_masks().argmax())
    assert twin.replay() == env.replay()


def test_the_native_vector_env_plays_as_the_single_one_and_resets_on_the_next_step():
    options = {"side": "player_1", "opponent": "greedy", "num_players": 3}
    single, many = gymnasium.make(FARMING, **options), gymnasium.make_vec(FARMING, 3, **options)
    assert many.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP
    assert type(many.unwrapped).__name__ == "OneSideVectorEnv"
    (expected, _), (observations, infos) = single.reset(seed=7), many.reset(seed=7)
    done = False
    while not done:
        np.testing.assert_array_equal(observations[0], expected)
        actions = infos["action_mask"].argmax(axis=1)
        expected, reward, done, _, _ = single.step(actions[0])
        observations, rewards, terminated, _, infos = many.step(actions)
        assert (rewards[0], terminated[0]) == (reward, done)
    np.testing.assert_array_equal(observations[0], expected)
    _, rewards, terminated, _, infos = many.step(infos["action_mask"].argmax(axis=1))
    assert (rewards[0], terminated[0], infos["action_mask"][0].sum()) == (0, False, 5)


def test_a_vector_env_forfeits_only_the_offending_game():
    envs = gymnasium.make_vec(TRASH_PANDAS, 2, side="humans")
    envs.reset(seed=0)
    _, rewards, terminated, truncated, infos = envs.step(np.array([32, 31]))
    assert rewards.tolist() == [0, -1] and not truncated.any()
    assert terminated.tolist() == infos["illegal_action"].tolist() == [False, True]


def test_a_mistyped_side_gets_the_nearest():
    with pytest.raises(bg.OptionError, match="'raccoon'"):
        gymnasium.make(TRASH_PANDAS, side="racoon")


@pytest.mark.parametrize("options", SIDES)
def test_the_learner_is_paid_its_seats_mean_until_they_have_all_left(options):
    env, paid_early = gymnasium.make(MINE, **options), False
    seats = seats_of(env, options.get("side"))
    for seed in range(20):
        env.reset(seed=seed)
        state, rewards, done = env.unwrapped.game_state, [], False
        while not done:
            _, reward, terminated, truncated, _ = env.step(choose(seed + len(rewards)))
            rewards.append(reward)
            done, has_left = terminated or truncated, all(state.finished[x] for x in seats)
            assert sum(rewards) == np.mean([state.returns[seat] for seat in seats])
            assert done == (has_left or state.is_over)
            assert truncated == (state.truncated and not has_left)
        paid_early |= any(rewards[:-1])
    assert paid_early


def test_a_game_that_ends_before_the_learner_moves_is_paid_at_the_first_step():
    options = {"stones": 2, "side": "player_1"}
    single, many = gymnasium.make(HEAP, **options), gymnasium.make_vec(HEAP, 1, **options)
    assert not single.reset()[1]["action_mask"].any() and not many.reset()[1]["action_mask"].any()
    assert single.step(0)[1:4] == tuple(x[0] for x in many.step([0])[1:4]) == (-1, True, False)


def test_an_episode_from_a_position_has_the_whole_limit_of_moves():
    state = bg.load_game("mine", miners=1, max_moves=5).new_state()
    for move in (0, PASS, PASS, PASS):
        state.apply(move)
    for env in (gymnasium.make_vec(MINE, 1, x, miners=1, max_moves=5) for x in (None, "sync")):
        env.reset(options={"state": state})
        assert [env.step([PASS])[3][0] for _ in range(5)] == [False] * 4 + [True]


@pytest.mark.parametrize(("name", "opponent"), [("Heap", "greedy-v0"), ("Pig", "random-v0")])
def test_the_default_opponent_is_greedy_where_there_is_one(name, opponent):
    env = gymnasium.make(f"boardgame_envs/{name}-v0", side="player_0").unwrapped
    env.reset()
    assert env.replay().players == ("learner", opponent)
