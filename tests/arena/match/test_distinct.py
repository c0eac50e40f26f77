import numpy as np
import pytest

from boardgame_envs.arena.match.distinct import DistinctGames


def counted(fingerprints, limit):
    distinct = DistinctGames(limit)
    for part in np.array_split(fingerprints, 37):
        distinct.add(part)
    assert len(distinct.sample()) <= limit
    return distinct.count()


def test_the_count_is_exact_up_to_the_limit():
    assert counted(np.arange(5000) % 1024, 1024) == 1024


def test_above_the_limit_it_is_close_and_the_same_in_any_order():
    fingerprints = np.arange(400_000) % 200_000 * 1_000_003
    shuffled = np.random.default_rng(0).permutation(fingerprints)
    assert counted(fingerprints, 8192) == counted(shuffled, 8192)
    assert counted(shuffled, 8192) == pytest.approx(200_000, rel=0.04)
