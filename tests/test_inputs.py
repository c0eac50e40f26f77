import pytest

import boardgame_envs as bg
from boardgame_envs import inputs
from tests.games import lamps  # noqa: F401


def test_read_field_holds_a_value_to_its_limits():
    game = bg.load_game("lamps", defaults=3)
    assert game.state_from_dict({"lamps": 7}).position.lit == 7
    with pytest.raises(ValueError, match="lamps must be a whole number from 0 to 7, not 8"):
        game.state_from_dict({"lamps": 8})
    with pytest.raises(bg.RulesError, match="unknown field 'lti'; did you mean 'lit'"):
        game.rules.read_field(game.new_state().position, "lti", bg.JsonValue(1, "position"))


def test_read_text_decodes_a_file_within_its_limit(tmp_path):
    (file := tmp_path / "map.txt").write_text("é\n", encoding="utf-16")
    assert inputs.read_text(file, 8).strip() == "é"
    with pytest.raises(bg.OptionError, match="above the limit of 4"):
        inputs.read_text(file, 4)
