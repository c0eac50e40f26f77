"""`search` and the player `mcts-v1`. The steps are in `compiled/search.py`."""

import math
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import scipy

from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.display import in_shapes
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.memory import require_memory
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.compiled import search as steps
from boardgame_envs.players.compiled.graph import EDGE, MAX_DEPTH, NODE, Graph
from boardgame_envs.players.compiled.leaves import Guide
from boardgame_envs.players.compiled.network import SHAPE, make_scratch
from boardgame_envs.players.compiled.proofs import MAX_PROOF
from boardgame_envs.players.compiled.search import Status
from boardgame_envs.players.models import Model, TrainedPlayer

MAX_SIMULATIONS = 1_000_000
_EXPLORATION = {
    Guide.NETWORK: 0.7,
    Guide.MODEL: 1.25,
    Guide.RANDOM_PLAYOUTS: 2.5,
    Guide.GREEDY_PLAYOUTS: 2.5,
}
_PRIOR_TEMPERATURE = 1.75
"""For our own networks, whose policies are too sure of themselves to let a search try much else."""
_MOST_BYTES = 2**29
"""Of the graphs that are searched at once, or kept from one decision to the next."""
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
class Settings:
    model: Model | None
    simulations: int
    seconds: float = math.inf
    gumbel: bool = False
    is_thorough: bool = False
    """For a search whose whole result is wanted, once. A player wants only an action."""

    def guide(self, game: Game) -> Guide:
        if self.model is None:
            return Guide.GREEDY_PLAYOUTS if game.rules.has_greedy() else Guide.RANDOM_PLAYOUTS
        return Guide.NETWORK if isinstance(self.model, TrainedPlayer) else Guide.MODEL

    def first_size(self, game: Game) -> tuple[int, int]:
        """Nodes and edges. A graph doubles when it needs more."""
        nodes = 2 ** math.ceil(math.log2(2 * min(self.simulations, 2**12) + 8))
        return nodes, nodes * min(game.num_moves, 8) + 4 * (game.num_moves + _width(game))

    def at_once(self, game: Game) -> int:
        """How many graphs fit in memory together."""
        each_simulation = 3 * (NODE.itemsize + 16 * _width(game) + 8) + 64 * EDGE.itemsize
        fixed = (MAX_PROOF + 2) * (game.rules.layout.size + 2 * game.num_moves) + 2**16
        simulations = self.simulations if self.seconds == math.inf else min(self.simulations, 5000)
        return max(1, _MOST_BYTES // (fixed + simulations * each_simulation))


def _width(game: Game) -> int:
    return len(game.agents) + len(game.teams)


class Searcher:
    """A graph for each row of some tables, kept for that row's next decision if memory allows."""

    def __init__(self, tables: Tables, settings: Settings) -> None:
        self.settings, self.evaluations = settings, 0
        self._leaves = Tables(tables.games, len(tables.rows), 0)
        self._starts = np.zeros_like(tables.states)
        self._dice = np.zeros((len(tables.rows), 4), np.int64)
        self._graphs: dict[int, Graph] = {}
        self._at_once = min(map(settings.at_once, tables.games))
        self._blanks = [_blank_graph(game, settings) for game in tables.games]

    def search(self, tables: Tables, rows: Array) -> SearchResult:
        settings, game, count = self.settings, tables.games[0], len(rows)
        actions, values = np.empty(count, np.int64), np.zeros((count, tables.returns.shape[1]))
        found = np.zeros((count, 3, game.num_actions))
        found[:, 2] = -np.inf
        self._starts[rows], self._dice[rows] = (
            tables.states[rows],
            tables.tables["player_dice"][rows],
        )
        variants = tables.tables["variant"][rows].tolist()
        at_once = self._at_once if settings.guide(game) == Guide.MODEL else 1
        for first in range(0, count, at_once):
            part = slice(first, first + at_once)
            graphs = dict(
                zip(
                    rows[part].tolist(),
                    map(self._graph, rows[part].tolist(), variants[part]),
                    strict=True,
                )
            )
            addresses = np.array([graph.address for graph in graphs.values()])
            steps.begin.call(addresses, settings.simulations)
            self._run(rows[part], list(graphs.values()), addresses)
            steps.finish.call(addresses, actions[part], found[part], values[part])
            self.evaluations += sum(graph.evaluations for graph in graphs.values())
            # Only now, so that a search that an error cut short is never carried on.
            if len(self._graphs) + len(graphs) <= self._at_once and not settings.is_thorough:
                self._graphs |= graphs
        tables.tables["player_dice"][rows] = self._dice[rows]
        visits, action_values, logits = np.moveaxis(found, 1, 0)
        priors = scipy.special.softmax(logits, axis=1)
        floats = (a.astype(np.float32) for a in (action_values, priors, values))
        return SearchResult(actions, visits.astype(np.int64), *floats)

    def _graph(self, row: int, variant: int) -> Graph:
        leaves, graph = self._leaves, self._graphs.pop(row, None)
        table = leaves.tables[row : row + 1]
        if table["variant"][0] != variant:
            table["variant"], leaves.caches[row], graph = variant, 0, None
        if graph is None:
            game = leaves.games[variant]
            size = game.rules.layout.size
            graph = self._blanks[variant].copy(
                start=self._starts[row, :size],
                dice=self._dice[row],
                data=leaves.states[row, :size],
                table=table,
                legal=leaves.legal[row],
                cache=leaves.caches[row],
                path=np.empty((MAX_DEPTH, 2), np.int64),
            )
            _resize(graph, *self.settings.first_size(game))
        return graph

    def _run(self, rows: Array, graphs: Sequence[Graph], addresses: Array) -> None:
        model, deadline = self.settings.model, monotonic() + self.settings.seconds
        statuses = np.zeros(len(graphs), np.int64)
        answer = _NO_ANSWER, _NO_ANSWER
        while True:
            steps.advance_searches.call(addresses, statuses, *answer)
            answer, present = (_NO_ANSWER, _NO_ANSWER), set(statuses.tolist())
            if present == {Status.DONE}:
                return
            if monotonic() > deadline:
                for graph in graphs:
                    graph.budget = max(1, graph.evaluations)
            for index in (
                np.flatnonzero(statuses == Status.FULL).tolist() if Status.FULL in present else ()
            ):
                graph, statuses[index] = graphs[index], Status.RUNNING
                needs_nodes = graph.num_nodes + 4 > len(graph.nodes)
                _resize(
                    graph, len(graph.nodes) << needs_nodes, len(graph.edges) << (not needs_nodes)
                )
            if model and present <= {Status.WAITING, Status.DONE}:
                answer = model.predict(self._leaves, rows[statuses == Status.WAITING.value])


def _blank_graph(game: Game, settings: Settings) -> Graph:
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
        is_thorough=settings.is_thorough,
        # A model's first values may all be near 0, and say nothing of a reward's size.
        scale=min(1.0, (highest - lowest) / 2 or 1.0) if settings.model else 1e-9,
        shapes=shapes,
        weights=weights,
        vector=np.empty(game.vector_size, np.float32),
        logits=np.empty(game.num_actions + 1, np.float32),
        scratch=make_scratch(shapes),
        chances=np.empty(max(game.num_moves, _width(game))),
        outcome=np.empty(_width(game)),
        line=np.empty((MAX_PROOF + 1, game.rules.layout.size), np.uint8),
        options=np.empty((MAX_PROOF, game.num_moves), np.int16),
        failures=np.empty((failures, 2), np.int64),
    )


def _resize(graph: Graph, nodes: int, edges: int) -> None:
    width, is_used = len(graph.outcome), graph.num_nodes > 0
    require_memory(
        "the search's graph", nodes * (NODE.itemsize + 16 * width + 8) + edges * EDGE.itemsize
    )
    larger = {
        "nodes": np.empty(nodes, NODE),
        "edges": np.empty(edges, EDGE),
        "values": np.empty((nodes, width)),
        "estimates": np.empty((nodes, width)),
    }
    for name, array in larger.items() if is_used else ():
        old = getattr(graph, name)
        array[: len(old)].view(np.uint8)[:] = old.view(np.uint8)
    graph.update(**larger, slots=np.zeros(2 * nodes, np.int32))
    if is_used:
        steps.make_room.call(graph.address)


class SearchPlayer(BulkPlayer):
    """It keeps what it has searched in a game, for as long as it plays at the same tables."""

    def __init__(self, name: str, settings: Settings, seed: int | None = None) -> None:
        super().__init__(seed)
        self.name, self.settings = name, settings
        self._searchers: weakref.WeakKeyDictionary[Tables, Searcher] = weakref.WeakKeyDictionary()

    @property
    def network(self) -> Any:
        return getattr(self.settings.model, "network", None)

    @property
    def evaluations(self) -> int:
        """Of new positions, since it was last seeded."""
        return sum(searcher.evaluations for searcher in self._searchers.values())

    def side_by_side(self, game: Game) -> int:
        is_batched = self.settings.guide(game) == Guide.MODEL and self.settings.seconds == math.inf
        return min(256, self.settings.at_once(game)) if is_batched else 4

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._searchers = weakref.WeakKeyDictionary()

    def choose(self, tables: Tables, rows: Array) -> Array:
        actions: Array = tables.legal[rows, 0].astype(np.int64)
        if (has_choice := tables.tables["legal_count"][rows] > 1).any():
            if tables not in self._searchers:
                self._searchers[tables] = Searcher(tables, self.settings)
            actions[has_choice] = self._searchers[tables].search(tables, rows[has_choice]).actions
        return actions

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_searchers"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, _searchers=weakref.WeakKeyDictionary())
