"""Entry points that pick an action in each of many games."""

import math

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.position import Position
from boardgame_envs.compiler import arrays, hooks
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.signatures import DoubleRows, Doubles, FloatRows, Floats, IntRows, Ints
from boardgame_envs.engine.compiled.bulk import batch_at, game_of, legal_of
from boardgame_envs.engine.compiled.dice import weighted
from boardgame_envs.players.compiled.network import Shapes, evaluate, softmax
from boardgame_envs.support.arrays import Array, Element


@entry
def evaluate_vectors(
    shapes: Shapes,
    weights: Floats,
    vectors: FloatRows,
    logits: FloatRows,
    values: FloatRows,
    scratch: Floats,
) -> None:
    for index in range(len(vectors)):
        found = evaluate(shapes[0], weights, vectors[index], scratch, logits[index])
        arrays.copy(found, values[index])


@entry
def sample_logits(
    address: int,
    rows: Ints,
    dice: IntRows,
    logits: FloatRows,
    temperature: float,
    out: Ints,
    chances: Doubles,
) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        legal = legal_of(batch, rows[index])
        softmax(logits[index], legal, len(legal), temperature, chances)
        out[index] = legal[weighted(dice[rows[index]], chances, len(legal))]


@kernel
def spread_value(game: Element, state: Position, total: float, given: Array, out: Array) -> None:
    """Each seat's reward to come, from what a model gave for the seat to act, or for each from it.

    One number stands for the mover's team. The other teams that are still playing share the rest:
    of `total`, unless that is NaN; of the one win where returns run from -1 to 1; or else of 0.
    """
    mine, rivals, paid = game.team_of[state.to_act], 0.0, 0.0
    for seat in range(game.num_seats):
        team = game.team_of[seat]
        rivals += (team != mine and not state.finished[seat]) / game.team_sizes[team]
        paid += state.returns[seat] / game.team_sizes[team]
    rivals = max(1.0, rivals)
    if not math.isnan(total):
        theirs = (total - paid - given[0]) / rivals
    elif game.lowest == -1 and game.highest == 1:
        theirs = (1 - given[0]) / rivals - 1
    else:
        theirs = -given[0] / rivals
    for seat in range(game.num_seats):
        if state.finished[seat]:
            out[seat] = 0
        elif len(given) >= game.num_seats:
            out[seat] = given[(seat - state.to_act) % game.num_seats]
        else:
            out[seat] = given[0] if game.team_of[seat] == mine else theirs


@entry
def spread_values(
    address: int, totals: Doubles, rows: Ints, given: FloatRows, out: DoubleRows
) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        row = rows[index]
        total, state = totals[batch.statuses[row].variant], hooks.as_position(batch.positions[row])
        spread_value(game_of(batch, row), state, total, given[index], out[index])
