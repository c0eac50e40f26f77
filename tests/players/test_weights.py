import pytest

import boardgame_envs as bg
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.settings import TrainingSettings


@pytest.mark.parametrize("name", ["pretrained", "champion-v0:8", "champion:8"])
def test_a_farming_agent_plays_a_land_of_any_size(name):
    player = bg.load_player(name, bg.load_game("farming"))
    for rows, cols in ((4, 4), (7, 6)):
        game = bg.load_game("farming", rows=rows, cols=cols, goal=40)
        assert bg.match(game, [player, "random"], 10).wins[0] >= 8


def test_weights_fit_any_options_that_keep_the_vector_and_the_actions():
    game = bg.load_game("mine")
    trained = PPOLearner([game], TrainingSettings(tables=1)).export(game, {})
    trained.require_fit(game.with_options(gold=9.0, depth=3), "it")
    with pytest.raises(ValueError, match="^it was trained with miners=3, not 4$"):
        trained.require_fit(game.with_options(miners=4), "it")
