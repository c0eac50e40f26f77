"""The trained network, evaluated without torch. `players/weights.py` describes its layers.

Each layer's outputs are padded with zeros to a whole number of lanes.
"""

import math
from typing import Annotated, TypeAlias

import numpy as np

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.observations import MAX_SLOT_GROUPS
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.simd import (
    LANES,
    add_up,
    aligned,
    divide,
    load,
    multiply_add,
    rectify,
    spread,
    store,
)
from boardgame_envs.support.arrays import Array, Element, fields_of, record

MAX_WIDTH = 1024
WEIGHTS_PER_MOVE = 5_000
"""A network takes about as long over this many weights as the rules do over a move."""
GROUP = record(*fields_of("i8", "start slots features first_action kinds width"))
SHAPE = record(
    *fields_of("i8", "overview hidden head outputs num_groups first_plain num_plain num_values"),
    *fields_of("i8", "num_patches patch_size patch_width num_regions"),
    ("groups", GROUP, (MAX_SLOT_GROUPS,)),
)
Shapes: TypeAlias = Annotated[Array, SHAPE, 1]
Groups: TypeAlias = Annotated[Array, GROUP, 1]
# Where things are in the scratch array.
_FIRST, _SUMMARY = 0, MAX_WIDTH
_OUTPUTS = _SUMMARY + (1 + MAX_SLOT_GROUPS) * MAX_WIDTH


def make_scratch(shapes: Array) -> Array:
    (shape,) = shapes
    slots = (shape["groups"]["slots"] * shape["groups"]["width"]).max()
    pooled = shape["patch_width"] * shape["num_regions"]
    spare = pooled + max(slots, shape["overview"], 2 * shape["patch_size"], pooled, _OUTPUTS)
    return aligned(_OUTPUTS + shape["outputs"] + spare + 1)


@kernel
def _layer(
    weights: Array,
    width: int,
    inputs: Array,
    start: Array,
    out: Array,
    used: Array,
    rectifies: bool,
) -> None:
    """`start + inputs @ weights`, whose rows are `width` apart.

    Most inputs are 0, so `used` first lists the others.
    """
    count, column = 0, 0
    for index in range(len(inputs)):
        used[np.uint32(count)] = index
        count += inputs[index] != 0
    while column + 4 * LANES <= len(out):  # Four sums at once hide each other's wait.
        a, b = load(start, column), load(start, column + LANES)
        c, d = load(start, column + 2 * LANES), load(start, column + 3 * LANES)
        for position in range(count):
            value, at = spread(inputs[used[position]]), int(used[position]) * width + column
            a = multiply_add(value, load(weights, at), a)
            b = multiply_add(value, load(weights, at + LANES), b)
            c = multiply_add(value, load(weights, at + 2 * LANES), c)
            d = multiply_add(value, load(weights, at + 3 * LANES), d)
        for sums in (a, b, c, d):
            store(out, column, rectify(sums) if rectifies else sums)
            column += LANES
    while column < len(out):
        a = load(start, column)
        for position in range(count):
            at = int(used[position]) * width + column
            a = multiply_add(spread(inputs[used[position]]), load(weights, at), a)
        store(out, column, rectify(a) if rectifies else a)
        column += LANES


@kernel
def _dense(weights: Array, inputs: Array, out: Array, used: Array, rectifies: bool) -> Array:
    """A layer whose matrix, then bias, come first in `weights`. Gives the weights after them."""
    bias = weights[len(inputs) * len(out) :]
    _layer(weights, len(out), inputs, bias, out, used, rectifies)
    return bias[len(out) :]


@kernel
def add_products(
    numbers: Array, steps: tuple[int, int], matrix: Array, width: int, out: Array
) -> None:
    """`out += numbers @ matrix`, where `steps` are the strides of `numbers`.

    Four rows at once share each load, and hide each other's wait. The last may be done again.
    """
    rows, inner, (down, along) = len(out) // width, len(matrix) // width, steps
    for one in range(0, rows, 4):
        two, three, four = min(one + 1, rows - 1), min(one + 2, rows - 1), min(one + 3, rows - 1)
        for column in range(0, width, LANES):
            a, b = load(out, one * width + column), load(out, two * width + column)
            c, d = load(out, three * width + column), load(out, four * width + column)
            for index in range(inner):
                row, at = load(matrix, index * width + column), index * along
                a = multiply_add(spread(numbers[np.uint64(one * down + at)]), row, a)
                b = multiply_add(spread(numbers[np.uint64(two * down + at)]), row, b)
                c = multiply_add(spread(numbers[np.uint64(three * down + at)]), row, c)
                d = multiply_add(spread(numbers[np.uint64(four * down + at)]), row, d)
            store(out, one * width + column, a)
            store(out, two * width + column, b)
            store(out, three * width + column, c)
            store(out, four * width + column, d)


@kernel
def slot_layers(
    group: Element, weights: Array, vector: Array, context: Array, hidden: Array, pooled: Array
) -> None:
    """Each slot's layer, and their mean. `context` is what the whole game adds to every slot."""
    width, size = group.width, group.slots * group.width
    for column in range(0, width, LANES):
        for at in range(column, size, width):
            store(hidden, at, load(context, column))
    matrix = weights[: group.features * width]
    add_products(vector[group.start :], (group.features, 1), matrix, width, hidden[:size])
    for column in range(0, width, LANES):
        total = spread(0)
        for at in range(column, size, width):
            store(hidden, at, rectify(load(hidden, at)))
            total = multiply_add(spread(1), load(hidden, at), total)
        store(pooled, column, divide(total, spread(group.slots)))


@kernel
def slot_logit(group: Element, weights: Array, hidden: Array, kind: int, slot: int) -> float:
    width, sums = group.width, spread(0)
    for column in range(0, width, LANES):
        row = load(weights, (group.features + kind) * width + column)
        sums = multiply_add(row, load(hidden, slot * width + column), sums)
    return float(add_up(sums, weights[np.uint64((group.features + group.kinds) * width + kind)]))


@kernel
def _pool_patches(shape: Element, weights: Array, vector: Array, scratch: Array) -> Array:
    """Sum the patches' layers by region, after the outputs. Gives the weights after theirs.

    First among the weights is a table: each patch's inputs, and then its region.
    """
    width, size, spare = shape.patch_width, shape.patch_size, scratch[_OUTPUTS + shape.outputs :]
    pooled, units = spare[: shape.num_regions * width], scratch[_SUMMARY : _SUMMARY + width]
    patch, used = spare[len(pooled) :][:size], arrays.cast(spare[len(pooled) + size :], np.uint32)
    entries = shape.num_patches * (size + 1)
    table, weights = (
        arrays.cast(weights[:entries], np.uint32),
        weights[entries + -entries % LANES :],
    )
    arrays.zero(pooled)
    for start in range(0, entries, size + 1):
        for index in range(size):
            patch[index] = vector[table[np.uint64(start + index)]]
        _dense(weights, patch, units, used, True)
        for column in range(0, width, LANES):
            at = int(table[start + size]) * width + column
            store(pooled, at, multiply_add(spread(1), load(units, column), load(pooled, at)))
    return weights[(size + 1) * width :]


@kernel
def evaluate(shape: Element, weights: Array, vector: Array, scratch: Array, logits: Array) -> Array:
    """Fill `logits`, unless it is empty. Gives the values, from the observer's own clockwise."""
    first, summary = scratch[_FIRST : shape.hidden], scratch[_SUMMARY:]
    embedding, outputs = summary[: shape.hidden], scratch[_OUTPUTS : _OUTPUTS + shape.outputs]
    hidden = scratch[_OUTPUTS + shape.outputs :]
    pooled = hidden[: shape.num_regions * shape.patch_width]
    used = arrays.cast(hidden[len(pooled) :], np.uint32)
    if shape.num_patches:
        weights = _pool_patches(shape, weights, vector, scratch)
        weights = _dense(weights, vector[: shape.overview], first, used, False)
        _layer(weights, len(first), pooled, first, first, used, True)
        weights = weights[len(pooled) * len(first) :]
    else:
        weights = _dense(weights, vector[: shape.overview], first, used, True)
    weights = _dense(weights, first, embedding, used, True)
    filled = shape.hidden
    for index in range(shape.num_groups):
        group = shape.groups[index]
        weights = _dense(weights, embedding, scratch[: group.width], used, False)
        slot_layers(group, weights, vector, scratch, hidden, summary[filled:])
        for kind in range(group.kinds if len(logits) else 0):
            for slot in range(group.slots):
                action = np.uint64(group.first_action + kind * group.slots + slot)
                logits[action] = slot_logit(group, weights, hidden, kind, slot)
        size = (group.features + group.kinds) * group.width + group.kinds
        weights = weights[size + -size % LANES :]
        filled += group.width
    head = scratch[: shape.head]
    weights = _dense(weights, summary[:filled], head, used, True)
    skipped = 0 if len(logits) else shape.num_plain - shape.num_plain % LANES
    weights, bias = weights[skipped:], weights[len(head) * len(outputs) + skipped :]
    _layer(weights, len(outputs), head, bias, outputs[skipped:], used, False)
    if len(logits):
        arrays.copy(outputs[: shape.num_plain], logits[shape.first_plain :])
    return outputs[shape.num_plain : shape.num_plain + shape.num_values]


@kernel
def softmax(logits: Array, legal: Array, count: int, temperature: float, out: Array) -> None:
    """A probability for each of the first `count` legal actions."""
    best, total = -math.inf, 0.0
    for index in range(count):
        best = max(best, logits[legal[index]])
    for index in range(count):
        gap = (logits[legal[index]] - best) / temperature
        # Written so that a NaN, from absurd weights, also counts as hopeless.
        out[index] = math.exp(gap if gap > -40 else -40.0)
        total += out[index]
    for index in range(count):
        out[index] /= total
