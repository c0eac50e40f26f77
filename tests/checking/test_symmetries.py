import pytest

import boardgame_envs as bg
from tests.games.toys import connect_four


def test_a_true_symmetry_passes_and_a_false_one_is_named():
    @bg.register("upside_down-v0")
    class UpsideDown(connect_four.ConnectFour):
        symmetries = ("left_right", "up_down")

    assert bg.check_game("connect_four", games=3).games == 3
    with pytest.raises(bg.RulesError, match="symmetry 'up_down' does not hold"):
        bg.check_game("upside_down", games=3)
