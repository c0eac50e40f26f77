import pytest

from boardgame_envs.arena.statistics import wilson_interval


def test_wilson_intervals_match_published_values():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0.0, 0.1611), abs=1e-4)
