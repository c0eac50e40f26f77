import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0
from tests.helpers import python


def fingerprint(seed):
    """A digest of play through a threaded batch, an env and a match."""
    game, seen = bg.load_game("trash_pandas", random_trash=True), hashlib.sha256()
    batch = bg.Batch(game, 64, seed, threads=2)
    batch.reset()
    for _ in range(40):
        seen.update(batch.step(batch.random_actions()).observations)
    env = farming_v0.env()
    env.reset(seed)
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        seen.update(observation["observation"])
        env.step(None if terminated or truncated else observation["action_mask"].argmax())
    seen.update(bg.match(game, ["greedy", "pretrained"], 20, seed).returns)
    return seen.hexdigest()


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_child_process_plays_as_its_parent_does(method):
    code = f"""
import multiprocessing
from tests.test_concurrency import fingerprint
print(fingerprint(0))
with multiprocessing.get_context({method!r}).Pool(1) as pool:
    print(pool.apply_async(fingerprint, [0]).get(200))
"""
    assert python(code).stdout.split() == [fingerprint(0)] * 2


def test_threads_that_start_together_play_as_they_would_alone():
    code = """
from concurrent.futures import ThreadPoolExecutor
from tests.test_concurrency import fingerprint
print(*ThreadPoolExecutor(6).map(fingerprint, range(6)))
"""
    assert python(code).stdout.split() == [fingerprint(seed) for seed in range(6)]


def test_threads_can_share_a_game():
    game = bg.load_game("farming")
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda _: bg.match(game, ["greedy", "random"], 300).returns, range(4))
        )
    assert all((returns == results[0]).all() for returns in results)
