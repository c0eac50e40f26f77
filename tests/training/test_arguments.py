"""What `train` takes, what its seed decides, and what it shows."""

import os
import random
import shlex

import numpy as np
import pytest
import torch

import boardgame_envs as bg
from boardgame_training.run.folder import RunFolder
from boardgame_training.settings import TrainingSettings
from tests.training.test_runs import FLAGS, small_run, weights

SEEDS = []


class Dicey:
    def __init__(self, game, seed):
        SEEDS.append(seed)
        self.rng = random.Random(f"{seed} {random.random()}")

    def act(self, state):
        return self.rng.choice(state.legal_actions())


def test_the_seed_decides_an_imported_opponent(tmp_path):
    seen = []
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        SEEDS.clear()
        random.seed(name)
        small_run(tmp_path / name, steps=300, seed=seed, opponent=f"{__name__}:Dicey")
        seen.append(list(SEEDS))
    assert seen[0] == seen[1] != seen[2]
    np.testing.assert_array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))


def test_the_callers_generators_are_left_as_they_were(tmp_path):
    def draws_after(work):
        random.seed(5), np.random.seed(5), torch.manual_seed(5)
        work()
        return random.random(), np.random.random(), torch.rand(1).item()

    def failing():
        with pytest.raises(ZeroDivisionError):
            small_run(tmp_path, resume=True, shaping=lambda _: 1 / 0)

    plain = draws_after(lambda: None)
    assert draws_after(lambda: small_run(tmp_path, steps=100)) == draws_after(failing) == plain


@pytest.mark.skipif(os.name != "posix", reason="the quoting is a POSIX shell's")
@pytest.mark.parametrize(
    ("out", "printed"),
    [("champion", "./champion"), ("MCTS:5", "./MCTS:5"), ("my run", "'my run'"), ("-a", "./-a")],
)
def test_the_name_that_is_printed_plays_the_run(boardgame, tmp_path, monkeypatch, out, printed):
    monkeypatch.chdir(tmp_path)
    text = boardgame("train", "farming", f"--out={out}", "--steps", 100, *FLAGS)[1]
    assert text.splitlines()[0].endswith(f"The player is {printed}")
    player = bg.load_player(*shlex.split(printed), bg.load_game("farming"))
    assert player.network.weights.widths.hidden == 16


def test_a_game_trains_as_its_name_and_options_do(tmp_path):
    game = bg.load_game("farming", goal=60)
    small_run(tmp_path / "a", game, steps=100)
    small_run(tmp_path / "b", options={"goal": 60}, steps=100)
    np.testing.assert_array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert small_run(tmp_path / "b", game, steps=100, resume=True).steps >= 200
    with pytest.raises(ValueError, match="goal=60"):
        small_run(tmp_path / "a", bg.load_game("farming"), resume=True)


def test_the_options_that_count_as_set_rebuild_the_game():
    assert bg.load_game("trash_pandas").options_set() == {}
    usual = bg.load_game("farming").options
    game = bg.load_game("farming", **usual | {"variant": "playtest_2"})
    assert bg.load_game("farming", **game.options_set()) == game


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"resume": "pretrained"}, "resume must be True or False"),
        ({"overwrite": "no"}, "overwrite must be True or False"),
        ({"options": ["goal"]}, "options must be a dict"),
        ({"shaping": "money"}, "shaping must be a function"),
        ({"rollout": 2**22, "batch_size": 2**22, "slot": 1024}, r"would need [\d,.]+ GB"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        small_run(tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("shaping", [lambda _: None, lambda seen: seen, lambda s: s[:, 0] * np.nan])
def test_shaping_must_give_a_number_for_each_observation(tmp_path, shaping):
    with pytest.raises(ValueError, match="potentials must (have shape \\(16,\\)|be finite)"):
        small_run(tmp_path, shaping=shaping)


def test_a_short_run_has_many_points_and_the_same_weights(tmp_path):
    small_run(tmp_path / "many", steps=4000, rollout=128, eval_every=TrainingSettings.eval_every)
    small_run(tmp_path / "two", steps=4000, rollout=128, eval_every=10**9)
    many, two = (RunFolder(tmp_path / name).load().progress.log for name in ("many", "two"))
    assert (len(many), len(two)) == (21, 2)
    np.testing.assert_array_equal(weights(tmp_path / "many"), weights(tmp_path / "two"))


def test_the_shipped_games_train_with_their_released_settings():
    farming, trash_pandas = (
        TrainingSettings.usual_for(bg.load_game(n)) for n in ("farming", "trash_pandas")
    )
    both = {"truncation_reward": -1, "batch_size": 2048}
    assert farming == TrainingSettings(entropy=0.003, **both)
    changes = {"slot": 48, "epochs": 3, "entropy": 0.012, "gamma": 0.998, "gae_lambda": 0.9}
    assert trash_pandas == TrainingSettings(**both, **changes)
