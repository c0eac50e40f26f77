"""What a seed gives in the SB3 VecEnv is released. Never change these digests."""

import pytest

from boardgame_training import make_vec_env
from tests.envs.seeded import CASES, digest

DIGESTS = {
    "trash_pandas-random": "5759039814706f60",
    "trash_pandas-greedy": "7a29282ae8e370db",
    "farming-random": "ee5886c54d355f9e",
    "farming-greedy": "3d2aefa04b284ae2",
}


def digest_of(env):
    def reset(seed):
        if seed is not None:
            env.seed(seed)
        return [env.reset()]

    def step(actions):
        observations, rewards, dones, infos = env.step(actions)
        finals = [info["terminal_observation"] for info in infos if "episode" in info]
        episodes = [[info["episode"][key] for key in "rl"] for info in infos if "episode" in info]
        return observations, rewards, finals, episodes, dones

    return digest(reset, step, env.action_masks)


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_the_released_episodes(case):
    name, options = CASES[case]
    assert digest_of(make_vec_env(name, 3, **options)) == DIGESTS[case]
