"""Ways to turn a board that leave a game as it is, each as an order of a position's bytes."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.derived.observations import board_shape, shape_of
from boardgame_envs.authoring.layout import Layout
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError, brief, unknown

_TURNS: dict[str, Callable[[Array], Array]] = {
    "left_right": lambda board: board[:, ::-1],
    "up_down": lambda board: board[::-1],
    "half_turn": lambda board: board[::-1, ::-1],
    "diagonal": lambda board: board.T,
    "quarter_turn": np.rot90,
}


def byte_order(rules: RulesBase[Any], name: str) -> Array:
    """`data[order]` is the position with every array that covers the board turned so."""
    if not isinstance(name, str) or name not in _TURNS:
        raise RulesError(f"{rules.title} has an {unknown('symmetry', name, _TURNS)}")
    if not (shape := board_shape(rules)):
        raise RulesError(f"{rules.title} has symmetries, but no field with rows and columns")
    turned = _TURNS[name](np.arange(math.prod(shape)).reshape(shape))
    if turned.shape != shape:
        raise RulesError(f"{rules.title}: the symmetry {brief(name)} needs a square, not {shape}")
    order = np.arange(rules.layout.size)
    for boards in _boards_in(rules, rules.layout, order, shape):
        boards[:] = boards[:, turned.ravel()]
    return order


def _boards_in(
    rules: RulesBase[Any], layout: Layout, order: Array, shape: tuple[int, ...]
) -> Iterator[Array]:
    """Views of `order`, as (boards, cells, bytes)."""
    for member in layout.own_members():
        sides, size = shape_of(rules, member), member.dtype.itemsize
        items = order[member.offset :][: math.prod(sides) * size].reshape(-1, size)
        if len(member.declared.shape) >= 2 and sides[-2:] == shape:
            yield items.reshape(-1, math.prod(shape), size)
        elif isinstance(member.kind, Layout):
            for item in items:
                yield from _boards_in(rules, member.kind, item, shape)


def all_byte_orders(rules: RulesBase[Any], names: Sequence[str]) -> list[Array]:
    """Of these symmetries and all that follow from them, but for the one that changes nothing."""
    given, found = [byte_order(rules, name) for name in names], [np.arange(rules.layout.size)]
    for order in found:
        for other in given:
            if not any(np.array_equal(order[other], known) for known in found):
                found.append(order[other])
    return found[1:]
