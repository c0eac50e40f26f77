"""Entry points that act on one game. `games` holds its one record."""

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.compiler import hooks
from boardgame_envs.compiler.entries import append, quick_entry
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import (
    Actions,
    Bytes,
    Cache,
    Doubles,
    Floats,
    Games,
    Ints,
    Mask,
    Planes,
)
from boardgame_envs.engine.compiled import moves
from boardgame_envs.engine.compiled.dice import weighted
from boardgame_envs.support.arrays import Array, Element

REFUSED = -30
"""In place of who acts next."""


@quick_entry
def apply_move(games: Games, data: Bytes, move: int, legal: Actions, weights: Doubles) -> int:
    """Apply an action or outcome, and give who acts next, or REFUSED."""
    game, state = games[0], as_position(data)
    if not moves.is_allowed(game, state, move, legal, weights):
        return REFUSED
    moves.apply(game, state, move)
    return state.to_act


@quick_entry
def play_move(
    games: Games,
    data: Bytes,
    move: int,
    dice: Ints,
    legal: Actions,
    weights: Doubles,
    played: list[int],
) -> int:
    """As `apply_move`, with the rolls that follow. Each move is added to `played`."""
    game, state = games[0], as_position(data)
    if not moves.is_allowed(game, state, move, legal, weights):
        return REFUSED
    while True:
        moves.apply(game, state, move)
        append(played, move)
        if state.to_act != CHANCE:
            break
        move = weighted(dice, weights, moves.weigh_outcomes(game, state, weights))
    return state.to_act


@quick_entry
def forfeit(games: Games, data: Bytes) -> None:
    moves.forfeit(games[0], as_position(data))


@quick_entry
def list_actions(games: Games, data: Bytes, legal: Actions, out: list[int]) -> int:
    count = moves.list_actions(games[0], as_position(data), legal)
    for action in legal[:count]:
        append(out, action)
    return count


@kernel
def _write_mask(game: Element, state: Position, mask: Array, legal: Array) -> None:
    for index in range(moves.list_actions(game, state, legal)):
        mask[legal[index]] = 1


@quick_entry
def write_mask(games: Games, data: Bytes, mask: Mask, legal: Actions) -> None:
    _write_mask(games[0], as_position(data), mask, legal)


@quick_entry
def write_planes_and_mask(
    games: Games, data: Bytes, out: Planes, mask: Mask, legal: Actions
) -> None:
    """For the seat to act. One call from Python costs more than either does."""
    game, state = games[0], as_position(data)
    moves.observe_planes(game, state, state.to_act, out)
    _write_mask(game, state, mask, legal)


@quick_entry
def weigh_outcomes(games: Games, data: Bytes, weights: Doubles) -> int:
    return moves.weigh_outcomes(games[0], as_position(data), weights)


@quick_entry
def roll_outcome(games: Games, data: Bytes, dice: Ints, weights: Doubles) -> int:
    return weighted(dice, weights, moves.weigh_outcomes(games[0], as_position(data), weights))


@quick_entry
def write_planes(games: Games, data: Bytes, out: Planes, seat: int) -> None:
    moves.observe_planes(games[0], as_position(data), seat, out)


@quick_entry
def write_vector(games: Games, data: Bytes, out: Floats, seat: int, cache: Cache) -> None:
    moves.observe_vector(games[0], as_position(data), seat, out, cache)


@quick_entry
def ask_greedy(games: Games, data: Bytes, cache: Cache) -> int:
    return hooks.greedy_action(games[0], as_position(data), cache)
