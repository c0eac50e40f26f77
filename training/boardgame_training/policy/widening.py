"""Gives our network more units, and leaves what it computes as it was."""

from dataclasses import replace

import numpy as np

from boardgame_envs.players.architecture import Architecture, Widths
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.arrays import Array
from boardgame_training.policy.network import SlotNetwork


def widened(weights: Weights, widths: Widths) -> Weights:
    """New units start at random, from torch's generator, and no old unit listens to them yet.

    The number of values may also fall, to the observer's own.
    """
    old, new = weights.architecture, Architecture.named(weights.names, widths)
    tensors: dict[str, Array] = {}
    for name, fresh in SlotNetwork(new).state_dict().items():
        tensors[name], known = fresh.numpy(), weights.tensors[name][: len(fresh)]
        rows = tensors[name][: len(known)]
        rows[:] = 0
        joins = (old.joins, new.joins) if name == "head.weight" else ([], [])
        for piece, start in zip(np.split(known, joins[0], axis=-1), [0, *joins[1]], strict=True):
            rows[..., start : start + piece.shape[-1]] = piece
    return replace(weights, widths=widths, tensors=tensors)
