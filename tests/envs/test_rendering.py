import gymnasium
import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.scene.view import check_view
from tests.helpers import greedy_replay, python
from tests.viewer.pictures import ROLL, after, frames_of

SMALL = (160, 120)


def test_record_video(tmp_path):
    env = gymnasium.make(
        "boardgame_envs/TrashPandas-v0", side="raccoon", render_mode="rgb_array", render_size=SMALL
    )
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"), disable_logger=True)
    env.reset(seed=0)
    for _ in range(4):
        env.step(32)
    env.close()
    assert len(frames_of(next(tmp_path.rglob("*.mp4")))) == 5


def test_vector_envs_render_each_game():
    envs = gymnasium.make_vec(
        "boardgame_envs/Farming-v0", 2, render_mode="rgb_array", render_size=SMALL
    )
    envs.reset(seed=0)
    assert [picture.shape for picture in envs.render()] == [(120, 160, 3)] * 2


def test_without_the_extra_one_line_gives_the_install_command():
    code = (
        "import sys; sys.modules['panda3d'] = None; from boardgame_envs.cli.main import main;"
        "sys.exit(main(['watch', 'farming']))"
    )
    done = python(code, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install 'boardgame-envs[viewer]'" in done.stderr


def test_render_draws_weights_only_when_asked(game):
    state = list(greedy_replay(game).states())[30]
    seen, plain = bg.evaluate([state], "pretrained"), bg.render(state)
    drawn = bg.render(state, weights=seen.priors[0], win_chances=seen.win_chances[0])
    is_magenta = [(abs(x - np.array([196, 22, 140])).sum(axis=2) < 9).any() for x in (plain, drawn)]
    assert is_magenta == [False, True]
    np.testing.assert_array_equal(bg.render(state), plain)


@pytest.mark.parametrize(
    "bad", [{"weights": [1]}, {"weights": [np.nan, 0]}, {"weights": "ab"}, {"win_chances": [2, 0]}]
)
def test_bad_weights_are_refused(bad):
    with pytest.raises(bg.OptionError, match=next(iter(bad))):
        bg.render(bg.load_game("pig").new_state(), **bad)


def test_an_env_draws_its_last_roll():
    env = gymnasium.make("boardgame_envs/Pig-v0", side="player_0", render_mode="rgb_array")
    env.reset(seed=0)
    env.step(ROLL)
    keyframe = after(env.unwrapped.game, *env.unwrapped.replay().moves)
    with Renderer(check_view()) as renderer:
        np.testing.assert_array_equal(env.render(), renderer.draw(keyframe))
    assert keyframe.outcome
