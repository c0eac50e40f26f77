"""Forward and backward passes, a row at a time, where torch would fill memory with layers."""

import math

import numpy as np

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.signatures import Doubles, FloatRows, Floats, Ints, Masks
from boardgame_envs.compiler.simd import (
    LANES,
    divide,
    load,
    multiply_add,
    spread,
    store,
    where_positive,
)
from boardgame_envs.players.compiled.network import (
    Groups,
    add_products,
    slot_layers,
    slot_logit,
    softmax,
)
from boardgame_envs.support.arrays import Array, Element


@kernel
def _list_legal(mask: Array, legal: Array) -> int:
    count = 0
    for action in range(len(mask)):
        legal[np.uint32(count)] = action
        count += mask[action] != 0
    return count


@kernel
def _legal_in(group: Element, mask: Array, legal: Array) -> Array:
    """The group's legal actions, counted from its first."""
    own = mask[group.first_action : group.first_action + group.kinds * group.slots]
    return legal[: _list_legal(own, legal)]


@entry
def slots_forward(
    groups: Groups,
    weights: Floats,
    vectors: FloatRows,
    masks: Masks,
    contexts: FloatRows,
    logits: FloatRows,
    pooled: FloatRows,
    hidden: Floats,
    legal: Ints,
) -> None:
    """Only legal actions are given logits."""
    group = groups[0]
    arrays.zero(logits)
    for row in range(len(vectors)):
        slot_layers(group, weights, vectors[row], contexts[row], hidden, pooled[row])
        for action in _legal_in(group, masks[row], legal):
            kind, slot = divmod(np.int32(action), np.int32(group.slots))
            logits[row, action] = slot_logit(group, weights, hidden, int(kind), int(slot))


@kernel
def _add(array: Array, start: int, factor: float, lanes: Array) -> None:
    store(array, start, multiply_add(spread(factor), lanes, load(array, start)))


@entry
def slots_backward(
    groups: Groups,
    weights: Floats,
    vectors: FloatRows,
    masks: Masks,
    contexts: FloatRows,
    to_logits: FloatRows,
    to_pooled: FloatRows,
    to_contexts: FloatRows,
    to_weights: Floats,
    to_hidden: Floats,
    hidden: Floats,
    legal: Ints,
) -> None:
    """Each `to_` is the gradient with respect to the thing so named."""
    group = groups[0]
    width, features = group.width, group.features
    arrays.zero(to_weights)
    for row in range(len(vectors)):
        # Working the layers out again is quicker than fetching them.
        slot_layers(group, weights, vectors[row], contexts[row], hidden, to_contexts[row])
        for column in range(0, width, LANES):
            share = divide(load(to_pooled[row], column), spread(group.slots))
            for at in range(column, len(hidden), width):
                store(to_hidden, at, share)
        for action in _legal_in(group, masks[row], legal):
            kind, slot = divmod(np.int32(action), np.int32(group.slots))
            gradient = to_logits[row, action]
            to_weights[(features + group.kinds) * width + kind] += gradient
            for column in range(0, width, LANES):
                score, unit = (features + kind) * width + column, slot * width + column
                _add(to_hidden, unit, gradient, load(weights, score))
                _add(to_weights, score, gradient, load(hidden, unit))
        for column in range(0, width, LANES):
            total = spread(0)
            for at in range(column, len(hidden), width):
                store(to_hidden, at, where_positive(load(hidden, at), load(to_hidden, at)))
                total = multiply_add(spread(1), load(to_hidden, at), total)
            store(to_contexts[row], column, total)
        inputs = vectors[row, group.start :]
        add_products(inputs, (1, features), to_hidden, width, to_weights[: features * width])


@kernel
def _weigh_legal(logits: Array, mask: Array, legal: Array, chances: Array) -> int:
    count = _list_legal(mask, legal)
    softmax(logits, legal, count, 1.0, chances)
    return count


@entry
def draw_actions(
    logits: FloatRows,
    masks: Masks,
    draws: Floats,
    actions: Ints,
    logs: Floats,
    legal: Ints,
    chances: Doubles,
) -> None:
    """`draws` are uniform on 0 to 1. `logs` gets the logarithm of each action's chance."""
    for row in range(len(logits)):
        count = _weigh_legal(logits[row], masks[row], legal, chances)
        passed, running = 0, 0.0
        for index in range(count - 1):
            running += chances[index]
            passed += running < 1 - draws[row]
        actions[row], logs[row] = legal[passed], math.log(chances[passed])


@entry
def judge_actions(
    logits: FloatRows,
    masks: Masks,
    actions: Ints,
    logs: Floats,
    entropies: Floats,
    log_slopes: FloatRows,
    entropy_slopes: FloatRows,
    legal: Ints,
    chances: Doubles,
) -> None:
    """Each action's log chance and each row's entropy, and how both change with the logits."""
    arrays.zero(log_slopes)
    arrays.zero(entropy_slopes)
    for row in range(len(logits)):
        count, entropy = _weigh_legal(logits[row], masks[row], legal, chances), 0.0
        for index in range(count):
            action, log = legal[index], math.log(chances[index])
            entropy -= chances[index] * log
            entropy_slopes[row, action] = log
            log_slopes[row, action] = (action == actions[row]) - chances[index]
        logs[row], entropies[row] = entropy_slopes[row, actions[row]], entropy
        for index in range(count):
            log = entropy_slopes[row, legal[index]]
            entropy_slopes[row, legal[index]] = -chances[index] * (log + entropy)
