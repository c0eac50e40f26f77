import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_training import calibrate, train
from tests.games import toys  # noqa: F401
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
    assert weights.widths == (140, 80) and True in weights.trained_on["random_trash"]
    with pytest.raises(bg.OptionError, match="only be made wider"):
        train(game, tmp_path / "narrow", hidden=64, **given)


def test_calibrating_mends_the_chances_and_keeps_the_policy(tmp_path):
    game, run, agent = bg.load_game("pig", goal=10), tmp_path / "run", tmp_path / "a.safetensors"
    train(game, run, steps=16, hidden=16, **SMALL)
    calibrate(run, game, agent, steps=500_000, progress=False)
    states = [game.new_state(), *decisions(game)]
    before, after = (bg.evaluate(states, each) for each in (run, agent))
    np.testing.assert_allclose(after.priors, before.priors, atol=1e-6)
    truth = bg.match(game, [agent, agent], 4000).win_rates[0]
    assert abs(after.win_chances[0, 0] - truth) < 0.03 < abs(before.win_chances[0, 0] - truth)
