"""Entry points that go over a game again: as it was, or as it may have been."""

import numpy as np

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.layout import KEY_START
from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import Actions, ByteRows, Doubles, Games, IntRows, Ints
from boardgame_envs.engine.compiled import moves
from boardgame_envs.support.arrays import Array

_KEY_WORD = KEY_START // 8


@entry
def replay(games: Games, positions: ByteRows, played: Ints, legal: Actions, odds: Doubles) -> bool:
    """Fill each row from the one before. False if a move cannot be played."""
    for step in range(len(played)):
        arrays.copy(positions[step], positions[step + 1])
        state = as_position(positions[step + 1])
        if not moves.is_allowed(games[0], state, played[step], legal, odds):
            return False
        moves.apply(games[0], state, played[step])
    return True


@kernel
def _looks_like(data: Array, view: Array, kept: Array) -> bool:
    words, difference = arrays.cast(data, np.int64), 0
    for word in range(_KEY_WORD, len(kept)):
        difference |= (words[word] ^ view[word]) & kept[word]
    return difference == 0


@entry
def branch(
    games: Games,
    positions: ByteRows,
    view: Ints,
    kept: Ints,
    legal: Actions,
    odds: Doubles,
    children: ByteRows,
    origins: IntRows,
    chances: Doubles,
) -> int:
    """List every position that one move leads to, if its `kept` bits are those of `view`.

    Each has its parent and its move in `origins`, and its chance if seats move at random.
    """
    game, count = games[0], 0
    for parent in range(len(positions)):
        state, total = as_position(positions[parent]), 0.0
        is_chance = state.to_act == CHANCE
        options = moves.list_actions(game, state, legal)
        if is_chance:
            options = moves.weigh_outcomes(game, state, odds)
        for index in range(options):
            total += odds[index] if is_chance else 1.0
        for index in range(options):
            move, weight = (index, odds[index]) if is_chance else (int(legal[index]), 1.0)
            if weight > 0:
                arrays.copy(positions[parent], children[count])
                moves.apply(game, as_position(children[count]), move)
                origins[count, 0], origins[count, 1], chances[count] = parent, move, weight / total
                count += _looks_like(children[count], view, kept)
    return count
