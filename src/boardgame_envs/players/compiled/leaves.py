"""Priors and a value for a new position: from a playout, our network, or a user's model."""

import math
from enum import IntEnum

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import ByteRows
from boardgame_envs.engine.compiled import moves
from boardgame_envs.engine.compiled.dice import below, weighted
from boardgame_envs.engine.game import Game
from boardgame_envs.players.compiled.choices import spread_value
from boardgame_envs.players.compiled.graph import Graph, add_sample, add_teams, edges_of, graph_at
from boardgame_envs.players.compiled.network import WEIGHTS_PER_MOVE, evaluate, softmax
from boardgame_envs.support.arrays import Array

_GREEDY_PRIOR = 0.5
"""In a search with playouts, the share of the priors that goes to `greedy`'s choice."""
_BLUNDER_ODDS = 20
"""One playout move in this many is random, or a game without chance would have one playout."""
_EVEN_SHARE = 0.02
"""Of the priors, so that with enough simulations every action is tried."""
_MARGIN = 1e-3
"""A model's value stays this far inside the range, so that a proof is always better or worse."""


class Guide(IntEnum):
    RANDOM_PLAYOUTS = 0
    GREEDY_PLAYOUTS = 1
    NETWORK = 2
    MODEL = 3


def playout_guide(game: Game) -> Guide:
    return Guide.GREEDY_PLAYOUTS if game.has_greedy else Guide.RANDOM_PLAYOUTS


@kernel
def play_on(graph: Graph, last_work: int) -> bool:
    """To the end in a playout, or to the next real choice for a model. False if work runs out."""
    game, state, dice, legal = graph.games[0], as_position(graph.data), graph.dice, graph.legal
    is_greedy, has_model = graph.guide == Guide.GREEDY_PLAYOUTS, graph.guide >= Guide.NETWORK
    if has_model and graph.needs_priors:
        return True
    while state.to_act != GAME_OVER:
        if graph.work >= last_work:
            return False
        if state.to_act == CHANCE:
            move = weighted(dice, graph.chances, moves.weigh_outcomes(game, state, graph.chances))
        elif graph.guide == Guide.RANDOM_PLAYOUTS:
            move = moves.random_action(game, state, dice, legal)
        else:
            count = moves.list_actions(game, state, legal)
            if has_model and count > 1:
                graph.legal_count = count
                return True
            move = legal[below(dice, count)]
            if is_greedy and count > 1 and (graph.needs_priors or below(dice, _BLUNDER_ODDS)):
                move = moves.greedy_action(game, state, graph.cache, legal[:count])
                if graph.needs_priors:
                    for edge in edges_of(graph, graph.leaf):
                        edge.prior += _GREEDY_PRIOR * ((edge.move == move) - edge.prior)
        moves.apply(game, state, move)
        graph.work, graph.needs_priors = graph.work + 1, False
    return True


@entry
def play_games(address: int, ends: ByteRows, last_work: int) -> None:
    """Playouts from `start`, for as long as work lasts. Each row gets where one has stopped."""
    graph = graph_at(address)
    for row in range(len(ends)):
        arrays.copy(graph.start, graph.data)
        play_on(graph, last_work)
        arrays.copy(graph.data, ends[row])


@kernel
def ask_network(graph: Graph) -> None:
    state = as_position(graph.data)
    moves.observe_vector(graph.games[0], state, state.to_act, graph.vector, graph.cache)
    values = evaluate(graph.shapes[0], graph.weights, graph.vector, graph.scratch, graph.logits)
    graph.work += len(graph.weights) // WEIGHTS_PER_MOVE
    take_answer(graph, graph.logits, values)


@kernel
def take_answer(graph: Graph, logits: Array, values: Array) -> None:
    game, state, row = graph.games[0], as_position(graph.data), graph.outcome
    if graph.needs_priors:
        edges = edges_of(graph, graph.leaf)
        softmax(logits, graph.legal, len(edges), graph.temperature, graph.chances)
        for position in range(len(edges)):
            edge = edges[position]
            edge.prior = _EVEN_SHARE * edge.prior + (1 - _EVEN_SHARE) * graph.chances[position]
    spread_value(game, state, graph.total, values, row)
    for seat in range(game.num_seats):
        if not state.finished[seat]:
            final = row[seat] + state.returns[seat]
            row[seat] = max(game.lowest + _MARGIN, min(final, game.highest - _MARGIN))
        else:
            row[seat] = state.returns[seat]
    add_teams(game, row)
    for column in range(game.num_seats + game.num_teams, len(row)):
        row[column] = math.nan
    add_sample(graph, graph.leaf, row)
    graph.evaluations += 1
