"""Whenever a run is stopped, it keeps its last whole update and does no more work."""

import signal

import numpy as np
import pytest
import torch

from boardgame_envs.arena.match.matches import Match
from boardgame_training.run.folder import RunFolder
from boardgame_training.sb3.learner import Learner
from tests.helpers import FirstLegal
from tests.training.test_run_folder import contents
from tests.training.test_runs import FLAGS, small_run, weights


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


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [(FirstLegal, "act", 1500), (torch.nn.utils, "clip_grad_norm_", 7), (Match, "result", 6)],
)
def test_a_signal_stops_the_work_under_way(tmp_path, monkeypatch, owner, name, call, sent):
    handler, updates, update = signal.getsignal(sent), [], Learner.update

    def recording(learner, *args):
        update(learner, *args)
        updates.append(learner.export(learner.selfplay.batch.games[0], {}))

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "update", recording)
        ended = signal_in(patch, owner, name, call, sent)
        result = small_run(tmp_path, opponent=FirstLegal(), steps=4000)
    assert result.interrupted and len(ended) == call - 1 and signal.getsignal(sent) == handler
    assert result.steps == updates[-1].steps
    np.testing.assert_array_equal(weights(tmp_path), updates[-1].packed())
    assert 4000 <= small_run(tmp_path, opponent="random", steps=None, resume=True).steps < 4100


def test_a_signal_waits_for_a_checkpoint(tmp_path, monkeypatch):
    ended = signal_in(monkeypatch, RunFolder, "save", 2)
    result = small_run(tmp_path, checkpoint_seconds=0)
    assert result.interrupted and len(ended) >= 2
    assert 0 < RunFolder(tmp_path).load().weights.steps == result.steps < 1000


def test_an_interrupted_command_prints_one_line(boardgame, tmp_path, monkeypatch):
    signal_in(monkeypatch, Learner, "update", 2)
    status, out, err = boardgame("train", "farming", "--out", tmp_path, "--steps", 2000, *FLAGS)
    assert status == 130 and (out + err).count("\n") == 1 and "saved" in out


@pytest.mark.parametrize(("owner", "name"), [(Learner, "__init__"), (Learner, "update")])
def test_overwriting_that_is_stopped_early_leaves_the_old_run(tmp_path, monkeypatch, owner, name):
    small_run(tmp_path, steps=100)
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
