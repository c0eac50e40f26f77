"""The changes that `tune` tries where none are named, and how large a change is."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from boardgame_envs.arena.fairness.grid import Options
from boardgame_envs.arena.fairness.rows import Row
from boardgame_envs.engine.game import Game

_STEP = 0.1
"""Of an option's present value. A whole number moves by 1 at least."""
_MOST_PAIRS = 200


def neighbours(present: Game) -> list[Options]:
    """Each numeric option up to two steps either way, and each two of them by one step."""
    declared, values = present.listing.declared, present.options
    names = [
        name
        for name, option in declared.items()
        if option.annotation in (int, float) and name != declared.seats_option
    ]

    def moved(name: str, steps: int) -> Options:
        step = abs(values[name]) * _STEP
        step = max(1, round(step)) if declared[name].annotation is int else step or _STEP
        return {name: round(values[name] + steps * step, 10)}

    alone = [moved(name, steps) for name in names for steps in (-1, 1, -2, 2)]
    pairs = [
        moved(first, one) | moved(second, other)
        for first, second in itertools.combinations(names, 2)
        for one, other in itertools.product((-1, 1), repeat=2)
    ]
    return alone + (pairs if len(pairs) <= _MOST_PAIRS else [])


def changes_in(row: Row, present: Game) -> Options:
    """A value that is read from a file stays as it was given."""
    now, loaded = row.match.game.options, present.listing.declared.loaded
    return {
        name: given if name in loaded else now[name]
        for name, given in row.options.items()
        if now[name] != present.options[name]
    }


def by_size(rows: Sequence[Row], present: Game) -> list[list[Row]]:
    """In groups of equal size: the fewest options changed, and then the fewest steps.

    An option's step is the least gap between its values. Any other change is one step.
    """
    changes = {row: changes_in(row, present) for row in rows}
    steps: dict[str, Any] = {}
    for name, option in present.listing.declared.items():
        if option.annotation in (int, float):
            values = {present.options[name], *(it[name] for it in changes.values() if name in it)}
            steps[name] = np.diff(sorted(values)).astype(float).min(initial=math.inf)

    def size(row: Row) -> tuple[int, float]:
        lengths = (
            abs(value - present.options[name]) / steps[name] if name in steps else 1
            for name, value in changes[row].items()
        )
        return len(changes[row]), round(sum(lengths), 6)

    return [list(group) for _, group in itertools.groupby(sorted(rows, key=size), size)]
