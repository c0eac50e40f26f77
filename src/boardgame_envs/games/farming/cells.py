"""Sets of cells. A land has at most 64, so a set is one integer, with bit c for cell c."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from boardgame_envs import intrinsics, kernel
from boardgame_envs.games.farming.options import Setup

Cells: TypeAlias = Any
"""An int64. Cell 63 is its sign bit, so compare a set only with 0."""
count, first = intrinsics.count_bits, intrinsics.first_bit


@kernel
def only(cell: int) -> Cells:
    """The set of one cell, or the empty set for a piece that is off the land."""
    return np.int64(cell >= 0) << np.int64(cell & 63)


@kernel
def without_first(cells: Cells) -> Cells:
    """As unsigned, since cell 63 alone would overflow."""
    bits = np.int64(cells).view(np.uint64)
    return np.uint64(bits & (bits - np.uint64(1))).view(np.int64)


@kernel
def has(cells: Cells, cell: Any) -> int:
    return (cells >> cell) & 1


@kernel
def beside(setup: Setup, cells: Cells) -> Cells:
    """Every cell that is one step up, down or sideways from one of `cells`."""
    sideways = ((cells & setup.not_last_col) << 1) | ((cells >> 1) & setup.not_last_col)
    down = (cells & setup.not_last_row) << setup.cols
    return sideways | down | ((cells >> setup.cols) & setup.not_last_row)


@kernel
def walk(setup: Setup, cells: Cells, steps: int) -> Cells:
    """Where a walk of exactly `steps` moves from one of `cells` can end. It may retrace itself."""
    for _ in range(steps):
        cells = beside(setup, cells)
    return cells


@kernel
def group_around(setup: Setup, cell: int, cells: Cells) -> Cells:
    """The part of `cells` that is joined to `cell`."""
    group = only(cell)
    while True:
        grown = group | (beside(setup, group) & cells)
        if grown == group:
            return group
        group = grown


def as_set(cells: Iterable[int]) -> Cells:
    return np.bitwise_or.reduce([np.int64(0), *map(only, cells)])


def as_list(cells: Cells) -> list[int]:
    bits = int(cells) & (2**64 - 1)
    return [cell for cell in range(bits.bit_length()) if bits >> cell & 1]
