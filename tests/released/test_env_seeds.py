"""What a seed gives in the Gymnasium envs is released. Never change these digests."""

import gymnasium
import pytest

import boardgame_envs  # noqa: F401
from tests.envs.seeded import CASES, IDS, digest

SINGLE = {
    "trash_pandas-random": "0b76eac6b23cc00d",
    "trash_pandas-greedy": "fb9afa2d1028e7f1",
    "farming-random": "dfa7d5a1034090b2",
    "farming-greedy": "85a26c636482dd54",
}
VECTOR = {
    "trash_pandas-random": "83fc3f17590ad876",
    "trash_pandas-greedy": "789622a040743446",
    "farming-random": "05264439125fd4ec",
    "farming-greedy": "b9caf15422c647bc",
}


def digest_of(env, resets_itself):
    def reset(seed):
        observation, info = env.reset(seed=seed)
        return observation, info["seat"]

    def step(action):
        observation, reward, terminated, truncated, info = env.step(action)
        done = terminated | truncated
        first = reset(None) if not resets_itself and done else ()
        return *first, observation, reward, info["seat"], truncated, done

    return digest(reset, step, env.unwrapped.action_masks)


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_the_released_episodes_in_one_env(case):
    name, options = CASES[case]
    assert digest_of(gymnasium.make(IDS[name], **options), False) == SINGLE[case]


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_the_released_episodes_in_a_vector_env(case):
    name, options = CASES[case]
    assert digest_of(gymnasium.make_vec(IDS[name], 3, **options), True) == VECTOR[case]
