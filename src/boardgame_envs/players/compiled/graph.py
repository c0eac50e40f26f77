"""What a search knows: a node for each position, however it was reached, and an edge for each move.

Visits belong to edges, and a node's value is worked out afresh from its children, so sharing nodes
is sound. A value is what is expected at the end: the return of each seat, the return of each team,
and each team's chance of winning, which is NaN where it would rest on a model's word.
"""

from typing import Annotated, TypeAlias

import numpy as np

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.layout import KEY_START
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import (
    ActionRows,
    Actions,
    ByteRows,
    Bytes,
    Cache,
    DoubleRows,
    Doubles,
    Floats,
    Games,
    IntRows,
    Ints,
)
from boardgame_envs.compiler.structs import Struct, finder
from boardgame_envs.players.compiled.network import Shapes
from boardgame_envs.support.arrays import Array, Element, fields_of, record

NODE = record(
    ("key", "i8"),
    # `column` is that of the team to act, or CHANCE. `distance` is the moves to a proven end.
    *fields_of("i4", "first_edge num_edges column visits samples distance"),
    *fields_of("?", "is_exact is_on_path is_kept is_waiting"),
)
EDGE = record(
    # `source` is the node whose value counts: the child, unless the move only repeats a position.
    *fields_of("i4", "move child source visits"),
    *fields_of("f8", "prior noise"),
)
NONE = -1
CLOSE = 1e-9
_TIED = 1e-12
_KEY_WORD = KEY_START // 8
_MIXERS = tuple(map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)))

Nodes: TypeAlias = Annotated[Array, NODE, 1]
Edges: TypeAlias = Annotated[Array, EDGE, 1]
Slots: TypeAlias = Annotated[Array, "i4", 1]
Pairs: TypeAlias = Annotated[Array, "i4", 2]


class Graph(Struct):
    """One position's search, with all the memory that it uses."""

    games: Games
    start: Bytes
    """The position at the root."""
    dice: Ints
    counts_moves: bool
    """Whether the limit of moves is so near that the moves played are part of a position."""

    nodes: Nodes
    edges: Edges
    values: DoubleRows
    estimates: DoubleRows
    """The mean of a node's samples, from the model or playouts, or else the returns so far."""
    slots: Slots
    """A hash table of the nodes, each plus 1."""
    num_nodes: int
    num_edges: int
    root: int
    has_most_nodes: bool
    has_most_edges: bool
    """Whether memory allows no more. The search then samples what lies beyond the graph."""

    row: int
    variant: int
    """Of the position in its batch."""

    # The leaves that wait for a user's model, which is asked of several in one call.
    shown_in: int
    first_shown: int
    """The address of the batch that holds them, and the first of this graph's rows there."""
    num_waiting: int
    most_waiting: int
    num_collisions: int
    """The descents that have run into one of them."""
    held: Pairs
    """A stack: the path of each of those descents, and then its leaf and its depth."""
    num_held: int

    # The descent under way.
    data: Bytes
    legal: Actions
    legal_count: int
    cache: Cache
    path: Pairs
    """A node and an edge for each move from the root. No node comes twice, so there is room."""
    depth: int
    reached: int
    """The node at the end of the path, or NONE between descents."""
    new_rolls: int
    """How many of chance's nodes this descent has expanded."""
    leaf: int
    """The node that waits for a sample, if any. `data` may have gone on beyond it."""
    needs_priors: bool
    """Whether the leaf has just been given its edges."""

    # Settings, and what has been spent.
    guide: int
    exploration: float
    temperature: float
    uses_gumbel: bool
    is_thorough: bool
    """Whether to value every action at the root, even once the best is proven."""
    budget: int
    evaluations: int
    descents: int
    work: int
    earliest_end: int
    """The fewest moves, from the start of the game, after which a playout has ended."""
    scale: float
    """Half the widest gap between two values that a search has found for one seat."""
    extremes: DoubleRows
    """The lowest and the highest value that this search has found, for each seat."""
    total: float
    """What the teams' returns always add up to, or NaN."""

    # For our own networks, and scratch.
    shapes: Shapes
    weights: Floats
    vector: Floats
    logits: Floats
    scratch: Floats
    chances: Doubles
    outcome: Doubles
    # For proofs: a position and its moves at each depth, and the positions that are not won.
    line: ByteRows
    options: ActionRows
    failures: IntRows


graph_at = finder(Graph)


@kernel
def key_of(graph: Graph, data: Array) -> int:
    """64 bits of hash. Each word is mixed apart from the rest, so vector instructions can do it."""
    words = arrays.cast(data, np.uint64)[_KEY_WORD:]
    key = np.uint64(as_position(data)._moves * graph.counts_moves) * _MIXERS[2]
    for index in range(len(words)):
        word = words[index] + np.uint64(index + 1) * _MIXERS[0]
        word = (word ^ (word >> np.uint64(30))) * _MIXERS[1]
        word = (word ^ (word >> np.uint64(27))) * _MIXERS[2]
        key += word ^ (word >> np.uint64(31))
    return int(key >> np.uint64(1))


@kernel
def add_teams(game: Element, row: Array) -> None:
    """Fill each team's column with the mean of its seats'."""
    arrays.zero(row[game.num_seats : game.num_seats + game.num_teams])
    for seat in range(game.num_seats):
        team = game.team_of[seat]
        row[game.num_seats + team] += row[seat] / game.team_sizes[team]


@kernel
def note_returns(graph: Graph, data: Array, row: Array) -> None:
    """The value if the game ends here. The winner is that of `Teams.results`."""
    game = graph.games[0]
    arrays.copy(as_position(data).returns, row)
    add_teams(game, row)
    scores, wins = row[game.num_seats :], row[game.num_seats + game.num_teams :]
    best, leaders = scores[0], 0
    for team in range(game.num_teams):
        best = max(best, scores[team])
    for team in range(game.num_teams):
        is_best = best - scores[team] <= _TIED * abs(best)
        wins[team], leaders = is_best, leaders + is_best
    if leaders > 1 or (game.num_teams == 1 and best <= 0):
        arrays.zero(wins[: game.num_teams])


@kernel
def slot_of(graph: Graph, key: int) -> int:
    """Where the key is, or else where it would go."""
    slots, nodes = graph.slots, graph.nodes
    slot = key & (len(slots) - 1)
    while slots[slot] and nodes[slots[slot] - 1].key != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def node_for(graph: Graph, data: Array, key: int) -> int:
    """The node with this key, which is made if it is new."""
    slot, game, seat = slot_of(graph, key), graph.games[0], as_position(data).to_act
    if not graph.slots[slot]:
        index = graph.num_nodes
        graph.slots[slot] = graph.num_nodes = index + 1
        arrays.zero(graph.nodes[index : index + 1])
        node = graph.nodes[index]
        node.key, node.is_exact = key, seat == GAME_OVER
        node.column = game.num_seats + game.team_of[seat] if seat >= 0 else CHANCE
        note_returns(graph, data, graph.estimates[index])
        arrays.copy(graph.estimates[index], graph.values[index])
    return int(graph.slots[slot] - 1)


@kernel
def edges_of(graph: Graph, index: int) -> Array:
    node = graph.nodes[index]
    edges: Array = graph.edges[node.first_edge : node.first_edge + node.num_edges]
    return edges


@kernel
def add_edge(graph: Graph, index: int, move: int, prior: float) -> None:
    node, edge = graph.nodes[index], graph.edges[graph.num_edges]
    node.first_edge = graph.num_edges - node.num_edges
    node.num_edges += 1
    graph.num_edges += 1
    edge.move, edge.prior, edge.visits = move, prior, 0
    edge.child = edge.source = NONE


@kernel
def _is_preferred(graph: Graph, index: int, child: int, other: int) -> bool:
    """Of two proven children: the better, then the quicker, or the slower if rivals may yet err."""
    game, column, values = graph.games[0], graph.nodes[index].column, graph.values[child]
    gap = values[column] - graph.values[other, column]
    if abs(gap) > CLOSE:
        return bool(gap > 0)
    lead = 0.0
    for team in range(game.num_teams):
        lead += values[column] - values[game.num_seats + team]
    sooner = graph.nodes[other].distance - graph.nodes[child].distance
    return bool(sooner > 0 if lead > CLOSE or game.num_teams == 1 else sooner < 0)


@kernel
def best_proven(graph: Graph, index: int) -> int:
    """Among the edges of a decision."""
    edges, best = edges_of(graph, index), NONE
    for position in range(len(edges)):
        child = edges[position].source
        is_proven = child != NONE and graph.nodes[child].is_exact
        if is_proven and (best == NONE or _is_preferred(graph, index, child, edges[best].source)):
            best = position
    return best


@kernel
def recompute(graph: Graph, index: int) -> None:
    """A node's value: the mean of its children's, by their odds or their visits.

    At a decision, proven children stay out of the mean, and the best of them is a floor under it.
    """
    nodes, values, edges = graph.nodes, graph.values, edges_of(graph, index)
    node, row = nodes[index], graph.outcome
    total, proven, longest = 0.0 if node.column == CHANCE else float(node.samples), 0, 0
    for column in range(len(row)):
        row[column] = total * graph.estimates[index, column] if total else 0.0
    for edge in edges:
        if edge.source == NONE:
            continue
        child, seen = nodes[edge.source], values[edge.source]
        weight = float(edge.prior if node.column == CHANCE else edge.visits) * (edge.visits > 0)
        if child.is_exact:
            proven, longest = proven + 1, max(longest, child.distance)
            weight = edge.prior if node.column == CHANCE else 0.0
        if weight:
            total += weight
            for column in range(len(row)):
                row[column] += weight * seen[column]
    for column in range(len(row) if total else 0):
        values[index, column] = row[column] / total
    node.is_exact, node.distance = proven == len(edges), longest + 1
    if proven and node.column != CHANCE:
        best = edges[best_proven(graph, index)].source
        node.is_exact |= values[best, node.column] >= graph.games[0].highest - CLOSE
        if node.is_exact or values[best, node.column] > values[index, node.column] + CLOSE:
            arrays.copy(values[best], values[index])
            node.distance = nodes[best].distance + 1


@kernel
def add_sample(graph: Graph, index: int, sample: Array) -> None:
    node, mean = graph.nodes[index], graph.estimates[index]
    node.samples += 1
    if node.samples == 1:
        arrays.copy(sample, mean)
    for column in range(len(mean)):
        mean[column] += (sample[column] - mean[column]) / node.samples
    arrays.copy(mean, graph.values[index])
    if node.visits:
        recompute(graph, index)


@kernel
def note_scale(graph: Graph, index: int) -> None:
    lowest, highest = graph.extremes[0], graph.extremes[1]
    for seat in range(len(lowest)):
        value = graph.values[index, seat]
        lowest[seat] = min(lowest[seat], value)
        highest[seat] = max(highest[seat], value)
        if highest[seat] - lowest[seat] > _TIED * abs(value):
            graph.scale = max(graph.scale, (highest[seat] - lowest[seat]) / 2)


@kernel
def rehash(graph: Graph) -> None:
    arrays.zero(graph.slots)
    for index in range(graph.num_nodes):
        graph.slots[slot_of(graph, graph.nodes[index].key)] = index + 1


@kernel
def keep_reachable(graph: Graph, root: int) -> None:
    """Drop all that cannot be reached from `root`, which may be NONE, and close the gaps."""
    nodes, edges = graph.nodes, graph.edges
    # The hash table is made anew afterwards, and has room for two lists meanwhile.
    queue, renamed, count = graph.slots[: len(nodes)], graph.slots[len(nodes) :], 0
    if root != NONE:
        queue[0], nodes[root].is_kept, count = root, True, 1
    done = 0
    while done < count:
        for edge in edges_of(graph, queue[done]):
            for child in (edge.child, edge.source):
                if child != NONE and not nodes[child].is_kept:
                    queue[count], nodes[child].is_kept, count = child, True, count + 1
        done += 1
    before, graph.num_nodes = graph.num_nodes, 0
    for index in range(before):
        if nodes[index].is_kept:
            nodes[index].is_kept, renamed[index] = False, graph.num_nodes
            if index != graph.num_nodes:
                nodes[graph.num_nodes] = nodes[index]
                arrays.copy(graph.values[index], graph.values[graph.num_nodes])
                arrays.copy(graph.estimates[index], graph.estimates[graph.num_nodes])
            graph.num_nodes += 1
    # Edges are not in their nodes' order, so each node's first is marked with it, as a negative.
    for index in range(count):
        if nodes[index].num_edges:
            first = edges[nodes[index].first_edge]
            nodes[index].first_edge, first.visits = first.visits, -1 - index
    before, graph.num_edges = graph.num_edges, 0
    for position in range(before):
        if edges[position].visits >= 0:
            continue
        node = nodes[-1 - edges[position].visits]
        edges[position].visits, node.first_edge = node.first_edge, graph.num_edges
        for edge in edges[position : position + node.num_edges]:
            if edge.child != NONE:
                edge.child, edge.source = renamed[edge.child], renamed[edge.source]
            if node.first_edge != position:
                edges[graph.num_edges] = edge
            graph.num_edges += 1
    rehash(graph)
