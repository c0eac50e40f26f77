"""Dice: a small random generator (SFC32) whose whole state is four numbers for each game.

Its 32-bit words are held in 64-bit integers, so nothing overflows, compiled or not.
"""

import numpy as np

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.support.arrays import Array

WORD = 2**32 - 1
CHANCE_STREAM, PLAYER_STREAM = 0, 1


def make_dice(seed: int | None, count: int, stream: int = CHANCE_STREAM, first: int = 0) -> Array:
    """Dice for games `first` onwards. Each game's depend only on the seed and its number."""
    generator = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(stream,)))
    generator.advance(4 * first)
    return (generator.random_raw((count, 4)) >> np.uint64(32)).astype(np.int64)


@kernel
def next_word(dice: Array) -> int:
    a, b, c, counter = dice[0], dice[1], dice[2], dice[3]
    word: int = (a + b + counter) & WORD
    dice[0] = b ^ (b >> 9)
    dice[1] = (c + (c << 3)) & WORD
    dice[2] = (((c << 21) | (c >> 11)) + word) & WORD
    dice[3] = (counter + 1) & WORD
    return word


@kernel
def below(dice: Array, limit: int) -> int:
    """Uniform on 0 … limit − 1."""
    return (next_word(dice) * limit) >> 32


@kernel
def weighted(dice: Array, weights: Array, count: int) -> int:
    """An index below `count`, in proportion to its weight."""
    total = 0.0
    for index in range(count):
        total += weights[index]
    target = total * (next_word(dice) + 0.5) / (WORD + 1)
    # Counting, where a search would stop early, leaves no branch to mispredict.
    passed, running = 0, 0.0
    for index in range(count):
        running += weights[index]
        passed += running < target
    return passed
