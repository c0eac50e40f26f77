"""A model whose answers are easy to foresee."""

import numpy as np

import boardgame_envs as bg
from tests.games import toys  # noqa: F401


def last_legal(value=0.5, columns=()):
    def forward(observations, masks):
        logits = 100.0 * np.tile(np.arange(masks.shape[1]), (len(masks), 1))
        return logits, np.full((len(masks), *columns), value)

    return bg.Model(forward, name="last")
