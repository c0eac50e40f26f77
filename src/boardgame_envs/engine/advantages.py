"""Generalised advantage estimation along each team's own decisions."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from boardgame_envs.engine.batch import Batch, Step
from boardgame_envs.support.arrays import Array, read_array, require_finite
from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.validation import real_number

NONE = -1
"""In place of a decision's number."""


def estimate(
    rewards: Array,
    values: Array,
    successors: Array,
    edges: Sequence[int],
    gamma: float,
    gae_lambda: float,
) -> Array:
    """The advantage of each decision, whose successor is its team's next one in that game, or NONE.

    `edges` cut the decisions into blocks, each of which has its successors in later ones.
    """
    advantages = np.zeros_like(values)
    for start, stop in reversed(list(pairwise(edges))):
        following = successors[start:stop]
        onward = np.where(following >= 0, values[following] + gae_lambda * advantages[following], 0)
        advantages[start:stop] = rewards[start:stop] + gamma * onward - values[start:stop]
    return advantages


def advantages(
    batch: Batch,
    steps: Sequence[Step] | Step,
    values: Any,
    last_values: Any,
    *,
    gamma: float = 1.0,
    gae_lambda: float = 0.95,
    final_values: Any = None,
) -> tuple[Array, Array]:
    """An advantage and a value target for each of T decisions in each game, both (T, games).

    `steps` is the T + 1 steps up to the batch's present position, as a list or as one `Step` of
    stacked arrays. `values`, (T, games), is the value for the seat that made each decision.
    `last_values`, (games, seats), is every seat's value now, as `evaluate` gives it.

    A team is paid its seats' mean, for all that happens until its next decision, and `gamma`
    counts those decisions. A truncated game is worth nothing more, unless `final_values`,
    (T, games, seats), says what it was worth where it ended.
    """
    if not isinstance(batch, Batch):
        raise OptionError(f"advantages needs the Batch that made the steps, not {brief(batch)}")
    gamma, decay = real_number("gamma", gamma, 0, 1), real_number("gae_lambda", gae_lambda, 0, 1)
    states = batch.live_states()
    movers, rewards, terminated, truncated = _stack(steps, states.returns.shape)
    values = _read("values", values, movers[1:].shape)
    last_values = _read("last_values", last_values, states.returns.shape)
    if (movers[-1] != states.to_act).any():
        raise OptionError("the last of the steps must be the batch's latest")
    finals = (
        None if final_values is None else _read("final_values", final_values, rewards[1:].shape)
    )
    # For each team, looking forwards: what it is paid until its next decision, and which that is.
    games, count = states.rows, batch.num_games
    paid = gamma * states.team_means(np.where(states.finished, 0, last_values), games)
    following = np.full(paid.shape, NONE)
    earned, successors = np.empty(values.shape), np.empty(values.shape, np.int64)
    for time in reversed(range(len(values))):
        ended, cut = terminated[time + 1] | truncated[time + 1], truncated[time + 1]
        paid[ended], following[ended] = 0, NONE
        if finals is not None:
            paid[cut] = gamma * states.team_means(finals[time][cut], games[cut])
        paid += states.team_means(rewards[time + 1], games)
        mover = games, states.teams_of(games, movers[time])
        earned[time], successors[time] = paid[mover], following[mover]
        paid[mover], following[mover] = 0, time * count + games
    edges = range(0, values.size + 1, count)
    found = estimate(earned.ravel(), values.ravel(), successors.ravel(), edges, gamma, decay)
    found = found.reshape(values.shape)
    return found.astype(np.float32), (found + values).astype(np.float32)


def _stack(steps: Any, shape: tuple[int, ...]) -> list[Array]:
    """Who was to act, the rewards, and the two kinds of ending."""
    names = ("current_player", "rewards", "terminated", "truncated")
    if isinstance(steps, Step):
        stacked = [np.asarray(getattr(steps, name)) for name in names]
    elif isinstance(steps, Sequence) and all(isinstance(step, Step) for step in steps):
        if len({id(step.rewards) for step in steps}) < len(steps):
            raise OptionError("these steps share their arrays: make the Batch with copy=True")
        stacked = [np.array([getattr(step, name) for step in steps]) for name in names]
    else:
        raise OptionError(f"steps must be what reset and step returned, not {brief(steps)}")
    if stacked[1].shape[1:] != shape or len(stacked[1]) < 2:
        raise OptionError(
            f"expected two or more steps of this batch, with rewards of shape {shape}"
        )
    return [stacked[0].astype(np.int64), stacked[1], stacked[2] != 0, stacked[3] != 0]


def _read(name: str, given: Any, shape: tuple[int, ...]) -> Array:
    return require_finite(name, read_array(name, given, [shape], np.float64))
