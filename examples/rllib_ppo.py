"""RLlib's PPO, with masks, and one policy for the Humans and one for the Raccoon.

Usage: python rllib_ppo.py [ITERATIONS]. To use a cluster, set RAY_ADDRESS, and raise ENV_RUNNERS.
"""

import sys

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.algorithms.ppo.torch.default_ppo_torch_rl_module import DefaultPPOTorchRLModule
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env

from boardgame_envs import trash_pandas_v0

ENV_RUNNERS = 2


class MaskedPPO(DefaultPPOTorchRLModule):
    """The stock network sees the vector, and the mask then rules out illegal actions."""

    def _forward(self, batch, **kwargs):
        return self._masked(super()._forward, batch)

    def _forward_train(self, batch, **kwargs):
        return self._masked(super()._forward_train, batch)

    def compute_values(self, batch, embeddings=None):
        return super().compute_values({"obs": batch["obs"]["observation"]}, embeddings)

    def _masked(self, forward, batch):
        outputs = forward({"obs": batch["obs"]["observation"]})
        illegal = batch["obs"]["action_mask"] == 0
        outputs["action_dist_inputs"] = outputs["action_dist_inputs"].masked_fill(illegal, -1e9)
        return outputs


def make_env(_=None):
    # raw_env raises on an illegal action, where env would forfeit the game.
    return PettingZooEnv(trash_pandas_v0.raw_env(observation="vector", random_trash=True))


def team_of(agent, *_, **__):
    return "raccoon" if agent.startswith("raccoon") else "humans"


if __name__ == "__main__":
    ray.init(include_dashboard=False)
    register_env("trash_pandas", make_env)
    vector = make_env().observation_space["human_0"]["observation"]
    config = (
        PPOConfig()
        # RLlib's own check of an env ignores the mask.
        .environment("trash_pandas", disable_env_checking=True)
        .env_runners(num_env_runners=ENV_RUNNERS)
        .fault_tolerance(restart_failed_env_runners=False)
        .multi_agent(policies={"humans", "raccoon"}, policy_mapping_fn=team_of)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedPPO, observation_space=vector))
        .training(train_batch_size_per_learner=4000, minibatch_size=500, num_epochs=4, lr=1e-3)
    )
    algorithm = config.build_algo()
    for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 20):
        result = algorithm.train()
        steps = result["env_runners"]["num_module_steps_sampled_lifetime"]
        losses = {team: result["learners"][team]["total_loss"] for team in steps}
        print(*(f"{team}: {steps[team]:.0f} steps, loss {losses[team]:.3f};" for team in steps))
    algorithm.stop()
