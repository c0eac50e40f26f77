import pytest

import boardgame_envs as bg
from boardgame_training.algorithms import choose_algorithm
from boardgame_training.run.folder import RunFolder
from boardgame_training.settings import TrainingSettings
from tests.games import toys
from tests.training.mines import PASS, collect
from tests.training.runs import small_run


def test_the_shipped_games_train_by_ppo_and_never_gain_by_delay(game):
    assert choose_algorithm(game, {}, {}).algorithm == "ppo"
    assert TrainingSettings.usual_for(game).truncation_reward == game.return_range[0]


def test_by_default_being_cut_short_costs_nothing_and_the_discount_is_the_usual_one():
    game = bg.load_game("mine", miners=1, max_moves=5)
    selfplay, returns = collect([game], lambda: PASS, gamma=0.9)
    assert selfplay.games_truncated > 10 and not returns.any()


def test_a_games_own_settings_give_way_to_the_users(tmp_path, monkeypatch):
    monkeypatch.setattr(toys.Mine, "training_settings", {"epochs": 2, "entropy": 0.5})
    small_run(tmp_path, "mine", steps=100, entropy=0.25)
    settings = RunFolder(tmp_path).load().settings
    assert (settings.epochs, settings.entropy) == (2, 0.25)
    monkeypatch.setattr(toys.Mine, "training_settings", {"epoch": 2})
    with pytest.raises(bg.RulesError, match="training_settings of mine-v0.*'epochs'"):
        small_run(tmp_path, "mine", overwrite=True)
