"""Tianshou's DQN, with masks, learns to farm. Usage: python tianshou_dqn.py [STEPS]

Tianshou's `PettingZooEnv` works too, but there a step's successor may be another player's. The
one-side env keeps each trajectory to the learner's own decisions.
"""

import sys

import gymnasium
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import boardgame_envs  # noqa: F401 (registers the envs)


class WithMask(gymnasium.ObservationWrapper):
    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


def make_env():
    return WithMask(
        gymnasium.make("boardgame_envs/Farming-v0", opponent="random", on_illegal="raise")
    )


env, envs = make_env(), DummyVectorEnv([make_env] * 8)
network = Net(
    state_shape=env.observation_space.shape,
    action_shape=env.action_space.n,
    hidden_sizes=[128, 128],
)
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
dqn = DQN(
    policy=policy,
    optim=AdamOptimizerFactory(lr=1e-3),
    n_step_return_horizon=5,
    target_update_freq=200,
)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(
            dqn, envs, VectorReplayBuffer(50_000, 8), exploration_noise=True
        ),
        max_epochs=1,
        epoch_num_steps=int(sys.argv[1]) if len(sys.argv) > 1 else 100_000,
        collection_step_num_env_steps=256,
        update_step_num_gradient_steps_per_sample=0.05,
    )
)
games = Collector(dqn, envs).collect(n_episode=40, reset_before_collect=True)
print(f"DQN wins {(games.returns > 0).mean():.0%} of its games against random")
