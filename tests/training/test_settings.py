import pytest

import boardgame_envs as bg
from boardgame_training.run.folder import RunFolder
from boardgame_training.settings import TrainingSettings
from tests.games import toys
from tests.training.mines import PASS, collect
from tests.training.runs import small_run


def test_the_shipped_games_train_with_their_released_settings():
    farming, trash_pandas = (
        TrainingSettings.usual_for(bg.load_game(n)) for n in ("farming", "trash_pandas")
    )
    both = {"truncation_reward": -1, "batch_size": 2048}
    assert farming == TrainingSettings(entropy=0.003, **both)
    changes = {"slot": 48, "epochs": 3, "entropy": 0.012, "gamma": 0.998, "gae_lambda": 0.9}
    assert trash_pandas == TrainingSettings(**both, **changes)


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
