import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0


def test_another_games_loaded_option_is_refused_at_reset_and_other_keys_are_ignored():
    env = farming_v0.env()
    with pytest.raises(bg.OptionError, match="'board' is an option of trash_pandas"):
        env.reset(options={"board": "park"})
    env.reset(options={"goal": 30, "board": None, 7: 1})
    assert env.game == bg.load_game("farming")
    with pytest.raises(bg.OptionError, match="another board"):
        town = trash_pandas_v0.env(observation="vector")
        town.reset(options={"board": "alley", "state": town.game.new_state()})
