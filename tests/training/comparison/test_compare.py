import json
import shutil
from dataclasses import replace

import pytest
from matplotlib.image import imread

from boardgame_training.run.folder import RunFolder
from tests.helpers import python
from tests.training.runs import small_run, tiny_run


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """`mixed` has one seed of each of the others."""
    folder = tmp_path_factory.mktemp("runs")
    for name, steps in (("short", 16), ("long", 20_000)):
        settings = {"algorithm": "search", "hidden": 32, "eval_every": 10_000}
        small_run(folder / name, "connect_four", seeds=3, steps=steps, **settings)
        number = int(name == "long")
        shutil.copytree(folder / name / "seed-0", folder / "mixed" / f"seed-{number}")
    return folder


def rows_of(boardgame, *folders):
    status, out, err = boardgame("compare", *folders, "--games", 150, "--json")
    assert status == 0, err
    return json.loads(out)["rows"]


def test_more_training_is_rated_higher_and_unlike_seeds_widen_an_interval(boardgame, runs):
    short, long, mixed = rows_of(boardgame, runs / "short", runs / "long", runs / "mixed")
    assert [row["seeds"] for row in (short, long, mixed)] == [3, 3, 2]
    assert short["elo"] < mixed["elo"] < long["elo"]
    assert short["elo"] + mixed["elo"] + long["elo"] == pytest.approx(3000, abs=0.2)
    assert mixed["interval"][0] < short["interval"][0] < long["interval"][1] < mixed["interval"][1]


def test_a_lone_run_has_no_rating(boardgame, runs):
    [row] = rows_of(boardgame, runs / "long" / "seed-1")
    assert row["seeds"] == 1 and row["elo"] is None and row["steps"] >= 20_000


def test_it_needs_no_torch(runs, tmp_path):
    code = """
import sys
sys.modules.update(dict.fromkeys(["torch", "tensorboard", "stable_baselines3", "filelock"]))
from boardgame_envs.cli.main import main
sys.exit(main(["compare", "--import", "examples/games/connect_four.py", *sys.argv[1:]]))
"""
    done = python(code, runs / "short", runs / "long", "--games", 5, "--plot", tmp_path / "a.png")
    assert "95% interval" in done.stdout and imread(tmp_path / "a.png").std() > 0


def test_a_plot_replaces_only_a_plot(boardgame, runs, tmp_path):
    plot, flags = tmp_path / "a.png", ("compare", runs / "mixed", "--games", 1, "--plot")
    assert boardgame(*flags, plot)[0] == boardgame(*flags, plot, "--by", "steps")[0] == 0
    plot.write_text("mine")
    assert boardgame(*flags, plot)[0] == boardgame(*flags, tmp_path / "a.txt")[0] == 2
    assert plot.read_text() == "mine"


def test_a_stock_policy_is_rated_and_a_users_class_is_not(boardgame, tmp_path):
    tiny_run(tmp_path / "ours")
    tiny_run(tmp_path / "stock", policy="MlpPolicy")
    saved = RunFolder(tmp_path / "stock").load()
    renamed = replace(saved.weights, own=saved.weights.own._replace(name="os.abort"))
    RunFolder(tmp_path / "class").save(replace(saved, weights=renamed))
    assert "class is not rated" in boardgame("compare", *tmp_path.iterdir(), "--games", 1)[2]
    rows = rows_of(boardgame, *(tmp_path / name for name in ("ours", "stock", "class")))
    assert [row["elo"] is None for row in rows] == [False, False, True]


def test_a_mistake_is_one_line(boardgame, runs, finished, tmp_path):
    for folder, problem in [
        (tmp_path, "neither a training run nor a folder of seeds"),
        (runs / "long" / "seed-0", "given twice"),
        (finished, "is one of farming-v0"),
    ]:
        status, _, err = boardgame("compare", runs / "long", folder)
        assert status == 2 and problem in err and err.count("\n") == 1
