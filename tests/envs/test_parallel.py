import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test, state_test

import boardgame_envs as bg
from tests.games.secret_games import played

TAKE, REST, LEAVE = range(3)


def make(name="cave", kind="parallel", **options):
    return pettingzoo.make(kind, f"boardgame_envs/{name}-v0", **options)


def by_agent(*actions):
    return {f"player_{seat}": action for seat, action in enumerate(actions)}


@pytest.mark.filterwarnings("ignore:.*forfeited")
@pytest.mark.parametrize("name", ["goofspiel", "cave"])
def test_pettingzoos_own_tests_pass(name):
    parallel_api_test(make(name))
    parallel_seed_test(lambda: make(name))
    state_test(make(name, "aec"), make(name))


def test_a_game_of_turns_is_refused():
    with pytest.raises(bg.OptionError, match=r"kuhn-v0 is played in turns.*aec"):
        make("kuhn")


@pytest.mark.parametrize("observation", ["planes", "vector"])
@pytest.mark.parametrize("options", [{}, {"cavers": 4, "depth": 5}, {"max_moves": 7}])
def test_it_plays_the_aec_envs_game(observation, options, tmp_path):
    env, turns = (make("cave", k, observation=observation, **options) for k in ("parallel", "aec"))
    rng = np.random.default_rng(0)
    for seed in range(20):
        seen, totals = env.reset(seed=seed)[0], dict.fromkeys(env.agents, 0.0)
        turns.reset(seed=seed)
        while env.agents:
            actions = {a: rng.choice(np.flatnonzero(seen[a]["action_mask"])) for a in env.agents}
            for agent, action in actions.items():
                if not turns.game_state.is_over:
                    assert turns.agent_selection == agent
                    assert data_equivalence(turns.observe(agent), seen[agent], exact=True)
                    turns.step(action)
            seen, rewards, terminations, truncations, _ = env.step(actions)
            totals = {agent: total + rewards.get(agent, 0) for agent, total in totals.items()}
        assert all(turns.terminations[agent] == each for agent, each in terminations.items())
        assert all(turns.truncations[agent] == each for agent, each in truncations.items())
        env.replay().save(tmp_path / "game.json")
        assert bg.Replay.load(tmp_path / "game.json") == turns.replay()
        assert list(totals.values()) == turns.game_state.returns


def test_a_seat_that_leaves_is_paid_and_terminated_at_once():
    env = make()
    env.reset(options={"state": played("cave", 2)})
    env.step(by_agent(TAKE, REST, REST))
    seen, rewards, terminations, _, _ = env.step(by_agent(LEAVE, REST, REST))
    assert (rewards, terminations) == (by_agent(3, 0, 0), by_agent(True, False, False))
    assert env.agents == ["player_1", "player_2"] and not seen["player_0"]["action_mask"].any()
    assert list(env.step({"player_1": REST, "player_2": REST})[0]) == ["player_1", "player_2"]
    with pytest.raises(RuntimeError, match="call reset"):
        env.step({})


@pytest.mark.parametrize(
    ("actions", "on_illegal", "error"),
    [
        (by_agent(TAKE, TAKE, LEAVE), "raise", "not legal for player_2"),
        (by_agent(TAKE, TAKE), "forfeit", "no action is given for player_2"),
        (by_agent(TAKE, LEAVE, 0.5), "forfeit", "one integer"),
        (by_agent(TAKE, TAKE, TAKE, TAKE), "forfeit", "unknown agent"),
        ([TAKE] * 3, "forfeit", "must be a dict"),
    ],
)
def test_a_refused_step_changes_nothing(actions, on_illegal, error):
    env = make(on_illegal=on_illegal)
    env.reset(seed=0)
    before = env.replay(), env.state().tobytes()
    with pytest.raises(bg.IllegalActionError, match=error):
        env.step(actions)
    assert (env.replay(), env.state().tobytes()) == before


def test_a_forfeit_ends_the_game_before_any_action_takes_effect():
    env = make()
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeited"):
        _, rewards, terminations, _, infos = env.step(by_agent(TAKE, LEAVE, TAKE))
    assert rewards == by_agent(0, -1, 0) and all(terminations.values())
    assert infos == by_agent({}, {"illegal_action": True}, {})
    assert env.replay().last_state().key() == env.game_state.key()
    assert not env.game_state.position.loot.any()


def test_it_cannot_start_in_the_middle_of_a_turn():
    with pytest.raises(bg.OptionError, match="already chosen"):
        make().reset(options={"state": played("cave", 2, TAKE)})


def test_a_copy_plays_on_alike():
    env = make()
    env.reset(seed=3)
    envs = env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    first, *others = (each.step(by_agent(TAKE, REST, TAKE)) for each in envs)
    assert all(data_equivalence(first, other) for other in others)
