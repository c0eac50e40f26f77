import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import decisions


def test_size_and_camera_can_be_set(game):
    state = decisions(game)[20]
    picture = bg.render(state, "rgb_array", size=(333, 201))
    assert (picture.shape, picture.dtype) == ((201, 333, 3), np.uint8)
    np.testing.assert_array_equal(picture, bg.render(state, size=(333, 201)))
    for camera in ({"heading": 90}, {"pitch": 20}, {"zoom": 2}):
        assert (bg.render(state, size=(333, 201), camera=camera) != picture).mean() > 0.1


@pytest.mark.parametrize(
    "bad", [{"size": (0, 0)}, {"size": 640}, {"camera": {"pitch": -5}}, {"camera": {"zom": 2}}]
)
def test_a_bad_size_or_camera_is_refused(game, bad):
    with pytest.raises(bg.OptionError):
        bg.render(game.new_state(), **bad)
