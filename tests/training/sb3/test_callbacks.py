import csv

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.callbacks import CheckpointCallback

from boardgame_training import make_vec_env
from boardgame_training.run.folder import RunFolder
from tests.training.runs import SHORT_FARMING, Listener, tiny_run, weights


def test_callbacks_hear_true_steps_and_can_log_and_stop(tmp_path):
    listener, calls = Listener(stop_at=300), []
    saver = CheckpointCallback(12, str(tmp_path / "zips"))
    callbacks = [listener, saver, lambda known, _: calls.append(known["dones"].shape) or True]
    result = tiny_run(tmp_path, steps=10_000, callback=callbacks)
    names, steps = zip(*listener.heard, strict=True)
    assert names == ("start", *["rollout", "gathered"] * (len(names) // 2 - 1), "rollout", "end")
    assert result.steps == steps[-3] == RunFolder(tmp_path).load().weights.steps > 0
    assert 300 <= steps[-1] <= 316 and set(calls) == {(16,)} and not result.interrupted
    saved = MaskablePPO.load(path := min((tmp_path / "zips").iterdir()))
    assert path.name == f"rl_model_{saved.num_timesteps}_steps.zip" and path.stat().st_size < 10**5
    *_, row = csv.DictReader((tmp_path / "progress.csv").read_text().splitlines())
    assert float(row["callback/mine/steps"]) == steps[-1] and "train/loss" in row
    tiny_run(tmp_path, resume=True, callback=(later := Listener()))
    assert later.heard[0] == ("start", result.steps)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_stock_evaluation_callback_reaches_the_log(tmp_path):
    env = make_vec_env(SHORT_FARMING, 1, opponent="random")
    tiny_run(
        tmp_path, callback=MaskableEvalCallback(env, n_eval_episodes=1, eval_freq=15, verbose=0)
    )
    assert {"callback/eval/mean_reward", "train/loss"} <= {
        *RunFolder(tmp_path).load().progress.log[-1]
    }


def test_a_callback_that_stops_at_once_replaces_no_run(tmp_path):
    tiny_run(tmp_path)
    before = weights(tmp_path)
    with pytest.raises(ValueError, match="was not replaced"):
        tiny_run(tmp_path, overwrite=True, callback=Listener(stop_at=0))
    np.testing.assert_array_equal(weights(tmp_path), before)
