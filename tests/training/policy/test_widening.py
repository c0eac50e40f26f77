import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_training import train
from tests.helpers import decisions

SMALL = {"tables": 8, "eval_games": 1, "variety": False, "progress": False}


def test_a_wider_start_plays_as_the_narrow_one_did(tmp_path):
    game = bg.load_game("trash_pandas")
    given = {"init": "pretrained-v0", "steps": 16, "learning_rate": 0, **SMALL}
    train(game, tmp_path, hidden=140, slot=80, **given)
    wide, narrow = (bg.evaluate(decisions(game)[:50], each) for each in (tmp_path, "pretrained-v0"))
    for ours, theirs in zip(wide, narrow, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    weights = bg.load_player(tmp_path, game).network.weights
    assert weights.widths[:2] == (140, 80) and True in weights.trained_on["random_trash"]
    with pytest.raises(bg.OptionError, match="only be made wider"):
        train(game, tmp_path / "narrow", hidden=64, **given)
