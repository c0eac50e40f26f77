import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_viewer.scene.camera import Camera
from boardgame_viewer.scene.default import scene_for


@pytest.mark.parametrize("size", [(640, 300), (200, 900), (2000, 200)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("trash_pandas", {}),
        ("trash_pandas", {"board": bg.generate_board(0, 32, 6)}),
        *(("farming", {"num_players": count, "rows": 8, "cols": 3}) for count in (2, 5, 8)),
    ],
)
def test_the_whole_board_is_framed_and_each_place_is_under_its_own_pixel(name, options, size):
    scene = scene_for(bg.load_game(name, **options))
    camera = Camera(scene.bounds(), size, {"pitch": scene.pitch})
    pixels = np.array([camera.pixel_of(*centre) for centre in scene.places().values()])
    assert (pixels > 0).all() and (pixels < size).all()
    table = np.array([camera.pixel_of(x, y) for x, y, _ in scene.bounds()])
    assert (table > 0).all() and (table < size).all()
    assert (np.ptp(table, axis=0) / size).max() > 0.7
    assert [scene.place_at(*camera.ground_at(pixel)[:2]) for pixel in pixels] == list(
        scene.places()
    )
