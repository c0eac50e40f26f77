"""Works out, once for a board, what is where and how far apart it all is."""

import numpy as np

from boardgame_envs import Array
from boardgame_envs.games.trash_pandas.boards.board import WALKABLE, Board, Tile
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import FAR


def survey(setup: Setup, board: Board) -> None:
    def flags(hexes: list[int]) -> Array:
        return np.isin(np.arange(places + 1), hexes).astype(np.uint8)

    setup.cols = board.cols
    setup.places = places = len(board.tiles)
    setup.last_place = places - 1
    setup.home = np.array(board.find(Tile.DUMP) + board.find(Tile.DEN), np.int64)
    setup.sewers = np.array(board.find(Tile.SEWER), np.int64)
    setup.printed_trash = board.find(Tile.TRASH)
    setup.num_sewers, setup.num_trash = len(setup.sewers), len(setup.printed_trash)
    tiles = [Tile.STREET if tile == Tile.TRASH else tile for tile in board.tiles]
    setup.tiles = np.array([*tiles, Tile.NO_HEX], np.uint8)
    setup.walkable, setup.may_scatter = flags(board.find(*WALKABLE)), flags(board.scatter_hexes())
    setup.neighbours = np.full((places + 1, 6), places, np.uint16)
    for at in range(places):
        for direction in range(6):
            near = board.neighbour(at, direction)
            if near is not None and board.tiles[near] != Tile.NO_HEX:
                setup.neighbours[at, direction] = near
    setup.distance = _all_distances(setup.neighbours, setup.walkable > 0)
    setup.to_cobbler = setup.distance[board.find(Tile.COBBLER)].min(axis=0, initial=FAR)


def _all_distances(neighbours: Array, walkable: Array) -> Array:
    """A breadth-first search from every place at once, with a bit for each."""
    size = len(neighbours)
    distance = np.full((size, size), FAR, np.int16)
    # No search starts from the last place, which is off the board.
    frontier = np.packbits(np.diag(np.arange(size) < size - 1), axis=1)
    reached = frontier.copy()
    np.fill_diagonal(distance, 0)
    for steps in range(1, FAR):
        frontier = np.bitwise_or.reduce(frontier[neighbours], axis=1) & ~reached
        frontier[-1] = 0
        if not frontier.any():
            break
        reached |= frontier
        distance[np.unpackbits(frontier, axis=1, count=size).view(np.bool_)] = steps
        frontier[~walkable] = 0
    return distance
