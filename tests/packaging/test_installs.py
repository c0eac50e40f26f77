"""Each way of installing works outside the checkout. `make test-package` runs these."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.helpers import ROOT

CORE_ALONE = """
import importlib.util, boardgame_envs as bg
assert not any(map(importlib.util.find_spec, ["torch", "panda3d", "pyspiel", "ray"]))
for name in ("trash_pandas", "farming"):
    print(bg.match(bg.load_game(name), ["pretrained", "random"], 50).win_rates[0])
"""


def run(*command, cwd, check=True):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def install(python, *wanted):
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    run(*pip, "--constraint", ROOT / "constraints.txt", *wanted, cwd=python.parent)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def scripts(tmp_path_factory, built):
    """The bin folder of an environment that has the wheel and no extra. Later tests add to it."""
    folder = tmp_path_factory.mktemp("env")
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder)
    install(folder / "bin" / "python", built[1])
    return folder / "bin"


def test_the_wheel_holds_three_typed_packages_and_small_weights(built):
    sizes = {item.filename: item.file_size for item in zipfile.ZipFile(built[1]).infolist()}
    packages = {name.split("/")[0] for name in sizes if "dist-info" not in name}
    assert packages == {"boardgame_envs", "boardgame_training", "boardgame_viewer"}
    assert all(f"{package}/py.typed" in sizes for package in packages)
    assert all(f"{package}/__init__.pyi" in sizes for package in packages)
    weights = [size for name, size in sizes.items() if name.endswith(".safetensors")]
    assert len(weights) == 4 and max(weights) < 2 * 10**6


def test_the_core_alone_plays_pretrained_and_writes_a_report(scripts, tmp_path):
    rates = run(scripts / "python", "-c", CORE_ALONE, cwd=tmp_path).stdout.split()
    assert len(rates) == 2 and min(map(float, rates)) > 0.9
    run(
        scripts / "boardgame",
        "balance",
        "farming",
        "--players",
        "greedy",
        "--out",
        ".",
        cwd=tmp_path,
    )
    assert "Who wins" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("extra", "command"),
    [("train", "train farming --out run"), ("viewer", "watch farming --image a.png")],
)
def test_without_an_extra_the_command_names_it(scripts, tmp_path, extra, command):
    done = run(scripts / "boardgame", *command.split(), cwd=tmp_path, check=False)
    assert done.returncode == 2 and f"pip install 'boardgame-envs[{extra}]'" in done.stderr


def test_with_the_extras_it_trains_and_renders(scripts, built, tmp_path):
    install(scripts / "python", f"{built[1]}[train,viewer]")
    train = ["train", "farming", "--out", "run", "--steps", 2000, "--json"]
    assert json.loads(run(scripts / "boardgame", *train, cwd=tmp_path).stdout)["steps"] >= 2000
    watch = ["watch", "farming", "--set", "max_rounds=1", "--players", "run", "greedy"]
    run(scripts / "boardgame", *watch, "--video", "game.mp4", cwd=tmp_path)
    assert (tmp_path / "game.mp4").stat().st_size > 10_000


@pytest.mark.parametrize("source", ["sdist", "git"])
def test_the_other_sources_install_and_run(scripts, built, tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this copy of the source is not a Git repository")
    wanted = built[0] if source == "sdist" else f"git+{ROOT.as_uri()}"
    install(scripts / "python", "--force-reinstall", "--no-deps", wanted)
    match = ["match", "farming", "--players", "pretrained", "random", "--json"]
    assert (
        json.loads(run(scripts / "boardgame", *match, cwd=tmp_path).stdout)["teams"][0]["wins"] > 90
    )
