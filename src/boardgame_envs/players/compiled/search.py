"""The search's steps: descend, expand, evaluate, back up. `graph.py` has what they work on."""

import math
from enum import IntEnum
from typing import Annotated, TypeAlias

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import FloatRows, Ints
from boardgame_envs.engine.compiled import moves
from boardgame_envs.engine.compiled.bulk import batch_at
from boardgame_envs.engine.compiled.dice import WORD, next_word
from boardgame_envs.players.compiled import leaves, proofs, waiting
from boardgame_envs.players.compiled.graph import (
    CLOSE,
    NONE,
    Graph,
    add_edge,
    add_sample,
    best_proven,
    edges_of,
    graph_at,
    keep_reachable,
    key_of,
    node_for,
    note_returns,
    note_scale,
    recompute,
    rehash,
    slot_of,
)
from boardgame_envs.players.compiled.leaves import Guide
from boardgame_envs.support.arrays import Array

DESCENTS_PER_SIMULATION = 8
GUMBEL_ACTIONS = 16
_WORK_PER_CALL = 10_000
"""In moves. Python then has a chance to hear Ctrl-C, and to look at the clock."""
_MOST_PROOF_WORK = 500_000
_MOST_TO_GLANCE_AT = 32
_FEWEST_ENDS, _MOVES_TO_SPARE = 32, 2
"""After this many playouts, no win is looked for where it would come well before any has ended."""
_UNTRIED_PENALTY = 0.1
_REPETITION = 0x5DEECE66D
"""Turns a position's key into that of going round in circles from it."""
_SAMPLED = 0x2545F4914F6CDD1D
"""Turns a position's key into that of the node that holds samples of it, for a cycle of dice."""
_MOST_CYCLE_SAMPLES = 256
_MOST_NEW_ROLLS = 32
"""A descent adds this many of chance's nodes, and samples the rest of a longer run."""
_CHANCE_ROOT_FACTOR = 4
"""Where chance is to act at the root, its outcomes share a larger budget."""
_NEAR_THE_LIMIT = 200 + proofs.MAX_PROOF

Reports: TypeAlias = Annotated[Array, "f8", 3]


class Status(IntEnum):
    RUNNING = 0
    WAITING = 1
    """For a model's answer."""
    NEEDS_NODES = 2
    NEEDS_EDGES = 3
    DONE = 4


@kernel
def _scale(graph: Graph) -> float:
    """While all values are alike, any will do."""
    return graph.scale if graph.scale else 1.0


@kernel
def _select_outcome(graph: Graph, index: int) -> int:
    """Outcomes take turns, in a random order and in proportion to their odds."""
    edges, best, most_due = edges_of(graph, index), 0, -1.0
    for position in range(len(edges)):
        edge = edges[position]
        due = edge.prior / (edge.visits + edge.noise)
        if due > most_due and not (edge.source != NONE and graph.nodes[edge.source].is_exact):
            best, most_due = position, due
    return best


@kernel
def _select_action(graph: Graph, index: int) -> int:
    """PUCT, among the actions that are not yet proven. There may be none."""
    node, nodes, values, edges = (
        graph.nodes[index],
        graph.nodes,
        graph.values,
        edges_of(graph, index),
    )
    scale = _scale(graph)
    curiosity = graph.exploration * scale * math.sqrt(node.visits + 1)
    untried = values[index, node.column] - _UNTRIED_PENALTY * scale
    best, best_score = NONE, -math.inf
    for position in range(len(edges)):
        edge = edges[position]
        if edge.source != NONE and nodes[edge.source].is_exact:
            continue
        is_unknown = edge.source == NONE or nodes[edge.source].is_waiting
        score = untried if is_unknown else values[edge.source, node.column]
        score += curiosity * edge.prior / (1 + edge.visits)
        # Rounding differs with the rewards' offset, so it must not break a tie.
        if score > best_score + CLOSE * scale:
            best, best_score = position, score
    return best


@kernel
def _visits_due(budget: int, actions: int, spent: int) -> int:
    """Sequential halving: the visits so far of each action that is still in the race."""
    phases, visits = math.ceil(math.log2(actions)), 0
    while True:
        each = max(1, budget // (phases * actions))
        if spent < each * actions:
            return visits + spent // actions
        spent, visits, actions = spent - each * actions, visits + each, max(2, actions // 2)


@kernel
def _improved_logit(graph: Graph, position: int, most_visits: int) -> float:
    """The prior's logit plus the value, on a fixed scale: min-max scaling would amplify noise."""
    edge, column = edges_of(graph, graph.root)[position], graph.nodes[graph.root].column
    value = graph.values[graph.root if edge.source == NONE else edge.source, column]
    return float(math.log(edge.prior) + 0.25 * (50 + most_visits) * value / _scale(graph))


@kernel
def _most_visits(edges: Array) -> int:
    most = 0
    for edge in edges:
        most = max(most, edge.visits)
    return most


@kernel
def _select_by_gumbel(graph: Graph, visits: int) -> int:
    """The best of the root's actions that have had this many visits."""
    edges, best, best_score = edges_of(graph, graph.root), NONE, -math.inf
    most = _most_visits(edges)
    for position in range(len(edges)):
        score = _improved_logit(graph, position, most) - math.log(-math.log(edges[position].noise))
        if edges[position].visits == visits and score > best_score:
            best, best_score = position, score
    return best


@kernel
def _select(graph: Graph, index: int) -> int:
    node = graph.nodes[index]
    if node.column == CHANCE:
        return _select_outcome(graph, index)
    if graph.depth == 0 and graph.uses_gumbel and node.num_edges > 1 and not node.is_exact:
        actions = min(GUMBEL_ACTIONS, node.num_edges)
        return _select_by_gumbel(graph, _visits_due(graph.budget - 1, actions, node.visits))
    return _select_action(graph, index)


@kernel
def _expand(graph: Graph, index: int) -> bool:
    """Give a node its edges. Only a real choice that is not won at once needs evaluating."""
    game, state, chances = graph.games[0], as_position(graph.data), graph.chances
    if state.to_act == CHANCE:
        graph.new_rolls += 1
        for outcome in range(moves.weigh_outcomes(game, state, chances)):
            if chances[outcome] > 0:
                add_edge(graph, index, outcome, chances[outcome])
    else:
        count = graph.legal_count = moves.list_actions(game, state, graph.legal)
        for action in graph.legal[:count]:
            add_edge(graph, index, action, 1 / count)
    edges = edges_of(graph, index)
    if state.to_act == CHANCE or graph.depth == 0:
        for edge in edges:
            edge.noise = ((next_word(graph.dice) >> 10) + 0.5) / ((WORD >> 10) + 1)
    if state.to_act == CHANCE or len(edges) == 1:
        return False
    return graph.depth == 0 or not _wins_at_once(graph, index)


@kernel
def _wins_at_once(graph: Graph, index: int) -> bool:
    edges, after = edges_of(graph, index), graph.line[0]
    is_early = as_position(graph.data)._moves + _MOVES_TO_SPARE < graph.earliest_end
    if is_early and graph.evaluations >= _FEWEST_ENDS and graph.guide == Guide.RANDOM_PLAYOUTS:
        return False
    if graph.games[0].highest < math.inf and len(edges) <= _MOST_TO_GLANCE_AT:
        for edge in edges:
            proofs.play(graph, graph.data, edge.move, after)
            if proofs.is_won(graph, after, graph.nodes[index].column):
                edge.child = edge.source = node_for(graph, after, key_of(graph, after))
                recompute(graph, index)
                return True
    return False


@kernel
def _close_cycle(graph: Graph, index: int) -> int:
    """The node whose value counts, for a move that comes back to one on the path."""
    node, has_dice, has_choice = graph.nodes[index], False, False
    for step in range(graph.depth - 1, -1, -1):
        passed = graph.nodes[graph.path[step, 0]]
        has_dice |= passed.column == CHANCE
        has_choice |= passed.column != CHANCE and passed.num_edges > 1
        if graph.path[step, 0] == index:
            break
    if not has_dice:  # Nothing more would ever be earned.
        return node_for(graph, graph.data, node.key ^ _REPETITION)
    if has_choice and (node.visits or node.samples):
        return index
    # Dice alone may wander for long, and values would take longer still to come round from the end.
    sampled = node_for(graph, graph.data, node.key ^ _SAMPLED)
    if graph.nodes[sampled].samples >= _MOST_CYCLE_SAMPLES and node.visits:
        return index
    graph.leaf = sampled
    return sampled


@kernel
def _start_descent(graph: Graph) -> None:
    arrays.copy(graph.start, graph.data)
    graph.reached, graph.depth, graph.new_rolls, graph.needs_priors = graph.root, 0, 0, False


@kernel
def _descend(graph: Graph) -> Status:
    """On from `reached` to the path's end, which becomes the `leaf` if it needs a sample.

    WAITING means that the end is another descent's leaf, and has no priors yet.
    """
    game, data, nodes = graph.games[0], graph.data, graph.nodes
    while True:
        index, moves_left = graph.reached, game.max_moves - as_position(data)._moves
        node = nodes[index]
        if moves_left <= node.distance + 1 and not graph.counts_moves:
            # So near the limit, positions that were taken for one are not worth the same.
            graph.counts_moves = True
            _take_root(graph, NONE)
            _start_descent(graph)
            continue
        if node.is_waiting:
            return Status.WAITING
        if node.is_exact and graph.depth:
            break
        # Some nodes are saved for the root, so that each of its actions can always be tried.
        wanted = 4 + len(graph.chances) if graph.depth else 4
        lacks_nodes = graph.num_nodes + wanted > len(nodes)
        if lacks_nodes and not graph.has_most_nodes:
            return Status.NEEDS_NODES
        if not node.num_edges:
            lacks_edges = graph.num_edges + len(graph.chances) > len(graph.edges)
            if lacks_edges and not graph.has_most_edges:
                return Status.NEEDS_EDGES
            is_long_run = node.column == CHANCE and graph.new_rolls >= _MOST_NEW_ROLLS
            if lacks_nodes or lacks_edges or is_long_run:
                graph.leaf = index
                break
            if _expand(graph, index):
                graph.leaf, graph.needs_priors = index, True
                break
            if node.is_exact:
                break
        position = _select(graph, index)
        if position == NONE:  # Its last child was proven by way of another parent.
            recompute(graph, index)
            break
        edge = graph.edges[node.first_edge + position]
        if lacks_nodes and edge.child == NONE:
            graph.leaf = index
            break
        graph.path[graph.depth, 0], graph.path[graph.depth, 1] = index, position
        graph.depth, node.is_on_path = graph.depth + 1, True
        moves.apply(game, as_position(data), edge.move)
        if edge.child == NONE:
            edge.child = edge.source = node_for(graph, data, key_of(graph, data))
        if nodes[edge.child].is_on_path:
            if not lacks_nodes:
                edge.source = _close_cycle(graph, edge.child)
            break
        graph.reached = edge.source = edge.child
    return Status.RUNNING


@kernel
def _back_up(graph: Graph, is_valued: bool) -> None:
    """The path's end has no value of its own yet if it waits for a model."""
    graph.work += 2 * graph.depth + 1
    graph.descents += is_valued
    if is_valued and not graph.depth:
        note_scale(graph, graph.root)
    for step in range(graph.depth - 1, -1, -1):
        index = graph.path[step, 0]
        node, edge = graph.nodes[index], edges_of(graph, index)[graph.path[step, 1]]
        if is_valued and step == graph.depth - 1:
            note_scale(graph, edge.source)
        node.is_on_path = False
        node.visits += 1
        edge.visits += 1
        recompute(graph, index)
    graph.reached, graph.leaf, graph.depth = NONE, NONE, 0


@kernel
def _abandon_descent(graph: Graph) -> None:
    """Time may run out in the middle of one."""
    for step in range(graph.depth):
        index = graph.path[step, 0]
        graph.nodes[index].is_on_path, edge = False, edges_of(graph, index)[graph.path[step, 1]]
        if not edge.visits:
            edge.child = edge.source = NONE


@kernel
def _is_done(graph: Graph) -> bool:
    root = graph.nodes[graph.root]
    if root.is_exact and (not graph.is_thorough or _select_action(graph, graph.root) == NONE):
        return True
    if graph.uses_gumbel and root.visits >= max(1, graph.budget - 1):
        return True
    return (
        graph.evaluations + graph.num_waiting >= graph.budget
        or graph.descents >= DESCENTS_PER_SIMULATION * graph.budget
    )


@kernel
def _run(graph: Graph) -> Status:
    last_work = graph.work + _WORK_PER_CALL
    while graph.work < last_work:
        if graph.reached == NONE:
            if _is_done(graph) or waiting.is_full(graph):
                return Status.WAITING if graph.num_waiting else Status.DONE
            _start_descent(graph)
        is_held = False
        if graph.leaf == NONE:
            status = _descend(graph)
            is_held = status == Status.WAITING
            if not (is_held or status == Status.RUNNING):
                return status
        if graph.leaf != NONE:
            if not leaves.play_on(graph, last_work):
                break
            if as_position(graph.data).to_act == GAME_OVER:
                graph.earliest_end = min(graph.earliest_end, as_position(graph.data)._moves)
                note_returns(graph, graph.data, graph.outcome)
                add_sample(graph, graph.leaf, graph.outcome)
                graph.evaluations += 1
            elif graph.guide == Guide.NETWORK:
                leaves.ask_network(graph)
            else:
                is_held = True
        if is_held:
            waiting.hold(graph)
        _back_up(graph, not is_held)
    return Status.RUNNING


@kernel
def _take_root(graph: Graph, known: int) -> None:
    """Start a search from `start`, whose node is `known`, or NONE."""
    keep_reachable(graph, known)
    graph.num_held = graph.num_waiting = graph.num_collisions = 0
    graph.root = node_for(graph, graph.start, key_of(graph, graph.start))
    graph.reached, graph.leaf, graph.depth = NONE, NONE, 0
    graph.evaluations, graph.descents, graph.earliest_end = 0, 0, graph.games[0].max_moves
    for seat in range(graph.games[0].num_seats):
        graph.extremes[0, seat], graph.extremes[1, seat] = math.inf, -math.inf
    # It may have been proven without its edges.
    graph.nodes[graph.root].is_exact = False
    if graph.nodes[graph.root].num_edges:
        recompute(graph, graph.root)


@entry
def begin(addresses: Ints, batch_address: int, budget: int) -> None:
    """Make each graph's row of a batch its root, keeping what is known of it."""
    for address in addresses:
        graph = graph_at(address)
        arrays.copy(batch_at(batch_address).positions[graph.row][: len(graph.start)], graph.start)
        state = as_position(graph.start)
        graph.counts_moves = graph.games[0].max_moves - state._moves <= _NEAR_THE_LIMIT
        graph.budget = budget * _CHANCE_ROOT_FACTOR if state.to_act == CHANCE else budget
        graph.work, graph.has_most_nodes, graph.has_most_edges = 0, False, False
        _take_root(graph, graph.slots[slot_of(graph, key_of(graph, graph.start))] - 1)


@entry
def make_room(address: int) -> None:
    """After Python has replaced the arrays with larger ones."""
    rehash(graph_at(address))


@entry
def advance_searches(
    addresses: Ints, statuses: Ints, logits: FloatRows, values: FloatRows, shown: Ints
) -> int:
    """Run each search until it needs something, and list in `shown` the rows of the waiting leaves.

    It gives their count. There is an answer for each that the last call listed, or none.
    """
    answered = count = 0
    for index in range(len(addresses)):
        graph = graph_at(addresses[index])
        if statuses[index] == Status.WAITING and len(logits):
            theirs = slice(answered, answered + graph.num_waiting)
            statuses[index], answered = Status.RUNNING, answered + graph.num_waiting
            waiting.take_answers(graph, logits[theirs], values[theirs])
        if statuses[index] == Status.RUNNING:
            statuses[index] = _run(graph)
        for leaf in range(graph.num_waiting):
            shown[count], count = graph.first_shown + leaf, count + 1
    return count


@kernel
def _prove(graph: Graph) -> None:
    """Look for a win at the root that is shorter than any known, and add it to the graph."""
    # A move by the rules costs far less than a model's answer, and a little less than a playout.
    moves_each = 1 if graph.guide <= Guide.GREEDY_PLAYOUTS else 6
    most_work = min(
        moves_each * graph.budget + (200 if graph.is_thorough else 2000), _MOST_PROOF_WORK
    )
    root, last_work = graph.nodes[graph.root], graph.work + most_work
    is_won = graph.values[graph.root, root.column] >= graph.games[0].highest - CLOSE
    if graph.games[0].highest == math.inf or (root.is_exact and not is_won):
        return
    arrays.zero(graph.failures)
    arrays.copy(graph.start, graph.line[0])
    for depth in range(
        1, min(proofs.MAX_PROOF, root.distance) if root.is_exact else proofs.MAX_PROOF
    ):
        move = proofs.winning_move(graph, root.column, 0, depth, last_work)
        for edge in edges_of(graph, graph.root):
            if edge.move == move:
                proofs.play(graph, graph.start, move, graph.line[1])
                edge.child = edge.source = node_for(
                    graph, graph.line[1], key_of(graph, graph.line[1])
                )
                child = graph.nodes[edge.child]
                child.is_exact, child.distance, edge.visits = True, depth - 1, edge.visits + 1
                arrays.copy(graph.outcome, graph.values[edge.child])
                recompute(graph, graph.root)
                return
        if graph.work > last_work:
            return


@kernel
def _beats_the_favourite(graph: Graph, proven: int) -> bool:
    """Whether a proven child of the root is worth more than the most visited of the others."""
    column, most, value = graph.nodes[graph.root].column, -1, -math.inf
    for edge in edges_of(graph, graph.root):
        if edge.visits > most and not (edge.source != NONE and graph.nodes[edge.source].is_exact):
            is_tried = edge.source != NONE and edge.visits > 0
            most = edge.visits
            value = (
                graph.values[edge.source, column]
                if is_tried
                else graph.estimates[graph.root, column]
            )
    return bool(graph.values[proven, column] > value + CLOSE * _scale(graph))


@kernel
def _report(graph: Graph, out: Array) -> int:
    """The action to play. For each action, `out` gets its visits, its value and its weight."""
    root, edges = graph.nodes[graph.root], edges_of(graph, graph.root)
    so_far = graph.outcome
    note_returns(graph, graph.start, so_far)
    most, best, proven = _most_visits(edges), 0, best_proven(graph, graph.root)
    is_settled = root.is_exact or (
        proven != NONE and _beats_the_favourite(graph, edges[proven].source)
    )
    for position in range(len(edges)):
        edge = edges[position]
        is_known = edge.source != NONE and (edge.visits > 0 or graph.nodes[edge.source].is_exact)
        value = graph.estimates[graph.root, root.column]
        value = graph.values[edge.source, root.column] if is_known else value
        # Weights are written as logits.
        if is_settled:
            weight = 0.0 if position == proven else -math.inf
        elif is_known and graph.nodes[edge.source].is_exact:
            weight = -math.inf
        elif graph.uses_gumbel:
            weight = _improved_logit(graph, position, most)
        else:
            weight = math.log(edge.visits + 1e-3 * edge.prior)
        out[0, edge.move], out[1, edge.move], out[2, edge.move] = (
            edge.visits,
            value - so_far[root.column],
            weight,
        )
        best = position if weight > out[2, edges[best].move] + CLOSE else best
    if graph.uses_gumbel and not is_settled:
        winner = _select_by_gumbel(graph, most)
        best = winner if out[2, edges[winner].move] > -math.inf else best
    return int(edges[best].move)


@entry
def finish(addresses: Ints, actions: Ints, found: Reports) -> None:
    for index in range(len(addresses)):
        graph = graph_at(addresses[index])
        _abandon_descent(graph)
        waiting.give_up(graph)
        if graph.nodes[graph.root].column != CHANCE:
            _prove(graph)
            actions[index] = _report(graph, found[index])
