"""The envs with games unlike the shipped ones."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from boardgame_envs.authoring import registry
from tests.envs.test_aec import play_out
from tests.games import toys
from tests.helpers import FirstLegal, python

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore:.*out of date")
MINE, HEAP = "boardgame_envs/Mine-v0", "boardgame_envs/Heap-v0"
DIG, PASS, LEAVE = range(3)
TABLES = [{"miners": 1}, {"miners": 5}, {"miners": 4, "paired": True}, {"max_moves": 9}]
SIDES = [
    {"miners": 1},
    {"miners": 5, "side": "player_3"},
    {"miners": 4, "paired": True, "side": "team_1"},
    {"miners": 4, "paired": True, "side": "player_2"},
    {"max_moves": 9, "side": "player_0"},
]


@pytest.mark.parametrize("observation", ["planes", "vector"])
@pytest.mark.parametrize(
    ("name", "options"),
    [*((path.stem, {}) for path in sorted(toys.EXAMPLES.glob("*.py"))), ("mine", TABLES[2])],
)
def test_pettingzoos_and_gymnasiums_own_checks(name, options, observation):
    listing, options = registry.find(name), options | {"observation": observation}

    def make():
        return pettingzoo.make("aec", listing.pettingzoo_id, **options)

    api_test(make(), num_cycles=300)
    seed_test(make, num_cycles=50)
    check_env(gymnasium.make(listing.gymnasium_id, **options).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("options", TABLES)
def test_each_agents_rewards_add_up_to_its_return(options):
    env = pettingzoo.make("aec", "boardgame_envs/mine-v0", **options)
    for seed in range(10):
        env.reset(seed=seed)
        seen = play_out(env, seed)
        totals = [sum(x[1] for x in seen if x[0] == agent) for agent in env.possible_agents]
        assert totals == env.game_state.returns


def test_the_limit_of_moves_truncates_a_seat_with_gold_and_not_one_that_left():
    env = pettingzoo.make("aec", "boardgame_envs/mine-v0", miners=2, max_moves=4)
    env.reset(seed=0)
    leaver = env.agent_selection
    env.step(LEAVE)
    digger = env.agent_selection
    env.step(DIG)
    assert env.rewards[digger] != 0 == env.rewards[leaver]
    assert env.truncations == {leaver: False, digger: True}
    assert env.terminations == {leaver: True, digger: False}


def seats_of(env, side):
    game = env.unwrapped.game
    named = dict(zip(game.rules.team_names, game.teams, strict=True))
    return list(named.get(side) or [game.agents.index(side or "player_0")])


def choose(step):
    return LEAVE if step % 7 == 4 else DIG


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


@pytest.mark.parametrize(("version", "reward"), [(0, 1), (1, -1)])
def test_each_version_plays_its_own_rules_and_takes_only_its_own_states(version, reward):
    env = gymnasium.make(f"boardgame_envs/Heap-v{version}", stones=1, side="player_0")
    env.reset()
    assert env.step(0)[1] == reward
    other = bg.load_game(f"heap-v{1 - version}", stones=1).new_state()
    with pytest.raises(bg.OptionError, match=f"heap-v{1 - version}"):
        env.reset(options={"state": other})


def test_the_v0_modules_stay_at_version_0():
    code = """
import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
for name, module in (("farming", farming_v0), ("trash_pandas", trash_pandas_v0)):
    bg.register(f"{name}-v1")(type("Newer", (type(bg.load_game(name).rules),), {}))
    print(bg.load_game(name).version, module.env().game.version)
"""
    assert python(code).stdout.split() == ["1", "0"] * 2


def test_another_games_loaded_option_is_refused_at_reset_and_other_keys_are_ignored():
    env = farming_v0.env()
    with pytest.raises(bg.OptionError, match="'board' is an option of trash_pandas"):
        env.reset(options={"board": "park"})
    env.reset(options={"goal": 30, "board": None, 7: 1})
    assert env.game == bg.load_game("farming")
    with pytest.raises(bg.OptionError, match="another board"):
        town = trash_pandas_v0.env(observation="vector")
        town.reset(options={"board": "alley", "state": town.game.new_state()})
