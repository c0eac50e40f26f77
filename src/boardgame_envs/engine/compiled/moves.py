"""One move of any game, with the engine's own rules: who may act, and the limit of moves."""

import math

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays, hooks
from boardgame_envs.compiler.faults import SEE_CHECK_GAME
from boardgame_envs.engine.compiled.dice import below, next_word
from boardgame_envs.support.arrays import Array, Element
from boardgame_envs.support.errors import RulesError

NO_ACTION = f"a seat is to act, but has no legal action{SEE_CHECK_GAME}"
NO_ODDS = (
    f"chance is to act, but its odds are empty: no declared outcome has a weight{SEE_CHECK_GAME}"
)
BAD_ODDS = f"chance's odds have a weight that is negative, or not finite{SEE_CHECK_GAME}"
NOT_LEGAL = f"greedy_action gave an action that is not legal{SEE_CHECK_GAME}"
NO_SEAT = f"to_act is left as no seat, nor CHANCE, nor GAME_OVER{SEE_CHECK_GAME}"


@kernel
def list_actions(game: Element, state: Position, legal: Array) -> int:
    """In order. Gives how many there are."""
    if state.to_act < 0:
        return 0
    count = hooks.legal_actions(game, state, legal)
    if count == 0:
        raise RulesError(NO_ACTION)
    return count


@kernel
def random_action(game: Element, state: Position, dice: Array, legal: Array) -> int:
    """Uniform among the legal actions, which are listed in `legal` only if need be."""
    action = hooks.draw_action(game, state, next_word(dice))
    if action < 0:
        action = legal[below(dice, list_actions(game, state, legal))]
    return action


@kernel
def is_among(action: int, legal: Array) -> bool:
    found = False
    for index in range(len(legal)):
        found |= legal[index] == action
    return found


@kernel
def greedy_action(game: Element, state: Position, cache: Array, legal: Array) -> int:
    action = hooks.greedy_action(game, state, cache)
    if not is_among(action, legal):
        raise RulesError(NOT_LEGAL)
    return action


@kernel
def weigh_outcomes(game: Element, state: Position, scratch: Array) -> int:
    """Gives how many of the weights count."""
    weights = scratch[: game.num_outcomes]
    arrays.zero(weights)
    count, is_possible, is_sound = hooks.chance_weights(game, state, weights), False, True
    for outcome in range(min(count, len(weights))):
        is_possible |= weights[outcome] > 0
        is_sound &= (weights[outcome] >= 0) & (weights[outcome] < math.inf)
    if not (is_sound and count <= len(weights)):
        raise RulesError(BAD_ODDS)
    if not is_possible:
        raise RulesError(NO_ODDS)
    return count


@kernel
def is_allowed(game: Element, state: Position, move: int, legal: Array, weights: Array) -> bool:
    if state.to_act == CHANCE:
        return bool(move < weigh_outcomes(game, state, weights) and weights[move] > 0)
    return is_among(move, legal[: list_actions(game, state, legal)])


@kernel
def apply(game: Element, state: Position, move: int) -> None:
    """An action or an outcome that is known to be legal."""
    seat = state.to_act
    if seat == CHANCE:
        hooks.apply_outcome(game, state, move)
    else:
        state._opener = seat if state._rounds == 0 else state._opener
        state._rounds += (seat == state._opener) & (
            (seat != state._last_seat) | (game.num_seats == 1)
        )
        state._last_seat = seat
        hooks.apply_action(game, state, move)
    state._moves += 1
    if not GAME_OVER <= state.to_act < game.num_seats:
        raise RulesError(NO_SEAT)
    if state._moves >= game.max_moves and state.to_act != GAME_OVER:
        state.to_act, state.truncated = GAME_OVER, True


@kernel
def forfeit(game: Element, state: Position) -> None:
    """End the game as a loss for the team that is to act: 1 below all who were still in it."""
    lowest, team = 0.0, game.team_of[state.to_act]
    for seat in range(game.num_seats):
        if not state.finished[seat]:
            lowest = min(lowest, state.returns[seat])
    for seat in range(game.num_seats):
        if game.team_of[seat] == team and not state.finished[seat]:
            state.returns[seat] = lowest - 1
    state.forfeited, state.offender, state.to_act = True, state.to_act, GAME_OVER


@kernel
def observe_vector(game: Element, state: Position, seat: int, out: Array, cache: Array) -> None:
    arrays.zero(out)
    hooks.observe_vector(game, state, seat, out, cache)


@kernel
def observe_planes(game: Element, state: Position, seat: int, out: Array) -> None:
    arrays.zero(out)
    hooks.observe_planes(game, state, seat, out)
