import csv
import dataclasses
import errno
import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import boardgame_envs as bg
from boardgame_envs.players import run_pointer
from boardgame_envs.players.loading import load_weights
from boardgame_training import train
from boardgame_training.run.folder import RunFolder
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.selfplay.league import League
from tests.helpers import COMMAND

SMALL = {
    **{"tables": 16, "rollout": 512, "batch_size": 128, "hidden": 16, "slot": 8},
    **{"snapshot_every": 500, "eval_every": 1000, "eval_games": 4},
}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]


def small_run(out, game="farming", **kwargs):
    return train(game, out, progress=False, **({"steps": 2000} | SMALL | kwargs))


def shipped_weights(name):
    return bg.load_player("pretrained", bg.load_game(name)).network.weights


def weights(run):
    return load_weights(run).packed()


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
    assert np.abs(weights(tmp_path) - before.weights.packed()).max() < 0.01


def start_training(out):
    flags = ["--out", out, "--minutes", "5", "--checkpoint-seconds", "0", *FLAGS]
    process = subprocess.Popen([*COMMAND, "train", "farming", *flags], stdout=subprocess.PIPE)
    while not (out / "run.json").exists() or run_pointer.current_checkpoint(out) < 3:
        assert process.poll() is None
        time.sleep(0.05)
    return process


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


@pytest.mark.parametrize("writes", [0, 2, 9, 10, 12, 16])
def test_a_full_disk_leaves_a_player_that_resumes(tmp_path, monkeypatch, writes):
    steps = small_run(tmp_path, steps=1000).steps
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


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "--resume"),
        ({"resume": True, "game": "trash_pandas"}, "game='farming'"),
        ({"resume": True, "options": {"goal": 50}}, "without setting goal"),
        ({"resume": True, "options": {"num_players": 2}}, "without setting num_players"),
        ({"resume": True, "hidden": 32}, "hidden=16"),
        ({"resume": True, "steps": None}, "used up its budget"),
        ({"overwrite": True, "device": "abacus"}, "abacus"),
        ({"overwrite": True, "gama": 0.9}, "did you mean 'gamma'"),
    ],
)
def test_a_refused_command_leaves_the_run_as_it_was(tmp_path, changes, message):
    small_run(tmp_path, steps=100)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(ValueError, match=message):
        small_run(tmp_path, **changes)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_overwriting_starts_afresh(tmp_path):
    small_run(tmp_path)
    assert (
        small_run(tmp_path, steps=100, overwrite=True).steps == load_weights(tmp_path).steps < 200
    )


def test_a_saved_opponent_is_a_label_that_is_never_loaded(tmp_path):
    small_run(tmp_path, steps=100, opponent="tests.helpers:FirstLegal", side="player_1")
    with pytest.raises(ValueError, match="give --opponent again"):
        small_run(tmp_path, resume=True)


def test_shaping_changes_what_is_learned(tmp_path):
    money = bg.load_game("farming").observation_names("vector").index("me.money")
    small_run(tmp_path / "plain")
    small_run(tmp_path / "shaped", shaping=lambda vectors: vectors[:, money])
    assert not np.array_equal(weights(tmp_path / "plain"), weights(tmp_path / "shaped"))
    with pytest.raises(ValueError, match="shaped by .*lambda"):
        small_run(tmp_path / "shaped", resume=True)


def test_an_option_that_was_set_cannot_change_on_resuming(tmp_path):
    small_run(tmp_path, steps=100, options={"goal": 60})
    assert small_run(tmp_path, steps=100, options={"goal": 60}, resume=True).steps >= 200
    with pytest.raises(ValueError, match="goal=60"):
        small_run(tmp_path, options={"goal": 50}, resume=True)


@pytest.mark.filterwarnings("ignore:.*stranded")
def test_a_users_board_that_gets_a_warning_is_still_trained_on_with_random_trash():
    game = bg.load_game("trash_pandas", trash_to_win=6)
    plan = Curriculum.plan(game, ("trash_to_win",), variety=True, seed=0)
    on_park = [v for v in plan.training if v.options["board"] == game.options["board"]]
    assert plan.evaluation.options["random_trash"] and len(on_park) >= 16


def test_training_varies_all_but_the_options_that_were_set():
    game = bg.load_game("trash_pandas", raccoon_speed=3)
    seen = Curriculum.plan(game, ("raccoon_speed",), variety=True, seed=0).trained_on({})
    assert seen["raccoon_speed"] == [3] and len(seen["board"]) > 40 and len(seen["start_poop"]) > 1
    seen = Curriculum.plan(bg.load_game("farming"), (), variety=True, seed=0).trained_on({})
    assert seen["num_players"] == [2, 3, 4]


def test_the_league_favours_the_snapshots_that_the_learner_loses_to():
    shipped, league = shipped_weights("trash_pandas"), League(size=2)
    league.add(shipped)
    league.add(shipped)
    hard, easy = league.snapshots
    for result in [0, 0, 1] * 200:
        for role in (0, 1):
            hard.record(role, result if role else 1)
            easy.record(role, 1)
    rng = np.random.default_rng(0)
    draws = [league.draw(rng) for _ in range(100)]
    assert sum(snapshot is hard and role == 1 for snapshot, role in draws) > 90


def test_a_full_pool_spans_the_whole_run():
    league = League(size=5)
    for steps in range(1, 101):
        league.add(dataclasses.replace(shipped_weights("farming"), steps=steps))
    kept = [snapshot.weights.steps for snapshot in league.snapshots]
    assert (len(kept), kept[0], kept[-1]) == (5, 1, 100) and max(np.diff(kept)) < 60
