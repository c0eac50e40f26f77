import copy
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from pettingzoo.test.state_test import state_test
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from boardgame_envs.authoring import registry
from boardgame_envs.envs.aec import BoardGameEnv
from tests.envs.sides import DIG, LEAVE
from tests.games import toys
from tests.helpers import decisions, random_states

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SETUPS = [
    (trash_pandas_v0, {}),
    (trash_pandas_v0, {"random_trash": True}),
    *((farming_v0, {"num_players": count}) for count in (2, 3, 4, 8)),
    (farming_v0, {"variant": "playtest_2"}),
]


def play_out(env, seed=0):
    """Finish the game at random. Returns each step's agent, reward, flags and observation."""
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        seen.append((agent, reward, terminated, truncated, observation["observation"].tobytes()))
        legal = np.flatnonzero(observation["action_mask"])
        env.step(None if terminated or truncated else rng.choice(legal))
    return seen


TABLES = [{"miners": 1}, {"miners": 5}, {"miners": 4, "paired": True}, {"max_moves": 9}]


@pytest.mark.parametrize("observation", ["planes", "vector"])
@pytest.mark.parametrize(("module", "options"), SETUPS)
def test_pettingzoos_own_checks(module, options, observation):
    def make():
        env = module.env(observation=observation, **options)
        for agent in env.possible_agents:
            env.action_space(agent).seed(0)
        env.reset(seed=0)
        return env

    api_test(make(), num_cycles=500)
    seed_test(make, num_cycles=100)
    state_test(make(), turn_based_aec_to_parallel(make()))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["trash_pandas", "farming"])
def test_rewards_from_last_add_up_to_the_returns(name, seed):
    options = {"num_players": 5, "start_money": 6} if name == "farming" else {"trash_to_win": 1}
    env = pettingzoo.make("aec", f"boardgame_envs/{name}-v0", **options)
    env.reset(seed=seed)
    seen = play_out(env, seed)
    totals = [sum(step[1] for step in seen if step[0] == agent) for agent in env.possible_agents]
    assert totals == env.game_state.returns
    assert any(totals)


def test_a_farmer_who_leaves_is_paid_at_once_and_steps_out_at_the_end():
    env = farming_v0.raw_env(num_players=3, spinner=(1, 0, 0), max_rounds=3)
    position = next(s for s in decisions(env.game) if s.to_dict()["round"] == 1).to_dict()
    position["players"][1] |= {"money": 0, "plants": []}
    env.reset(seed=0, options={"state": env.game.state_from_dict(position)})
    while not any(env.rewards.values()):
        env.step(env.game_state.legal_actions()[0])
    assert env.rewards == {"player_0": 0, "player_1": -1, "player_2": 0}
    assert "player_1" in env.agents and not any(env.terminations.values())
    assert [step[:4] for step in play_out(env)[-3:]] == [
        ("player_0", 0, False, True),
        ("player_1", -1, True, False),
        ("player_2", 0, False, True),
    ]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_game_has_the_same_future(game, duplicate):
    env = BoardGameEnv(game)
    env.reset(seed=4)
    for _ in range(25):
        env.step(env.game_state.legal_actions()[0])
    twin = duplicate(env)
    assert play_out(twin) == play_out(env)
    assert twin.replay() == env.replay()


def test_only_the_agent_to_act_has_a_mask(game):
    env = BoardGameEnv(game)
    env.reset(seed=0)
    assert [env.observe(agent)["action_mask"].any() for agent in env.agents] == [True, False, False]


def test_an_illegal_action_forfeits_for_the_team():
    env = trash_pandas_v0.env()
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="deliver"):
        env.step(env.game.parse_action("deliver"))
    assert env.rewards == {"human_0": -1, "human_1": -1, "raccoon_0": 0}
    assert all(env.terminations.values()) and not any(env.truncations.values())
    assert env.infos["human_0"]["illegal_action"]


@pytest.mark.parametrize(
    ("make", "action"),
    [(trash_pandas_v0.raw_env, 31), *((trash_pandas_v0.env, bad) for bad in (None, 1.0, 41, -1))],
)
def test_a_refused_action_changes_nothing(make, action):
    env = make()
    env.reset(seed=0)
    with pytest.raises(bg.IllegalActionError):
        env.step(action)
    assert env.replay().moves == () and not any(env.terminations.values())


@pytest.mark.parametrize("call", ["step(0)", "last()", "observe('player_0')", "agent_iter()"])
def test_reset_comes_first(call):
    with pytest.raises(RuntimeError, match="reset"):
        eval(f"farming_v0.env().{call}")


def test_a_starting_position_is_copied_and_lasts_one_episode(game):
    start, env = decisions(game)[30], BoardGameEnv(game)
    before = start.to_dict()
    env.reset(seed=0, options={"state": start})
    assert env.game_state.to_dict() == before
    play_out(env)
    env.reset()
    assert start.to_dict() == before and env.replay().start is None


def test_a_finished_game_is_no_starting_position(game):
    *_, finished = random_states(game)
    with pytest.raises(bg.OptionError, match="over"):
        BoardGameEnv(game).reset(options={"state": finished})


def test_the_board_changes_only_where_the_spaces_allow():
    board = bg.generate_board(0, 7, 7)
    env = trash_pandas_v0.env(observation="vector")
    env.reset(options={"board": board})
    env.reset()
    assert env.game_state.game.options["board"] == board and env.state() in env.state_space
    with pytest.raises(bg.OptionError, match="spaces"):
        trash_pandas_v0.env().reset(options={"board": board})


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
