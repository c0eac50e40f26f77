"""Runs searches within their memory. `compiled/search.py` has the steps."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple

import numpy as np
import scipy

from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch, bytes_per_game
from boardgame_envs.players.compiled import search as steps
from boardgame_envs.players.compiled.graph import EDGE, NODE, Graph
from boardgame_envs.players.compiled.leaves import Guide, playout_guide
from boardgame_envs.players.compiled.network import SHAPE, make_scratch
from boardgame_envs.players.compiled.proofs import MAX_PROOF
from boardgame_envs.players.compiled.search import Status
from boardgame_envs.players.compiled.waiting import HELD_ROOM, MOST_WAITING
from boardgame_envs.players.endings import shared_total
from boardgame_envs.players.models import Model, TrainedPlayer
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import in_shapes
from boardgame_envs.support.memory import require_memory

MAX_SIMULATIONS = 1_000_000
_EXPLORATION = {
    Guide.NETWORK: 0.7,
    Guide.MODEL: 1.25,
    Guide.RANDOM_PLAYOUTS: 2.5,
    Guide.GREEDY_PLAYOUTS: 2.5,
}
_PRIOR_TEMPERATURE = 1.75
"""For our own networks, whose policies are too sure of themselves to let a search try much else."""
_MOST_BYTES = 384_000_000
"""Of all a player's graphs: those that it searches, and those that it keeps for later decisions.

The rest of the 512 MB that is promised is for the gaps that growing leaves in the heap.
"""
_OBJECT_BYTES = 4096
"""What Python takes for a graph, beside its arrays."""
_MOST_SHOWN = 8192
"""Leaves in one call of a model."""
_NO_ANSWER = np.zeros((0, 0), np.float32)


class SearchResult(NamedTuple):
    """A row for each position. Values are of the reward still to come."""

    actions: Array
    visits: Array
    """(rows, actions)."""
    action_values: Array
    """(rows, actions), for the team to act: 0 if illegal, and the position's own if never tried."""
    action_weights: Array
    """(rows, actions): the improved policy, for a training loop to fit."""
    values: Array
    """(rows, seats)."""

    def __repr__(self) -> str:
        return in_shapes(self)


@dataclass(frozen=True)
class SearchSettings:
    model: Model | None
    simulations: int
    seconds: float = math.inf
    gumbel: bool = False
    is_thorough: bool = False
    """For a search whose whole result is wanted, once. A player wants only an action."""

    def guide(self, game: Game) -> Guide:
        if self.model is None:
            return playout_guide(game)
        return Guide.NETWORK if isinstance(self.model, TrainedPlayer) else Guide.MODEL

    def most_waiting(self, game: Game) -> int:
        """Of one search's leaves, in a call of a user's model."""
        if self.guide(game) != Guide.MODEL:
            return 0
        return 1 if self.gumbel else MOST_WAITING

    def first_size(self, game: Game) -> tuple[int, int]:
        """Nodes and edges. A graph doubles when it needs more."""
        nodes = 2 * min(self.simulations, 2**12) + 8 + max(game.num_moves, _width(game))
        nodes = 2 ** math.ceil(math.log2(nodes))
        return nodes, nodes * min(game.num_moves, 4) + 4 * (game.num_moves + _width(game))

    def at_once(self, game: Game) -> int:
        """How many graphs are likely to fit in memory together."""
        nodes, edges = self.first_size(game)
        simulations = self.simulations if self.seconds == math.inf else min(self.simulations, 5000)
        nodes, edges = max(nodes, 3 * simulations), max(edges, simulations * game.num_moves)
        each = nodes * _node_bytes(_width(game)) + edges * EDGE.itemsize + _OBJECT_BYTES
        return max(1, min(_MOST_BYTES // each, _MOST_SHOWN // max(1, self.most_waiting(game))))


def _width(game: Game) -> int:
    return len(game.agents) + 2 * len(game.teams)


def _node_bytes(width: int) -> int:
    """With its value, its estimate, a step of two paths, and two slots."""
    return int(NODE.itemsize + 16 * width + 16 + 8)


def _bytes_of(graph: Graph) -> int:
    arrays = graph.nodes, graph.edges, graph.values, graph.estimates, graph.path, graph.slots
    scratch = graph.start, graph.data, graph.legal, graph.cache, graph.held
    return sum(array.nbytes for array in arrays + scratch) + _OBJECT_BYTES


class Findings(NamedTuple):
    """A row for each position. Where chance is to act, no action has a weight."""

    result: SearchResult
    expected_returns: Array
    """(rows, teams), at the end of the game."""
    win_chances: Array
    """(rows, teams), and NaN where they would rest on a model's word."""
    is_proven: Array


class Searcher:
    """A graph for each row of a batch, kept for that row's next decision if memory allows."""

    def __init__(self, batch: StateBatch, settings: SearchSettings) -> None:
        self.settings, self.evaluations = settings, 0
        self._dice = np.zeros((len(batch.rows), 4), np.int64)
        self._graphs: dict[int, Graph] = {}
        self._kept_bytes = 0
        self._most_waiting = settings.most_waiting(batch.games[0])
        self._at_once = min(map(settings.at_once, batch.games)) if self._most_waiting else 1
        shown = min(self._at_once, len(batch.rows)) * self._most_waiting
        self._games = batch.games
        self._leaves = StateBatch(batch.games, shown, 0) if shown else None
        self._blanks = [_blank_graph(game, settings) for game in batch.games]
        self._fixed_bytes = shown * bytes_per_game(batch.games)

    def search(
        self, batch: StateBatch, rows: Array, dice: Array, others: Iterable["Searcher"] = ()
    ) -> Findings:
        """`dice` has a row for each game. `others` are those that it shares its memory with."""
        count, teams = len(rows), max(len(game.teams) for game in batch.games)
        actions, is_proven = np.zeros(count, np.int64), np.zeros(count, bool)
        found = np.zeros((count, 3, batch.games[0].num_actions))
        found[:, 2] = -np.inf
        finals, by_team = batch.returns[rows], np.zeros((2, count, teams))
        searchers, first = [*(other for other in others if other is not self), self], 0
        while first < count:
            some = rows[first : first + self._at_once]
            self._dice[some] = dice[some]
            graphs = self._search_some(batch, some, searchers)
            part = slice(first, first + len(graphs))
            addresses = np.array([graph.address for graph in graphs])
            steps.finish.call(addresses, actions[part], found[part])
            for index, graph in enumerate(graphs, first):
                value, seats = graph.values[graph.root].copy(), graph.extremes.shape[1]
                finals[index, :seats] = value[:seats]
                by_team[:, index, : (len(value) - seats) // 2] = value[seats:].reshape(2, -1)
                is_proven[index] = graph.nodes["is_exact"][graph.root]
                self.evaluations += graph.evaluations
                # Only now, so that a search that an error cut short is never carried on.
                if not self.settings.is_thorough:
                    self._graphs[int(rows[index])] = graph
                    self._kept_bytes += _bytes_of(graph)
            first = part.stop
            del graph, graphs  # Or they would outlive being dropped for the next ones.
        dice[rows] = self._dice[rows]
        visits, action_values, logits = np.moveaxis(found, 1, 0)
        weights, is_choice = np.zeros_like(logits), np.isfinite(logits).any(axis=1)
        weights[is_choice] = scipy.special.softmax(logits[is_choice], axis=1)
        values = finals - batch.returns[rows]
        floats = (array.astype(np.float32) for array in (action_values, weights, values))
        result = SearchResult(actions, visits.astype(np.int64), *floats)
        return Findings(result, by_team[0], by_team[1], is_proven)

    def _search_some(
        self, batch: StateBatch, rows: Array, searchers: Sequence["Searcher"]
    ) -> list[Graph]:
        """The searched graphs of as many of the first rows as fit in memory together."""
        graphs: list[Graph] = []
        used = 0
        for row, variant in zip(rows.tolist(), batch.variants[rows].tolist(), strict=True):
            graphs.append(self._graph(row, variant))
            used += _bytes_of(graphs[-1])
            if not _make_room(used, searchers) and len(graphs) > 1:
                graphs.pop()
                break
        self._run(batch, rows, graphs, searchers)
        return graphs

    def _graph(self, row: int, variant: int) -> Graph:
        graph = self._take(row) if row in self._graphs else None
        if graph is None or graph.variant != variant:
            game = self._games[variant]
            size = game.rules.layout.size
            graph = self._blanks[variant].copy(
                start=np.empty(size, np.uint8),
                dice=self._dice[row],
                row=row,
                variant=variant,
                data=np.empty(size, np.uint8),
                legal=np.empty(game.num_actions, np.int16),
                cache=np.zeros(game.rules.cache_shape, np.int16),
                extremes=np.empty((2, len(game.agents))),
            )
            nodes, edges = self.settings.first_size(game)
            _resize_nodes(graph, nodes)
            _resize_edges(graph, edges)
        return graph

    def _take(self, row: int) -> Graph:
        self._kept_bytes -= _bytes_of(self._graphs[row])
        return self._graphs.pop(row)

    def _run(
        self, batch: StateBatch, rows: Array, graphs: list[Graph], searchers: Sequence["Searcher"]
    ) -> None:
        """If they outgrow memory, the last of `graphs` are dropped, to be searched afterwards."""
        model, deadline = self.settings.model, monotonic() + self.settings.seconds
        addresses = np.array([graph.address for graph in graphs])
        steps.begin.call(addresses, batch.address, self.settings.simulations)
        statuses, used = np.zeros(len(graphs), np.int64), sum(map(_bytes_of, graphs))
        shown = np.arange(len(graphs) * self._most_waiting)
        if leaves := self._leaves:
            variants = batch.variants[rows[: len(graphs)]].repeat(self._most_waiting)
            leaves.set_variants(shown, variants)
            for index, graph in enumerate(graphs):
                graph.shown_in, graph.first_shown = leaves.address, index * self._most_waiting
        answer = _NO_ANSWER, _NO_ANSWER
        while True:
            count = steps.advance_searches.call(addresses, statuses, *answer, shown)
            answer, present = (_NO_ANSWER, _NO_ANSWER), set(statuses.tolist())
            if present == {Status.DONE}:
                return
            if monotonic() > deadline:
                # However late, a model is heard once on each position.
                going = np.flatnonzero(statuses != Status.DONE.value)
                if not model or all(graphs[index].descents for index in going):
                    return
            if Status.NEEDS_NODES in present or Status.NEEDS_EDGES in present:
                used = _grow_all(graphs, statuses, used, searchers)
                if len(graphs) < len(statuses):
                    self._at_once = len(graphs)
                    addresses, statuses = addresses[: len(graphs)], statuses[: len(graphs)]
            elif model and leaves and present <= {Status.WAITING, Status.DONE}:
                answer = model.predict(leaves, shown[:count])


def _room_for_graphs(searchers: Sequence[Searcher]) -> int:
    return _MOST_BYTES - sum(each._fixed_bytes for each in searchers)


def _make_room(wanted: int, searchers: Sequence[Searcher]) -> bool:
    """Drop kept graphs until this many more bytes fit. False, with none dropped, if they cannot."""
    if wanted > (room := _room_for_graphs(searchers)):
        return False
    for searcher in searchers:
        while searcher._graphs and wanted + sum(each._kept_bytes for each in searchers) > room:
            # The newest, since rows come round in turn and the oldest is next.
            searcher._take(next(reversed(searcher._graphs)))
    return True


def _grow_all(
    graphs: list[Graph], statuses: Array, used: int, searchers: Sequence[Searcher]
) -> int:
    """Double what each graph lacks. Gives the bytes that they then use."""
    is_full = np.isin(statuses, (Status.NEEDS_NODES, Status.NEEDS_EDGES))
    for index in np.flatnonzero(is_full).tolist():
        if index >= len(graphs):
            break
        graph, needs_nodes = graphs[index], statuses[index] == Status.NEEDS_NODES
        statuses[index], more = Status.RUNNING, graph.edges.nbytes
        if needs_nodes:
            more = len(graph.nodes) * _node_bytes(len(graph.outcome))
        # For a moment, the new arrays stand beside the old.
        while used + 2 * more > _room_for_graphs(searchers) and len(graphs) > max(1, index):
            used -= _bytes_of(graphs.pop())
        if index == len(graphs):
            break
        if not _make_room(used + 2 * more, searchers):
            graph.has_most_nodes |= bool(needs_nodes)
            graph.has_most_edges |= not needs_nodes
            continue
        if needs_nodes:
            _resize_nodes(graph, 2 * len(graph.nodes))
        else:
            _resize_edges(graph, 2 * len(graph.edges))
        used += more
    return used


def _blank_graph(game: Game, settings: SearchSettings) -> Graph:
    """The settings, and the scratch: one graph runs at a time, so they can all share it."""
    guide, (lowest, highest) = settings.guide(game), game.return_range
    shapes, weights = np.zeros(1, SHAPE), np.zeros(0, np.float32)
    if isinstance(settings.model, TrainedPlayer):
        network = settings.model.network
        shapes, weights = network.shape_for(game), network.packed
    failures = 2 ** min(14, (settings.simulations + 256).bit_length())
    return Graph.of(
        games=game.records,
        guide=guide,
        exploration=_EXPLORATION[guide],
        temperature=_PRIOR_TEMPERATURE if guide == Guide.NETWORK else 1.0,
        uses_gumbel=settings.gumbel,
        most_waiting=settings.most_waiting(game),
        is_thorough=settings.is_thorough,
        # A model's first values may all be near 0, and say nothing of a reward's size.
        scale=min(1.0, (highest - lowest) / 2 or 1.0) if settings.model else 0.0,
        total=shared_total(game) if settings.model else math.nan,
        shapes=shapes,
        weights=weights,
        vector=np.empty(game.vector_size, np.float32),
        logits=np.empty(game.num_actions, np.float32),
        scratch=make_scratch(shapes),
        chances=np.empty(max(game.num_moves, _width(game))),
        outcome=np.empty(_width(game)),
        line=np.empty((MAX_PROOF + 1, game.rules.layout.size), np.uint8),
        options=np.empty((MAX_PROOF, game.num_moves), np.int16),
        failures=np.empty((failures, 2), np.int64),
    )


def _resize_nodes(graph: Graph, nodes: int) -> None:
    width = len(graph.outcome)
    require_memory("the search's graph", nodes * _node_bytes(width))
    _replace(
        graph,
        nodes=np.empty(nodes, NODE),
        values=np.empty((nodes, width)),
        estimates=np.empty((nodes, width)),
        path=np.empty((nodes, 2), np.int32),
        held=np.empty((nodes + HELD_ROOM if graph.most_waiting else 0, 2), np.int32),
    )
    graph.update(slots=np.zeros(2 * nodes, np.int32))
    if graph.num_nodes:
        steps.make_room.call(graph.address)


def _resize_edges(graph: Graph, edges: int) -> None:
    require_memory("the search's graph", edges * EDGE.itemsize)
    _replace(graph, edges=np.empty(edges, EDGE))


def _replace(graph: Graph, **larger: Array) -> None:
    if graph.num_nodes:
        for name, array in larger.items():
            old = getattr(graph, name)
            array[: len(old)].view(np.uint8)[:] = old.view(np.uint8)
    graph.update(**larger)
