import re

import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from tests.helpers import run_example


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("aec_loop.py", [], r"raccoon_0 ends with [+-][01][\s\S]*Game over"),
        ("batch_loop.py", [], r"^[1-9]\d{3} games finished; wins by seat: \[\d+, \d+, \d+\]"),
        ("maskable_ppo.py", [4096], r"wins \d+% of its games against greedy"),
        ("openspiel_mcts.py", [4], r"Game over"),
    ],
)
def test_an_example_runs(name, arguments, expected):
    assert re.search(expected, run_example(name, *arguments))


def test_the_rendering_example_draws_three_different_positions(tmp_path):
    run_example("render_pictures.py", cwd=tmp_path)
    start, middle, end = np.hsplit(np.array(Image.open(tmp_path / "farming.png")), 3)
    assert (start != middle).any() and (middle != end).any()


def test_the_data_set_holds_legal_actions_and_each_movers_return(tmp_path):
    run_example("record_dataset.py", 5, cwd=tmp_path)
    data = np.load(tmp_path / "dataset.npz")
    returns = bg.match(bg.load_game("farming"), ["pretrained", "greedy"], 5, seed=0).returns
    assert data["masks"][np.arange(len(data["actions"])), data["actions"]].all()
    assert (data["returns"] == returns[data["episodes"], data["seats"]]).all()
    assert len(data["observations"]) == len(data["actions"]) > 500
