import pytest

import boardgame_envs as bg
from tests.games import lamps  # noqa: F401


def test_an_option_may_have_the_name_of_what_only_the_engine_asks():
    game = bg.load_game("lamps", defaults=3, has_greedy=True)
    assert game.options == {"defaults": 3, "has_greedy": True, "seat_range": 2}
    with pytest.raises(ValueError, match="greedy"):
        bg.load_player("greedy", game)
