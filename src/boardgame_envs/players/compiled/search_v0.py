"""The tree search (PUCT) of `mcts-v0` and `champion-v0`, whose choices must never change.

Each node keeps its value for the seat that chose it, so nothing assumes that turns alternate.
Chance is drawn from the player's own dice: the search cannot see the game's.
"""

import math
from typing import Annotated, TypeAlias

from boardgame_envs.compiler import arrays, hooks
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.kernel import kernel
from boardgame_envs.engine.compiled import moves
from boardgame_envs.engine.compiled.dice import below, weighted
from boardgame_envs.engine.compiled.layout import (
    CHANCE,
    GAME_OVER,
    Actions,
    Array,
    Bytes,
    Cache,
    Doubles,
    Floats,
    Games,
    Ints,
    Record,
    fields_of,
    record,
)
from boardgame_envs.players.compiled.choices import BLUNDER_ODDS, GREEDY_PRIOR, greedy_action
from boardgame_envs.players.compiled.network import WEIGHTS_PER_MOVE, Shapes, evaluate, softmax

NODE = record(
    *fields_of("f8", "total estimate"),
    ("prior", "f4"),
    *fields_of("i4", "move visits first_child children parent chooser"),
)
TUNING = record(
    *fields_of("i8", "budget spent used num_moves has_greedy"),
    *fields_of("f8", "exploration temperature"),
)
Nodes: TypeAlias = Annotated[Array, NODE, 1]
Tunings: TypeAlias = Annotated[Array, TUNING, 1]
_MAX_PLAYOUT = 5_000
UNFINISHED = -1
_MOVES_PER_CALL = 20_000


@kernel
def _expand(nodes: Array, used: int, parent: int, seat: int, legal: Array, priors: Array) -> int:
    nodes[parent].first_child, nodes[parent].children = used, len(priors)
    for index in range(len(priors)):
        child = nodes[used + index]
        child.move = index if seat == CHANCE else legal[index]
        child.prior, child.parent, child.chooser = priors[index], parent, seat
        child.visits = child.children = 0
        child.total = child.estimate = 0
    return used + len(priors)


@kernel
def _select(nodes: Array, parent: Record, exploration: float) -> int:
    """The child to try next. One not yet tried is taken to be as good as its parent."""
    curiosity = exploration * math.sqrt(max(1, parent.visits))
    untried = parent.estimate / max(1, parent.visits)
    best, best_score = parent.first_child, -math.inf
    for index in range(parent.first_child, parent.first_child + parent.children):
        child = nodes[index]
        value = child.total / child.visits if child.visits else untried
        score = value + curiosity * child.prior / (1 + child.visits)
        if score > best_score:
            best, best_score = index, score
    return best


@kernel
def _back_up(nodes: Array, index: int, values: Array) -> None:
    while index >= 0:
        node = nodes[index]
        node.visits += 1
        if node.chooser >= 0:
            node.total += values[node.chooser]
        if node.children and nodes[node.first_child].chooser >= 0:
            node.estimate += values[nodes[node.first_child].chooser]
        index = node.parent


@kernel
def _credit(game: Record, seat: int, value: float, values: Array) -> None:
    """Take the network's word for `seat`'s team. Teams not yet valued get the opposite."""
    value = max(-1.0, min(value, 1.0))
    others = (1 - value) / (game.num_teams - 1) - 1
    for other in range(game.num_seats):
        if game.team_of[other] == game.team_of[seat]:
            values[other] = value
        elif math.isnan(values[other]):
            values[other] = others


@kernel
def _most_visited(nodes: Array) -> int:
    best = nodes[nodes[0].first_child]
    for child in nodes[nodes[0].first_child : nodes[0].first_child + nodes[0].children]:
        if (child.visits, child.prior) > (best.visits, best.prior):
            best = child
    return best.move


@kernel
def _likeliest(chances: Array, count: int) -> int:
    best = 0
    for index in range(count):
        best = index if chances[index] > chances[best] else best
    return best


@entry
def search_v0(
    games: Games,
    root: Bytes,
    cache: Cache,
    dice: Ints,
    tunings: Tunings,
    shapes: Shapes,
    weights: Floats,
    nodes: Nodes,
    data: Bytes,
    legal: Actions,
    chances: Doubles,
    values: Doubles,
    vector: Floats,
    logits: Floats,
    scratch: Floats,
) -> int:
    """The best action, or UNFINISHED now and then, so that Python can hear Ctrl-C.

    With no `weights`, `greedy` gives the priors and plays the playouts.
    All after `nodes` is scratch.
    """
    game, tuning, guided = games[0], tunings[0], len(weights) > 0
    state, my_team = hooks.as_position(data), game.team_of[hooks.as_position(root).to_act]
    if tuning.spent == 0:
        tuning.used = _expand(nodes, 0, 0, CHANCE, legal, chances[:1])
        nodes[0].parent = -1
    used, work = tuning.used, 0
    while tuning.spent < tuning.budget:
        if work > _MOVES_PER_CALL:
            tuning.used = used
            return UNFINISHED
        arrays.copy(root, data)
        for seat in range(game.num_seats):
            values[seat] = math.nan
        # A simulation descends the tree to a new decision, and then plays on from that leaf.
        index, in_tree, evaluations = 0, True, 0
        for _ in range(_MAX_PLAYOUT):
            seat, node, work = state.to_act, nodes[index], work + 1
            if seat == GAME_OVER:
                break
            is_new = in_tree and node.children == 0
            if is_new and used + tuning.num_moves > len(nodes):
                is_new = in_tree = False
            if seat == CHANCE:
                count = moves.weigh_outcomes(game, state, chances)
                move = weighted(dice, chances, count)
                if is_new:
                    used = _expand(nodes, used, index, seat, legal, chances[:count])
                if in_tree:
                    index = node.first_child + move
            elif in_tree and not is_new:
                index = _select(nodes, node, tuning.exploration)
                move = nodes[index].move
            else:
                count = moves.list_actions(game, state, legal)
                move, chances[0] = legal[0], 1.0
                if count > 1 and guided:
                    moves.observe_vector(game, state, seat, vector, cache)
                    value = evaluate(shapes[0], weights, vector, scratch, logits)
                    evaluations += 1
                    _credit(game, seat, value, values)
                    softmax(logits, legal, count, tuning.temperature, chances)
                    move = legal[_likeliest(chances, count)]
                elif count > 1:
                    share = GREEDY_PRIOR * tuning.has_greedy
                    move = greedy_action(game, state, cache, legal, count) if share else -1
                    for position in range(count if is_new else 0):
                        chances[position] = share * (legal[position] == move) + (1 - share) / count
                    if not share or below(dice, BLUNDER_ODDS) == 0:
                        move = legal[below(dice, count)]
                if is_new:
                    used = _expand(nodes, used, index, seat, legal, chances[:count])
                    in_tree = count == 1
                    index = node.first_child if in_tree else index
                # Among three or more teams, another's value says little about ours.
                if guided and count > 1 and (game.num_teams == 2 or game.team_of[seat] == my_team):
                    break
            moves.apply(game, state, move)
        for seat in range(game.num_seats):
            if state.to_act == GAME_OVER or state.finished[seat] or math.isnan(values[seat]):
                values[seat] = state.returns[seat]
        _back_up(nodes, index, values)
        tuning.spent += max(1, evaluations)
        work += evaluations * len(weights) // WEIGHTS_PER_MOVE
    return _most_visited(nodes)
