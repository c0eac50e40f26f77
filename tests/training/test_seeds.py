import json

import numpy as np
import pytest

from boardgame_training import train
from boardgame_training.run.folder import RunFolder
from boardgame_training.sb3.learner import PPOLearner
from tests.training.run.test_loop import signal_in
from tests.training.runs import FLAGS, contents, shared_curves, tiny_run, weights


def seeds_run(out, **changes):
    return tiny_run(out, **{"seeds": 3, "algorithm": "ppo"} | changes)


def test_each_seed_is_the_run_that_it_would_be_alone(tmp_path):
    result = seeds_run(tmp_path / "all", seeds=2, seed=4)
    alone = seeds_run(tmp_path / "one", seeds=None, seed=5)
    np.testing.assert_array_equal(weights(tmp_path / "all" / "seed-1"), weights(tmp_path / "one"))
    assert len(result.seeds) == 2 and result.seeds[1].steps == alone.steps
    assert result.games["player_0_vs_random"] == 4


def test_resuming_finishes_the_seeds_with_the_first_ones_settings(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        signal_in(patch, PPOLearner, "update", 4)
        stopped = seeds_run(tmp_path, seed=7)
    assert stopped.interrupted and len(stopped.seeds) == 2 and not (tmp_path / "seed-2").exists()
    before = contents(tmp_path / "seed-0")
    with shared_curves():
        result = train("farming", tmp_path, seeds=3, resume=True, progress=False)
    assert contents(tmp_path / "seed-0") == before and not result.interrupted
    assert all(256 <= each.steps < 350 for each in result.seeds)
    first, last = (RunFolder(tmp_path / f"seed-{n}").load() for n in (0, 2))
    assert vars(last.settings) == vars(first.settings) | {"seed": 9}
    assert last.weights.game == first.weights.game
    with pytest.raises(ValueError, match="used up its budget"):
        train("farming", tmp_path, seeds=3, resume=True, progress=False)


def test_overwriting_leaves_no_old_seed_beside_a_new_one(tmp_path, monkeypatch):
    seeds_run(tmp_path, seeds=2)
    (tmp_path / "seed-1" / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for changes, problem in [
        ({}, "already holds a run"),
        ({"seeds": 1, "overwrite": True}, "also holds seed-1"),
        ({"seeds": None}, "give --seeds"),
        ({"seeds": 0}, "seeds"),
    ]:
        with pytest.raises(ValueError, match=problem):
            seeds_run(tmp_path, **changes)
    with pytest.raises(ValueError, match="holds a single run"):
        seeds_run(tmp_path / "seed-0")
    assert contents(tmp_path) == before
    signal_in(monkeypatch, PPOLearner, "update", 2)
    assert seeds_run(tmp_path, seeds=2, overwrite=True).interrupted
    left = {path.name for path in (tmp_path / "seed-1").rglob("*") if path.is_file()}
    assert left - {".lock"} == {"notes.txt"}
    assert len(seeds_run(tmp_path, seeds=2, resume=True).seeds) == 2


def test_the_command_gives_one_document_for_all(boardgame, tmp_path):
    flags = "--out", tmp_path, "--steps", 100, "--seeds", 2, *FLAGS
    with shared_curves():
        status, out, _ = boardgame("train", *flags, "--json", "--eval-against", "mcts:3", "pig")
        text = boardgame("train", "pig", *flags, "--overwrite")[1]
    result = json.loads(out)
    rates = [each["win_rates"]["player_0_vs_mcts:3"] for each in result["seeds"]]
    assert status == 0 and result["win_rates"]["player_0_vs_mcts:3"] == np.mean(rates)
    assert "mean of 2 seeds" in text and "Rating" in text
