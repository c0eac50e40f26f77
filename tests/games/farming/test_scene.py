import pytest

import boardgame_envs as bg
from boardgame_viewer.render.stage import Stage

SIZE = (640, 480)


@pytest.mark.parametrize("farmers", [2, 3, 5, 8])
def test_lands_and_cards_run_in_one_order(farmers):
    scene = Stage(bg.load_game("farming", num_players=farmers), SIZE, {}).scene
    corners = [(-y, x) for x, y in (scene.places()[seat, 0, 0] for seat in range(farmers))]
    assert corners == sorted(corners)
