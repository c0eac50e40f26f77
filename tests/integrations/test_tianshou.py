import re

import gymnasium
import pytest
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector
from tianshou.env import DummyVectorEnv, PettingZooEnv

from boardgame_envs import farming_v0
from tests.helpers import run_example


def test_these_tests_run_on_the_gymnasium_that_rllib_pins():
    assert gymnasium.__version__ == "1.2.2"


def test_the_dqn_example_makes_no_illegal_move():
    assert re.search(r"DQN wins \d+% of its games", run_example("tianshou_dqn.py", 2000))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_game_goes_on_after_a_farmer_has_left():
    env = PettingZooEnv(farming_v0.raw_env(num_players=4, start_money=6, observation="vector"))
    players = [MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space) for _ in env.agents]
    everyone = MultiAgentOffPolicyAlgorithm(algorithms=players, env=env)
    envs = DummyVectorEnv([lambda: env])
    envs.seed(0)
    games = Collector(everyone, envs).collect(n_episode=10, reset_before_collect=True)
    assert games.returns.shape == (10, 4)
    assert ((games.returns == -1).sum(axis=1) + (games.returns == 0).sum(axis=1) >= 3).all()
    assert (games.returns.sum(axis=1) == -2).sum() >= 5
