"""Looks for the shortest forced win by the rules alone, so that no model's dislike can hide it."""

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.engine.compiled import moves
from boardgame_envs.players.compiled.graph import CLOSE, NONE, Graph, key_of, note_returns
from boardgame_envs.support.arrays import Array

MAX_PROOF = 24


@kernel
def play(graph: Graph, data: Array, move: int, out: Array) -> None:
    arrays.copy(data, out)
    moves.apply(graph.games[0], as_position(out), move)
    graph.work += 1


@kernel
def is_won(graph: Graph, data: Array, column: int) -> bool:
    """Whether the game has ended as well as it can for a team. If so, `outcome` has its returns."""
    if as_position(data).to_act != GAME_OVER:
        return False
    note_returns(graph, data, graph.chances)
    if graph.chances[column] < graph.games[0].highest - CLOSE:
        return False
    arrays.copy(graph.chances[: len(graph.outcome)], graph.outcome)
    return True


@kernel
def _list_moves(graph: Graph, data: Array, out: Array) -> int:
    game, state, count = graph.games[0], as_position(data), 0
    if state.to_act != CHANCE:
        return moves.list_actions(game, state, out)
    for outcome in range(moves.weigh_outcomes(game, state, graph.chances)):
        if graph.chances[outcome] > 0:
            out[count], count = outcome, count + 1
    return count


@kernel
def winning_move(graph: Graph, column: int, ply: int, depth: int, last_work: int) -> int:
    """One that wins within `depth` moves from `line[ply]`, whatever others and chance do, or NONE.

    Where the team is not to act, any move stands for them all.
    """
    game, data, options = graph.games[0], graph.line[ply], graph.options[ply]
    seat = as_position(data).to_act
    if seat == GAME_OVER or depth == 0 or graph.work > last_work:
        return NONE
    key = key_of(graph, data) if depth > 1 else 0
    failure = graph.failures[key & (len(graph.failures) - 1)]
    if depth > 1 and failure[0] == key and failure[1] >= depth:
        return NONE
    is_ours = seat >= 0 and game.num_seats + game.team_of[seat] == column
    found = NONE
    for move in options[: _list_moves(graph, data, options)]:
        after = graph.line[ply + 1]
        play(graph, data, move, after)
        wins = is_won(graph, after, column)
        wins = wins or winning_move(graph, column, ply + 1, depth - 1, last_work) != NONE
        found = move if wins else NONE
        if wins == is_ours:
            break
    if found == NONE and depth > 1:
        failure[0], failure[1] = key, depth
    return found
