"""`mcts-v0` and `champion-v0`: one tree search, guided by `greedy` or by a trained network."""

import numpy as np

from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.compiled.network import SHAPE, make_scratch
from boardgame_envs.players.compiled.search_v0 import NODE, TUNING, UNFINISHED, search_v0
from boardgame_envs.players.models import Network

_NODES_PER_SIMULATION = 32
_PLAYOUT_EXPLORATION = 2.0
_GUIDED_EXPLORATION = 1.0
_PRIOR_TEMPERATURE = 1.5
"""A trained policy is too sure of itself to let the search try anything else."""


class SearchPlayerV0(BulkPlayer):
    def __init__(
        self, name: str, simulations: int, network: Network | None = None, seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self.name = name
        self.simulations = simulations
        self.network = network

    def side_by_side(self, game: Game) -> int:
        return 4

    def choose(self, tables: Tables, rows: Array) -> Array:
        shape, weights = np.zeros(1, SHAPE), np.zeros(0, np.float32)
        if self.network:
            shape, weights = self.network.shape_for(*tables.games), self.network.packed
        actions: Array = tables.legal[rows, 0].astype(np.int64)
        spare = 2 * max(game.num_moves for game in tables.games)
        nodes = np.empty(self.simulations * _NODES_PER_SIMULATION + spare, NODE)
        for index, row in enumerate(rows):
            table = tables.tables[row]
            if table.legal_count > 1:
                game = tables.games[table.variant]
                state = tables.states[row]
                position = (game.records, state, tables.caches[row], table.player_dice)
                guidance = (self._tuning(game), shape, weights)
                arguments = (*position, *guidance, nodes, state.copy(), *_scratch(game, shape))
                actions[index] = UNFINISHED
                while actions[index] == UNFINISHED:
                    actions[index] = search_v0.call(*arguments)
        return actions

    def _tuning(self, game: Game) -> Array:
        tunings = np.zeros(1, TUNING)
        tuning = tunings[0]
        tuning.budget, tuning.temperature = self.simulations, _PRIOR_TEMPERATURE
        tuning.exploration = _GUIDED_EXPLORATION if self.network else _PLAYOUT_EXPLORATION
        tuning.num_moves, tuning.has_greedy = game.num_moves, game.has_greedy
        return tunings


def _scratch(game: Game, shape: Array) -> tuple[Array, ...]:
    """For the legal actions, their chances, the values, the vector, the logits and the network."""
    sizes = (game.num_moves, game.num_moves, len(game.agents), game.vector_size, game.num_moves)
    return (
        *map(np.empty, sizes, ("i2", "f8", "f8", "f4", "f4")),
        make_scratch(shape),
    )
