import functools
import gc
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.scene.view import check_view

SMALL = (160, 120)


def test_two_envs_render_at_once():
    envs = [
        module.env(render_mode="rgb_array", render_size=SMALL)
        for module in (farming_v0, trash_pandas_v0)
    ]
    for env in envs:
        env.reset(seed=0)
    alone = [bg.render(env.game_state, size=SMALL) for env in envs]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(lambda env: [env.render() for _ in range(5)][-1], envs))
    np.testing.assert_array_equal(together, alone)
    envs[0].close()
    envs[1].step(envs[1].game.parse_action("move S"))
    assert (envs[1].render() != alone[1]).any()


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="reads Linux's /proc")
def test_200_open_and_close_cycles_leave_memory_flat():
    state = bg.load_game("farming", rows=3, cols=3).new_state()

    def megabytes_after(cycles):
        for _ in range(cycles):
            with Renderer(check_view((320, 240))) as renderer:
                renderer.draw(Keyframe(state))
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    warm = megabytes_after(20)
    assert megabytes_after(200) - warm < 10


def test_rendering_works_in_a_subproc_vec_env_worker():
    from stable_baselines3.common.vec_env import SubprocVecEnv

    name = "boardgame_envs:boardgame_envs/Farming-v0"
    make = functools.partial(
        gymnasium.make, name, side="player_0", render_mode="rgb_array", render_size=SMALL
    )
    expected = bg.render(bg.load_game("farming").new_state(), size=SMALL)
    envs = SubprocVecEnv([make], start_method="fork")
    envs.reset()
    np.testing.assert_array_equal(envs.get_images()[0], expected)
    envs.close()
