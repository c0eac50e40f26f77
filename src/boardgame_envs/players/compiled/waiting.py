"""Leaves that wait for a user's model, so that one call of it serves several descents.

A waiting leaf is backed up at once with its parent's value, and its visit steers the next descents
elsewhere. The answer then takes that value's place. A descent that runs into a waiting leaf steers
the others too, and is taken back afterwards.
"""

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.compiler import arrays
from boardgame_envs.engine.compiled.bulk import batch_at, legal_of, show_decision
from boardgame_envs.players.compiled.graph import NONE, Graph, edges_of, note_scale, recompute
from boardgame_envs.players.compiled.leaves import take_answer
from boardgame_envs.support.arrays import Array

MOST_WAITING = 16
VISITS_PER_LEAF = 4
"""One more leaf may wait for so many visits of the root. A small search would go in blind."""
HELD_ROOM = 1024
"""Another descent begins only while the stack is shorter."""
_COLLISIONS_PER_LEAF = 2


@kernel
def is_full(graph: Graph) -> bool:
    """Whether it is time to ask the model."""
    known = graph.nodes[graph.root].visits - graph.num_waiting - graph.num_collisions
    most = max(1, min(known // VISITS_PER_LEAF, graph.most_waiting))
    is_stuck = graph.num_collisions >= _COLLISIONS_PER_LEAF * most
    return graph.num_waiting >= most or is_stuck or graph.num_held >= HELD_ROOM


@kernel
def hold(graph: Graph) -> None:
    """Remember the descent that is about to be backed up, and show its leaf, if it has one."""
    leaf, top = graph.leaf, graph.num_held + graph.depth
    arrays.copy(graph.path[: graph.depth], graph.held[graph.num_held :])
    graph.held[top, 0], graph.held[top, 1], graph.num_held = leaf, graph.depth, top + 1
    if leaf == NONE:
        graph.num_collisions += 1
        return
    row, graph.num_waiting = graph.first_shown + graph.num_waiting, graph.num_waiting + 1
    show_decision(batch_at(graph.shown_in), row, graph.data, graph.legal[: graph.legal_count])
    graph.nodes[leaf].is_waiting = graph.needs_priors
    if not graph.nodes[leaf].samples:
        for step in range(graph.depth - 1, -1, -1):
            above = graph.path[step, 0]
            if graph.nodes[above].samples or graph.nodes[above].visits:
                arrays.copy(graph.values[above], graph.values[leaf])
                break


@kernel
def _release(graph: Graph, keeps_visit: bool) -> None:
    """Work out anew the values along the newest path on the stack, and drop it."""
    top = graph.num_held - 1
    graph.num_held = top - graph.held[top, 1]
    for step in range(top - 1, graph.num_held - 1, -1):
        index = graph.held[step, 0]
        edge = edges_of(graph, index)[graph.held[step, 1]]
        if not keeps_visit:
            graph.nodes[index].visits -= 1
            edge.visits -= 1
            if not (edge.visits or graph.nodes[edge.source].is_exact):
                edge.child = edge.source = NONE
        recompute(graph, index)


@kernel
def take_answers(graph: Graph, logits: Array, values: Array) -> None:
    """There is a row for each waiting leaf, in the order that they were shown."""
    batch = batch_at(graph.shown_in)
    while graph.num_held:
        leaf = graph.leaf = graph.held[graph.num_held - 1, 0]
        if leaf != NONE:
            graph.num_waiting, graph.descents = graph.num_waiting - 1, graph.descents + 1
            row, node = graph.first_shown + graph.num_waiting, graph.nodes[leaf]
            arrays.copy(batch.positions[row][: len(graph.data)], graph.data)
            arrays.copy(legal_of(batch, row), graph.legal)
            graph.needs_priors, node.is_waiting = node.is_waiting, False
            take_answer(graph, logits[graph.num_waiting], values[graph.num_waiting])
            note_scale(graph, leaf)
        _release(graph, leaf != NONE)
    graph.leaf, graph.num_collisions = NONE, 0


@kernel
def give_up(graph: Graph) -> None:
    """Time has run out, and no answers will come."""
    while graph.num_held:
        leaf = graph.held[graph.num_held - 1, 0]
        if leaf != NONE and graph.nodes[leaf].is_waiting:
            graph.nodes[leaf].is_waiting, graph.nodes[leaf].num_edges = False, 0
        _release(graph, False)
