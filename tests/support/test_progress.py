import pytest

from boardgame_envs.support.progress import counting_bar


@pytest.mark.parametrize(
    ("total", "start"),
    [(None, "2 moves played, 00:23 so far"), (1500, "2 of 1,500 moves played |")],
)
def test_a_slow_progress_line_reads_well(total, start):
    with counting_bar(total, "moves played") as bar:
        line = bar.format_meter(**bar.format_dict | {"n": 2, "elapsed": 23})
    assert line.startswith(start) and "s/" not in line
