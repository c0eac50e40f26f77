import re

import numpy as np
import pytest
from PIL import Image

from tests.helpers import ROOT, python


def run_example(name, *arguments, cwd=ROOT):
    code = f"import runpy; runpy.run_path({str(ROOT / 'examples' / name)!r}, run_name='__main__')"
    return python(code, *arguments, cwd=cwd).stdout


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("aec_loop.py", [], r"raccoon_0 ends with [+-][01][\s\S]*Game over"),
        ("batch_loop.py", [], r"^[1-9]\d{3} games finished; wins by seat: \[\d+, \d+, \d+\]"),
        ("maskable_ppo.py", [4096], r"wins \d+% of its games against greedy"),
    ],
)
def test_an_example_runs(name, arguments, expected):
    assert re.search(expected, run_example(name, *arguments))


def test_the_rendering_example_draws_three_different_positions(tmp_path):
    run_example("render_pictures.py", cwd=tmp_path)
    start, middle, end = np.hsplit(np.array(Image.open(tmp_path / "farming.png")), 3)
    assert (start != middle).any() and (middle != end).any()
