import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import boardgame_envs as bg
from boardgame_envs.players import run_pointer
from boardgame_envs.players.loading import load_weights
from boardgame_training import train
from boardgame_training.run.evaluation import Evaluation
from boardgame_training.run.folder import RunFolder
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.settings import TrainingSettings
from tests.helpers import COMMAND, FirstLegal
from tests.training.runs import FLAGS, contents, packed, small_run, weights


def start_training(out):
    flags = ["--out", out, "--minutes", "5", "--checkpoint-seconds", "0", *FLAGS]
    process = subprocess.Popen([*COMMAND, "train", "farming", *flags], stdout=subprocess.PIPE)
    while not (out / "run.json").exists() or run_pointer.current_checkpoint(out) < 3:
        assert process.poll() is None
        time.sleep(0.05)
    return process


def signal_in(monkeypatch, owner, name, call, sent=signal.SIGINT):
    """Send a signal as the function is called for that time. The list has the calls that ended."""
    original, begun, ended = getattr(owner, name), [], []

    def signalling(*args, **kwargs):
        begun.append(1)
        if len(begun) == call:
            signal.raise_signal(sent)
        result = original(*args, **kwargs)
        ended.append(1)
        return result

    monkeypatch.setattr(owner, name, signalling)
    return ended


def test_a_short_run_has_many_points_and_the_same_weights(tmp_path):
    small_run(tmp_path / "many", steps=4000, rollout=128, eval_every=TrainingSettings.eval_every)
    small_run(tmp_path / "two", steps=4000, rollout=128, eval_every=10**9)
    many, two = (RunFolder(tmp_path / name).load().progress.log for name in ("many", "two"))
    assert (len(many), len(two)) == (21, 2)
    np.testing.assert_array_equal(weights(tmp_path / "many"), weights(tmp_path / "two"))


@pytest.mark.parametrize("name", ["trash_pandas", "farming"])
def test_a_run_is_a_player_with_logs_for_each_side(boardgame, tmp_path, name):
    status, out, _ = boardgame("train", name, "--out", tmp_path, "--steps", 2000, "--json", *FLAGS)
    game, result = bg.load_game(name), json.loads(out)
    assert status == 0 and 2000 <= result["steps"] < 2100 and result["seconds"] > 0
    for player in (tmp_path, tmp_path / "agent.safetensors"):
        assert len(bg.match(game, [player, player], 2).returns) == 2
    rows = list(csv.DictReader((tmp_path / "progress.csv").read_text().splitlines()))
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    for side in game.rules.team_names:
        tag = f"win_rate/{side}_vs_greedy"
        assert [e.value for e in events.Scalars(tag)] == [float(row[tag]) for row in rows]
    assert int(rows[-1]["steps"]) == result["steps"]
    assert (tmp_path / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    about = json.loads((tmp_path / "settings.json").read_text())
    assert about["settings"]["tables"] == 16 and "torch" in about["versions"]


def test_the_same_seed_and_steps_give_the_same_weights(tmp_path):
    small_run(tmp_path / "a", seed=1)
    small_run(tmp_path / "b", seed=1, checkpoint_seconds=0)
    small_run(tmp_path / "c", seed=2)
    np.testing.assert_array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert not np.array_equal(weights(tmp_path / "a"), weights(tmp_path / "c"))


def test_resuming_carries_on_with_everything(tmp_path):
    small_run(tmp_path)
    before = RunFolder(tmp_path).load()
    train("farming", tmp_path, steps=600, resume=True, progress=False)
    after = RunFolder(tmp_path).load()
    assert 600 <= after.weights.steps - before.weights.steps < 700
    assert after.settings == before.settings
    assert after.optimiser["first.bias.step"] > before.optimiser["first.bias.step"] > 0
    assert (
        [old.weights.steps for old in after.pool][: len(before.pool)]
        == [old.weights.steps for old in before.pool]
        != []
    )
    log = after.progress.log
    assert log[: len(before.progress.log)] == before.progress.log != log
    rates = [row["train/learning_rate"] for row in log[1:]]
    assert rates == sorted(rates, reverse=True)
    assert np.abs(weights(tmp_path) - packed(before.weights)).max() < 0.01


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot send these signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_stopped_run_is_a_player_and_resumes(tmp_path, name, status):
    sent = getattr(signal, name)
    process = start_training(tmp_path)
    try:
        with pytest.raises(ValueError, match="another process"):
            small_run(tmp_path, resume=True)
    finally:
        process.send_signal(sent)
        out, _ = process.communicate()
    steps = load_weights(tmp_path).steps
    assert process.returncode == status and steps > 0
    assert sent == signal.SIGKILL or f"{steps:,} steps" in out.decode()
    assert small_run(tmp_path, steps=500, resume=True).steps >= steps + 500


@pytest.fixture(scope="module")
def with_a_pool(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with a pool")
    return folder, small_run(folder, steps=1000).steps


@pytest.mark.parametrize("writes", [0, 2, 9, 10, 12, 16])
def test_a_full_disk_leaves_a_player_that_resumes(with_a_pool, tmp_path, monkeypatch, writes):
    folder, steps = with_a_pool
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    allowed = iter(range(writes))

    def filling_up(_):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling_up)
        with pytest.raises(OSError, match="No space left"):
            small_run(tmp_path, resume=True, checkpoint_seconds=0)
    assert load_weights(tmp_path).steps >= steps
    assert not list(tmp_path.rglob(".partial*"))
    assert small_run(tmp_path, steps=100, resume=True).steps > steps


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [
        (FirstLegal, "act", 1500),
        (torch.nn.utils, "clip_grad_norm_", 7),
        (Evaluation, "on_the_way", 2),
    ],
)
def test_a_signal_stops_the_work_under_way(tmp_path, monkeypatch, owner, name, call, sent):
    handler, updates, update = signal.getsignal(sent), [], PPOLearner.update

    def recording(learner, *args):
        update(learner, *args)
        updates.append(learner.export(learner.selfplay.batch.games[0], {}))

    with monkeypatch.context() as patch:
        patch.setattr(PPOLearner, "update", recording)
        ended = signal_in(patch, owner, name, call, sent)
        result = small_run(tmp_path, opponent=FirstLegal(), steps=4000)
    assert result.interrupted and len(ended) == call - 1 and signal.getsignal(sent) == handler
    assert result.steps == updates[-1].steps
    np.testing.assert_array_equal(weights(tmp_path), packed(updates[-1]))
    assert 4000 <= small_run(tmp_path, opponent="random", steps=None, resume=True).steps < 4100


def test_a_signal_waits_for_a_checkpoint(tmp_path, monkeypatch):
    ended = signal_in(monkeypatch, RunFolder, "save", 2)
    result = small_run(tmp_path, checkpoint_seconds=0)
    assert result.interrupted and len(ended) >= 2
    assert 0 < RunFolder(tmp_path).load().weights.steps == result.steps < 1000


def test_an_interrupted_command_prints_one_line(boardgame, tmp_path, monkeypatch):
    signal_in(monkeypatch, PPOLearner, "update", 2)
    status, out, err = boardgame("train", "farming", "--out", tmp_path, "--steps", 2000, *FLAGS)
    assert err.startswith("Training with ppo") and err.count("\n") == 1
    assert status == 130 and out.count("\n") == 1 and "saved" in out


@pytest.mark.parametrize(("owner", "name"), [(PPOLearner, "__init__"), (PPOLearner, "update")])
def test_overwriting_that_is_stopped_early_leaves_the_old_run(
    finished, tmp_path, monkeypatch, owner, name
):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    before = contents(tmp_path)
    signal_in(monkeypatch, owner, name, 1, signal.SIGTERM)
    with pytest.raises(KeyboardInterrupt):
        small_run(tmp_path, overwrite=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kind", [RuntimeError, PermissionError, ValueError])
def test_what_a_users_code_raises_reaches_them_and_finished_work_is_kept(tmp_path, kind):
    calls = iter(range(100))

    def shaping(seen):
        if next(calls, None) is None:
            raise kind("my own message")
        return seen[:, 0]

    with pytest.raises(kind, match="^my own message$"):
        small_run(tmp_path, shaping=shaping)
    assert RunFolder(tmp_path).load().weights.steps >= 1024
    before = contents(tmp_path)
    with pytest.raises(kind, match="^my own message$"):
        small_run(tmp_path, shaping=shaping, overwrite=True)
    assert contents(tmp_path) == before
