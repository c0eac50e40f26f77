import csv
import os
import random
import shlex
import shutil

import numpy as np
import pytest
import torch

import boardgame_envs as bg
from boardgame_envs.players.loading import load_weights
from tests.games import toys
from tests.training.runs import FLAGS, small_run, weights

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
def test_a_refused_command_leaves_the_run_as_it_was(finished, tmp_path, changes, message):
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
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


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        ({"stones": 1}, {}, "nothing to learn"),
        ({"stones": 2}, {"opponent": "random", "side": "player_1"}, "nothing to learn"),
    ],
)
def test_a_learner_that_never_has_a_choice_is_refused(tmp_path, options, settings, message):
    with pytest.raises(ValueError, match=message):
        small_run(tmp_path, "heap", options=options, **settings)


def test_a_lone_team_cannot_have_an_opponent(tmp_path):
    with pytest.raises(ValueError, match="has one team"):
        small_run(tmp_path / "run", "mine", options={"miners": 1}, opponent="random")
    assert not (tmp_path / "run").exists()


def test_a_run_is_for_one_version_and_a_bare_name_resumes_it(tmp_path):
    small_run(tmp_path, "heap-v0", steps=100)
    assert small_run(tmp_path, "heap", steps=100, resume=True).steps >= 200
    assert load_weights(tmp_path).game.id == "heap-v0"
    with pytest.raises(ValueError, match="'heap-v0', and cannot resume with 'heap-v1'"):
        small_run(tmp_path, "heap-v1", resume=True)
    with pytest.raises(ValueError, match="plays heap-v0, not heap-v1"):
        bg.load_player(tmp_path, bg.load_game("heap"))


def test_a_games_names_stay_text_in_a_run_that_resumes(tmp_path, monkeypatch):
    names = (r"_$\red, team$", "=青\n_vs_")
    monkeypatch.setattr(toys.Heap1, "title", r"$\oops$")
    monkeypatch.setattr(toys.Heap1, "team_names", names)
    small_run(tmp_path, "heap", steps=100)
    before = weights(tmp_path)
    small_run(tmp_path, "heap", steps=100, resume=True)
    with open(tmp_path / "progress.csv", encoding="utf-8", newline="") as file:
        assert f"win_rate/{names[1]}_vs_greedy" in next(csv.reader(file))
    assert not np.array_equal(weights(tmp_path), before)
