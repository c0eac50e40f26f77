"""Compares our vector envs with the stock ones."""

import numpy as np

NO_DICE = {"side": "raccoon", "max_rounds": 3}


def assert_same(ours, stock):
    assert type(ours) is type(stock)
    if isinstance(ours, dict):
        assert set(ours) == set(stock)
        assert_same([ours[key] for key in stock], list(stock.values()))
    elif isinstance(ours, np.ndarray) and ours.dtype != object:
        np.testing.assert_array_equal(ours, stock, strict=True)
    elif isinstance(ours, tuple | list | np.ndarray):
        for pair in zip(ours, stock, strict=True):
            assert_same(*pair)
    else:
        assert ours == stock


def agree(envs, use):
    ours, stock = map(use, envs)
    assert_same(ours, stock)
    return ours
